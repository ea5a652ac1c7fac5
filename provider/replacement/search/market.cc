#include "provider/replacement/search/market.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

// The cheapest may be too tight for the order in which the pods come.
constexpr size_t kSizesPerLine = 12;

std::map<std::string, NodeTemplate> ByZone(const NodeTemplate& node,
                                           const std::set<std::string>& zones) {
  if (zones.size() < 2) return {{"", node}};
  std::map<std::string, NodeTemplate> nodes;
  for (const std::string& zone : zones) {
    Labels& labels = (nodes[zone] = node).labels;
    for (const char* key : {kZoneLabel, kOldZoneLabel}) {
      if (labels.contains(key)) labels[key] = zone;
    }
  }
  return nodes;
}

}  // namespace

void Need::Add(const Pod& pod) {
  pods.push_back(&pod);
  AddTo(requests, pod.rules->requests);
  requests["pods"] = requests["pods"] + Quantity::Units(1);
}

void Need::Add(const Need& other) {
  pods.insert(pods.end(), other.pods.begin(), other.pods.end());
  AddTo(requests, other.requests);
}

int Offer::LeastFor(const Need& need) const {
  double least = 1;
  for (const auto& [name, amount] : need.requests) {
    if (amount > Quantity()) least = std::max(least, amount.value() / AmountOf(room, name).value());
  }
  return static_cast<int>(std::ceil(std::min<double>(least, kLargestPool)));
}

bool IsReserved(const GroupView& group) {
  const std::optional<LaunchSpec>& spec = group.profile->launch_spec;
  return spec && std::ranges::any_of(spec->placements, [](const ocisdk::Placement& one) {
           return !one.reservation.empty();
         });
}

Market::Market(Census& census) : census_(census) {
  const SearchInputs& inputs = census.inputs();
  for (const auto& group : inputs.situation.fleet.groups) {
    const ReplacePolicy* policy = inputs.PolicyOf(*group).get();
    const Offering* offering = FindOffering(inputs.offerings, group->id);
    if (policy == nullptr || offering == nullptr || group->retired ||
        !inputs.templates.contains(group->id) ||
        group->profile->options.zero_or_max.value_or(false))
      continue;
    offers_.push_back(OfferOf(*group, *offering, inputs.templates.at(group->id)));
  }
  for (const auto& pod : *inputs.workloads.pods) {
    if (pod->node.empty() && !pod->rules->daemon && !pod->terminating)
      pending_.emplace(pod->rules.get(), pod.get());
  }
  std::ranges::stable_sort(offers_, {},
                           [](const Offer& offer) { return std::pair(!offer.price, offer.price); });
  for (const auto& group : inputs.situation.fleet.groups) {
    if (!group->gone) by_group_[group->id] = nullptr;
  }
  for (const Offer& offer : offers_) by_group_[offer.group->id] = &offer;
}

Offer Market::OfferOf(const GroupView& group, const Offering& offering,
                      const NodeTemplate& node) const {
  const ReplacePolicy* policy = census_.inputs().PolicyOf(group).get();
  return {&group,
          &offering,
          policy,
          ScopeOf(group, *policy),
          ByZone(node, group.profile->zones),
          census_.simulation().RoomOn(node),
          IsReserved(group) && offering.room.prepaid > 0 ? 0 : offering.price};
}

// Null for a group that is not on offer.
const Offer* Market::OfferOf(const MenuLine& line, const MenuSize& size) const {
  const auto [entry, is_new] = by_group_.try_emplace(size.id);
  if (!is_new) return entry->second;
  Unlisted& member = unlisted_.emplace_back(Unlisted{*line.sample, line.offering});
  const auto profile = std::make_shared<PoolProfile>(*line.sample->profile);
  profile->usage = size.usage;
  member.group.profile = profile;
  member.group.id = size.id;
  member.group.name = member.offering.name = size.id.str();
  member.offering.price = size.usage.hourly_price;
  member.offering.allowed = line.allowance.For(size.usage);
  return entry->second =
             &member.offer.emplace(OfferOf(member.group, member.offering, line.TemplateOf(size)));
}

