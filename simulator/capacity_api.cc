// The routes that say what can launch: limits, reservations and capacity reports.
#include <cmath>

#include "simulator/capacity.h"
#include "simulator/rest.h"

namespace sim {
namespace {

// The time that usage figures are as of.
absl::Time AdvanceAll(Tenancy& tenancy, const Request& request) {
  for (auto& [id, resource] : tenancy.pools) resource.pool->Advance(request.now);
  return request.now - tenancy.behaviour.usage_lag;
}

Reply ListDefinitions(Tenancy& tenancy, const Request& request) {
  if (request.RequiredQuery("compartmentId") != kTenancyId)
    throw Refusal(400, "InvalidParameter", "compartmentId must be the tenancy");
  Json items = Json::array();
  for (const auto& [name, limit] : tenancy.limits) {
    items.push_back(
        {{"name", name},
         {"serviceName", "compute"},
         {"description", nullptr},
         {"scopeType", limit.value("scopeType", "AD")},
         {"areQuotasSupported", true},
         {"isResourceAvailabilitySupported", limit.value("isResourceAvailabilitySupported", true)},
         {"isDeprecated", false},
         {"isDynamic", false}});
  }
  return Page(tenancy, request, items);
}

Reply GetAvailability(Tenancy& tenancy, const Request& request) {
  if (!tenancy.limits.contains(request.ids[0])) throw Refusal::NotFound();
  const Json& limit = tenancy.limits.at(request.ids[0]);
  const std::string domain = request.Query("availabilityDomain");
  if (domain.empty() == (limit.value("scopeType", "AD") == "AD"))
    throw Refusal(400, "InvalidParameter",
                  "availabilityDomain goes with the scope AD, and only with it");
  if (!limit.value("isResourceAvailabilitySupported", true)) return {200, Json::object()};
  const LimitUse use = UseOfLimit(tenancy, limit, request.RequiredQuery("compartmentId"), domain,
                                  AdvanceAll(tenancy, request));
  return {200,
          {{"available", static_cast<int64_t>(std::floor(use.available))},
           {"used", static_cast<int64_t>(std::ceil(use.used))},
           {"fractionalAvailability", use.available},
           {"fractionalUsage", use.used},
           {"effectiveQuotaValue", use.quota ? Json(*use.quota) : Json()}}};
}

Reply GetReservation(Tenancy& tenancy, const Request& request) {
  if (!tenancy.reservations.contains(request.ids[0])) throw Refusal::NotFound();
  Json json = tenancy.reservations.at(request.ids[0]);
  json["availabilityDomain"] = DomainOfReservation(json);
  json.emplace("compartmentId", tenancy.compartment);
  json.emplace("lifecycleState", "ACTIVE");
  json.emplace("timeCreated", "2024-01-01T00:00:00.000Z");
  const absl::Time as_of = AdvanceAll(tenancy, request);
  for (Json& config : json.at("instanceReservationConfigs")) {
    const int used = UseOfReservation(tenancy, request.ids[0], config, as_of);
    config = WithNulls(config, {"faultDomain", "instanceShapeConfig"});
    config["usedCount"] = used;
  }
  return {200, json, {{"etag", "etag-1"}}};
}

Reply ListReservations(Tenancy& tenancy, const Request& request) {
  Json items = Json::array();
  for (const auto& [id, reservation] : tenancy.reservations) {
    const bool is_default = reservation.value("isDefaultReservation", false);
    const std::string compartment = is_default ? kTenancyId : tenancy.compartment;
    if (compartment != request.RequiredQuery("compartmentId")) continue;
    items.push_back({{"id", id},
                     {"availabilityDomain", DomainOfReservation(reservation)},
                     {"compartmentId", compartment},
                     {"isDefaultReservation", is_default},
                     {"lifecycleState", reservation.value("lifecycleState", "ACTIVE")}});
  }
  return Page(tenancy, request, items);
}

// A shape is also out of capacity while any pool of that shape has used up its launches.
Reply ReportCapacity(Tenancy& tenancy, const Request& request) {
  Json report = request.body;
  if (report.at("compartmentId") != kTenancyId || !report.contains("availabilityDomain")) {
    throw Refusal(400, "InvalidParameter", "A report needs the root compartment and a domain");
  }
  for (Json& entry : report.at("shapeAvailabilities")) {
    const std::string shape = entry.at("instanceShape");
    bool out = IsOutOfHosts(tenancy, shape, report["availabilityDomain"], false);
    for (const auto& [id, resource] : tenancy.pools) {
      out |= !resource.pool->HasCapacity() &&
             LaunchOf(tenancy, resource.fields, resource.is_node_pool)["shape"] == shape;
    }
    entry["availabilityStatus"] = out ? "OUT_OF_HOST_CAPACITY" : "AVAILABLE";
    entry["availableCount"] = nullptr;
  }
  report["timeCreated"] = Timestamp(request.now);
  return {200, report};
}

}  // namespace

std::vector<Route> CapacityRoutes() {
  return {{"GET", "/20190729/limitDefinitions", "ListLimitDefinitions", ListDefinitions},
          {"GET", "/20190729/services/compute/limits/([^/]+)/resourceAvailability",
           "GetResourceAvailability", GetAvailability},
          {"GET", "/20160918/computeCapacityReservations/([^/]+)", "GetComputeCapacityReservation",
           GetReservation},
          {"GET", "/20160918/computeCapacityReservations", "ListComputeCapacityReservations",
           ListReservations},
          {"POST", "/20160918/computeCapacityReports", "CreateComputeCapacityReport",
           ReportCapacity, true}};
}

}  // namespace sim
