project_library(iam
  SOURCES grants.cc statements.cc terraform.cc
  LINK templates)
