project_library(pricing SOURCES prices.cc LINK kube pools)
