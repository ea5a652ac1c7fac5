project_library(plan
  SOURCES wakes.cc
  LINK families replacement)
