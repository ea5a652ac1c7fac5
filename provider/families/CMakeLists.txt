project_library(families
  SOURCES desired_groups.cc images.cc inheritance.cc launchable.cc members.cc
  LINK templates)
target_link_libraries(families PRIVATE PkgConfig::RE2)
