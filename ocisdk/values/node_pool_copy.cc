#include "ocisdk/values/node_pool_copy.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_split.h"
#include "absl/types/span.h"
#include "base/json_text.h"
#include "base/status.h"

namespace ocisdk {
namespace {

using base::Json;
using base::JsonText;
using Fields = std::map<std::string, JsonText>;

Fields FieldsIn(const Json& object);

JsonText WithoutNulls(const Json& json) {
  if (json.is_object()) return FieldsIn(json);
  if (!json.is_list()) return JsonText::Raw(json.Serialize());
  std::vector<JsonText> items;
  for (const Json& item : json.Items()) items.push_back(WithoutNulls(item));
  return items;
}

Fields FieldsIn(const Json& object) {
  Fields fields;
  for (const auto& [key, value] : object.Members()) {
    if (value.present()) fields[key] = WithoutNulls(value);
  }
  return fields;
}

Fields Pick(const Json& object, std::initializer_list<const char*> keys) {
  Fields fields;
  for (const char* key : keys) {
    if (object[key].present()) fields[key] = WithoutNulls(object[key]);
  }
  return fields;
}

Fields PlacementFor(const Json& original, const CopyChanges& changes) {
  Fields placement = Pick(original, {"subnetId", "faultDomains"});
  placement["availabilityDomain"] = changes.availability_domain;
  if (changes.same_hosts) placement.merge(Pick(original, {"capacityReservationId", "hostGroupId"}));
  if (!changes.preemptible) return placement;
  placement.merge(Pick(original, {"preemptibleNodeConfig"}));
  const Fields action = {{"type", "TERMINATE"}, {"isPreserveBootVolume", false}};
  placement.emplace("preemptibleNodeConfig", JsonText::Object({{"preemptionAction", action}}));
  return placement;
}

Fields NodeConfigFor(const Json& original, const CopyChanges& changes) {
  Fields config = FieldsIn(original);
  config["size"] = 0;
  config["placementConfigs"] = std::vector<Fields>(
      1, PlacementFor(original["placementConfigs"].Items().at(changes.placement), changes));
  if (!changes.same_hosts) config.erase("computeClusterId");
  const Json network = original["nodePoolPodNetworkOptionDetails"];
  if (const std::optional<int> pods = network["maxPodsPerNode"].Count()) {
    Fields lowered = FieldsIn(network);
    lowered["maxPodsPerNode"] = std::min(*pods, changes.most_pods.value_or(*pods));
    config["nodePoolPodNetworkOptionDetails"] = lowered;
  }
  return config;
}

void AddTags(const Tags& tags, Fields& request) {
  Fields freeform;
  std::map<std::string, Fields> defined;
  for (const auto& [key, value] : tags) {
    const size_t dot = key.find('.');
    (dot == std::string::npos ? freeform[key] : defined[key.substr(0, dot)][key.substr(dot + 1)]) =
        value;
  }
  request["freeformTags"] = freeform;
  request["definedTags"] = defined;
}

Fields RequestFor(const Json& original, const CopyChanges& changes) {
  Fields request = FieldsIn(original);
  request["name"] = changes.name;
  // OKE shows a missing key as "", and is not known to take that. Without a name the request is
  // only hashed, and stored hashes have it.
  if (!changes.name.empty() && original["sshPublicKey"].String().empty())
    request.erase("sshPublicKey");
  AddTags(changes.tags, request);
  request["nodeShape"] = changes.shape;
  request.erase("nodeShapeConfig");
  if (changes.size.ocpus) {
    request["nodeShapeConfig"] = JsonText::SparseObject(
        {{"ocpus", changes.size.ocpus}, {"memoryInGBs", changes.size.memory_gb}});
  }
  Fields source = FieldsIn(original["nodeSourceDetails"]);
  source["sourceType"] = "IMAGE";
  source["imageId"] = changes.image.str();
  request["nodeSourceDetails"] = source;
  std::vector<JsonText> labels;
  labels.reserve(changes.labels.size());
  for (const auto& [key, value] : changes.labels)
    labels.push_back(JsonText::Object({{"key", key}, {"value", value}}));
  request["initialNodeLabels"] = labels;
  if (!changes.metadata.empty()) {
    Fields metadata = FieldsIn(original["nodeMetadata"]);
    for (const auto& [key, value] : changes.metadata) metadata[key] = value;
    request["nodeMetadata"] = metadata;
  }
  request["nodeConfigDetails"] = NodeConfigFor(original["nodeConfigDetails"], changes);
  return request;
}

// "*" stands for each item of a list whose order means nothing, and "#" for each of one whose order
// does.
constexpr const char* kNodeFields[] = {
    "compartmentId",
    "clusterId",
    "kubernetesVersion",
    "nodeMetadata",
    "sshPublicKey",
    "networkLaunchType",
    "nodeShape",
    "nodeShapeConfig/ocpus,memoryInGBs",
    "nodeSourceDetails/imageId,bootVolumeSizeInGBs",
    "initialNodeLabels/*/key,value",
    "primaryVnic/securityAttributes",
    "secondaryVnics/#/nicIndex",
    "secondaryVnics/#/createVnicDetails/"
    "subnetId,assignIpv6Ip,assignPublicIp,ipCount,applicationResources,"
    "nsgIds,skipSourceDestCheck,securityAttributes,freeformTags,definedTags,"
    "ipv6AddressIpv6SubnetCidrPairDetails",
    "nodeConfigDetails/"
    "nsgIds,kmsKeyId,isPvEncryptionInTransitEnabled,computeClusterId,freeformTags,definedTags",
    "nodeConfigDetails/nodePoolPodNetworkOptionDetails/"
    "cniType,maxPodsPerNode,podNsgIds,podSubnetIds",
    "nodeConfigDetails/placementConfigs/*/"
    "availabilityDomain,subnetId,faultDomains,capacityReservationId,hostGroupId",
    "nodeConfigDetails/placementConfigs/*/preemptibleNodeConfig/preemptionAction/"
    "type,isPreserveBootVolume"};

// Null for all the ways in which OCI says that a field is not set.
JsonText Normalised(const Json& json, absl::Span<const std::string> path) {
  if (json.is_list()) {
    std::vector<JsonText> items;
    for (const Json& item : json.Items())
      items.push_back(Normalised(item, path.subspan(path.empty() ? 0 : 1)));
    if (path.empty() || path[0] != "#") std::ranges::sort(items, {}, &JsonText::str);
    const bool all_null =
        std::ranges::all_of(items, [](const JsonText& item) { return item.str() == "null"; });
    return all_null ? JsonText() : items;
  }
  if (!json.is_object()) {
    const std::string text = json.Serialize();
    return text == "false" || text == R"("")" ? JsonText() : JsonText::Raw(text);
  }
  const std::set<std::string> named = absl::StrSplit(path.empty() ? "" : path[0], ',');
  JsonText::Members members;
  for (const auto& [key, value] : json.Members()) {
    // OCI fills those tags in by itself, with who made the resource and when.
    if (path.empty() ? key != "Oracle-Tags" : named.contains(key))
      members.emplace_back(key, Normalised(value, path.subspan(path.empty() ? 0 : 1)));
  }
  const JsonText object = JsonText::SparseObject(members);
  return object.str() == "{}" ? JsonText() : object;
}

}  // namespace

std::string NodeFieldsOf(const Json& node_pool) {
  std::string fields;
  for (const char* path : kNodeFields) {
    const std::vector<std::string> steps = absl::StrSplit(path, '/');
    fields += Normalised(node_pool, steps).str();
  }
  return fields;
}

std::string CopiedFieldsOf(const Json& node_pool) {
  Fields fields =
      Pick(node_pool,
           {"compartmentId", "clusterId", "kubernetesVersion", "nodeMetadata", "sshPublicKey",
            "networkLaunchType", "primaryVnic", "secondaryVnics", "nodeEvictionNodePoolSettings",
            "nodeShape", "nodeShapeConfig", "nodeSourceDetails", "initialNodeLabels"});
  // Without the switch that makes OKE replace running nodes.
  if (const Fields cycling = Pick(node_pool["nodePoolCyclingDetails"],
                                  {"maximumSurge", "maximumUnavailable", "cycleModes"});
      !cycling.empty())
    fields["nodePoolCyclingDetails"] = cycling;
  fields["nodeConfigDetails"] =
      Pick(node_pool["nodeConfigDetails"],
           {"placementConfigs", "nsgIds", "kmsKeyId", "isPvEncryptionInTransitEnabled",
            "computeClusterId", "freeformTags", "definedTags", "nodePoolPodNetworkOptionDetails"});
  return JsonText(fields).str();
}

absl::StatusOr<std::string> CreateRequestFor(const std::string& copied_fields,
                                             const CopyChanges& changes) {
  ASSIGN_OR_RETURN(const Json original, Json::Parse(copied_fields));
  if (changes.placement >= original["nodeConfigDetails"]["placementConfigs"].Items().size())
    return absl::FailedPreconditionError("the pool has no such placement to copy");
  const JsonText request = RequestFor(original, changes);
  RETURN_IF_ERROR(original.status());
  return request.str();
}

}  // namespace ocisdk
