#include "provider/replacement/search/successor.h"

#include <span>
#include <tuple>

#include "absl/strings/str_cat.h"

namespace provider {
namespace {

constexpr size_t kMostExchangesTried = 24;
// What each further node is taken to cost beside its price.
constexpr double kSurchargePerNode = 0.05;

// Less is better.
auto RankOf(const Exchange& exchange) {
  const Offer& offer = *exchange.offer;
  return std::tuple(
      offer.offering->availability.level, -int64_t{offer.offering->priority}, !offer.price,
      offer.price.value_or(1) * exchange.count * (1 + kSurchargePerNode * exchange.count),
      exchange.count);
}

// Sorts them. Null if none does.
const Exchange* FirstThatWorks(std::vector<Exchange>& exchanges, Trial& trial) {
  std::ranges::stable_sort(exchanges, {}, RankOf);
  for (const Exchange& exchange :
       std::span(exchanges).first(std::min(exchanges.size(), kMostExchangesTried))) {
    if (trial.Works(exchange)) return &exchange;
  }
  return nullptr;
}

// The scheduler counts the drained node as one that has none of such pods, so each would need a new
// node of its own. Null if there is none.
const Pod* SpreadOverHosts(const Need& need) {
  const auto found = std::ranges::find_if(need.pods, [](const Pod* pod) {
    return std::ranges::any_of(pod->rules->spreads, [](const SpreadConstraint& spread) {
      return spread.topology_key == "kubernetes.io/hostname" && !spread.honours_taints;
    });
  });
  return found != need.pods.end() ? *found : nullptr;
}

// Empty if the purchase can be made.
std::string RefusalOf(const Exchange& exchange, Cause cause, const Census& census,
                      const Market& market) {
  const Candidate& old = *exchange.old[0];
  const GroupView& pool = old.group();
  const Offer& offer = *exchange.offer;
  std::string refusal = market.RefusalOf(offer, exchange.count, exchange.CountIn(*offer.group));
  // A dead node's own pods are pending.
  if (refusal.empty() && cause != Cause::kUnhealthy) refusal = market.RivalFor(offer);
  if (refusal.empty() && pool.family.empty() && exchange.count > 1 &&
      census.SettledSizeOf(pool) + exchange.count >
          pool.limits.max + old.policy->budget.Of(pool.target))
    refusal = absl::StrCat(pool.name, " would pass its maximum by more than the budget");
  return refusal.empty() || exchange.count == 1
             ? refusal
             : absl::StrCat("its pods need ", exchange.count, " new nodes, and ", refusal);
}

}  // namespace

absl::StatusOr<Exchange> SuccessorOf(const Candidate& old, Cause cause, Census& census,
                                     const Market& market, Trial& trial) {
  const GroupView& pool = old.group();
  const int spare = census.SettledSizeOf(pool) - pool.limits.min;
  // The node's deletion would be refused, after its pods had been evicted.
  if (spare < 0) {
    return absl::FailedPreconditionError(absl::StrCat(
        "its pool is below its minimum of ", pool.limits.min, "; grow it, or lower the minimum"));
  }
  const bool may_shrink =
      spare > 0 && census.totals().Undercut(census.inputs().autoscaler, *old.node).empty();
  const Need need = trial.NeedOf({&old});
  if (need.pods.empty() && may_shrink) return Exchange{{&old}};

  const Pod* spread = SpreadOverHosts(need);
  std::vector<Exchange> exchanges;
  std::vector<Exchange> refused;
  std::vector<const Offer*> offers =
      market.SizedFor(need, old, kUnbounded, [&](const Offer& offer) {
        return offer.scope == old.scope &&
               RefusalOf({{&old}, &offer, 1}, cause, census, market).empty();
      });
  for (const Offer& offer : market.offers()) offers.push_back(&offer);
  for (const Offer* next : offers) {
    const Offer& offer = *next;
    if (offer.scope != old.scope || (spare == 0 && offer.group->id != pool.id) ||
        !market.Suits(offer, need, old))
      continue;
    const int least = offer.LeastFor(need);
    // More may be needed to keep pods apart, or to reach a zone.
    const int most = std::min(spread != nullptr ? least : least + 2, kLargestPurchase);
    for (Exchange one{{&old}, &offer, least}; one.count <= most; ++one.count)
      (RefusalOf(one, cause, census, market).empty() ? exchanges : refused).push_back(one);
  }
  if (const Exchange* best = FirstThatWorks(exchanges, trial)) return *best;
  for (const auto& set :
       market.SizedForEachZone(need, old, kUnbounded, [](const Offer&) { return true; })) {
    if (Exchange one{{&old}, set[0], 1, {set.begin() + 1, set.end()}}; trial.Works(one)) return one;
  }
  if (cause == Cause::kUnhealthy) {
    // Its pods are lost anyway, and the autoscaler buys what it can for them.
    if (may_shrink) return Exchange{{&old}};
    if (!exchanges.empty()) return exchanges.front();
  }
  if (const Exchange* best = FirstThatWorks(refused, trial))
    return absl::FailedPreconditionError(RefusalOf(*best, cause, census, market));
  if (spread != nullptr) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the pod ", spread->key(),
        " is spread over hosts, among which a drained node counts; give that constraint "
        "nodeTaintsPolicy: Honor"));
  }
  return absl::FailedPreconditionError(
      need.pods.empty() ? "its pool is at its minimum, and has no usable template"
                        : absl::StrCat("the pod ", need.pods[0]->key(),
                                       " fits on no other node, nor on a new one of its ",
                                       pool.family.empty() ? "pool" : "family"));
}

}  // namespace provider
