project_library(offerings
  SOURCES choice.cc demand.cc ledger.cc limit_trials.cc offering.cc supply.cc
  LINK model)
