// The routes under /20160918: instance pools and what belongs to them, shapes and capacity reports.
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

Json RenderSummary(const PoolResource& resource, const PoolState& state) {
  Json summary = RenderPool(resource, state);
  for (const Json& placement : resource.fields["placementConfigurations"]) {
    summary["availabilityDomains"].push_back(placement["availabilityDomain"]);
  }
  summary.erase("placementConfigurations");
  return summary;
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
    items.push_back(RenderSummary(*resource, resource->pool->Visible(request.now)));
  }
  return Page(tenancy, request, items);
}

void Resize(const Tenancy& tenancy, const PoolResource& resource, const Json& size,
            absl::Time now) {
  Pool& pool = *resource.pool;
  if ((pool.state().scaling && !tenancy.behaviour.resize_while_scaling) ||
      (!resource.forced_state.empty() && resource.forced_state != "STOPPED")) {
    throw NotRunning(resource);
  }
  pool.Resize(RequestedSize(size), now);
}

Reply UpdatePool(Tenancy& tenancy, const Request& request) {
  const PoolResource& resource = FindPool(tenancy, request, false);
  if (!resource.cluster_network.empty() && !tenancy.behaviour.resize_inside_cluster_network) {
    throw Refusal(400, "InvalidParameter", "The pool belongs to a cluster network.");
  }
  CheckEtag(request, resource);
  Resize(tenancy, resource, request.body.at("size"), request.now);
  const PoolState& state = resource.pool->state();
  return {200, RenderPool(resource, state), {{"etag", state.etag()}}};
}

// A simulated cluster network has one pool, and that pool's state.
Reply RenderNetwork(const PoolResource& resource, const PoolState& state) {
  const Json summary = RenderSummary(resource, state);
  return {200,
          {{"id", resource.cluster_network},
           {"compartmentId", summary["compartmentId"]},
           {"lifecycleState", summary["lifecycleState"]},
           {"timeCreated", summary["timeCreated"]},
           {"timeUpdated", summary["timeCreated"]},
           {"instancePools", Json::array({summary})}},
          {{"etag", "network-" + state.etag()}}};
}

PoolResource& FindNetwork(Tenancy& tenancy, const Request& request) {
  for (auto& [id, resource] : tenancy.pools) {
    if (resource.cluster_network != request.ids[0]) continue;
    resource.pool->Advance(request.now);
    return resource;
  }
  throw Refusal::NotFound();
}

Reply GetNetwork(Tenancy& tenancy, const Request& request) {
  const PoolResource& resource = FindNetwork(tenancy, request);
  Reply reply = RenderNetwork(resource, resource.pool->Visible(request.now));
  reply.body["instancePools"][0] = RenderPool(resource, resource.pool->Visible(request.now));
  return reply;
}

Reply ListNetworks(Tenancy& tenancy, const Request& request) {
  Json items = Json::array();
  for (const PoolResource* resource : PoolsInCompartment(tenancy, request, false)) {
    if (!resource->cluster_network.empty())
      items.push_back(RenderNetwork(*resource, resource->pool->Visible(request.now)).body);
  }
  return Page(tenancy, request, items);
}

Reply UpdateNetwork(Tenancy& tenancy, const Request& request) {
  const PoolResource& resource = FindNetwork(tenancy, request);
  const Json& change = request.body.at("instancePools").at(0);
  if (change.at("id") != resource.fields["id"]) throw Refusal::NotFound();
  CheckEtag(request, resource, "network-");
  Resize(tenancy, resource, change.at("size"), request.now);
  return GetNetwork(tenancy, request);
}

// A machine has one VNIC, whose id is the machine's with another type.
constexpr char kVnicPrefix[] = "ocid1.vnic.";

const Machine& FindMachine(const Tenancy& tenancy, const std::string& id) {
  for (const auto& [pool, resource] : tenancy.pools) {
    if (const Machine* machine = resource.pool->Find(id)) return *machine;
  }
  throw Refusal::NotFound();
}

Reply ListAttachments(Tenancy& tenancy, const Request& request) {
  const std::string instance = request.RequiredQuery("instanceId");
  const Machine& machine = FindMachine(tenancy, instance);
  const Json attachment = {{"id", "ocid1.vnicattachment." + machine.id},
                           {"instanceId", machine.id},
                           {"vnicId", kVnicPrefix + machine.id},
                           {"availabilityDomain", machine.availability_domain},
                           {"compartmentId", request.RequiredQuery("compartmentId")},
                           {"lifecycleState", "ATTACHED"},
                           {"timeCreated", Timestamp(machine.created)}};
  return Page(tenancy, request, Json::array({attachment}));
}

Reply GetVnic(Tenancy& tenancy, const Request& request) {
  const Machine& machine = FindMachine(tenancy, request.ids[0]);
  return {200,
          {{"id", kVnicPrefix + machine.id},
           {"availabilityDomain", machine.availability_domain},
           {"compartmentId", tenancy.compartment},
           {"lifecycleState", "AVAILABLE"},
           {"timeCreated", Timestamp(machine.created)},
           {"isPrimary", true},
           {"privateIp", machine.address},
           {"publicIp", nullptr},
           {"ipv6Addresses", nullptr}}};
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
  if (report.at("compartmentId") != kTenancyId || !report.contains("availabilityDomain")) {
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
       {"GET", base + "/clusterNetworks", "ListClusterNetworks", ListNetworks},
       {"GET", base + "/clusterNetworks/([^/]+)", "GetClusterNetwork", GetNetwork},
       {"PUT", base + "/clusterNetworks/([^/]+)", "UpdateClusterNetwork", UpdateNetwork, true},
       {"GET", base + "/vnicAttachments", "ListVnicAttachments", ListAttachments},
       {"GET", base + "/vnics/" + kVnicPrefix + "([^/]+)", "GetVnic", GetVnic},
       {"GET", base + "/shapes", "ListShapes", ListShapes},
       {"POST", base + "/computeCapacityReports", "CreateComputeCapacityReport", ReportCapacity,
        true}});
  return routes;
}

}  // namespace sim
