project_library(offerings
  SOURCES choice.cc demand.cc ledger.cc offering.cc supply.cc
  LINK model)
