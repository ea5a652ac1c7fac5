#include "provider/replacement/search/savings.h"

namespace provider {
namespace {

// The share of the scope's bill that is saved must be at least this much of the share of its pods
// that are moved. So an average node goes for a saving of 15%.
constexpr double kSavingPerDisruption = 0.15;
constexpr size_t kOffersPerChoice = 6;
// For each node. A small cluster has time for more.
constexpr size_t kLeastSavingsTried = 12;
constexpr size_t kTrialsTimesNodes = 4000;
// Sums of prices differ by about this much from what they should be.
constexpr double kRounding = 1e-9;

double PriceOfAll(const std::vector<const Candidate*>& nodes) {
  double price = 0;
  for (const Candidate* one : nodes) price += one->price.value_or(0);
  return price;
}

}  // namespace

const Need& Savings::NeedOf(const Candidate& candidate) {
  const auto [entry, is_new] = needs_.try_emplace(&candidate);
  if (is_new) entry->second = trial_.NeedOf({&candidate});
  return entry->second;
}

double Savings::CostOfMoving(const Exchange& exchange) const {
  const Candidate& first = *exchange.old[0];
  const Scope& scope = census_.scopes().at(first.scope);
  return first.policy->only_moves_back
             ? 0
             : kSavingPerDisruption * exchange.pods() * scope.cost / std::max(1, scope.pods);
}

double Savings::LeastSavingOf(const Exchange& exchange) const {
  return std::max({2 * kRounding, exchange.old[0]->policy->least_saving * PriceOfAll(exchange.old),
                   CostOfMoving(exchange)}) -
         kRounding;
}

bool Savings::KeepsMinimums(const Exchange& exchange) const {
  return std::ranges::all_of(exchange.old, [&](const Candidate* old) {
    const GroupView& pool = old->group();
    const int bought =
        exchange.offer != nullptr && exchange.offer->group->id == pool.id ? exchange.count : 0;
    return census_.SettledSizeOf(pool) - exchange.CountIn(pool) + bought >= pool.limits.min &&
           census_.totals().Undercut(census_.inputs().autoscaler, *old->node).empty();
  });
}

bool Savings::MayMove(const Candidate& old, const Offer& offer) const {
  const auto consolidates = [](const ReplacePolicy& policy) {
    return policy.cheaper && !policy.only_moves_back;
  };
  const bool moves_back =
      offer.group->id != old.group().id &&
      std::ranges::find_first_of(old.policy->move_back, offer.policy->move_back) !=
          old.policy->move_back.end();
  // A preview must not promise what a running provider would not do.
  if (old.group().profile->replace && !offer.group->profile->replace) return false;
  return (moves_back || (consolidates(*old.policy) && consolidates(*offer.policy))) &&
         offer.offering->priority >= old.group().profile->priority &&
         census_.inputs().situation.now - offer.offering->availability.last_short >=
             old.policy->wait_after_shortage;
}

void Savings::AddPurchases(const std::vector<const Candidate*>& old, const Need& need,
                           std::vector<Exchange>& exchanges) const {
  if (!std::ranges::all_of(old, [](const Candidate* one) { return one->price.has_value(); }))
    return;
  const double price = PriceOfAll(old);
  const double dearest = price - LeastSavingOf({old});
  const auto accepts = [&](const Offer& offer) {
    const Exchange exchange{old, &offer, 1};
    return std::ranges::all_of(old, [&](const Candidate* one) { return MayMove(*one, offer); }) &&
           KeepsMinimums(exchange) &&
           market_.RefusalOf(offer, 1, exchange.CountIn(*offer.group)).empty() &&
           market_.RivalFor(offer).empty();
  };
  std::vector<const Offer*> offers = market_.SizedFor(need, *old[0], dearest, accepts);
  // Such an exchange tends to move every pod, and the next change of load undoes its balance.
  const double dearest_set = price - 2 * (price - dearest);
  auto sets = market_.SizedForEachZone(need, *old[0], dearest_set, accepts);
  // In the sum of their needs, each counts on the same room elsewhere.
  if (!(offers.empty() && sets.empty()) && old.size() > 1) {
    const Need together = trial_.NeedOf(old);
    offers = market_.SizedFor(together, *old[0], dearest, accepts);
    sets = market_.SizedForEachZone(together, *old[0], dearest_set, accepts);
  }
  for (const std::vector<const Offer*>& set : sets)
    exchanges.push_back({old, set[0], 1, {set.begin() + 1, set.end()}});
  const size_t most = offers.size() + kOffersPerChoice;
  for (const Offer& offer : market_.offers()) {
    if (!offer.price || *offer.price > dearest || offers.size() == most) break;
    if (offer.LeastFor(need) == 1 && std::ranges::count(offers, &offer) == 0 &&
        market_.Suits(offer, need, *old[0]) && accepts(offer))
      offers.push_back(&offer);
  }
  for (const Offer* offer : offers) exchanges.push_back({old, offer, 1});
}

std::optional<Exchange> Savings::For(const Candidate& old,
                                     const std::vector<std::vector<const Candidate*>>& partners) {
  const bool consolidates = old.policy->cheaper && !old.policy->only_moves_back;
  if (Exchange removal{{&old}};
      consolidates && NeedOf(old).pods.empty() && KeepsMinimums(removal) &&
      old.price.value_or(1) >= LeastSavingOf(removal) && trial_.Works(removal))
    return removal;
  std::vector<Exchange> exchanges;
  AddPurchases({&old}, NeedOf(old), exchanges);
  for (const std::vector<const Candidate*>& others : partners) {
    std::vector<const Candidate*> together = {&old};
    Need need = NeedOf(old);
    for (const Candidate* other : others) {
      together.push_back(other);
      need.Add(NeedOf(*other));
      if (consolidates) AddPurchases(together, need, exchanges);
    }
  }
  std::ranges::stable_sort(exchanges, std::greater(), [&](const Exchange& one) {
    return one.hourly_saving().value_or(0) - CostOfMoving(one);
  });
  const size_t most = std::max(kLeastSavingsTried, kTrialsTimesNodes / census_.candidates().size());
  for (const Exchange& exchange : std::span(exchanges).first(std::min(exchanges.size(), most))) {
    if (trial_.Works(exchange)) return exchange;
  }
  return std::nullopt;
}

}  // namespace provider
