#include "provider/plan/shortfall.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status.h"
#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

// HAMi's totals of memory are only roughly the catalogue's. One device of sixteen is more.
constexpr double kEnough = 0.95;

Quantity AmountOn(const Node& node, const std::string& name) {
  const auto found = node.allocatable.find(name);
  return found == node.allocatable.end() ? Quantity()
                                         : Quantity::Parse(found->second).value_or(Quantity());
}

bool Carries(const Node& node, const Labels::value_type& label) {
  const auto found = node.labels.find(label.first);
  return found != node.labels.end() && found->second == label.second;
}

}  // namespace

std::string Shortfall::Describe() const {
  std::vector<std::string> parts;
  for (const auto& [key, value] : labels)
    parts.push_back(absl::StrCat("the label ", key, "=", value));
  for (const auto& [name, amount] : devices)
    parts.push_back(amount == Quantity()
                        ? name
                        : absl::StrCat("more than ", amount.Format(name), " of ", name));
  for (const std::string& driver : drivers) parts.push_back("devices of the DRA driver " + driver);
  return absl::StrJoin(parts, ", ");
}

Shortfall ShortfallOf(const Node& node, const NodeTemplate& promised, const Selections& selected) {
  Shortfall shortfall;
  for (const auto& label : promised.labels) {
    if (Selects(selected, label) && !IsPlacementLabel(label.first) && !Carries(node, label))
      shortfall.labels.insert(label);
  }
  for (const auto& [name, amount] : promised.allocatable) {
    if (!IsExtendedResource(name)) continue;
    if (const Quantity real = AmountOn(node, name); real.value() < kEnough * amount.value())
      shortfall.devices[name] = real;
  }
  return shortfall;
}

std::set<std::string> DriversLacking(const Node& node, const PoolProfile& pool,
                                     const Shortfall& withheld, const Loop& loop) {
  std::set<std::string> lacking;
  for (const DraDevices& dra : pool.drivers) {
    if (!withheld.drivers.contains(dra.driver) && !loop.HasPublished(node, dra.driver))
      lacking.insert(dra.driver);
  }
  return lacking;
}

bool Exceeds(const Node& node, const Shortfall& shortfall, const Loop& loop) {
  return std::ranges::any_of(
             shortfall.drivers,
             [&](const std::string& driver) { return loop.HasPublished(node, driver); }) ||
         std::ranges::any_of(shortfall.labels,
                             [&](const auto& label) { return Carries(node, label); }) ||
         std::ranges::any_of(shortfall.devices, [&](const auto& device) {
           return AmountOn(node, device.first) > device.second;
         });
}

NodeTemplate Without(NodeTemplate node, const Shortfall& shortfall) {
  for (const auto& [key, value] : shortfall.labels) node.labels.erase(key);
  for (const auto& [name, amount] : shortfall.devices) {
    if (AmountOf(node.allocatable, name) > amount)
      node.capacity[name] = node.allocatable[name] = amount;
  }
  return node;
}

void BrokenPromise::OnShortNode(const InstanceId& machine, const Node& node, Shortfall shortfall,
                                bool conclusive, absl::Time now) {
  if (conclusive || !machine_.empty()) rest_.Failed(now);
  machine_ = machine;
  node_ = node.name;
  shortfall_ = std::move(shortfall);
  Overlay(shortfall_.labels, withheld_.labels);
  Overlay(shortfall_.devices, withheld_.devices);
  shortfall_.drivers.insert(withheld_.drivers.begin(), withheld_.drivers.end());
}

void BrokenPromise::OnNewNode(const Node& node, const Loop& loop) {
  if (Exceeds(node, shortfall_, loop)) *this = {};
}

void BrokenPromise::Step(const Loop& loop) {
  // It was only late.
  if (const Node* node = loop.NodeOf(machine_)) OnNewNode(*node, loop);
  withheld_ = loop.now < rest_.until() ? shortfall_ : Shortfall();
}

std::string BrokenPromise::Warning() const {
  if (withheld_.empty()) return "";
  return absl::StrCat("its new Node ", base::Printable(node_), " has not got ",
                      withheld_.Describe(),
                      ", so for a while no node is bought for a pod that needs that; mend the "
                      "nodes, or what is declared of them");
}

}  // namespace provider
