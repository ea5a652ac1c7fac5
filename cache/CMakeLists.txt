project_library(cache SOURCES shape_getter.cc LINK ocisdk)
