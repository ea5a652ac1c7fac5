project_library(config SOURCES settings.cc LINK pools)
