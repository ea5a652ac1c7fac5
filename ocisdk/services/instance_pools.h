// Instance pools and instance configurations (OCI's Compute Management API). Thread-safe.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ocisdk/connection/connection.h"
#include "ocisdk/services/compute.h"
#include "ocisdk/values/tags.h"

namespace ocisdk {

// What a pool may launch instead of what its configuration says. Empty fields change nothing.
struct LaunchOverride {
  std::string shape;
  std::optional<ShapeConfig> shape_config;
};

struct InstancePool {
  PoolId id;
  CompartmentId compartment;
  InstanceConfigurationId configuration;
  std::string name;
  std::string state;
  int size = 0;
  Tags tags;
  // Its size counts GPU memory clusters.
  bool of_clusters = false;
  // These two are empty in a listing.
  std::vector<Placement> placements;
  std::vector<LaunchOverride> overrides;
  Links links;
};

struct PoolMember {
  InstanceId id;
  std::string name;
  // Free text such as "RUNNING", in upper case.
  std::string state;
  std::string availability_domain;
  std::string fault_domain;
  std::optional<absl::Time> created;
  // The one that it was launched from.
  InstanceConfigurationId configuration;
};

struct LaunchDetails {
  std::string shape;
  ShapeConfig shape_config;
  std::optional<bool> multithreading;
  std::optional<int> percentage_of_cores;
  // Empty if the configuration chooses one by a filter.
  ImageId image;
  std::optional<int> boot_volume_gb;
  bool preemptible = false;
  ReservationId reservation;
  bool constrained = false;
  // With the string values of extendedMetadata. Holds user data: never log it.
  std::map<std::string, std::string> metadata;
};

struct InstanceConfiguration {
  // One entry, or one per option of an "instance_options" configuration.
  std::vector<LaunchDetails> options;
  Links links;
};

class InstancePoolClient {
 public:
  InstancePoolClient(Connection& connection, http::Origin origin)
      : connection_(connection), origin_(std::move(origin)) {}

  absl::StatusOr<Reply<InstancePool>> Get(const PoolId& pool, const CallOptions& options) const;
  absl::StatusOr<std::vector<InstancePool>> List(const CompartmentId& compartment,
                                                 const CallOptions& options) const;
  absl::StatusOr<std::vector<PoolMember>> ListMembers(const PoolId& pool,
                                                      const CompartmentId& compartment,
                                                      const CallOptions& options) const;
  absl::StatusOr<InstanceConfiguration> GetConfiguration(const InstanceConfigurationId& id,
                                                         const CallOptions& options) const;

  // A size below the number of members makes OCI terminate the oldest ones.
  absl::StatusOr<ReplyInfo> Resize(const PoolId& pool, int size, const std::string& if_match,
                                   const std::string& retry_token,
                                   const CallOptions& options) const;
  // Terminates one member, with its boot volume, and lowers the size by one.
  absl::StatusOr<ReplyInfo> DetachAndTerminate(const PoolId& pool, const InstanceId& instance,
                                               const std::string& retry_token,
                                               const CallOptions& options) const;

 private:
  Connection& connection_;
  const http::Origin origin_;
};

}  // namespace ocisdk
