project_library(families
  SOURCES
    desired_groups.cc images.cc inheritance.cc ladder.cc launchable.cc listed_pools.cc
    member_maker.cc members.cc resolved_family.cc taints.cc
  LINK templates)
target_link_libraries(families PRIVATE PkgConfig::RE2)
