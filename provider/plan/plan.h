// All that the autoscaler is told of the groups in one loop, and why. The service, the status page,
// the metrics and the commands all read it. Value types and pure functions.
#pragma once

#include "provider/config/settings.h"
#include "provider/offerings/menu.h"
#include "provider/offerings/offering.h"
#include "provider/plan/inherited_drains.h"
#include "provider/plan/one_network.h"
#include "provider/plan/pool_progress.h"
#include "provider/replacement/replacements.h"

namespace provider {

// What has been observed.
struct Inputs {
  FleetSnapshot fleet;
  Offerings offerings;
  absl::Time now;
};

// What is under way, and so is carried from one loop to the next.
struct Progress {
  // One that has had no loop yet has nothing under way.
  const PoolProgress& Of(const GroupId& pool) const;

  // See PoolProgress::unclaimed.
  int Claim(const GroupId& pool);

  Replacements replacements;
  OneNetwork network;
  std::map<GroupId, PoolProgress> pools;
  // Since the autoscaler started, or last claimed any machine.
  int loops_without_claim = 0;
  // The labels that pending pods select. Empty while pods cannot be read.
  std::optional<Selections> selected;
  // The pods can be read, and the scheduler has found a node for each that it has tried.
  bool all_scheduled = false;
  // The group in which the autoscaler found each node that it is draining. If that changed
  // meanwhile, it would count the drain as under way for ever, and begin no other.
  std::map<InstanceId, GroupId> draining;
  InheritedDrains inherited_drains;
  // See sizing/growths.h.
  std::vector<PlannedGrowth> growths;
};

struct Plan;

// Once for each loop. Returns what users are to be told of.
std::vector<Replacements::News> Advance(Progress& progress, const Inputs& inputs, const Loop& loop);

// `shown` is the plan of the loop before.
void NoteDrains(Progress& progress, const MatchedNodes& nodes, const Plan& shown);

Situation SituationOf(const Progress& progress, const Inputs& inputs, const Loop& loop);

// The rule that set a bound.
enum class Reason {
  kConfigured,
  kRetired,
  kReplacement,
  kFamily,
  kHeadroom,
  kSurge,
  kLimit,
  kSizedToPods,
  kArchitecture,
  kRestart,
  kOtherJob,
  kOneNetwork,
  kStaleCopy,
  kGpuLabel,
  kStartingNode,
  kZoneSearch,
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
  // Without the stand-in's label.
  absl::StatusOr<NodeTemplate> Template() const;

  std::shared_ptr<const GroupView> view;
  AutoscalingOptions options;
  // The label's value by which its template is to match its stand-ins. Empty if it has none.
  std::string stand_in;
  // What its template goes without, and the zone that it shows, unless that is empty.
  Shortfall withheld;
  std::string zone;
  // See architecture.h.
  Labels asked_for_by;
  // Machines on their way that the target leaves out until the autoscaler asks for them. It grows
  // no group that lacks more than three nodes which it did not ask for.
  int untold = 0;
  // The autoscaler is told of one place more than the maximum. It would otherwise cut a growth down
  // to what fits, and an all-or-nothing pool could not refuse it.
  bool overstates_max = false;
  // False for a loop in which the autoscaler is to forget its copy of a Node.
  bool listed = true;
};

struct Plan {
  // For a group that has come or gone since the plan was made, no rule applies.
  GroupPlan For(const std::shared_ptr<const GroupView>& group) const;

  // Null if its Node is held. The machine may be null.
  std::shared_ptr<const GroupView> GroupOf(const GroupMachine& match) const;

  // Of the whole pool, with the machines that are set aside or are part of a replacement.
  Bounds BoundsOf(const std::shared_ptr<const GroupView>& whole) const;

  // As the autoscaler is to see them, so a pool may be two.
  std::map<GroupId, GroupPlan> groups;
  std::set<InstanceId> set_aside;
  std::set<InstanceId> held;
  // See Progress.
  std::map<InstanceId, GroupId> draining;
  // The machines that are shown in a holding group, and by pool how many of them are in its target.
  std::map<InstanceId, Holding> holdings;
  std::map<GroupId, int> lent;
  // By pool.
  std::map<GroupId, PoolHealth> health;
  FamilySizes families;
  Offerings offerings;
  // In the order in which they are to be made.
  std::vector<PlannedGrowth> growths;
  std::vector<StandIn> stand_ins;
  std::vector<std::string> warnings;
};

using Rule = void (*)(const Inputs&, const Progress&, Plan&);

// In the order in which they apply. A switch takes a rule off the list.
std::vector<Rule> RulesFor(const Settings& settings);

Plan MakePlan(const std::vector<Rule>& rules, const Inputs& inputs, const Progress& progress);

}  // namespace provider
