project_library(fleet
  SOURCES
    admission.cc base_reader.cc cost.cc event_log.cc event_publisher.cc event_summary.cc expander.cc
    first_sync.cc fleet.cc inventory_check.cc membership.cc membership_status.cc node_index.cc
    node_keeper.cc node_tracker.cc offering_book.cc offering_reader.cc planner.cc pool_pruner.cc
    pool_worker.cc profile_cache.cc provisioner.cc replacer.cc shared_group.cc short_lister.cc
    snapshot.cc stand_in_keeper.cc template_learner.cc registry/node_matcher.cc
    registry/node_registry.cc registry/unmatched_nodes.cc
  LINK cluster groups oci provisioning sizing)
