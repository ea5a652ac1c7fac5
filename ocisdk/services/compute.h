// Shapes and capacity reports (OCI's Compute API). Thread-safe.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocisdk/http/connection.h"

namespace ocisdk {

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
};

// The size that a pool asks of a flexible shape.
struct ShapeConfig {
  std::optional<double> ocpus;
  std::optional<int> vcpus;
  std::optional<double> memory_gb;
  std::optional<int> nvmes;
  // Such as "BASELINE_1_8"; empty if not burstable.
  std::string baseline;
};

struct Placement {
  // With the tenancy's prefix, such as "Uocm:PHX-AD-1".
  std::string availability_domain;
  std::vector<std::string> fault_domains;
  // A node pool sets these per placement, an instance pool in its configuration.
  bool preemptible = false;
  bool reserved = false;

  bool operator==(const Placement&) const = default;
};

ShapeConfig ReadShapeConfig(const Json& json);
Placement ReadPlacement(const Json& json);

class ComputeClient {
 public:
  ComputeClient(Connection& connection, Origin origin)
      : connection_(connection), origin_(std::move(origin)) {}

  absl::StatusOr<std::vector<Shape>> ListShapes(const CompartmentId& compartment,
                                                const CallOptions& options) const;

  // One status per fault domain of the placement, or one for its whole availability domain:
  // AVAILABLE, OUT_OF_HOST_CAPACITY or HARDWARE_NOT_SUPPORTED.
  absl::StatusOr<std::vector<std::string>> ReportCapacity(const std::string& shape,
                                                          const ShapeConfig& config,
                                                          const Placement& placement,
                                                          const CallOptions& options) const;

 private:
  Connection& connection_;
  const Origin origin_;
};

}  // namespace ocisdk