const std::vector<Market::Line>& Market::LinesFor(const Candidate& old) const {
  const auto [entry, is_new] = lines_.try_emplace(old.node->labels.Get(kZoneLabel));
  auto& [zone, lines] = *entry;
  if (!is_new) return lines;
  for (const MenuLine& line : census_.inputs().menu) {
    if (census_.inputs().PolicyOf(*line.sample))
      lines.push_back({&line, Bulk::Of(line.node().allocatable) -
                                  Bulk::Of(census_.simulation().RoomOn(line.node()))});
  }
  // Pods that are spread over the zones can stay in their own.
  std::ranges::stable_sort(lines, {}, [&own = zone](const Line& one) {
    return std::tuple(-int64_t{one.line->offering.priority}, one.line->rate,
                      one.line->LabelOf(kZoneLabel) != own);
  });
  return lines;
}

std::vector<const Offer*> Market::SizedFor(const Need& need, const Candidate& old, double dearest,
                                           absl::FunctionRef<bool(const Offer&)> accepts) const {
  std::vector<const Offer*> offers;
  std::set<std::pair<absl::string_view, bool>> served;
  const Bulk bulk = Bulk::Of(need.requests);
  for (const auto& [line, daemons] : LinesFor(old)) {
    const std::pair<absl::string_view, bool> kind(line->sample->family,
                                                  line->placement().preemptible);
    if (served.contains(kind)) continue;
    size_t taken = 0;
    for (const MenuSize& size : *line->sizes) {
      if (size.usage.hourly_price >= dearest || taken == kSizesPerLine) break;
      const Offer* offer =
          size.bulk.Holds(bulk + daemons) && line->Sells(size) ? OfferOf(*line, size) : nullptr;
      if (offer == nullptr) continue;
      if (!Suits(*offer, need, old) || !accepts(*offer)) break;
      offers.push_back(offer);
      served.insert(kind);
      ++taken;
    }
  }
  return offers;
}

std::vector<std::vector<const Offer*>> Market::SizedForEachZone(
    const Need& need, const Candidate& old, double dearest,
    absl::FunctionRef<bool(const Offer&)> accepts) const {
  const auto is_spread = [](const Pod* pod) {
    return std::ranges::count(pod->rules->spreads, kZoneLabel, &SpreadConstraint::topology_key) > 0;
  };
  std::set<std::string> zones;
  for (const Line& one : LinesFor(old)) {
    if (one.line->sample->family == old.group().family) zones.insert(one.line->LabelOf(kZoneLabel));
  }
  if (zones.size() < 2 || std::ranges::none_of(need.pods, is_spread)) return {};
  const int count = static_cast<int>(zones.size());
  Need share = need;
  for (auto& [name, amount] : share.requests) amount = Quantity::Milli(amount.milli() / count);
  // A size that is too small for some pod would end the search.
  for (const Pod* pod : need.pods) {
    for (const auto& [name, amount] : pod->rules->requests)
      share.requests[name] = std::max(share.requests[name], amount);
  }
  const auto has_room = [&](const Offer& offer) {
    return offer.group->family == old.group().family && RefusalOf(offer, count, 0).empty() &&
           accepts(offer);
  };
  std::vector<std::vector<const Offer*>> sets;
  for (const Offer* first : SizedFor(share, old, dearest / count, has_room)) {
    std::vector<const Offer*> set = {first};
    const Usage& usage = first->group->profile->usage;
    const LaunchSpec& kind = first->group->profile->launch_spec.value();
    for (const auto& [line, daemons] : LinesFor(old)) {
      if (line->sample->family != first->group->family ||
          line->sample->profile->launch_spec.value().shape.name != kind.shape.name ||
          line->placement().preemptible != kind.placements.at(0).preemptible)
        continue;
      const auto size = std::ranges::find_if(*line->sizes, [&](const MenuSize& one) {
        return one.id != first->group->id && one.usage.cpu == usage.cpu &&
               one.usage.memory_gb == usage.memory_gb;
      });
      const Offer* offer =
          size != line->sizes->end() && line->Sells(*size) ? OfferOf(*line, *size) : nullptr;
      if (offer != nullptr && has_room(*offer)) set.push_back(offer);
    }
    if (set.size() == zones.size()) sets.push_back(std::move(set));
  }
  return sets;
}

