#include "simulator/capacity.h"

#include <algorithm>
#include <functional>

namespace sim {
namespace {

Json ShapeOf(const Tenancy& tenancy, const Json& launch) {
  for (const Json& shape : tenancy.shapes) {
    if (shape["shape"] == launch.value("shape", "")) return shape;
  }
  return Json::object();
}

std::string ReservationOf(const Json& launch) {
  const Json id = launch.value("capacityReservationId", Json());
  return id.is_string() ? id.get<std::string>() : "";
}

// `field` is ocpus, memoryInGBs or gpus.
double FigureOf(const Tenancy& tenancy, const Json& launch, const std::string& field) {
  const Json config = launch.value("shapeConfig", Json());
  return config.contains(field) ? config[field].get<double>()
                                : ShapeOf(tenancy, launch).value(field, 0.0);
}

double AmountOf(const Tenancy& tenancy, const Json& launch, const Json& limit) {
  const Json names = ShapeOf(tenancy, launch).value("quotaNames", Json::array());
  const bool counted = ReservationOf(launch).empty() &&
                       std::find(names.begin(), names.end(), limit["name"]) != names.end();
  return counted ? FigureOf(tenancy, launch, limit.at("counts")) : 0;
}

bool Suits(const Tenancy& tenancy, const Json& config, const Json& launch) {
  const Json size = config.value("instanceShapeConfig", Json::object());
  for (const auto& figure : size.items()) {
    if (figure.value() != FigureOf(tenancy, launch, figure.key())) return false;
  }
  return config.at("instanceShape") == launch.value("shape", "");
}

using Visitor = std::function<void(const Json& launch, const std::string& compartment,
                                   const std::string& domain, int machines)>;

// In batches of like machines, since there may be thousands.
void VisitMachines(const Tenancy& tenancy, absl::Time as_of, const Visitor& visit) {
  for (const auto& [id, resource] : tenancy.pools) {
    std::map<std::pair<const Json*, std::string>, int> batches;
    for (const Machine& machine : resource.pool->state().machines) {
      if (machine.state != Machine::State::kTerminated && machine.created <= as_of)
        ++batches[{&resource.FieldsAtLaunchOf(machine), machine.availability_domain}];
    }
    for (const auto& [batch, count] : batches) {
      visit(LaunchOf(tenancy, *batch.first, resource.is_node_pool, batch.second),
            resource.fields["compartmentId"], batch.second, count);
    }
  }
}

// A default reservation also serves the on-demand launches of its domain that name none.
bool Serves(const Tenancy& tenancy, const std::string& id, const Json& launch,
            const std::string& domain) {
  const Json& reservation = tenancy.reservations.at(id);
  return ReservationOf(launch) == id ||
         (reservation.value("isDefaultReservation", false) && ReservationOf(launch).empty() &&
          DomainOfReservation(reservation) == domain &&
          !launch.value("preemptibleInstanceConfig", Json()).is_object());
}

bool HasReservedPlace(const Tenancy& tenancy, const std::string& id, const Json& launch) {
  const Json& configs = tenancy.reservations.at(id).at("instanceReservationConfigs");
  return std::any_of(configs.begin(), configs.end(), [&](const Json& config) {
    return Suits(tenancy, config, launch) &&
           UseOfReservation(tenancy, id, config, absl::InfiniteFuture()) <
               config.at("reservedCount");
  });
}

}  // namespace

Json LaunchOf(const Tenancy& tenancy, const Json& pool, bool is_node_pool,
              const std::string& domain) {
  if (!is_node_pool) {
    const auto found = tenancy.configurations.find(pool.at("instanceConfigurationId"));
    if (found == tenancy.configurations.end()) return Json::object();
    return found->second.value("/instanceDetails/launchDetails"_json_pointer, Json::object());
  }
  Json metadata = pool.value("nodeMetadata", Json::object());
  metadata["oke-pool-id"] = pool["id"];
  Json launch = {{"shape", pool.value("nodeShape", "")},
                 {"shapeConfig", pool.value("nodeShapeConfig", Json())},
                 {"sourceDetails", pool.value("nodeSourceDetails", Json())},
                 {"metadata", metadata}};
  for (const Json& placement : pool.at("nodeConfigDetails").at("placementConfigs")) {
    if (placement.at("availabilityDomain") != domain) continue;
    launch["capacityReservationId"] = placement.value("capacityReservationId", Json());
    launch["preemptibleInstanceConfig"] = placement.value("preemptibleNodeConfig", Json());
  }
  return launch;
}

LimitUse UseOfLimit(const Tenancy& tenancy, const Json& limit, const std::string& compartment,
                    const std::string& domain, absl::Time as_of) {
  const bool per_domain = limit.value("scopeType", "AD") == "AD";
  double in_tenancy = 0;
  double in_compartment = 0;
  VisitMachines(
      tenancy, as_of,
      [&](const Json& launch, const std::string& owner, const std::string& where, int machines) {
        if (per_domain && where != domain) return;
        const double amount = machines * AmountOf(tenancy, launch, limit);
        in_tenancy += amount;
        if (owner == compartment) in_compartment += amount;
      });
  // A default reservation's free places count as its machines do.
  for (const auto& [id, reservation] : tenancy.reservations) {
    if (!reservation.value("isDefaultReservation", false) ||
        (per_domain && DomainOfReservation(reservation) != domain))
      continue;
    for (const Json& config : reservation.at("instanceReservationConfigs")) {
      const Json launch = {{"shape", config.at("instanceShape")},
                           {"shapeConfig", config.value("instanceShapeConfig", Json())}};
      in_tenancy +=
          AmountOf(tenancy, launch, limit) *
          (config.at("reservedCount").get<int>() - UseOfReservation(tenancy, id, config, as_of));
    }
  }
  const double value =
      limit.value("domains", Json::object()).value(domain, limit.at("value").get<double>());
  LimitUse use{std::max(0.0, value - in_tenancy), in_compartment};
  const Json quotas = limit.value("quotas", Json::object());
  if (!quotas.contains(compartment)) return use;
  const double quota = quotas[compartment];
  return {std::clamp(quota - in_compartment, 0.0, use.available), in_compartment, quota};
}

std::string DomainOfReservation(const Json& reservation) {
  return reservation.value("availabilityDomain", "Uocm:US-ASHBURN-AD-1");
}

int UseOfReservation(const Tenancy& tenancy, const std::string& reservation, const Json& config,
                     absl::Time as_of) {
  int used = 0;
  VisitMachines(
      tenancy, as_of,
      [&](const Json& launch, const std::string&, const std::string& domain, int machines) {
        if (Serves(tenancy, reservation, launch, domain) && Suits(tenancy, config, launch))
          used += machines;
      });
  return std::min(used, config.at("reservedCount").get<int>());
}

bool IsOutOfHosts(const Tenancy& tenancy, const std::string& shape, const std::string& domain,
                  bool preemptible) {
  return std::any_of(tenancy.shortages.begin(), tenancy.shortages.end(), [&](const Json& shortage) {
    return shortage.at("shape") == shape &&
           shortage.value("availabilityDomain", domain) == domain &&
           shortage.value("preemptible", preemptible) == preemptible;
  });
}

std::optional<Error> RefusalOfLaunch(const Tenancy& tenancy, const PoolResource& pool,
                                     const std::string& domain) {
  if (tenancy.limits.empty() && tenancy.reservations.empty() && tenancy.shortages.empty())
    return std::nullopt;
  const Json launch = LaunchOf(tenancy, pool.fields, pool.is_node_pool, domain);
  for (const auto& [id, reservation] : tenancy.reservations) {
    if (!Serves(tenancy, id, launch, domain)) continue;
    if (HasReservedPlace(tenancy, id, launch)) return std::nullopt;
    if (!reservation.value("isDefaultReservation", false))
      return Error{400, "InvalidParameter", "Insufficient capacity in the reservation " + id};
  }
  for (const auto& [name, limit] : tenancy.limits) {
    const double amount = AmountOf(tenancy, launch, limit);
    if (amount == 0) continue;
    const LimitUse use =
        UseOfLimit(tenancy, limit, pool.fields["compartmentId"], domain, absl::InfiniteFuture());
    if (amount <= use.available) continue;
    if (use.quota && use.used + amount > *use.quota)
      return Error{400, "QuotaExceeded", "The following compartment quotas were exceeded: " + name};
    return Error{400, "LimitExceeded", "The following service limits were exceeded: " + name};
  }
  const bool preemptible = launch.value("preemptibleInstanceConfig", Json()).is_object();
  if (IsOutOfHosts(tenancy, launch.value("shape", ""), domain, preemptible)) return Error{};
  return std::nullopt;
}

}  // namespace sim
