project_library(inspect
  SOURCES
    check.cc check_permissions.cc cost_report.cc groups_report.cc migrate_report.cc node_gaps.cc
    plan_report.cc policy_report.cc prune_report.cc read_manifests.cc render.cc status_report.cc
    template_report.cc why_report.cc
  LINK fleet iam migration monitoring)
