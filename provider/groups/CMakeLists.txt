project_library(groups
  SOURCES
    fleet.cc managed_pool.cc node_matcher.cc pool_watcher.cc reconciler.cc snapshot.cc
    unmatched_nodes.cc
    state/node_group.cc state/node_group_actions.cc state/node_group_reads.cc
    state/node_group_requests.cc state/roster.cc state/size_ledger.cc state/slots.cc
  LINK config pools templates glog::glog)
