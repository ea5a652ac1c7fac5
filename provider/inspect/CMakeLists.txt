project_library(inspect SOURCES check.cc groups_report.cc node_gaps.cc render.cc template_report.cc LINK nodes)
