project_library(templates SOURCES profile.cc LINK config pools)
