project_library(replacement
  SOURCES move_back.cc outdated.cc
  LINK config offerings)
