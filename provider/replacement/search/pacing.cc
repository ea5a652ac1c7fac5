#include "provider/replacement/search/pacing.h"

#include "absl/strings/str_cat.h"

namespace provider {
namespace {

// The autoscaler drains one node at a time, so more would only bill while they wait.
constexpr int kMostAwaitingDrain = 5;
// It grows no group that lacks more nodes than this, and nearly half of all, unless it asked for
// them.
constexpr int kMissingNodesTolerated = 3;
// A machine that is bought later than this before its window closes would only be given back.
constexpr absl::Duration kTimeToBoot = absl::Minutes(5);
// The watch shows pods some seconds late, so the room that evicted ones have taken looks free.
constexpr absl::Duration kTimeToSeePods = absl::Seconds(5);

std::string PauseOf(absl::Duration left, const char* after) {
  return left > absl::ZeroDuration()
             ? absl::StrCat("a pause of ", absl::FormatDuration(absl::Ceil(left, absl::Seconds(1))),
                            " after ", after)
             : "";
}

std::string WaitToBuy(const Purchase& purchase, const Proposal& proposal, const Census& census,
                      int budget) {
  const SearchInputs& inputs = census.inputs();
  const Situation& situation = inputs.situation;
  const GroupView* to = situation.Group(purchase.group);
  if (to == nullptr) return "";
  if (census.IsInOkesHands(*to)) return "OKE to finish with " + to->name;
  int ours = 0;
  for (const Replacement& other : inputs.replacements.under_way()) {
    if (other.is_yet_to_buy()) return "another replacement's purchase";
    if (other.stage() == Replacement::Stage::kLaunching)
      ours += other.proposal().CountBoughtIn(to->id);
  }
  int arriving = 0;
  int current = 0;
  for (const MachineView& machine : *to->machines) {
    if (machine.stays() && !to->IsUnlikeNewOnes(machine))
      ++(situation.arriving.contains(machine.id) ? arriving : current);
  }
  // A machine that was coming at the start may have been bought for this very node.
  const bool just_started =
      situation.now - inputs.replacements.first_step() < proposal.policy->timeout;
  if (!to->slots.empty() || (just_started && arriving > ours) ||
      (ours > 0 && ours + purchase.count > std::max(kMissingNodesTolerated, current / 2)))
    return "the new machines of " + to->name;
  if (to->family.empty() && to->target + purchase.count > to->limits.max + budget)
    return absl::StrCat(to->name, " to be less far above its maximum");
  return "";
}

}  // namespace

std::string WaitOf(const Proposal& proposal, const Census& census, int ahead) {
  const SearchInputs& inputs = census.inputs();
  const Situation& situation = inputs.situation;
  const Replacements& replacements = inputs.replacements;
  if (!proposal.policy->IsOpen(situation.wall_now) ||
      !proposal.policy->IsOpen(situation.wall_now + kTimeToBoot))
    return "its window";
  const int budget = proposal.policy->budget.Of(census.scopes().at(proposal.scope).size);
  int under_way = ahead;
  int awaiting_drain = 0;
  for (const Replacement& other : replacements.under_way()) {
    if (other.proposal().scope != proposal.scope) continue;
    ++under_way;
    awaiting_drain += other.stage() == Replacement::Stage::kDraining ? 1 : 0;
  }
  if (under_way >= budget) return absl::StrCat("the budget of ", budget, " at a time");
  if (awaiting_drain >= kMostAwaitingDrain) return "the autoscaler to drain other nodes";

  if (situation.now - replacements.last_done() < kTimeToSeePods)
    return "the pods of the last node to show in their new places";

  const Setbacks& setbacks = replacements.setbacks();
  for (const OldNode& old : proposal.old) {
    const GroupView& group = census.Find(old.machine)->group();
    if (census.IsInOkesHands(group)) return "OKE to finish with " + group.name;
    if (proposal.cause != Cause::kUnhealthy && setbacks.pools.Holds(group.id, situation.now))
      return PauseOf(setbacks.pools.Left(group.id, situation.now),
                     "another node of its pool was not drained");
  }
  if (proposal.cause == Cause::kCheaper && setbacks.savings.Holds(proposal.scope, situation.now))
    return PauseOf(setbacks.savings.Left(proposal.scope, situation.now),
                   "a saving was followed by a purchase");
  if (!inputs.autoscaler.delay_is_local &&
      situation.now - replacements.last_growth() < inputs.autoscaler.delay_after_add)
    return "a quiet spell, since the autoscaler lacks --scale-down-delay-type-local";
  for (const Purchase& purchase : proposal.purchases) {
    if (std::string wait = WaitToBuy(purchase, proposal, census, budget); !wait.empty())
      return wait;
  }
  return "";
}

}  // namespace provider
