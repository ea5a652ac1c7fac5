// All that the families with requirements could buy. That is thousands of members, so only a few
// are groups at any time. Value types and pure functions.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "provider/model/bulk.h"
#include "provider/offerings/offering.h"

namespace provider {

struct MenuSize {
  // The member's.
  GroupId id;
  Usage usage;
  // Allocatable.
  Bulk bulk;
  // Only its amounts. Never null.
  std::shared_ptr<const NodeTemplate> node;
};

// The sizes of one shape, in one domain and of one capacity type.
struct MenuLine {
  const NodeTemplate& node() const { return *sample->profile->node; }
  const ocisdk::Placement& placement() const {
    return sample->profile->launch_spec.value().placements.at(0);
  }
  const std::string& LabelOf(const char* key) const;
  NodeTemplate TemplateOf(const MenuSize& size) const;
  // Whether one such machine is likely to launch, and is within every limit.
  bool Sells(const MenuSize& size) const {
    return size.usage.cpu <= most_cpus && allowance.Covers(size.usage);
  }

  // An empty group of the smallest size, under a name of its own. It has a template.
  std::shared_ptr<const GroupView> sample;
  // The cheapest first. Never empty.
  std::shared_ptr<const std::vector<MenuSize>> sizes;
  // The price of a CPU with the usual memory.
  double rate = 1;

  // These change with the fleet.
  Offering offering;
  Allowance allowance;
  double most_cpus = kUnbounded;
};

using Menu = std::vector<MenuLine>;

// Brings each line up to date with the offerings, which must include the samples', and sorts the
// lines with the best first. Of equal ones, that is the one whose domain has the least of its
// family.
void Stock(Menu& menu, const GroupViews& pools, const Offerings& offerings);

// A member that is to grow for the pods that are pending.
struct PlannedGrowth {
  GroupId group;
  std::string family;
  // Its target afterwards. 0 while more pods are awaited.
  int size = 0;

  bool operator==(const PlannedGrowth&) const = default;
};

}  // namespace provider
