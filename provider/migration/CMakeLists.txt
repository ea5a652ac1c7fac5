project_library(migration
  SOURCES chart_values.cc in_tree.cc
  LINK config)
