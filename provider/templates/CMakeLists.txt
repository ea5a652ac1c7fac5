find_package(ZLIB REQUIRED)
project_library(templates
  SOURCES boot/boot_facts.cc boot/kubelet_settings.cc boot/shell.cc boot/shell_flow.cc
          boot/user_data.cc capacity.cc node_labels.cc profile.cc
  LINK config ZLIB::ZLIB)
