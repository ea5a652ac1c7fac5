#include "provider/offerings/allowance.h"

#include <cmath>

#include "absl/strings/str_cat.h"

namespace provider {
namespace {

// So that three machines at 0.1 fit under 0.3.
constexpr double kSlack = 1e-9;

void Add(Usage& sum, const Usage& each, int count) {
  for (const Measure& measure : kMeasures) {
    if (each.*measure.amount != kUnbounded) sum.*measure.amount += count * each.*measure.amount;
  }
}

void AddPool(Usage& sum, const GroupView& pool, const PriceList& prices) {
  int like_the_next = pool.target + pool.owed_decrease;
  for (const MachineView& machine : *pool.machines) {
    if (!machine.stays() || !machine.type || !pool.IsUnlikeNewOnes(machine)) continue;
    Add(sum, UsageOf(machine.type->shape, HourlyPrice(*machine.type, prices)), 1);
    --like_the_next;
  }
  Add(sum, pool.profile->usage, std::max(0, like_the_next));
}

void AddLimits(const Usage& limits, const Usage& used, const std::string& owner,
               const std::string& unread, Allowance& to) {
  for (const auto& [name, amount, unit] : kMeasures) {
    if (limits.*amount == kUnbounded) continue;
    to.limits.push_back(
        {amount, unread.empty() ? std::max(0.0, limits.*amount - used.*amount) + kSlack : 0,
         absl::StrCat("the limit ", name, ": ", limits.*amount, unit, owner,
                      unread.empty() ? "" : ", while " + unread + " cannot be read,")});
  }
}

}  // namespace

Allowance::Allowed Allowance::For(const Usage& machine) const {
  Allowed allowed;
  for (const Limit& limit : limits) {
    const double each = machine.*limit.amount;
    if (each <= 0 || limit.left / each >= allowed.machines) continue;
    allowed = {static_cast<int>(limit.left / each),
               each == kUnbounded ? limit.name + ", of which its machines take an unknown share,"
                                  : limit.name};
  }
  return allowed;
}

bool Allowance::Covers(const Usage& machine) const {
  return std::ranges::all_of(
      limits, [&](const Limit& limit) { return machine.*limit.amount <= limit.left; });
}

std::map<std::string, Allowance> AllowancesOf(const GroupViews& pools, const UserLimits& limits) {
  Usage overall;
  std::map<std::string, Usage> by_family;
  for (const auto& pool : pools) {
    if (pool->gone) continue;
    if (limits.overall != kUnboundedUsage) AddPool(overall, *pool, limits.prices);
    if (limits.by_family.contains(pool->family))
      AddPool(by_family[pool->family], *pool, limits.prices);
  }
  std::map<std::string, Allowance> allowances;
  AddLimits(limits.overall, overall, " on all pools",
            limits.unread.empty() ? "" : limits.unread.begin()->second, allowances[""]);
  for (const auto& [family, own] : limits.by_family) {
    AddLimits(own, by_family[family], " of the family " + family,
              limits.unread.contains(family) ? limits.unread.at(family) : "",
              allowances[family] = allowances[""]);
  }
  return allowances;
}

}  // namespace provider
