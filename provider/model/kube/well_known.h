// Labels and taints that say something of one Node, or of one moment, and so belong in no template.
// Pure functions.
#pragma once

#include <string>
#include <vector>

#include "provider/model/kube/labels.h"
#include "provider/model/kube/quantity.h"

namespace provider {

// On each node of a family's member. Its value is the family's name.
inline constexpr char kFamilyLabel[] = "oci-autoscaler/family";
// We put it on each node of a compute cluster. The autoscaler does not balance between pools whose
// nodes differ in it, and a job's pods can use it to stay on one RDMA network.
inline constexpr char kComputeClusterLabel[] = "oci-autoscaler/compute-cluster";
// On the objects that we make.
inline constexpr char kManagedByLabel[] = "app.kubernetes.io/managed-by";
inline constexpr char kManager[] = "oci-autoscaler-provider";
inline constexpr char kFaultDomainLabel[] = "oci.oraclecloud.com/fault-domain";
inline constexpr char kZoneLabel[] = "topology.kubernetes.io/zone";
inline constexpr char kOldZoneLabel[] = "failure-domain.beta.kubernetes.io/zone";
inline constexpr char kArchitectureLabel[] = "kubernetes.io/arch";
inline constexpr char kInstanceTypeLabel[] = "node.kubernetes.io/instance-type";
// The autoscaler puts it on a Node that it is draining.
inline constexpr char kDeletionTaint[] = "ToBeDeletedByClusterAutoscaler";
inline constexpr char kScaleDownDisabled[] = "cluster-autoscaler.kubernetes.io/scale-down-disabled";
// On a Node that is being replaced: a taint that only discourages pods, and an annotation.
inline constexpr char kReplacementMark[] = "oci-autoscaler/replacement";

// Put on and taken off by Kubernetes, a cloud controller, the autoscaler or us.
bool IsLifecycleTaint(const std::string& key);
// Keeps pods off a new Node until some agent has started. `more` are the user's own keys.
bool IsStartupTaint(const std::string& key, const std::vector<std::string>& more);
// It differs from Node to Node, which a pool of one cannot show.
bool IsPerNodeLabel(const std::string& key);
// Its value follows from where the machine was placed.
bool IsPlacementLabel(const std::string& key);
// OKE sets it, not the user.
bool IsOkeLabel(const std::string& key);
// It counts whole or partial cards, and so appears only once the driver is up.
bool IsGpuResource(const std::string& name);

// A plugin advertises it, some time after the Node is Ready.
inline bool IsExtendedResource(const std::string& name) {
  return name.find('/') != std::string::npos;
}

// A Node's condition that is true when its GPUs or their network are faulty, and that a new machine
// would not have too.
bool IsGpuFault(const std::string& condition);
// The one that OKE's own add-on sets.
inline constexpr char kOkeGpuFault[] = "oci.oraclecloud.com/GpuHealthMonitoringFaultDetected";

// The autoscaler takes a Node with the GPU label for unready until it has one of these.
bool HasCountedGpu(const Resources& allocatable);

// Empty if they name none.
const std::string& ArchitectureIn(LabelView labels);

}  // namespace provider
