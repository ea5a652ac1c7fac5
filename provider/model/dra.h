// The devices of Dynamic Resource Allocation, and the stand-in ResourceSlices that list those of a
// node which does not exist yet. Value types.
#pragma once

#include <string>
#include <vector>

namespace provider {

// What a Dynamic Resource Allocation driver lists for one machine.
struct DraDevices {
  std::string driver;
  // Each is JSON, as in a ResourceSlice.
  std::vector<std::string> devices;
  // The catalogue's, where those are learnt.
  std::vector<std::string> catalogued;
};

// A stand-in's devices are only for nodes with this label, which only our templates have.
// Kubernetes lets no kubelet give its Node a label of this domain.
inline constexpr char kStandInLabel[] = "oci-autoscaler.node-restriction.kubernetes.io/stand-in";

struct StandIn {
  // Also the label's value. It changes with the devices, so a stand-in is never updated.
  std::string name;
  std::string group;
  DraDevices dra;
};

}  // namespace provider
