project_library(sizing
  SOURCES batching.cc growths.cc menu_maker.cc packing.cc short_list.cc
  LINK plan)
target_link_libraries(sizing PRIVATE PkgConfig::RE2)
