project_library(ocisdk_values
  SOURCES compute.cc ids.cc links.cc machine_shape.cc node_pool.cc node_pool_copy.cc tags.cc
  LINK base)
