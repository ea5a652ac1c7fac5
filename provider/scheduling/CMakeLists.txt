project_library(scheduling
  SOURCES fit.cc simulation.cc topology_filter.cc
  LINK model)
