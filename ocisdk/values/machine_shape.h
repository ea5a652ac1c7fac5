// How big one machine is, from what its pool asks for and what ListShapes says. Value types and
// pure functions.
#pragma once

#include "absl/status/statusor.h"
#include "ocisdk/values/compute.h"

namespace ocisdk {

enum class Architecture { kAmd64, kArm64 };

// What ListShapes does not say about a shape's CPUs.
struct Processor {
  Architecture architecture = Architecture::kAmd64;
  int vcpus_per_ocpu = 2;
};

// By shape or series.
using Processors = std::map<std::string, Processor>;

// The entry for the shape's name, or else for its series: the name without its first and last
// parts, such as "Standard.E4" or "GPU.A10". Null if there is neither.
template <typename T>
const T* FindForShape(const std::map<std::string, T>& table, const std::string& shape) {
  const size_t start = shape.find('.') + 1;
  auto found = table.find(shape);
  if (found == table.end()) found = table.find(shape.substr(start, shape.rfind('.') - start));
  return found == table.end() ? nullptr : &found->second;
}

// What a pool says about its machines' size.
struct ShapeRequest {
  std::string name;
  ShapeConfig config;
  std::optional<bool> multithreading;
  std::optional<int> percentage_of_cores;
};

// One machine.
struct MachineShape {
  std::string name;
  bool flexible = false;
  Architecture architecture = Architecture::kAmd64;
  // As billed.
  double ocpus = 0;
  // As Linux counts them.
  int vcpus = 0;
  // Nominal. OCI's GB are GiB.
  double memory_gb = 0;
  int gpus = 0;
  std::string gpu_description;
  double local_disks_gb = 0;
  std::optional<int> max_vnics;
  // The service limits that it counts against.
  std::vector<std::string> quota_names;

  bool operator==(const MachineShape&) const = default;
};

// A flexible shape is as big as the request says, a fixed one as the listing says.
absl::StatusOr<MachineShape> ResolveShape(const ShapeRequest& request, const Shape& listed,
                                          const Processors& processors);

}  // namespace ocisdk
