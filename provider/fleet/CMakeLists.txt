project_library(fleet
  SOURCES
    cost.cc event_log.cc event_publisher.cc event_summary.cc expander.cc family_watcher.cc
    first_sync.cc fleet.cc inventory_check.cc limit_reader.cc membership.cc mover.cc node_keeper.cc
    offering_book.cc pool_watcher.cc pool_worker.cc profile_cache.cc report_reader.cc
    shared_group.cc snapshot.cc stand_in_keeper.cc template_learner.cc registry/node_matcher.cc
    registry/node_registry.cc registry/unmatched_nodes.cc
  LINK cluster groups oci plan)
