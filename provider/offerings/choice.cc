#include "provider/offerings/choice.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status.h"

namespace provider {
namespace {

// Sums of the same prices in another order differ by about this much.
constexpr double kSameCost = 1 + 1e-9;
// So that pods which request nothing are still worth something: a hundredth of a CPU.
constexpr double kLeastWorkOfAPod = 1e-4;

struct Contender {
  RankedOption ranked;
  // Null for a group that is none of ours.
  const Offering* offering = nullptr;
  Availability availability;
  double cost_for_work = 0;
  // In the request.
  size_t position = 0;

  // Less is better.
  auto Rank() const {
    return std::tuple(offering == nullptr, ranked.option.unasked, availability.level,
                      offering != nullptr ? -int64_t{offering->priority} : 0, !ranked.hourly_cost,
                      cost_for_work, position);
  }
};

Contender Price(const ScaleUpOption& option, const Offerings& offerings) {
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
  const int bought = std::max(0, std::max(1, option.nodes) - offering.room.prepaid);
  if (bought > 0 && !offering.price) return contender;
  const double cost = bought * offering.price.value_or(0);
  contender.ranked.hourly_cost = cost;
  contender.cost_for_work =
      cost / std::max(option.work, kLeastWorkOfAPod * std::max(1, option.pods));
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
  if (!one.ranked.hourly_cost) return best.ranked.hourly_cost ? "no price" : "";
  if (one.cost_for_work <= best.cost_for_work * kSameCost) return "";
  if (best.cost_for_work == 0) return "another is already paid for";
  return absl::StrFormat("%.1f%% dearer for its work",
                         100 * (one.cost_for_work / best.cost_for_work - 1));
}

}  // namespace

std::vector<RankedOption> RankOptions(const std::vector<ScaleUpOption>& options,
                                      const Offerings& offerings) {
  std::vector<Contender> contenders;
  contenders.reserve(options.size());
  for (size_t i = 0; i < options.size(); ++i)
    contenders.emplace_back(Price(options[i], offerings)).position = i;
  std::ranges::sort(contenders, {}, &Contender::Rank);
  std::vector<RankedOption> ranked;
  ranked.reserve(options.size());
  for (const Contender& one : contenders)
    ranked.emplace_back(one.ranked).why_lost = WhyLost(one, contenders.front());
  return ranked;
}

}  // namespace provider
