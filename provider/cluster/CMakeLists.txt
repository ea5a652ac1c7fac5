project_library(cluster
  SOURCES
    cluster.cc exec_plugin.cc kube_access.cc node_patch.cc provisioning_requests.cc
    resource_slices.cc template_store.cc
  LINK templates)
