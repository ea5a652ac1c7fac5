project_library(model
  SOURCES
    cluster_state.cc description.cc event_record.cc node.cc node_ref.cc observation.cc revision.cc
    kube/labels.cc kube/pod_requests.cc kube/quantity.cc kube/well_known.cc
  LINK ocisdk_values)
