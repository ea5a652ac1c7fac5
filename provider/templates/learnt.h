// What real Nodes have shown, and which of it holds for a pool. Value types and pure functions.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "provider/model/description.h"
#include "provider/model/node_template.h"

namespace provider {

// What makes a node. Pools with equal keys have equal nodes, but for their placement and their
// initial labels.
struct TemplateKey {
  // SHA-256, since user data holds secrets. The first is of all that is the same on any shape.
  std::string setup;
  std::string size;
  // 0 for the image's own size.
  int boot_volume_gb = 0;

  auto operator<=>(const TemplateKey&) const = default;
};
TemplateKey TemplateKeyOf(const PoolSummary& summary, const PoolDescription& pool);

struct SeenAmount {
  Quantity amount;
  std::string node;

  bool operator==(const SeenAmount&) const = default;
};
using SeenAmounts = std::map<std::string, SeenAmount>;

// Of one Node, or what several agree on.
struct LearntTemplate {
  SeenAmounts capacity;
  SeenAmounts allocatable;
  // A Node was seen long enough after its start for its device plugins to be up.
  bool settled = false;

  // Those seen soon after they registered: 0, 1, or 2 for several. Without any, the labels are only
  // OKE's own, and there are no taints.
  int fresh_nodes = 0;
  // One of the Nodes that the labels and taints come from.
  std::string node;
  // A placement label has no value.
  Labels labels;
  Taints taints;
  // Added after the Nodes registered. They can bear out what was inferred. Such a label is promised
  // once a second Node has it, and such a taint never.
  Labels later_labels;
  Taints later_taints;

  // See DraDevices. Empty unless the pool has that GPU stack.
  std::vector<std::string> devices;

  bool operator==(const LearntTemplate&) const = default;
};

struct DatedTemplate {
  LearntTemplate learnt;
  // When it last changed.
  absl::Time updated;

  bool operator==(const DatedTemplate&) const = default;
};
using LearntTemplates = std::map<TemplateKey, DatedTemplate>;

struct Learnt : LearntTemplate {
  // From Nodes of this very shape and size. Otherwise it has only what does not depend on those.
  bool exact = false;
  // The most that another size set aside. This one may do the same, or not.
  Quantity possible_huge_pages;

  bool operator==(const Learnt&) const = default;
};
// Whether a Node of that shape can be so. OCI does not show every change to a pool, and a stored
// entry may have been edited.
bool IsPlausible(const LearntTemplate& seen, const ocisdk::MachineShape& shape);

// Empty if no Node with the pool's setup has been seen.
std::optional<Learnt> LearntFor(const PoolSummary& summary, const PoolDescription& pool,
                                const LearntTemplates& all);

// Of two amounts for one resource keeps the lesser, but of devices the greater, since a Node with
// fewer is faulty. A multiple of the GPUs is no such case: only some Nodes share their cards. One
// that only `others` has is added.
void KeepSound(SeenAmounts& amounts, const SeenAmounts& others);
// Keeps the labels and taints that both have. Fresh Nodes outweigh others.
void KeepAgreed(LearntTemplate& agreed, const LearntTemplate& other);
// Of a label, a taint or a resource.
bool DependsOnShape(const std::string& key);

}  // namespace provider
