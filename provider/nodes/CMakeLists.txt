project_library(nodes SOURCES kube_access.cc kube_node.cc node_keeper.cc node_patch.cc LINK groups)
