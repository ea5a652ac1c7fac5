project_library(plan
  SOURCES plan.cc rules.cc wakes.cc
  LINK families replacement)
