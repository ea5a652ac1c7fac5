project_library(oci
  SOURCES
    backend.cc capacity_check.cc creation.cc family_cloud.cc instance_pool_backend.cc
    launch_history.cc launches.cc member_backend.cc node_pool_backend.cc outcome_of.cc prune.cc
  LINK cache families ocisdk glog::glog)
