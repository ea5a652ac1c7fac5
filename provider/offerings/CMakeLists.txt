project_library(offerings
  SOURCES
    allowance.cc choice.cc demand.cc ledger.cc leftovers.cc limit_trials.cc menu.cc offering.cc
    supply.cc
  LINK config)
