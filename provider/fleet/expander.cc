#include "provider/fleet/expander.h"

#include <glog/logging.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status.h"
#include "provider/plan/architecture.h"

namespace provider {
namespace {

constexpr size_t kOptionsLogged = 10;

std::string LogLine(const std::vector<RankedOption>& ranked) {
  std::string line = "expander:";
  for (size_t i = 0; i < std::min(ranked.size(), kOptionsLogged); ++i) {
    const RankedOption& one = ranked[i];
    absl::StrAppend(&line, i == 0 ? "" : ";", one.chosen() ? " chose " : " not ", one.name, " (",
                    one.option.nodes, " node(s) for ", one.option.pods, " pod(s)",
                    one.hourly_cost ? absl::StrFormat(", %.3f an hour)", *one.hourly_cost) : ")",
                    one.chosen() ? "" : ": ", one.why_lost);
  }
  if (ranked.size() > kOptionsLogged)
    absl::StrAppend(&line, "; and ", ranked.size() - kOptionsLogged, " more");
  return ranked.empty() ? line + " no options were given" : line;
}

// The autoscaler looks one growth ahead, and a family's planned growths hold all its pending pods.
void PreferPlannedSizes(const Plan& plan, std::vector<ScaleUpOption>& options) {
  const auto family_of = [&](const GroupId& id) {
    return plan.groups.contains(id) ? plan.groups.at(id).view->family : "";
  };
  std::map<std::string, GroupId> next;
  for (const PlannedGrowth& growth : plan.growths) {
    if (std::ranges::count(options, growth.group, &ScaleUpOption::group) > 0)
      next.emplace(growth.family, growth.group);
  }
  for (ScaleUpOption& option : options) {
    const auto planned = next.find(family_of(option.group));
    option.outsized = planned != next.end() && planned->second != option.group;
  }
}

}  // namespace

std::vector<GroupId> Expander::Choose(std::vector<ScaleUpOption> options) {
  const std::shared_ptr<const Plan> plan = planner_.Current();
  for (ScaleUpOption& option : options) {
    const auto group = plan->groups.find(option.group);
    const std::set<Selections> pods = std::exchange(option.selections, {});
    option.unasked =
        group != plan->groups.end() && std::ranges::any_of(pods, [&](const Selections& pod) {
          return !Asks(pod, group->second.asked_for_by);
        });
    option.refused = group != plan->groups.end() && group->second.overstates_max &&
                     option.nodes > group->second.max.value - group->second.view->target;
  }
  PreferPlannedSizes(*plan, options);
  const std::vector<RankedOption> ranked = RankOptions(options, plan->offerings);
  LOG(INFO) << LogLine(ranked);
  std::vector<GroupId> chosen;
  Decision decision{clock_.WallNow()};
  for (const RankedOption& one : ranked) {
    if (one.chosen()) chosen.push_back(one.option.group);
    if (decision.options.size() == kOptionsKept) {
      ++decision.omitted;
      continue;
    }
    // The id is the caller's text, of any length.
    decision.options.emplace_back(one).option.group =
        GroupId(base::Printable(one.option.group.str()));
  }
  const base::MutexLock lock(mutex_);
  ++status_.requests;
  asked_in_loop_ = planner_.loops();
  status_.decisions.push_back(std::move(decision));
  if (status_.decisions.size() > kDecisionsKept) status_.decisions.pop_front();
  return chosen;
}

void Expander::OnRefusal(const absl::Status& why) {
  LOG(WARNING) << "expander: refused a request, so the next expander chooses without regard to "
                  "prices and shortages: "
               << why.message();
  const base::MutexLock lock(mutex_);
  ++status_.refusals;
}

void Expander::OnGrowth(const GroupId& group) {
  const std::shared_ptr<const Plan> plan = planner_.Current();
  // No expander is asked about a growth to the minimum.
  if (!plan->groups.contains(group) ||
      plan->groups.at(group).view->target < plan->groups.at(group).min.value)
    return;
  const base::MutexLock lock(mutex_);
  const bool bypassed = asked_in_loop_ != planner_.loops();
  LOG_IF(WARNING, bypassed && !status_.bypassed)
      << "the autoscaler chose " << group
      << " without asking our expander, so without regard to prices and shortages; check its "
         "--expander, --grpc-expander-url and --grpc-expander-cert";
  status_.bypassed = bypassed;
}

ExpanderStatus Expander::Status() const {
  const base::MutexLock lock(mutex_);
  return status_;
}

}  // namespace provider
