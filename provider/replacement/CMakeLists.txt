project_library(replacement
  SOURCES
    holding_groups.cc mark.cc outdated.cc proposal.cc replacement.cc replacements.cc situation.cc
    search/census.cc search/cluster_totals.cc search/drain_rules.cc search/market.cc
    search/pacing.cc search/review.cc search/savings.cc search/search.cc search/successor.cc
    search/trial.cc
  LINK config offerings scheduling)
