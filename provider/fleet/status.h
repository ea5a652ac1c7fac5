// The fleet at one moment, for the metrics, the status page and the commands. Value types.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "provider/config/discovery.h"
#include "provider/families/desired_groups.h"
#include "provider/fleet/cost.h"
#include "provider/fleet/event_summary.h"
#include "provider/fleet/snapshot.h"
#include "provider/plan/plan.h"

namespace provider {

struct PoolStatus {
  GroupId id;
  PoolKind kind = PoolKind::kInstancePool;
  // A member's has no OCID until it has a pool.
  PoolSpec spec;
  // Empty unless it is a member, or retired.
  std::string family;
  // See families/desired_groups.h.
  bool retired = false;
  // What some machine was launched with is not known yet, but soon may be.
  bool awaits_instances = false;
  // Null until the pool has been read. Only `events.read_failure` means anything before that.
  std::shared_ptr<const GroupView> view;
  PoolSummary summary;
  absl::StatusOr<PoolDescription> description;
  Counts counts;
  EventSummary events;
  // Since OCI last answered a read of the pool, or listed it as unchanged.
  absl::Duration age;
  // OCI's clock at the last read.
  absl::Time server_time;
  PoolCost cost;
  // The rest is from the plan. The bounds are those that the autoscaler is told.
  Bounds bounds;
  Offering offering;
  PoolHealth health;
  Labels asked_for_by;

  // The maximum as the headroom lowers it, without the room for a trial.
  int ReachableSize() const {
    std::optional<Headroom> room = offering.room.headroom;
    if (room) room->on_trial = false;
    return std::min(bounds.max.value, std::max(view->target, MaxSizeOf(*view, room)));
  }

  // As /status and the commands give it. Null if nothing is known to limit the pool.
  base::JsonText HeadroomJson() const {
    const std::optional<Headroom>& room = offering.room.headroom;
    if (!room) return {};
    return base::JsonText::Object(
        {{"machines", room->machines},
         {"max", ReachableSize()},
         {"kind", room->kind},
         {"limit", room->limit},
         {"domain", room->domain.empty() ? base::JsonText() : room->domain}});
  }
  // Empty if it is not known.
  std::string shape() const {
    return description.ok() ? base::Printable(description->shape.name) : "";
  }
  // Empty if neither a machine nor the pool has a price.
  std::optional<double> hourly_cost() const {
    const bool known = view && (cost.hourly > 0 || (hourly_price() && cost.unpriced_machines == 0));
    return known ? std::optional(cost.hourly) : std::nullopt;
  }
  // Of one new machine.
  std::optional<double> hourly_price() const {
    if (!view || !view->profile->hourly_price.ok()) return std::nullopt;
    return *view->profile->hourly_price;
  }
};

struct FleetStatus {
  std::vector<PoolStatus> pools;
  std::vector<FamilyStatus> families;
  // How each place's last listing went. Empty before the first.
  std::map<ListScope, std::optional<absl::Status>> listings;
  // About discovery and unused settings. Each pool's own are in its profile.
  std::vector<std::string> warnings;
  Replacements replacements;
  // On the clock that those go by.
  absl::Time now;
};

}  // namespace provider
