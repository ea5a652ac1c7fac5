find_package(ZLIB REQUIRED)
project_library(templates
  SOURCES boot/boot_facts.cc boot/shell.cc boot/user_data.cc capacity.cc node_labels.cc profile.cc
  LINK config ZLIB::ZLIB)
