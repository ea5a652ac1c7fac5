find_package(ZLIB REQUIRED)
project_library(templates
  SOURCES
    capacity.cc correction.cc learnt.cc node_labels.cc node_samples.cc profile.cc root_disk.cc
    stored_format.cc boot/boot_facts.cc boot/kubelet_settings.cc boot/root_growth.cc boot/shell.cc
    boot/shell_flow.cc boot/user_data.cc
  LINK config ZLIB::ZLIB)
target_link_libraries(templates PRIVATE PkgConfig::RE2)
