// All that follows from a pool's description, what was learnt and the user's settings. Value types.
#pragma once

#include "absl/status/statusor.h"
#include "provider/model/description.h"
#include "provider/model/dra.h"
#include "provider/model/node_template.h"
#include "provider/model/observation.h"
#include "provider/model/replace_policy.h"
#include "provider/model/usage.h"

namespace provider {

// Overrides of the autoscaler's own flags.
struct AutoscalingOptions {
  std::optional<double> scale_down_utilization;
  std::optional<double> scale_down_gpu_utilization;
  std::optional<absl::Duration> scale_down_unneeded;
  std::optional<absl::Duration> scale_down_unready;
  std::optional<absl::Duration> max_provision;
  std::optional<bool> zero_or_max;
  std::optional<bool> ignore_daemon_sets;

  bool operator==(const AutoscalingOptions&) const = default;
  bool any() const { return *this != AutoscalingOptions(); }
};

struct PoolProfile {
  absl::StatusOr<NodeTemplate> node;
  absl::StatusOr<double> hourly_price;
  // For an hour too.
  double boot_volume_price = 0;
  // Of one new machine.
  Usage usage = kUnboundedUsage;
  std::optional<LaunchSpec> launch_spec;
  // Among which OCI spreads its machines.
  std::set<std::string> zones;
  // The value of kComputeClusterLabel. Empty unless its machines are in one.
  std::string compute_cluster;
  int priority = 0;
  AutoscalingOptions options;
  bool check_capacity = false;
  bool paused = false;
  // A growth comes whole, or is given back.
  bool all_or_nothing = false;
  // Null unless its nodes may be replaced.
  std::shared_ptr<const ReplacePolicy> replace;
  // HAMi's memory factor, if its totals are to be written to the Nodes.
  std::optional<int> hami_totals;
  // What each DRA driver lists for a new machine. That of the cards, if there is one, comes first.
  std::vector<DraDevices> drivers;
  // Of a machine that is launched now. Those with another are outdated.
  Revision revision;
  // See SizingOf.
  Revision sizing;
  Labels initial_labels;
  // Templates are learnt, and no new Node has shown this one yet.
  bool awaits_sample = false;
  // Why a new node would be of no use. Empty if it would be.
  std::string useless;
  bool split_outdated = false;
  // Between the template and the pool's real Nodes. Absent unless templates are learnt.
  std::optional<std::vector<std::string>> differences;
  // Each is logged when it first appears. An error means that the pool will not scale properly.
  std::vector<std::string> errors;
  std::vector<std::string> warnings;

  std::vector<std::string> ErrorsAndWarnings() const {
    std::vector<std::string> all = errors;
    all.insert(all.end(), warnings.begin(), warnings.end());
    return all;
  }
};

}  // namespace provider
