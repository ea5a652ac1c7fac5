// The routes by which node pools are made and deleted, and what a caller must know to make one.
#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "simulator/rest.h"

namespace sim {
namespace {

constexpr char kWorkRequestPrefix[] = "ocid1.clustersworkrequest.oc1.iad.create";

void Require(bool holds, const std::string& complaint) {
  if (!holds) throw Refusal(400, "InvalidParameter", complaint);
}

void CheckMachine(const Tenancy& tenancy, const Json& pool) {
  const std::string name = pool.at("nodeShape");
  const auto shape = std::ranges::find_if(tenancy.shapes,
                                          [&](const Json& one) { return one.at("shape") == name; });
  Require(shape != tenancy.shapes.end(), "Invalid nodeShape");
  Require(pool.contains("nodeShapeConfig") == shape->value("isFlexible", false),
          "nodeShapeConfig goes with a flexible shape");
  const auto image = tenancy.images.find(pool.at("nodeSourceDetails").at("imageId"));
  Require(image != tenancy.images.end(), "Invalid imageId");
  Require(absl::StrContains(image->second.value("displayName", ""), "aarch64") ==
              absl::StrContains(name, "Standard.A"),
          "Node shape and image are not compatible");
}

void CheckCreation(const Tenancy& tenancy, const Json& pool) {
  RequireOnly(
      pool, {"compartmentId", "clusterId", "name", "nodeShape", "kubernetesVersion", "nodeMetadata",
             "nodeSourceDetails", "nodeShapeConfig", "initialNodeLabels", "sshPublicKey",
             "nodeConfigDetails", "freeformTags", "definedTags", "nodeEvictionNodePoolSettings",
             "nodePoolCyclingDetails", "secondaryVnics", "networkLaunchType", "primaryVnic"});
  Require(pool.contains("compartmentId") && pool.contains("clusterId"),
          "Missing compartmentId or clusterId");
  Require(pool.at("name").get<std::string>().size() <= 32, "name may have at most 32 characters");
  Require(pool.value("freeformTags", Json::object()).size() <= 10, "Too many freeform tags");
  CheckMachine(tenancy, pool);
  for (const Json& placement : pool.at("nodeConfigDetails").at("placementConfigs")) {
    const std::string domain = placement.at("availabilityDomain");
    RequireDomain(domain);
    const auto subnet = tenancy.subnets.find(placement.at("subnetId"));
    Require(subnet == tenancy.subnets.end() ||
                subnet->second.value("availabilityDomain", domain) == domain,
            "The subnet is in another availability domain");
    Require(!placement.contains("preemptibleNodeConfig") ||
                !placement.contains("capacityReservationId"),
            "A preemptible node cannot use a reservation");
  }
}

Reply CreateNodePool(Tenancy& tenancy, const Request& request) {
  Json fields = request.body;
  CheckCreation(tenancy, fields);
  const int size = RequestedSize(fields["nodeConfigDetails"].at("size"));
  const size_t serial = tenancy.creations.size() + 1;
  const std::string work = absl::StrCat(kWorkRequestPrefix, serial);
  const Creation& creation = tenancy.creations[work] = {
      absl::StrCat("ocid1.nodepool.oc1.iad.made", serial), fields["compartmentId"], request.now,
      request.now + tenancy.creation_time, tenancy.creation_error};
  fields["id"] = creation.pool;
  PoolResource& resource = AddPool(tenancy, fields, true, request.now);
  resource.created = request.now;
  // Oracle's Terraform provider deletes the pool after a failed creation, so one is left behind.
  if (creation.error) resource.forced_state = "FAILED";
  if (size > 0 && !creation.error) resource.pool->Resize(size, request.now);
  return {202, nullptr, {{"opc-work-request-id", work}}};
}

const Creation& FindCreation(const Tenancy& tenancy, const Request& request) {
  if (!tenancy.creations.contains(request.ids[0])) throw Refusal::NotFound();
  return tenancy.creations.at(request.ids[0]);
}

Reply GetCreation(Tenancy& tenancy, const Request& request) {
  const Creation& creation = FindCreation(tenancy, request);
  const bool over = request.now >= creation.finishes;
  const Json cluster = {{"actionType", "RELATED"},
                        {"entityType", "cluster"},
                        {"identifier", "ocid1.cluster.oc1.iad.sim"}};
  const Json pool = {{"actionType", over ? "CREATED" : "IN_PROGRESS"},
                     {"entityType", "nodepool"},
                     {"identifier", creation.pool}};
  return {200,
          {{"id", request.ids[0]},
           {"operationType", "NODEPOOL_CREATE"},
           {"status", request.now < creation.accepted + tenancy.creation_time / 2 ? "ACCEPTED"
                      : !over                                                     ? "IN_PROGRESS"
                      : creation.error                                            ? "FAILED"
                                                                                  : "SUCCEEDED"},
           {"compartmentId", creation.compartment},
           {"resources", Json::array({pool, cluster})},
           {"timeAccepted", Timestamp(creation.accepted)},
           {"timeFinished", Timestamp(over ? std::optional(creation.finishes) : std::nullopt)}}};
}

Reply ListCreationErrors(Tenancy& tenancy, const Request& request) {
  request.RequiredQuery("compartmentId");
  const Creation& creation = FindCreation(tenancy, request);
  Reply reply{.body = Json::array()};
  if (creation.error && request.now >= creation.finishes)
    reply.body.push_back({{"code", creation.error->code},
                          {"message", creation.error->message},
                          {"timestamp", Timestamp(creation.finishes)}});
  return reply;
}

Reply DeleteNodePool(Tenancy& tenancy, const Request& request) {
  PoolResource& resource = FindPool(tenancy, request, true);
  CheckEtag(request, resource);
  resource.forced_state = "DELETED";
  resource.size_at_deletion = resource.pool->state().size;
  // Any machine that this takes counts as one that died unnamed.
  return {202, nullptr, {{"opc-work-request-id", resource.pool->Resize(0, request.now)}}};
}

Reply GetOptions(Tenancy& tenancy, const Request& /*request*/) {
  Json sources = Json::array();
  for (const auto& [id, image] : tenancy.images) {
    const std::string name = image.value("displayName", "");
    if (name.starts_with("Oracle-Linux-"))
      sources.push_back({{"sourceType", "IMAGE"}, {"sourceName", name}, {"imageId", id}});
  }
  Json shapes = Json::array();
  for (const Json& shape : tenancy.shapes) shapes.push_back(shape.at("shape"));
  return {200, {{"shapes", shapes}, {"sources", sources}}};
}

Reply GetSubnet(Tenancy& tenancy, const Request& request) {
  const std::string& id = request.ids[0];
  Json subnet = {{"id", id},
                 {"compartmentId", tenancy.compartment},
                 {"lifecycleState", "AVAILABLE"},
                 {"availabilityDomain", nullptr}};
  if (tenancy.subnets.contains(id)) subnet.update(tenancy.subnets.at(id));
  return {200, subnet};
}

}  // namespace

std::vector<Route> CreationRoutes() {
  const std::string base = "/20180222";
  const std::string work = absl::StrCat(base, "/workRequests/(", kWorkRequestPrefix, "[0-9]+)");
  return {{"POST", base + "/nodePools", "CreateNodePool", CreateNodePool, true},
          {"DELETE", base + "/nodePools/([^/]+)", "DeleteNodePool", DeleteNodePool},
          {"GET", base + "/nodePoolOptions/([^/]+)", "GetNodePoolOptions", GetOptions},
          {"GET", work, "GetWorkRequest", GetCreation},
          {"GET", work + "/errors", "ListWorkRequestErrors", ListCreationErrors},
          {"GET", "/20160918/subnets/([^/]+)", "GetSubnet", GetSubnet}};
}

}  // namespace sim
