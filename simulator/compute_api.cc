// The routes under /20160918: instance pools and what belongs to them, instances, images and
// shapes.
#include "simulator/capacity.h"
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

Reply UpdatePool(Tenancy& tenancy, const Request& request) {
  const PoolResource& resource = FindPool(tenancy, request, false);
  CheckEtag(request, resource);
  if ((resource.pool->state().scaling && !tenancy.behaviour.resize_while_scaling) ||
      (!resource.forced_state.empty() && resource.forced_state != "STOPPED")) {
    throw NotRunning(resource);
  }
  resource.pool->Resize(RequestedSize(request.body.at("size")), request.now);
  const PoolState& state = resource.pool->state();
  return {200, RenderPool(resource, state), {{"etag", state.etag()}}};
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
  for (const Machine& machine : resource.pool->ListMachines(request.now)) {
    if (machine.state == Machine::State::kTerminated) continue;
    items.push_back(
        {{"id", machine.id},
         {"availabilityDomain", machine.availability_domain},
         {"compartmentId", resource.fields["compartmentId"]},
         {"displayName", machine.name},
         {"faultDomain", "FAULT-DOMAIN-1"},
         {"instanceConfigurationId", resource.FieldsAtLaunchOf(machine)["instanceConfigurationId"]},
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

Reply GetImage(Tenancy& tenancy, const Request& request) {
  if (!tenancy.images.contains(request.ids[0])) throw Refusal::NotFound();
  Json json = tenancy.images.at(request.ids[0]);
  json.emplace("lifecycleState", "AVAILABLE");
  json.emplace("createImageAllowed", true);
  json.emplace("timeCreated", "2024-01-01T00:00:00.000Z");
  return {200, WithNulls(json, {"compartmentId", "displayName", "baseImageId"})};
}

Reply ListInstances(Tenancy& tenancy, const Request& request) {
  constexpr std::array kStates = {"PROVISIONING", "RUNNING", "STOPPED", "TERMINATING",
                                  "TERMINATED"};
  std::vector<std::pair<const PoolResource*, Machine>> machines;
  Json indices = Json::array();
  // There may be many thousands, so those after the page are not read, and only its own are
  // rendered.
  const size_t end = RequestedPage(tenancy, request).end;
  for (const bool is_node_pool : {false, true}) {
    for (const PoolResource* resource : PoolsInCompartment(tenancy, request, is_node_pool)) {
      if (machines.size() > end) break;
      for (Machine& machine : resource->pool->ListMachines(request.now)) {
        indices.push_back(machines.size());
        machines.emplace_back(resource, std::move(machine));
      }
    }
  }
  Reply reply = Page(tenancy, request, indices);
  for (Json& item : reply.body) {
    const auto& [resource, machine] = machines.at(item.get<size_t>());
    item = LaunchOf(tenancy, resource->FieldsAtLaunchOf(machine), resource->is_node_pool,
                    machine.availability_domain);
    if (item["sourceDetails"].is_object()) item["sourceDetails"]["sourceType"] = "image";
    item.update({{"id", machine.id},
                 {"availabilityDomain", machine.availability_domain},
                 {"compartmentId", resource->fields["compartmentId"]},
                 {"displayName", machine.name},
                 {"lifecycleState", kStates.at(static_cast<size_t>(machine.state))},
                 {"region", tenancy.region},
                 {"timeCreated", Timestamp(machine.created)}});
  }
  return reply;
}

Reply ListShapes(Tenancy& tenancy, const Request& request) {
  request.RequiredQuery("compartmentId");
  const std::string domain = request.Query("availabilityDomain");
  if (!domain.empty()) RequireDomain(domain);
  Json items = Json::array();
  for (Json shape : tenancy.shapes) {
    shape.emplace("isFlexible", false);
    shape.emplace("gpus", 0);
    // Without a domain, there is an entry for each.
    items.insert(items.end(), domain.empty() ? 3 : 1,
                 WithNulls(shape, {"gpuDescription", "localDisksTotalSizeInGBs", "ocpuOptions",
                                   "memoryOptions", "maxVnicAttachmentOptions",
                                   "platformConfigOptions", "baselineOcpuUtilizations"}));
  }
  return Page(tenancy, request, items);
}

const char* OperationType(const PoolResource& resource, const WorkRequest& work) {
  if (work.kind != WorkRequest::Kind::kLaunch) return "TerminateInstancesInPool";
  return work.error && !resource.cluster_network.empty() ? "CreateClusterNetworkReservation"
                                                         : "LaunchInstancesInPool";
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
       {"GET", base + "/vnicAttachments", "ListVnicAttachments", ListAttachments},
       {"GET", base + "/vnics/" + kVnicPrefix + "([^/]+)", "GetVnic", GetVnic},
       {"GET", base + "/images/([^/]+)", "GetImage", GetImage},
       {"GET", base + "/instances", "ListInstances", ListInstances},
       {"GET", base + "/shapes", "ListShapes", ListShapes}});
  return routes;
}

}  // namespace sim