bool Market::Suits(const Offer& offer, const Need& need, const Candidate& old) const {
  // A pool's own next node is what its owner has chosen.
  if (offer.group != &old.group() && !census_.DrainOptionsFor(old).any_architecture &&
      ArchitectureIn(offer.nodes.begin()->second.labels) != ArchitectureIn(old.node->labels))
    return false;
  return std::ranges::all_of(need.pods, [&](const Pod* pod) { return Takes(offer, *pod); });
}

bool Market::Takes(const Offer& offer, const Pod& pod) const {
  const auto has_room = [&](const auto& request) {
    return request.second <= AmountOf(offer.room, request.first);
  };
  return std::ranges::all_of(pod.rules->requests, has_room) &&
         std::ranges::any_of(offer.nodes, [&](const auto& node) {
           return census_.simulation().MayRunOn(pod, node.second.labels, node.second.taints);
         });
}

std::string Market::RivalFor(const Offer& offer) const {
  const GroupView& group = *offer.group;
  if (!group.family.empty() || group.target < group.limits.max) return "";
  std::string first;
  for (const auto& [rules, pod] : pending_) {
    if (Takes(offer, *pod) && (first.empty() || pod->key() < first)) first = pod->key();
  }
  return first.empty() ? ""
                       : absl::StrCat("the pending pod ", first, " would take the new node, since ",
                                      group.name, " is at its maximum; raise that");
}

std::string Market::RefusalOf(const Offer& offer, int count, int replaced) const {
  const SearchInputs& inputs = census_.inputs();
  const GroupView& group = *offer.group;
  const auto refusal = [&](const auto&... parts) {
    return absl::StrCat(group.name, " cannot grow: ", parts...);
  };
  if (group.limits.paused) return refusal("it is paused");
  if (inputs.replacements.setbacks().purchases.Holds(group.id, inputs.situation.now))
    return refusal("its last new machine did not come");
  if (!group.family.empty()) {
    if (group.MaxSize(inputs.situation.fleet.families) < group.target + count)
      return refusal("the family ", group.family, " is at its maximum, or cannot read its base");
  } else if (count > replaced &&
             census_.SettledSizeOf(group) + count - replaced > group.limits.max) {
    return refusal("it would stay above its maximum");
  }
  if (const std::optional<Headroom>& room = offer.offering->room.headroom;
      room && room->machines < count)
    return refusal(room->Describe(), " has no room");
  if (offer.offering->allowed.machines < count)
    return refusal(offer.offering->allowed.by, " has no room");
  if (const Availability& supply = offer.offering->availability;
      supply.level == Availability::Level::kShort &&
      inputs.situation.now - supply.last_short < offer.policy->wait_after_shortage)
    return refusal(supply.why);
  const std::string limit =
      census_.totals().Exceeded(inputs.autoscaler, offer.nodes.begin()->second, count);
  return limit.empty() ? "" : refusal("that would pass the autoscaler's ", limit);
}

// OCI fills the zone that has the fewest, and which of several is not known.
std::vector<std::vector<const NodeTemplate*>> Market::Deliveries(const Offer& offer,
                                                                 int count) const {
  std::vector<std::pair<int, const NodeTemplate*>> zones;
  for (const auto& [zone, node] : offer.nodes) {
    const auto is_there = [&name = zone](const MachineView& machine) {
      return !name.empty() && machine.stays() && ZoneOf(machine.availability_domain.str()) == name;
    };
    zones.emplace_back(std::ranges::count_if(*offer.group->machines, is_there), &node);
  }
  std::set<std::vector<const NodeTemplate*>> deliveries;
  for (size_t turn = 0; turn < zones.size(); ++turn) {
    std::ranges::rotate(zones, zones.begin() + 1);
    auto filled = zones;
    std::vector<const NodeTemplate*> nodes;
    for (int bought = 0; bought < count; ++bought) {
      auto& emptiest =
          *std::ranges::min_element(filled, {}, [](const auto& zone) { return zone.first; });
      ++emptiest.first;
      nodes.push_back(emptiest.second);
    }
    std::ranges::sort(nodes);
    deliveries.insert(std::move(nodes));
  }
  return {deliveries.begin(), deliveries.end()};
}

}  // namespace provider
