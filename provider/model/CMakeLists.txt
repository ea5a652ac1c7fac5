project_library(model
  SOURCES
    cluster_state.cc description.cc dra.cc event_record.cc node.cc node_ref.cc observation.cc pod.cc
    pod_reader.cc provisioning_request.cc replace_policy.cc revision.cc workloads.cc kube/labels.cc
    kube/pod_requests.cc kube/quantity.cc kube/selector.cc kube/well_known.cc
  LINK ocisdk_values)
