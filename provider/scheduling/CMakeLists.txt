project_library(scheduling
  SOURCES fit.cc selector.cc
  LINK model)
