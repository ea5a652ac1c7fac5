project_library(families
  SOURCES images.cc inheritance.cc members.cc roll.cc
  LINK templates)
target_link_libraries(families PRIVATE PkgConfig::RE2)
