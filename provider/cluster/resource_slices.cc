#include "provider/cluster/resource_slices.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace provider {
namespace {

using base::Json;
using base::JsonText;

constexpr char kManagedByLabel[] = "app.kubernetes.io/managed-by";
constexpr char kManager[] = "oci-autoscaler-provider";
constexpr size_t kMostDevices = 128;

http::Target Slices() { return http::Target("/apis/resource.k8s.io/v1/resourceslices"); }

// A claim for one particular card must not buy a machine.
bool IdentifiesACard(const std::string& attribute) {
  const std::string name = absl::AsciiStrToLower(attribute);
  return name.ends_with("uuid") || name.ends_with("deviceid");
}

std::string CopyOfDevice(const Json& device) {
  std::map<std::string, JsonText> attributes;
  for (const auto& [name, value] : device["attributes"].Members()) {
    if (!IdentifiesACard(name)) attributes[name] = JsonText::Raw(value.Serialize());
  }
  // With sorted keys, as it is when it is read back from the store.
  return JsonText::SparseObject(
             {{"allowMultipleAllocations", device["allowMultipleAllocations"].Bool()},
              {"attributes", attributes},
              {"capacity", JsonText::Raw(device["capacity"].Serialize())},
              {"name", device["name"].String()}})
      .str();
}

JsonText SpecOf(const StandIn& stand_in) {
  std::vector<JsonText> devices;
  devices.reserve(stand_in.dra.devices.size());
  for (const std::string& device : stand_in.dra.devices) devices.push_back(JsonText::Raw(device));
  const auto only = [](const JsonText& item) { return JsonText(std::vector<JsonText>(1, item)); };
  const JsonText label = JsonText::Object(
      {{"key", kStandInLabel}, {"operator", "In"}, {"values", only(stand_in.name)}});
  return JsonText::Object(
      {{"driver", stand_in.dra.driver},
       {"pool",
        JsonText::Object({{"name", stand_in.name}, {"generation", 1}, {"resourceSliceCount", 1}})},
       {"nodeSelector",
        JsonText::Object(
            {{"nodeSelectorTerms", only(JsonText::Object({{"matchExpressions", only(label)}}))}})},
       {"devices", devices}});
}

}  // namespace

NodeDevices DevicesIn(const std::vector<Json>& slices) {
  const auto generation = [](const Json& slice) {
    return slice["spec"]["pool"]["generation"].Number().value_or(0);
  };
  const auto pool = [](const Json& slice) { return slice["spec"]["pool"]["name"].String(); };
  NodeDevices devices;
  bool copyable = true;
  for (const Json& slice : slices) {
    const auto is_newer = [&](const Json& other) {
      return pool(other) == pool(slice) && generation(other) > generation(slice);
    };
    const auto is_sibling = [&](const Json& other) {
      return pool(other) == pool(slice) && generation(other) == generation(slice);
    };
    if (std::ranges::any_of(slices, is_newer)) continue;
    if (std::ranges::count_if(slices, is_sibling) <
        slice["spec"]["pool"]["resourceSliceCount"].Count().value_or(1))
      return {};
    for (const Json& device : slice["spec"]["devices"].Items()) {
      copyable &= !device["consumesCounters"].present();
      devices.copies.push_back(CopyOfDevice(device));
    }
  }
  devices.published = !devices.copies.empty();
  std::ranges::sort(devices.copies);
  if (!copyable || devices.copies.size() > kMostDevices) devices.copies.clear();
  return devices;
}

absl::StatusOr<NodeDevices> ResourceSlices::OfNode(const std::string& node,
                                                   const std::string& driver) const {
  std::vector<Json> slices;
  RETURN_IF_ERROR(access_
                      .List(transport_,
                            Slices().Query("fieldSelector", absl::StrCat("spec.nodeName=", node,
                                                                         ",spec.driver=", driver)),
                            [&](const Json& slice) { slices.push_back(slice); })
                      .status());
  return DevicesIn(slices);
}

absl::StatusOr<std::set<std::string>> ResourceSlices::ListStandIns() const {
  std::set<std::string> names;
  RETURN_IF_ERROR(
      access_
          .List(
              transport_,
              Slices().Query("labelSelector", absl::StrCat(kManagedByLabel, "=", kManager)),
              [&](const Json& slice) { names.insert(slice["metadata"]["name"].Required().Word()); })
          .status());
  return names;
}

absl::Status ResourceSlices::Create(const StandIn& stand_in, const std::string& owner) const {
  JsonText::Members metadata = {
      {"name", stand_in.name},
      {"labels", JsonText::Object({{kManagedByLabel, kManager}})},
      {"annotations", JsonText::Object({{"oci-autoscaler/stand-in-for", stand_in.group}})}};
  if (!owner.empty()) {
    ASSIGN_OR_RETURN(
        const std::string role,
        access_.Get(
            transport_,
            http::Target("/apis/rbac.authorization.k8s.io/v1/clusterroles").Segment(owner)));
    ASSIGN_OR_RETURN(const std::string uid, base::ReadJson(role, [](const Json& json) {
                       return json["metadata"]["uid"].Required().Word();
                     }));
    const JsonText reference = JsonText::Object({{"apiVersion", "rbac.authorization.k8s.io/v1"},
                                                 {"kind", "ClusterRole"},
                                                 {"name", owner},
                                                 {"uid", uid}});
    metadata.emplace_back("ownerReferences", std::vector<JsonText>(1, reference));
  }
  return access_.Create(transport_, Slices(),
                        JsonText::Object({{"apiVersion", "resource.k8s.io/v1"},
                                          {"kind", "ResourceSlice"},
                                          {"metadata", JsonText::Object(metadata)},
                                          {"spec", SpecOf(stand_in)}}));
}

absl::Status ResourceSlices::Delete(const std::string& name) const {
  const absl::Status status = access_.Delete(transport_, Slices().Segment(name));
  return absl::IsNotFound(status) ? absl::OkStatus() : status;
}

}  // namespace provider
