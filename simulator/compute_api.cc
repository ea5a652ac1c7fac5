// The routes under /20160918: instance pools, configurations, shapes and capacity reports.
#include "simulator/rest.h"

namespace sim {
namespace {

const char* MemberState(Machine::State state) {
  constexpr std::array kNames = {"Provisioning", "Running", "Stopped", "Terminating", "Terminated"};
  return kNames.at(static_cast<size_t>(state));
}

Json RenderPool(const PoolResource& resource, const PoolState& state) {
  Json json = WithNulls(resource.fields, {"lifecycleManagement", "instanceHostnameFormatter"});
  json["size"] = state.size;
  json["lifecycleState"] = !resource.forced_state.empty() ? resource.forced_state
                           : state.scaling                ? "SCALING"
                                                          : "RUNNING";
  json["timeCreated"] = "2024-01-01T00:00:00.000Z";
  json["loadBalancers"] = Json::array();
  return json;
}

Refusal NotRunning(const PoolResource& resource) {
  return {
      409, "IncorrectState",
      "instancepool " + resource.fields["id"].get<std::string>() + " Must be in State 'Running'"};
}

Reply GetPool(Tenancy& tenancy, const Request& request) {
  const PoolResource& resource = FindPool(tenancy, request, false);
  const PoolState& state = resource.pool->Visible(request.now);
  return {200, RenderPool(resource, state), {{"etag", state.etag()}}};
}

Reply ListPools(Tenancy& tenancy, const Request& request) {
  Json items = Json::array();
  for (const PoolResource* resource : PoolsInCompartment(tenancy, request, false)) {
    Json summary = RenderPool(*resource, resource->pool->Visible(request.now));
    for (const Json& placement : resource->fields["placementConfigurations"]) {
      summary["availabilityDomains"].push_back(placement["availabilityDomain"]);
    }
    summary.erase("placementConfigurations");
    items.push_back(summary);
  }
  return Page(tenancy, request, items);
}

Reply UpdatePool(Tenancy& tenancy, const Request& request) {
  const PoolResource& resource = FindPool(tenancy, request, false);
  Pool& pool = *resource.pool;
  CheckEtag(request, resource);
  if ((pool.state().scaling && !tenancy.behaviour.resize_while_scaling) ||
      (!resource.forced_state.empty() && resource.forced_state != "STOPPED")) {
    throw NotRunning(resource);
  }
  pool.Resize(RequestedSize(request.body.at("size")), request.now);
  return {200, RenderPool(resource, pool.state()), {{"etag", pool.state().etag()}}};
}

Reply ListMembers(Tenancy& tenancy, const Request& request) {
  request.RequiredQuery("compartmentId");
  const PoolResource& resource = FindPool(tenancy, request, false);
  Json items = Json::array();
  for (const Machine& machine : resource.pool->Visible(request.now).machines) {
    if (machine.state == Machine::State::kTerminated) continue;
    items.push_back({{"id", machine.id},
                     {"availabilityDomain", machine.availability_domain},
                     {"compartmentId", resource.fields["compartmentId"]},
                     {"displayName", machine.name},
                     {"faultDomain", "FAULT-DOMAIN-1"},
                     {"instanceConfigurationId", resource.fields["instanceConfigurationId"]},
                     {"region", tenancy.region == "us-ashburn-1" ? "iad" : tenancy.region},
                     {"shape", nullptr},
                     {"state", MemberState(machine.state)},
                     {"timeCreated", Timestamp(machine.created)},
                     {"loadBalancerBackends", Json::array()}});
  }
  return Page(tenancy, request, items);
}

Reply Detach(Tenancy& tenancy, const Request& request) {
  const PoolResource& resource = FindPool(tenancy, request, false);
  Pool& pool = *resource.pool;
  const std::string instance = request.body.at("instanceId");
  if (pool.state().scaling || !resource.forced_state.empty()) throw NotRunning(resource);
  if (pool.Find(instance) == nullptr || !pool.Find(instance)->live()) throw Refusal::NotFound();
  if (!request.body.value("isAutoTerminate", false)) {
    throw Refusal(501, "MethodNotImplemented", "oci-sim has no machines outside pools");
  }
  const bool decrement = request.body.value("isDecrementSize", true);
  return {202, nullptr, {{"opc-work-request-id", pool.Remove(instance, decrement, request.now)}}};
}

Reply GetConfiguration(Tenancy& tenancy, const Request& request) {
  if (!tenancy.configurations.contains(request.ids[0])) throw Refusal::NotFound();
  Json json = tenancy.configurations.at(request.ids[0]);
  json.emplace("compartmentId", tenancy.compartment);
  json.emplace("timeCreated", "2024-01-01T00:00:00.000Z");
  Json& details = json["instanceDetails"];
  details.emplace("instanceType", "compute");
  if (details.contains("launchDetails")) {
    details["launchDetails"] =
        WithNulls(details["launchDetails"],
                  {"shapeConfig", "platformConfig", "preemptibleInstanceConfig", "sourceDetails",
                   "capacityReservationId", "metadata", "extendedMetadata", "faultDomain"});
  }
  return {200, json, {{"etag", "etag-1"}}};
}

Reply ListShapes(Tenancy& tenancy, const Request& request) {
  request.RequiredQuery("compartmentId");
  Json items = Json::array();
  for (Json shape : tenancy.shapes) {
    shape.emplace("isFlexible", false);
    shape.emplace("gpus", 0);
    items.push_back(WithNulls(
        shape, {"gpuDescription", "localDisksTotalSizeInGBs", "ocpuOptions", "memoryOptions",
                "maxVnicAttachmentOptions", "platformConfigOptions", "baselineOcpuUtilizations"}));
  }
  return Page(tenancy, request, items);
}

std::string ShapeOf(const Tenancy& tenancy, const PoolResource& resource) {
  if (resource.is_node_pool) return resource.fields.value("nodeShape", "");
  const auto found = tenancy.configurations.find(resource.fields.at("instanceConfigurationId"));
  if (found == tenancy.configurations.end()) return "";
  return found->second.value("/instanceDetails/launchDetails/shape"_json_pointer, "");
}

// A shape is out of capacity while any pool of that shape has used up its launches.
Reply ReportCapacity(Tenancy& tenancy, const Request& request) {
  Json report = request.body;
  if (report.at("compartmentId") != tenancy.id || !report.contains("availabilityDomain")) {
    throw Refusal(400, "InvalidParameter", "A report needs the root compartment and a domain");
  }
  for (Json& entry : report.at("shapeAvailabilities")) {
    entry["availabilityStatus"] = "AVAILABLE";
    entry["availableCount"] = nullptr;
    for (const auto& [id, resource] : tenancy.pools) {
      if (entry.at("instanceShape") == ShapeOf(tenancy, resource) &&
          !resource.pool->HasCapacity()) {
        entry["availabilityStatus"] = "OUT_OF_HOST_CAPACITY";
      }
    }
  }
  report["timeCreated"] = Timestamp(request.now);
  return {200, report};
}

const char* OperationType(const WorkRequest& work) {
  return work.kind == WorkRequest::Kind::kLaunch ? "LaunchInstancesInPool"
                                                 : "TerminateInstancesInPool";
}

}  // namespace

std::vector<Route> ComputeRoutes() {
  const std::string base = "/20160918";
  const std::string pool = base + "/instancePools/([^/]+)";
  std::vector<Route> routes = WorkRequestRoutes(base, false, OperationType);
  routes.insert(
      routes.end(),
      {{"GET", base + "/instancePools", "ListInstancePools", ListPools},
       {"GET", pool, "GetInstancePool", GetPool},
       {"PUT", pool, "UpdateInstancePool", UpdatePool, true},
       {"GET", pool + "/instances", "ListInstancePoolInstances", ListMembers},
       {"POST", pool + "/actions/detachInstance", "DetachInstancePoolInstance", Detach, true},
       {"GET", base + "/instanceConfigurations/([^/]+)", "GetInstanceConfiguration",
        GetConfiguration},
       {"GET", base + "/shapes", "ListShapes", ListShapes},
       {"POST", base + "/computeCapacityReports", "CreateComputeCapacityReport", ReportCapacity,
        true}});
  return routes;
}

}  // namespace sim
