project_library(pools
  SOURCES backend.cc instance_pool_backend.cc launch_failure.cc node_pool_backend.cc
  LINK cache ocisdk)
