// The devices of Dynamic Resource Allocation, and the stand-in ResourceSlices that list those of a
// node which does not exist yet. Value types.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/json.h"

namespace provider {

// What a Dynamic Resource Allocation driver lists for one machine.
struct DraDevices {
  std::string driver;
  // Each is JSON, as in a ResourceSlice.
  std::vector<std::string> devices;
  // The catalogue's, where those are learnt.
  std::vector<std::string> catalogued;
};

// NVIDIA's, for the channels by which the GPUs of several machines share their memory.
inline constexpr char kComputeDomainDriver[] = "compute-domain.nvidia.com";

inline constexpr int kMostDevicesInASlice = 128;

// The parts of a ResourceSlice that show whether its driver has started.
struct ResourceSlice {
  static ResourceSlice From(const base::Json& json);

  // Empty unless it is one Node's.
  std::string node;
  std::string driver;
  std::string pool;
  double generation = 0;
  // In that generation of its pool.
  int slices = 1;
  bool has_devices = false;
};

// By Node's name, the drivers that have published all their slices there, and some device.
using PublishedDrivers = std::map<std::string, std::set<std::string>>;

PublishedDrivers PublishedIn(const std::vector<std::shared_ptr<const ResourceSlice>>& slices);

// A stand-in's devices are only for nodes with this label, which only our templates have.
// Kubernetes lets no kubelet give its Node a label of this domain.
inline constexpr char kStandInLabel[] = "oci-autoscaler.node-restriction.kubernetes.io/stand-in";

struct StandIn {
  // It changes with the rest, so a stand-in is never updated.
  std::string name;
  // The label's value.
  std::string label;
  std::string group;
  DraDevices dra;
};

}  // namespace provider
