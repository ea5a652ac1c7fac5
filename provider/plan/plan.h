// All that the autoscaler is told of the groups in one loop, and why. The service, the status page,
// the metrics and the commands all read it. Value types and pure functions.
#pragma once

#include "provider/config/settings.h"
#include "provider/plan/wakes.h"
#include "provider/replacement/move_back.h"

namespace provider {

// What has been observed.
struct Inputs {
  // With the groups as the autoscaler is to see them, so a pool may be two.
  FleetSnapshot fleet;
  Offerings offerings;
  // Machines whose DRA driver has just been seen to publish devices. Empty where ResourceSlices
  // cannot be read.
  std::optional<std::set<InstanceId>> with_devices;
  absl::Time now;
};

// What is under way, and so is carried from one loop to the next.
struct Progress {
  MoveBack moves;
  Wakes wakes;
};

// Once for each loop. Returns what users are to be told of.
std::optional<MoveBack::News> Advance(Progress& progress, const Inputs& inputs);

// The rule that set a bound.
enum class Reason {
  kConfigured,
  kRetired,
  kReplacement,
  kFamily,
  kHeadroom,
  kAwaitingDevices,
  kPaused
};

// As output spells it.
const char* NameOf(Reason reason);

struct Bound {
  int value = 0;
  Reason reason = Reason::kConfigured;
};

struct Bounds {
  Bound min;
  Bound max;
};

struct GroupPlan : Bounds {
  std::shared_ptr<const GroupView> view;
  AutoscalingOptions options;
  // The name of the stand-in that its template is to match. Empty if it has none.
  std::string stand_in;
};

struct Plan {
  // For a group that has come or gone since the plan was made, no rule applies.
  GroupPlan For(const std::shared_ptr<const GroupView>& group) const;
  // Of the whole pool, with its outdated machines.
  Bounds BoundsOf(const std::shared_ptr<const GroupView>& whole) const;

  std::map<GroupId, GroupPlan> groups;
  FamilySizes families;
  Offerings offerings;
  std::vector<StandIn> stand_ins;
  // Those whose machines' devices are to be looked for.
  GroupViews awaiting_devices;
  std::vector<std::string> warnings;
};

using Rule = void (*)(const Inputs&, const Progress&, Plan&);

// In the order in which they apply. A switch takes a rule off the list.
std::vector<Rule> RulesFor(const Settings& settings);

Plan MakePlan(const std::vector<Rule>& rules, const Inputs& inputs, const Progress& progress);

}  // namespace provider
