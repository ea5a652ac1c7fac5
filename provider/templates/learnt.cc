#include "provider/templates/learnt.h"

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "base/digest.h"
#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

std::string HexDigest(const std::string& text) {
  return absl::BytesToHexString(base::Sha256(text));
}

// What a Node of another shape, or with another boot volume, says of the pool's.
LearntTemplate CarriedOver(LearntTemplate other, bool same_volume, const PoolDescription& pool) {
  // A boot script may label by the cards that it finds, or by the shape's name.
  const bool loses_gpus =
      pool.shape.gpus == 0 && std::ranges::any_of(other.capacity, [](const auto& resource) {
        return DependsOnShape(resource.first);
      });
  std::erase_if(other.labels, [&](const auto& label) {
    const bool doubtful = absl::StrContains(label.second, "VM.") ||
                          absl::StrContains(label.second, "BM.") ||
                          (loses_gpus && !IsOkeLabel(label.first));
    if (doubtful) other.later_labels.insert(label);
    return doubtful || DependsOnShape(label.first);
  });
  std::erase_if(other.taints, [](const auto& taint) { return DependsOnShape(taint.first.first); });
  const auto depends = [&](const auto& entry) {
    // With VCN-native networking the shape's VNICs limit the pods.
    return !(entry.first == "ephemeral-storage" && same_volume) &&
           !(entry.first == "pods" && !pool.vcn_native &&
             !pool.metadata.contains("oke-native-pod-networking"));
  };
  std::erase_if(other.capacity, depends);
  std::erase_if(other.allocatable, depends);
  return other;
}

}  // namespace

TemplateKey TemplateKeyOf(const PoolSummary& summary, const PoolDescription& pool) {
  // OKE labels a Node with its compartment.
  return {HexDigest(summary.compartment.str() + SetupOf(pool).str()), HexDigest(SizeOf(pool).str()),
          pool.boot_volume_gb.value_or(0)};
}

bool DependsOnShape(const std::string& key) {
  return key.ends_with("/instance-type") || key.ends_with("kubernetes.io/arch") ||
         key.starts_with("feature.node.kubernetes.io/") || key.starts_with("nvidia.com/") ||
         absl::StrContains(key, "amd.com/") || absl::StrContains(key, "accelerator");
}

bool IsPlausible(const LearntTemplate& seen, const ocisdk::MachineShape& shape) {
  const auto within = [&](const char* name, double least, double most) {
    if (!seen.capacity.contains(name) || !seen.allocatable.contains(name)) return false;
    const Quantity capacity = seen.capacity.at(name).amount;
    return seen.allocatable.at(name).amount <= capacity && capacity.value() >= least &&
           capacity.value() <= most;
  };
  // What a settled Node lacks is taken off the template, so that must have its pods.
  return within("cpu", 1, std::max<double>(2 * shape.ocpus, shape.vcpus)) &&
         within("memory", 0x1p28, 1.25 * shape.memory_gb * 0x1p30) &&
         (within("pods", 1, 1e9) || (!seen.settled && !seen.capacity.contains("pods")));
}

std::optional<Learnt> LearntFor(const PoolSummary& summary, const PoolDescription& pool,
                                const LearntTemplates& all) {
  if (all.empty()) return std::nullopt;
  const TemplateKey key = TemplateKeyOf(summary, pool);
  // The Nodes of a pool with several sizes may all have been of the largest.
  if (all.contains(key) && !pool.several_shapes && !pool.several_sizes) {
    if (!IsPlausible(all.at(key).learnt, pool.shape)) return std::nullopt;
    return Learnt{all.at(key).learnt, true};
  }

  std::optional<Learnt> shared;
  for (auto at = all.lower_bound({key.setup}); at != all.end() && at->first.setup == key.setup;
       ++at) {
    const LearntTemplate other =
        CarriedOver(at->second.learnt, at->first.boot_volume_gb == key.boot_volume_gb, pool);
    if (!shared) shared = Learnt{other};
    KeepSound(shared->capacity, other.capacity);
    KeepSound(shared->allocatable, other.allocatable);
    KeepAgreed(*shared, other);
    for (const auto& [name, seen] : at->second.learnt.capacity) {
      if (name.starts_with("hugepages-"))
        shared->possible_huge_pages = std::max(shared->possible_huge_pages, seen.amount);
    }
  }
  return shared;
}

void KeepSound(SeenAmounts& amounts, const SeenAmounts& others) {
  for (const auto& [name, seen] : others) {
    SeenAmount& kept = amounts.try_emplace(name, seen).first->second;
    const auto [less, more] = std::minmax(seen.amount, kept.amount);
    const bool shared = IsGpuResource(name) && less.units() > 0 && more.units() % less.units() == 0;
    if (IsExtendedResource(name) && !shared ? seen.amount > kept.amount : seen.amount < kept.amount)
      kept = seen;
  }
}

void KeepAgreed(LearntTemplate& agreed, const LearntTemplate& other) {
  if (agreed.fresh_nodes > 0 && other.fresh_nodes == 0) return;
  if (agreed.fresh_nodes == 0 && other.fresh_nodes > 0) {
    agreed = {agreed.capacity,   agreed.allocatable, agreed.settled,
              other.fresh_nodes, other.node,         other.labels,
              other.taints,      other.later_labels, other.later_taints};
    return;
  }
  const auto keep = [](auto& sure, auto& later, const auto& others_sure, const auto& others_later) {
    auto all = sure;
    Overlay(all, later);
    auto others_all = others_sure;
    Overlay(others_all, others_later);
    KeepEqual(all, others_all);
    KeepEqual(sure, others_sure);
    later = all;
    std::erase_if(later, [&](const auto& entry) { return sure.contains(entry.first); });
  };
  keep(agreed.labels, agreed.later_labels, other.labels, other.later_labels);
  keep(agreed.taints, agreed.later_taints, other.taints, other.later_taints);
}

}  // namespace provider
