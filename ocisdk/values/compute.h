// Shapes, images, instances and reservations, as OCI's Compute API describes them. Value types and
// pure functions.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "ocisdk/values/ids.h"
#include "ocisdk/values/links.h"

namespace ocisdk {

// Either end may be unknown.
struct Range {
  std::optional<double> min;
  std::optional<double> max;

  bool Contains(double value) const {
    return min.value_or(value) <= value && value <= max.value_or(value);
  }
};

// An entry of ListShapes. For a flexible shape the sizes are only defaults.
struct Shape {
  std::string name;
  bool flexible = false;
  std::optional<double> ocpus;
  std::optional<double> memory_gb;
  std::optional<double> default_memory_gb_per_ocpu;
  std::optional<bool> default_multithreading;
  std::string processor;
  int gpus = 0;
  std::string gpu_description;
  double local_disks_gb = 0;
  std::optional<int> max_vnics;
  std::optional<double> vnics_per_ocpu;
  std::optional<int> max_vnics_when_flexible;
  // The service limits that its machines count against.
  std::vector<std::string> quota_names;
  // The sizes that a flexible shape allows.
  Range ocpu_range;
  Range gb_range;
  Range gb_per_ocpu_range;
};

// The size that a pool asks of a flexible shape.
struct ShapeConfig {
  std::optional<double> ocpus;
  std::optional<int> vcpus;
  std::optional<double> memory_gb;
  std::optional<int> nvmes;
  // Such as "BASELINE_1_8"; empty if not burstable.
  std::string baseline;

  bool operator==(const ShapeConfig&) const = default;
};

struct Placement {
  // With the tenancy's prefix, such as "Uocm:PHX-AD-1".
  std::string availability_domain;
  std::vector<std::string> fault_domains;
  // A node pool sets these per placement, an instance pool in its configuration.
  bool preemptible = false;
  ReservationId reservation;
  // To a dedicated host, a host group, a compute cluster or the like.
  bool constrained = false;

  bool operator==(const Placement&) const = default;
};

struct Image {
  std::string name;
  // Such as "Oracle Linux" and "9". An imported image has "Custom" for both.
  std::string operating_system;
  std::string version;

  bool operator==(const Image&) const = default;
};

// What a machine was launched with.
struct Instance {
  InstanceId id;
  std::string shape;
  std::optional<double> ocpus;
  std::optional<double> memory_gb;
  std::string baseline;
  bool preemptible = false;
  ImageId image;
  std::optional<int> boot_volume_gb;
  // By HashEntries, since the user data of thousands of machines is too much to keep.
  std::vector<size_t> metadata;

  auto operator<=>(const Instance&) const = default;
};

// Hosts that are set aside, and paid for whether or not they are used.
struct Reservation {
  struct Entry {
    std::string shape;
    ShapeConfig size;
    // Empty for any.
    std::string fault_domain;
    int reserved = 0;
    int used = 0;
  };

  std::string state;
  // Launches beyond it go to on-demand capacity.
  bool is_default = false;
  std::vector<Entry> entries;
};

// One hash for each entry, sorted.
std::vector<size_t> HashEntries(const std::map<std::string, std::string>& metadata);
// An object's metadata, with the string values of its extendedMetadata.
std::map<std::string, std::string> ReadMetadata(const base::Json& json);
ShapeConfig ReadShapeConfig(const base::Json& json);
Placement ReadPlacement(const base::Json& json);
// Whether any field of the object ties its machines to certain hosts.
bool ConstrainsHosts(const base::Json& json);

}  // namespace ocisdk
