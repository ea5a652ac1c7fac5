#include "provider/replacement/search/market.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

std::string ArchitectureOf(const Labels& labels) {
  return labels.contains(kArchitectureLabel) ? labels.at(kArchitectureLabel) : "";
}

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
    const NodeTemplate& node = inputs.templates.at(group->id);
    offers_.push_back({group.get(), offering, policy, ScopeOf(*group, *policy),
                       ByZone(node, group->profile->zones), census.simulation().RoomOn(node),
                       IsReserved(*group) && offering->room.prepaid > 0 ? 0 : offering->price});
  }
  for (const auto& pod : *inputs.workloads.pods) {
    if (pod->node.empty() && !pod->rules->daemon && !pod->terminating)
      pending_.emplace(pod->rules.get(), pod.get());
  }
  std::ranges::stable_sort(offers_, {},
                           [](const Offer& offer) { return std::pair(!offer.price, offer.price); });
}

bool Market::Suits(const Offer& offer, const Need& need, const Candidate& old) const {
  // A pool's own next node is what its owner has chosen.
  if (offer.group != &old.group() && !census_.DrainOptionsFor(old).any_architecture &&
      ArchitectureOf(offer.nodes.begin()->second.labels) != ArchitectureOf(old.node->labels))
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
      return !name.empty() && machine.stays() && ZoneOf(machine.availability_domain) == name;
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
