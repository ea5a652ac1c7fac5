project_library(groups
  SOURCES
    deletion.cc deliveries.cc launch_window.cc machine_set.cc node_group.cc node_group_actions.cc
    observed_pool.cc pending_write.cc poll_schedule.cc request_queue.cc size_ledger.cc slots.cc
  LINK model)
