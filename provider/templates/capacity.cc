#include "provider/templates/capacity.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "provider/templates/node_labels.h"
#include "provider/templates/root_disk.h"

namespace provider {
namespace {

constexpr int kDefaultMaxPods = 110;
constexpr int64_t kMostPodsOnSecondaryVnics = 256;

Figure MemoryOf(const ocisdk::MachineShape& shape) {
  const double kept_mib = 600 + 19 * shape.memory_gb;
  return {
      Quantity::Mebi(std::max<int64_t>(0, static_cast<int64_t>(shape.memory_gb * 1024 - kept_mib))),
      absl::StrCat("the shape's ", shape.memory_gb,
                   " GB, less what the firmware and the kernel keep")};
}

// Of those that pods can ask for by that name, or of all. One that states no count adds nothing.
int64_t AddressesOnSecondaryVnics(const PoolDescription& pool, const std::string& resource = "") {
  int64_t total = 0;
  for (const ocisdk::SecondaryVnic& vnic : pool.secondary_vnics) {
    if (resource.empty() || std::ranges::count(vnic.application_resources, resource) > 0)
      total += vnic.ip_count.value_or(0);
  }
  return std::min(total, kMostPodsOnSecondaryVnics);
}

Figure NetworksPodsOf(const PoolDescription& pool, const BootFacts& boot) {
  if (const int64_t addresses = AddressesOnSecondaryVnics(pool); addresses > 0)
    return {Quantity::Units(addresses), "the addresses of the pool's secondary VNICs"};
  if (!pool.vcn_native && !boot.vcn_native) {
    return {Quantity::Units(boot.oke_max_pods.value_or(kDefaultMaxPods)),
            boot.oke_max_pods ? "the machine's metadata" : "the kubelet's default"};
  }
  const std::optional<int> stated = pool.max_pods ? pool.max_pods : boot.oke_max_pods;
  // The first VNIC is the node's own.
  const int vnics = std::clamp(pool.shape.max_vnics.value_or(24), 2, 24);
  return {Quantity::Units(std::min(
              {stated.value_or(kPodsPerVnic), (vnics - 1) * kPodsPerVnic, kDefaultMaxPods})),
          "VCN-native networking: the pool's limit, within the shape's VNICs"};
}

Figure PodsOf(const PoolDescription& pool, const BootFacts& boot) {
  const auto stated = [](int pods) {
    return Figure{Quantity::Units(pods), "the kubelet's max-pods"};
  };
  Figure pods = boot.kubelet.max_pods ? stated(*boot.kubelet.max_pods) : NetworksPodsOf(pool, boot);
  if (boot.possible.max_pods && Quantity::Units(*boot.possible.max_pods) < pods.amount)
    pods = stated(*boot.possible.max_pods);
  // A pod needs an address, whatever the kubelet allows.
  if (AddressesOnSecondaryVnics(pool) > 0 && NetworksPodsOf(pool, boot).amount < pods.amount)
    return NetworksPodsOf(pool, boot);
  return pods;
}

Resources OkeKubeReserved(const ocisdk::MachineShape& shape) {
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

// The defaults, then what the kubelet is told, then anything stricter that it may be told.
KubeletSettings ReservationsOf(const ocisdk::MachineShape& shape, const BootFacts& boot,
                               bool oke_worker) {
  KubeletSettings all{
      .eviction = {{"memory", {Quantity::Mebi(100)}}, {"ephemeral-storage", {.share = 0.1F}}}};
  Resources& kube = all.kube_reserved;
  Resources& system = all.system_reserved;
  if (oke_worker) {
    kube = OkeKubeReserved(shape);
    system = {{"cpu", Quantity::Milli(100)}, {"memory", Quantity::Mebi(100)}};
  }
  Overlay(kube, boot.kubelet.kube_reserved);
  Overlay(system, boot.kubelet.system_reserved);
  Overlay(all.eviction, boot.kubelet.eviction);
  all.KeepStricter(boot.possible);

  const Quantity listed = Quantity::Units(
      std::max(boot.kubelet.reserved_cpus, boot.possible.reserved_cpus).value_or(0));
  if (boot.kubelet.reserved_cpus || listed - kube["cpu"] > system["cpu"]) {
    kube["cpu"] = {};
    system["cpu"] = listed;
  }
  return all;
}

}  // namespace

Figures CapacityOf(const PoolDescription& pool, const BootFacts& boot) {
  Figures capacity = {{"cpu",
                       {Quantity::Units(pool.shape.vcpus),
                        absl::StrCat("the vCPUs of ", pool.shape.ocpus, " OCPUs")}},
                      {"memory", MemoryOf(pool.shape)},
                      {"ephemeral-storage", RootDiskOf(pool, boot)},
                      {"pods", PodsOf(pool, boot)}};
  // The autoscaler balances only between groups whose nodes have the same resources, even empty
  // ones.
  for (const char* pages : {"hugepages-1Gi", "hugepages-2Mi"}) {
    if (OperatingSystemOf(pool.image) == "linux")
      capacity[pages] = {{}, "none are set aside by default"};
  }
  for (const ocisdk::SecondaryVnic& vnic : pool.secondary_vnics) {
    for (const std::string& resource : vnic.application_resources) {
      const std::string name = "oke-application-resource.oci.oraclecloud.com/" + resource;
      if (!CheckName(name).ok()) continue;
      capacity[name] = {Quantity::Units(AddressesOnSecondaryVnics(pool, resource)),
                        "the addresses of the secondary VNICs that name it"};
    }
  }
  return capacity;
}

Figures AllocatableOf(const Resources& capacity, const ocisdk::MachineShape& shape,
                      const BootFacts& boot, bool oke_worker) {
  KubeletSettings reserved = ReservationsOf(shape, boot, oke_worker);
  KubeletSettings told = boot.kubelet;
  told.KeepStricter(boot.possible);

  Figures allocatable;
  for (const auto& [name, amount] : capacity) {
    Figure& figure = allocatable[name] = {amount, "capacity"};
    const auto take = [&figure, &resource = name](Quantity part, absl::string_view what,
                                                  bool stated) {
      if (part == Quantity()) return;
      figure.amount = figure.amount - part;
      absl::StrAppend(&figure.origin, ", less ", part.Format(resource), " ", what,
                      stated ? " (the kubelet's arguments)" : "");
    };
    const bool cpu_list = name == "cpu" && told.reserved_cpus;
    take(reserved.kube_reserved[name], "kube-reserved", told.kube_reserved.contains(name));
    take(reserved.system_reserved[name], "system-reserved",
         cpu_list || told.system_reserved.contains(name));
    const Threshold threshold = reserved.eviction[name];
    // The share is a float in the kubelet too, which shows in the last digits.
    const auto shared = static_cast<int64_t>(amount.value() * static_cast<double>(threshold.share));
    take(std::max(threshold.amount, Quantity::Units(shared)), "for eviction",
         told.eviction.contains(name));
    // Huge pages are taken from ordinary memory.
    for (const auto& [other, size] : capacity) {
      if (name == "memory" && other.starts_with("hugepages-")) take(size, other, false);
    }
  }
  return allocatable;
}

}  // namespace provider
