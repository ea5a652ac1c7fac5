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

}  // namespace

absl::StatusOr<Exchange> SuccessorOf(const Candidate& old, Cause cause, Census& census,
                                     const Market& market, Trial& trial) {
  const GroupView& pool = old.group();
  const int spare = census.SettledSizeOf(pool) - pool.limits.min;
  if (spare < 0) return absl::FailedPreconditionError("its pool is below its minimum");
  const bool may_shrink =
      spare > 0 && census.totals().Undercut(census.inputs().autoscaler, *old.node).empty();
  const Need need = trial.NeedOf(old);
  if (need.pods.empty() && may_shrink) return Exchange{{&old}};

  std::vector<Exchange> exchanges;
  std::string refusal;
  for (const Offer& offer : market.offers()) {
    const bool own = offer.group->id == pool.id;
    if (offer.scope != old.scope || (spare == 0 && !own) || !market.Suits(offer, need, old))
      continue;
    const int least = offer.LeastFor(need);
    // More may be needed to keep pods apart, or to reach a zone.
    for (int count = least; count <= std::min(least + 2, kLargestPurchase); ++count) {
      std::string why_not = market.RefusalOf(offer, count, own ? 1 : 0);
      if (why_not.empty() && pool.family.empty() && count > 1 &&
          census.SettledSizeOf(pool) + count > pool.limits.max + old.policy->budget.Of(pool.target))
        why_not = absl::StrCat(pool.name, " would pass its maximum by more than the budget");
      if (why_not.empty()) exchanges.push_back({{&old}, &offer, count});
      if (refusal.empty() && count == least) refusal = std::move(why_not);
    }
  }
  std::ranges::stable_sort(exchanges, {}, RankOf);
  for (const Exchange& exchange :
       std::span(exchanges).first(std::min(exchanges.size(), kMostExchangesTried))) {
    if (trial.Works(exchange)) return exchange;
  }
  if (cause == Cause::kUnhealthy) {
    // Its pods are lost anyway, and the autoscaler buys what it can for them.
    if (may_shrink) return Exchange{{&old}};
    if (!exchanges.empty()) return exchanges.front();
  }
  if (!refusal.empty()) return absl::FailedPreconditionError(refusal);
  return absl::FailedPreconditionError(
      need.pods.empty() ? "its pool is at its minimum, and has no usable template"
                        : absl::StrCat("the pod ", need.pods[0]->key(),
                                       " fits on no other node, nor on a new one of its ",
                                       pool.family.empty() ? "pool" : "family"));
}

}  // namespace provider
