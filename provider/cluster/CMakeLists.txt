project_library(cluster
  SOURCES exec_plugin.cc kube_access.cc node_patch.cc resource_slices.cc template_store.cc
  LINK templates)
