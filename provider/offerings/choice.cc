#include "provider/offerings/choice.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status.h"
#include "provider/offerings/leftovers.h"

namespace provider {
namespace {

// Sums of the same prices in another order differ by about this much.
constexpr double kSameCost = 1 + 1e-6;
// So that pods which request nothing are still worth something: a hundredth of a CPU.
constexpr double kLeastWorkOfAPod = 1e-4;

struct Contender {
  RankedOption ranked;
  // Null for a group that is none of ours.
  const Offering* offering = nullptr;
  Availability availability;
  double cost = 0;
  double cost_for_work = 0;
  // With the pods that it leaves over. Where that cannot be worked out, the cost for its work.
  double cost_of_all = 0;
  // In the request.
  size_t position = 0;

  // Less is better.
  auto Rank() const {
    return std::tuple(offering == nullptr, ranked.option.unasked, availability.level,
                      offering != nullptr ? -int64_t{offering->priority} : 0,
                      ranked.option.outsized, !ranked.hourly_cost, static_cast<float>(cost_of_all),
                      cost_for_work, position);
  }
};

Contender Price(ScaleUpOption option, const Offerings& offerings) {
  option.helped = std::vector<HelpedPod>();
  const auto found = offerings.find(option.group);
  if (found == offerings.end()) return {{option, base::Printable(option.group.str())}};
  const Offering& offering = found->second;
  Contender contender{{option, offering.name}, &offering, offering.availability};
  if (const std::optional<Headroom>& room = offering.room.headroom;
      room && room->machines < option.nodes &&
      offering.availability.level == Availability::Level::kOpen) {
    contender.availability = {
        Availability::Level::kPartlyShort,
        absl::StrCat(room->Describe(), " has room for only ", room->machines)};
  }
  if (option.refused)
    contender.availability = {Availability::Level::kShort, "it has no room for all those nodes"};
  const int nodes = std::max(1, option.nodes);
  const int bought = std::max(0, nodes - offering.room.prepaid);
  if (bought > 0 && !offering.price) return contender;
  contender.ranked.hourly_cost = bought * offering.price.value_or(0);
  contender.cost = PricedOption{&option, &offering}.CostOf(nodes);
  contender.cost_for_work =
      contender.cost / std::max(option.work, kLeastWorkOfAPod * std::max(1, option.pods));
  return contender;
}

std::string WhyLost(const Contender& one, const Contender& best) {
  if (best.offering == nullptr) return "";
  if (one.offering == nullptr) return "not one of this provider's pools";
  if (one.ranked.option.unasked != best.ranked.option.unasked)
    return "not every pod asks for its architecture";
  if (one.availability.level != best.availability.level) return one.availability.why;
  if (one.offering->priority != best.offering->priority)
    return absl::StrCat("priority ", one.offering->priority, " is below ", best.offering->priority);
  if (one.ranked.option.outsized != best.ranked.option.outsized)
    return "another size of its family suits the pods better";
  if (!one.ranked.hourly_cost) return best.ranked.hourly_cost ? "no price" : "";
  const bool same_in_all = one.cost_of_all <= best.cost_of_all * kSameCost;
  if (same_in_all && one.cost_for_work <= best.cost_for_work * kSameCost) return "";
  if (best.cost_for_work == 0) return "another is already paid for";
  const double ratio =
      same_in_all ? one.cost_for_work / best.cost_for_work : one.cost_of_all / best.cost_of_all;
  return absl::StrFormat("%.1f%% dearer for its work", 100 * (ratio - 1));
}

}  // namespace

std::vector<RankedOption> RankOptions(const std::vector<ScaleUpOption>& options,
                                      const Offerings& offerings) {
  std::vector<Contender> contenders;
  contenders.reserve(options.size());
  std::vector<PricedOption> priced;
  priced.reserve(options.size());
  for (const ScaleUpOption& option : options)
    priced.push_back({&option, FindOffering(offerings, option.group)});
  const std::optional<std::vector<double>> leftovers = CostsOfLeftovers(priced);
  for (size_t i = 0; i < options.size(); ++i) {
    Contender& one = contenders.emplace_back(Price(options[i], offerings));
    one.position = i;
    one.cost_of_all = leftovers ? one.cost + (*leftovers)[i] : one.cost_for_work;
  }
  std::ranges::sort(contenders, {}, &Contender::Rank);
  std::vector<RankedOption> ranked;
  ranked.reserve(options.size());
  for (const Contender& one : contenders)
    ranked.emplace_back(one.ranked).why_lost = WhyLost(one, contenders.front());
  return ranked;
}

}  // namespace provider
