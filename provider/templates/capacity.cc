#include "provider/templates/capacity.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace provider {
namespace {

// Oracle Linux's root, whatever the boot volume's size, until oci-growfs runs.
constexpr Quantity kUngrownRoot = Quantity::Kibi(37'206'272);
// The volume's other partitions.
constexpr Quantity kOutsideRoot = Quantity::Kibi(11'659'008);
constexpr int kDefaultMaxPods = 110;
constexpr int kPodsPerVnic = 31;

Quantity MemoryOf(const cache::MachineShape& shape) {
  // What the firmware and the kernel keep.
  const double kept_mib = 600 + 19 * shape.memory_gb;
  return Quantity::Mebi(
      std::max<int64_t>(0, static_cast<int64_t>(shape.memory_gb * 1024 - kept_mib)));
}

Quantity DiskOf(const PoolDescription& pool, const BootFacts& boot) {
  if (!boot.grows_root || !pool.boot_volume_gb) return kUngrownRoot;
  const int64_t gb = std::min(*pool.boot_volume_gb, 32768);
  return std::max(kUngrownRoot, Quantity::Mebi(gb * 1024) - kOutsideRoot);
}

int PodsOf(const PoolDescription& pool, const BootFacts& boot) {
  if (boot.max_pods) return *boot.max_pods;
  const std::optional<int> stated = pool.max_pods ? pool.max_pods : boot.oke_max_pods;
  if (!pool.vcn_native && !boot.vcn_native) return boot.oke_max_pods.value_or(kDefaultMaxPods);
  // The first VNIC is the node's own.
  const int vnics = std::clamp(pool.shape.max_vnics.value_or(24), 2, 24);
  return std::min({stated.value_or(kPodsPerVnic), (vnics - 1) * kPodsPerVnic, kDefaultMaxPods});
}

Resources OkeKubeReserved(const cache::MachineShape& shape) {
  constexpr std::array kFirstCpus = {60, 72, 80, 85};
  const int64_t millicores =
      shape.vcpus <= 4 ? kFirstCpus.at(shape.vcpus - 1) : 90 + (shape.vcpus - 5) * 5 / 2;

  constexpr std::pair<double, double> kSharesUpToGb[] = {
      {4, 0.25}, {8, 0.2}, {16, 0.1}, {128, 0.06}, {1e9, 0.02}};
  double reserved_gb = 0;
  double below = 0;
  for (const auto& [limit, share] : kSharesUpToGb) {
    reserved_gb += (std::clamp(shape.memory_gb, below, limit) - below) * share;
    below = limit;
  }
  return {{"cpu", Quantity::Milli(millicores)},
          {"memory", Quantity::Mebi(static_cast<int64_t>(std::ceil(reserved_gb * 1024)))}};
}

}  // namespace

Resources CapacityOf(const PoolDescription& pool, const BootFacts& boot) {
  return {{"cpu", Quantity::Units(pool.shape.vcpus)},
          {"memory", MemoryOf(pool.shape)},
          {"ephemeral-storage", DiskOf(pool, boot)},
          {"pods", Quantity::Units(PodsOf(pool, boot))}};
}

Resources AllocatableOf(const Resources& capacity, const cache::MachineShape& shape,
                        const BootFacts& boot, bool oke_worker) {
  Resources kube;
  Resources system;
  if (oke_worker) {
    kube = OkeKubeReserved(shape);
    system = {{"cpu", Quantity::Milli(100)}, {"memory", Quantity::Mebi(100)}};
  }
  Overlay(kube, boot.kube_reserved);
  Overlay(system, boot.system_reserved);
  if (boot.reserved_cpus) {
    kube["cpu"] = {};
    system["cpu"] = Quantity::Units(*boot.reserved_cpus);
  }
  // The kubelet's defaults.
  std::map<std::string, Threshold> eviction = {{"memory", {Quantity::Mebi(100)}},
                                               {"ephemeral-storage", {.share = 0.1F}}};
  Overlay(eviction, boot.eviction);

  Resources allocatable = capacity;
  for (auto& [name, amount] : allocatable) {
    const Threshold threshold = eviction[name];
    // The share is a float in the kubelet too, which shows in the last digits.
    const auto shared = static_cast<int64_t>(amount.value() * static_cast<double>(threshold.share));
    amount = amount - kube[name] - system[name] - threshold.amount - Quantity::Units(shared);
    // Huge pages are taken from ordinary memory.
    for (const auto& [other, size] : capacity) {
      if (name == "memory" && other.starts_with("hugepages-")) amount = amount - size;
    }
  }
  return allocatable;
}

}  // namespace provider
