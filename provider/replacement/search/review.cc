#include "provider/replacement/search/review.h"

#include "absl/strings/str_cat.h"
#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

// A node of a replacement that was undone goes only if that disturbs nothing.
void ReviewLeftovers(const Replacement& replacement, Census& census, Verdicts& verdicts) {
  for (const InstanceId& machine : replacement.fresh()) {
    const Candidate* extra = census.Find(machine);
    if (extra == nullptr || !extra->node->ready) continue;
    const GroupView& group = extra->group();
    const bool needed = extra->pods > 0 || census.SettledSizeOf(group) < group.limits.min;
    // A verdict is final, so there is none while the minimum rests on a launch.
    if (!needed && census.SureSizeOf(group) < group.limits.min) continue;
    verdicts[machine] = {needed ? "it is in use" : ""};
  }
}

Verdict VerdictOn(const Candidate& next, Cause cause, Census& census) {
  std::string obstacle = census.ObstacleTo(next, cause);
  if (obstacle.empty() && census.SureSizeOf(next.group()) < next.group().limits.min)
    obstacle = "its pool would fall below its minimum";
  Simulation& simulation = census.simulation();
  const std::vector<Simulation::PodIndex> pods = simulation.MovablePodsOn(next.host);
  const std::vector<Simulation::PodIndex> homeless =
      simulation.Drain(next.host, census.DrainOptionsFor(next));
  if (cause == Cause::kUnhealthy) return {obstacle};
  const bool lacks_room = obstacle.empty() && !homeless.empty();
  if (lacks_room)
    obstacle =
        absl::StrCat("the pod ", simulation.pod(homeless[0]).key(), " fits on no other node now");
  if (obstacle.empty() || next.node->HasTaint(kDeletionTaint)) {
    for (const Simulation::PodIndex pod : pods) census.drain_rules().Spend(simulation.pod(pod));
  }
  return {obstacle, lacks_room};
}

// The new nodes, or those that are still to come.
std::vector<Simulation::NodeIndex> OpenNewNodes(const Replacement& replacement, Census& census,
                                                const Market& market) {
  std::vector<Simulation::NodeIndex> hosts;
  if (replacement.stage() == Replacement::Stage::kDraining) {
    for (const InstanceId& machine : replacement.fresh()) {
      const Candidate* fresh = census.Find(machine);
      if (fresh != nullptr && fresh->node->ready && !fresh->node->cordoned)
        census.simulation().SetOpen(hosts.emplace_back(fresh->host), true);
    }
    return hosts;
  }
  for (const Offer& offer : market.offers()) {
    const int count = replacement.proposal().CountBoughtIn(offer.group->id);
    if (count == 0) continue;
    const auto deliveries = market.Deliveries(offer, std::min(count, kLargestPurchase));
    for (const NodeTemplate* node : deliveries.front())
      hosts.push_back(census.simulation().Add(*node));
  }
  return hosts;
}

}  // namespace

Verdicts Review(Census& census, const Market& market) {
  Verdicts verdicts;
  std::vector<const Replacement*> in_turn;
  for (const Replacement& one : census.inputs().replacements.under_way()) in_turn.push_back(&one);
  std::ranges::stable_partition(in_turn, &Replacement::is_being_drained);
  for (const Replacement* replacement : in_turn) {
    if (replacement->stage() == Replacement::Stage::kUndoing) {
      ReviewLeftovers(*replacement, census, verdicts);
      continue;
    }
    const std::vector<Simulation::NodeIndex> fresh = OpenNewNodes(*replacement, census, market);
    for (const OldNode& old : replacement->remaining()) {
      const Candidate* candidate = census.Find(old.machine);
      if (candidate == nullptr) continue;
      if (replacement->stage() == Replacement::Stage::kDraining &&
          &old == &replacement->remaining().front()) {
        verdicts[old.machine] = VerdictOn(*candidate, replacement->proposal().cause, census);
      } else {
        census.simulation().Drain(candidate->host, census.DrainOptionsFor(*candidate));
      }
    }
    for (const Simulation::NodeIndex host : fresh) census.simulation().SetOpen(host, false);
  }
  return verdicts;
}

}  // namespace provider
