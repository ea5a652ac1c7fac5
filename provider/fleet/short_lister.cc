#include "provider/fleet/short_lister.h"

#include <glog/logging.h>

#include "provider/fleet/replacer.h"
#include "provider/sizing/growths.h"
#include "provider/sizing/menu_maker.h"

namespace provider {
namespace {

// Work is followed by this many times as long a rest, so that a large cluster costs little.
constexpr int kRest = 30;
constexpr int kRestWhilePodsChange = 4;
constexpr absl::Duration kIdleInterval = absl::Seconds(1);
constexpr absl::Duration kBusyInterval = absl::Milliseconds(100);

}  // namespace

void PublishMenu(const LadderFacts& ladders, Fleet& fleet) {
  Menu menu;
  for (const auto& family : ladders.families)
    std::ranges::move(MenuOf(*family, *ladders.inputs.config, *ladders.inputs.learnt),
                      std::back_inserter(menu));
  fleet.book().SetMenu(std::move(menu));
}

void ShortLister::UpdateMenu(const LadderFacts& ladders) {
  const absl::Time start = clock_.Now();
  if (ladders.families == published_.families &&
      ladders.inputs.config == published_.inputs.config &&
      (ladders.inputs.learnt == published_.inputs.learnt || start < next_menu_))
    return;
  PublishMenu(published_ = ladders, fleet_);
  next_menu_ = start + kRest * (clock_.Now() - start);
}

bool ShortLister::UpdateGrowths(const Config& config) {
  const absl::StatusOr<Workloads> workloads =
      cluster_ != nullptr ? cluster_->CurrentWorkloads() : absl::CancelledError();
  if (!workloads.ok()) return false;
  if (workloads->pods != pods_.lock()) {
    pods_ = workloads->pods;
    Objects<Pod> pending =
        UnschedulablePods(*workloads->pods, config.settings.autoscaler.lowest_priority);
    if (pending != pending_) batching_.OnPending(pending, clock_.Now());
    pending_changed_ |= pending != pending_;
    pending_ = std::move(pending);
  }
  if (pending_.empty()) growths_.clear();
  const absl::Time start = clock_.Now();
  // A growth leaves fewer pods to plan for.
  const bool pressing =
      pending_changed_ || (!growths_.empty() && version_ != fleet_.snapshot().version());
  if (pending_.empty() ||
      start - planned_ < (pressing ? kRestWhilePodsChange : kRest) * planning_took_)
    return true;
  version_ = fleet_.snapshot().version();
  const absl::StatusOr<SearchInputs> inputs = GatherSearchInputs(config, *cluster_, fleet_);
  if (!inputs.ok()) return false;
  // Some may have been given a node meanwhile.
  std::vector<PlannedGrowth> growths = PlanGrowths(
      UnschedulablePods(*inputs->workloads.pods, inputs->autoscaler.lowest_priority), *inputs);
  for (const PlannedGrowth& one : growths)
    VLOG_IF(1, growths != growths_)
        << "planned for the pending pods: " << one.group << " at " << one.size;
  growths_ = std::move(growths);
  pending_changed_ = false;
  planned_ = clock_.Now();
  planning_took_ = planned_ - start;
  return true;
}

absl::Duration ShortLister::Step() {
  const LadderFacts ladders = fleet_.Ladders();
  if (ladders.families.empty() && published_.families.empty())
    return fleet_.synced() ? kIdleInterval : kBusyInterval;
  UpdateMenu(ladders);
  std::set<GroupId> standing;
  for (const auto& family : ladders.families) {
    for (const MemberSpec& member : family->members) standing.emplace(member.id());
  }
  const GroupViews pools = fleet_.snapshot().Groups();
  const absl::Time now = clock_.Now();
  std::vector<GroupId> wanted = fleet_.planner().WithReplacements(
      [&](const Replacements& all) { return WantedForReplacements(all, now); });
  if (ladders.families.empty() || !UpdateGrowths(*ladders.inputs.config)) {
    growths_.clear();
    std::ranges::move(Substitutes(fleet_.book().MenuBeside(pools), standing),
                      std::back_inserter(wanted));
  }
  std::vector<PlannedGrowth> growths = growths_;
  const bool held = batching_.Holds(!growths.empty(), clock_.Now());
  for (PlannedGrowth& growth : growths) {
    wanted.push_back(growth.group);
    if (held) growth.size = 0;
  }
  // With many families, the standing members alone may fill the list.
  const size_t room = kMostListedMembers - std::min(standing.size(), kMostStandingMembers);
  fleet_.SetShortList(list_.Update(wanted, pools, room, now));
  fleet_.planner().SetGrowths(std::move(growths));
  return pending_.empty() && fleet_.synced() ? kIdleInterval : kBusyInterval;
}

}  // namespace provider
