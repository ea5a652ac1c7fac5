// The routes under /20180222: OKE's node pools.
#include "absl/strings/str_cat.h"
#include "simulator/rest.h"

namespace sim {
namespace {

constexpr char kDefaultVersion[] = "v1.33.1";

const char* NodeState(Machine::State state) {
  constexpr std::array kNames = {"UPDATING", "ACTIVE", "INACTIVE", "DELETING", "DELETED"};
  return kNames.at(static_cast<size_t>(state));
}

Json RenderNodePoolSummary(const Tenancy& tenancy, const PoolResource& resource, absl::Time now) {
  const PoolState& state = resource.pool->Visible(now);
  Json json =
      WithNulls(resource.fields, {"nodeShapeConfig", "nodeSourceDetails", "lifecycleDetails",
                                  "initialNodeLabels", "quantityPerSubnet"});
  json.erase("nodeMetadata");
  json.emplace("kubernetesVersion", kDefaultVersion);
  json.emplace("sshPublicKey", "");
  if (const Json source = json["nodeSourceDetails"];
      source.contains("imageId") && tenancy.images.contains(source["imageId"])) {
    json.emplace(
        "nodeSource",
        Json{{"sourceType", "IMAGE"},
             {"imageId", source["imageId"]},
             {"sourceName", tenancy.images.at(source["imageId"]).value("displayName", "")}});
  }
  json["nodeConfigDetails"]["size"] = state.size;
  json["lifecycleState"] = !resource.forced_state.empty()                   ? resource.forced_state
                           : now < resource.created + tenancy.creation_time ? "CREATING"
                           : state.scaling                                  ? "UPDATING"
                                                                            : "ACTIVE";
  return json;
}

Reply GetNodePool(Tenancy& tenancy, const Request& request) {
  const PoolResource& resource = FindPool(tenancy, request, true);
  const PoolState& state = resource.pool->Visible(request.now);
  Json json = RenderNodePoolSummary(tenancy, resource, request.now);
  json["nodeMetadata"] = resource.fields.value("nodeMetadata", Json::object());
  Json& nodes = json["nodes"];
  for (const Machine& machine : resource.pool->ListMachines(request.now)) {
    nodes.push_back(WithNulls({{"id", machine.id},
                               {"name", machine.name},
                               {"nodePoolId", resource.fields["id"]},
                               {"availabilityDomain", machine.availability_domain},
                               {"faultDomain", "FAULT-DOMAIN-1"},
                               {"kubernetesVersion", resource.FieldsAtLaunchOf(machine).value(
                                                         "kubernetesVersion", kDefaultVersion)},
                               {"lifecycleState", NodeState(machine.state)}},
                              {"publicIp", "privateIp", "lifecycleDetails", "nodeError"}));
  }
  if (state.failure && tenancy.behaviour.list_failed_nodes) {
    for (int place = state.CountLive(); place < state.size; ++place) {
      nodes.push_back({{"id", ""},
                       {"name", absl::StrCat("oke-failed-", place)},
                       {"lifecycleState", "CREATING"},
                       {"nodeError",
                        {{"code", state.failure->code},
                         {"message", state.failure->message},
                         {"status", absl::StrCat(state.failure->status)},
                         {"opc-request-id", absl::StrCat("launch-", state.version)}}}});
    }
  }
  if (nodes.empty()) json.erase("nodes");
  return {200, json, {{"etag", state.etag()}}};
}

Reply ListNodePools(Tenancy& tenancy, const Request& request) {
  const std::string cluster = request.Query("clusterId");
  Json items = Json::array();
  for (const PoolResource* resource : PoolsInCompartment(tenancy, request, true)) {
    if (!cluster.empty() && resource->fields["clusterId"] != cluster) continue;
    if (request.now < resource->created + tenancy.behaviour.list_lag) continue;
    items.push_back(RenderNodePoolSummary(tenancy, *resource, request.now));
  }
  return Page(tenancy, request, items);
}

Refusal Updating() { return {409, "IncorrectState", "The node pool is being updated."}; }

Reply UpdateNodePool(Tenancy& tenancy, const Request& request) {
  const PoolResource& resource = FindPool(tenancy, request, true);
  Pool& pool = *resource.pool;
  CheckEtag(request, resource);
  const int size = RequestedSize(request.body.at("nodeConfigDetails").at("size"));
  if (request.now < resource.created + tenancy.creation_time) throw Updating();
  if (resource.forced_state == "FAILED" || resource.forced_state == "DELETED")
    throw Refusal(409, "Conflict", "The node pool is " + resource.forced_state);
  if (pool.cycling() && size < pool.state().size) {
    throw Refusal(409, "Conflict", "A node pool cannot be scaled down while it is cycling.");
  }
  if (pool.state().scaling && !tenancy.behaviour.resize_while_scaling) throw Updating();
  return {202, nullptr, {{"opc-work-request-id", pool.Resize(size, request.now)}}};
}

Reply DeleteNode(Tenancy& tenancy, const Request& request) {
  const PoolResource& resource = FindPool(tenancy, request, true);
  Pool& pool = *resource.pool;
  CheckEtag(request, resource);
  const Machine* machine = pool.Find(request.ids[1]);
  if (machine == nullptr || machine->state == Machine::State::kTerminated)
    throw Refusal::NotFound();
  if (!machine->live()) throw Refusal(409, "Conflict", "The node is already being deleted.");
  if (pool.cycling() || (pool.state().scaling && !tenancy.behaviour.resize_while_scaling)) {
    throw Updating();
  }
  const bool decrement = request.Query("isDecrementSize") == "true";
  return {
      202, nullptr, {{"opc-work-request-id", pool.Remove(request.ids[1], decrement, request.now)}}};
}

const char* NodePoolOperation(const PoolResource& /*resource*/, const WorkRequest& work) {
  return work.error ? "NODEPOOL_RECONCILE" : "NODEPOOL_UPDATE";
}

}  // namespace

std::vector<Route> ContainerEngineRoutes() {
  const std::string base = "/20180222";
  const std::string pool = base + "/nodePools/([^/]+)";
  std::vector<Route> routes = WorkRequestRoutes(base, true, NodePoolOperation);
  routes.insert(routes.end(), {{"GET", base + "/nodePools", "ListNodePools", ListNodePools},
                               {"GET", pool, "GetNodePool", GetNodePool},
                               {"PUT", pool, "UpdateNodePool", UpdateNodePool},
                               {"DELETE", pool + "/node/([^/]+)", "DeleteNode", DeleteNode}});
  return routes;
}

}  // namespace sim
