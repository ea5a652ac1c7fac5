// What a Node lacks of its template, and for how long the template then goes without it. Time is
// passed in. Not thread-safe.
#pragma once

#include <string>

#include "base/backoff.h"
#include "provider/plan/loop.h"

namespace provider {

struct Shortfall {
  bool empty() const { return labels.empty() && !lacks_devices(); }
  bool lacks_devices() const { return !devices.empty() || !drivers.empty(); }

  // Such as "the label team=ml, 7 of nvidia.com/gpu".
  std::string Describe() const;

  // As the template has them.
  Labels labels;
  // As the Node has them.
  Resources devices;
  // DRA drivers that have published nothing for it.
  std::set<std::string> drivers;
};

// Only the labels that are selected count. Those of a machine's place never do.
Shortfall ShortfallOf(const Node& node, const NodeTemplate& promised, const Selections& selected);

// Of the pool's drivers, but for those that are withheld.
std::set<std::string> DriversLacking(const Node& node, const PoolProfile& pool,
                                     const Shortfall& withheld, const Loop& loop);

// Whether the Node has more of anything than a Node with that shortfall.
bool Exceeds(const Node& node, const Shortfall& shortfall, const Loop& loop);

NodeTemplate Without(NodeTemplate node, const Shortfall& shortfall);

// A pod that needs what new Nodes turn out to lack would buy one machine after another. So the
// template goes without it for an hour, and for longer each time that the next Node lacks it too.
class BrokenPromise {
 public:
  // A new Node has been waited for in vain. It takes two unless it is `conclusive`, since one
  // machine may be faulty.
  void OnShortNode(const InstanceId& machine, const Node& node, Shortfall shortfall,
                   bool conclusive, absl::Time now);
  void OnNewNode(const Node& node, const Loop& loop);

  // Once for each loop.
  void Step(const Loop& loop);

  // Empty unless the template is to go without it now.
  const Shortfall& withheld() const { return withheld_; }

  // Empty unless something is withheld.
  std::string Warning() const;

 private:
  // Of the last short Node.
  InstanceId machine_;
  std::string node_;
  Shortfall shortfall_;

  Shortfall withheld_;
  base::Backoff rest_{absl::Hours(1), absl::Hours(24), 1};
};

}  // namespace provider
