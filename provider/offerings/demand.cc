#include "provider/offerings/demand.h"

#include "absl/strings/match.h"

namespace provider {
namespace {

// A shape also lists names that count nothing, such as "default-shape", and those of reservations.
bool CountsLaunches(const std::string& limit) {
  return absl::StrContains(limit, "-count") && !absl::StrContains(limit, "-reserv");
}

// Null if the limit cannot be followed.
const ocisdk::LimitDefinition* Followed(const std::string& limit, const LaunchSpec& launch_spec,
                                        const LimitDefinitions& definitions) {
  const auto found = definitions.find(limit);
  const bool followed = found != definitions.end() && found->second.has_availability &&
                        CountsLaunches(limit) && UseOf(limit, launch_spec);
  return followed ? &found->second : nullptr;
}

PlacementDemand DemandIn(const ocisdk::Placement& placement, const LaunchSpec& launch_spec,
                         const ocisdk::CompartmentId& compartment,
                         const LimitDefinitions& definitions, const DefaultReservations& defaults) {
  const ocisdk::MachineShape& shape = launch_spec.shape;
  PlacementDemand demand{placement.availability_domain};
  const bool by_default = UsesSharedOnDemandHosts(placement) && defaults.contains(demand.domain) &&
                          ShareOfCores(launch_spec.size.baseline) == 1;
  const ocisdk::ReservationId& reservation =
      by_default ? defaults.at(demand.domain) : placement.reservation;
  if (!reservation.empty()) {
    demand.uses.emplace_back(
        ReservedAccount{reservation, shape.name, shape.flexible ? shape.ocpus : 0,
                        shape.flexible ? shape.memory_gb : 0, placement.fault_domains, by_default},
        1);
  }
  if (!UsesLimits(placement, launch_spec)) return demand;
  for (const std::string& name : shape.quota_names) {
    const ocisdk::LimitDefinition* limit = Followed(name, launch_spec, definitions);
    if (limit == nullptr) continue;
    demand.uses.emplace_back(
        LimitAccount{name, limit->per_domain ? placement.availability_domain : "", compartment},
        *UseOf(name, launch_spec));
  }
  return demand;
}

}  // namespace

// OCI publishes no units, but the names are regular. Empty for a name of another form.
std::optional<double> UseOf(const std::string& limit, const LaunchSpec& launch_spec) {
  const ocisdk::MachineShape& shape = launch_spec.shape;
  if (absl::StrContains(limit, "-memory-")) return shape.memory_gb;
  // It is not documented how burstable machines count, so this takes the least that they can.
  if (absl::StrContains(limit, "-core-"))
    return shape.ocpus * ShareOfCores(launch_spec.size.baseline);
  if (limit.starts_with("gpu") && shape.gpus > 0) return shape.gpus;
  return std::nullopt;
}

bool UsesLimits(const ocisdk::Placement& placement, const LaunchSpec& launch_spec) {
  // Both a reservation and a dedicated host were counted when they were made.
  return placement.reservation.empty() && (!placement.constrained || launch_spec.compute_cluster);
}

std::optional<PoolDemand> DemandOf(const GroupView& group, const LimitDefinitions& definitions,
                                   const DefaultReservations& defaults, absl::Time since) {
  const std::optional<LaunchSpec>& launch_spec = group.profile->launch_spec;
  if (group.gone || !launch_spec || launch_spec->placements.empty()) return std::nullopt;
  PoolDemand demand{.group = group.id, .awaited = static_cast<int>(group.slots.size())};
  for (const ocisdk::Placement& placement : launch_spec->placements)
    demand.placements.push_back(
        DemandIn(placement, *launch_spec, group.compartment, definitions, defaults));
  for (const MachineView& machine : *group.machines) {
    if (machine.born >= since && machine.state != MachineState::kTerminated)
      demand.launches.push_back({machine.born, machine.availability_domain.str()});
  }
  return demand;
}

std::set<std::string> UnknownLimitsOf(const GroupView& group, const LimitDefinitions& definitions) {
  const std::optional<LaunchSpec>& launch_spec = group.profile->launch_spec;
  const auto uses_limits = [&](const auto& placement) {
    return UsesLimits(placement, *launch_spec);
  };
  if (!group.gone && !launch_spec && group.profile->node.ok()) return {"the pool " + group.name};
  if (group.gone || !launch_spec || std::ranges::none_of(launch_spec->placements, uses_limits))
    return {};
  const std::vector<std::string>& names = launch_spec->shape.quota_names;
  if (std::ranges::none_of(names, CountsLaunches)) return {launch_spec->shape.name};
  std::set<std::string> unknown;
  for (const std::string& name : names) {
    if (CountsLaunches(name) && Followed(name, *launch_spec, definitions) == nullptr)
      unknown.insert(name);
  }
  return unknown;
}

}  // namespace provider
