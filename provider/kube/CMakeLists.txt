project_library(kube SOURCES labels.cc quantity.cc LINK ocisdk)
