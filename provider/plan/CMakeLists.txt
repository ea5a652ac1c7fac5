project_library(plan
  SOURCES
    architecture.cc arrivals.cc inherited_drains.cc plan.cc pool_progress.cc rules.cc shortfall.cc
    stand_ins.cc zone_search.cc
  LINK families replacement)
