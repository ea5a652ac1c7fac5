#include "provider/cluster/resource_slices.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

using base::Json;
using base::JsonText;

http::Target Slices() { return http::Target(kResourceSlicesPath); }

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
      {{"key", kStandInLabel}, {"operator", "In"}, {"values", only(stand_in.label)}});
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

std::vector<std::string> DevicesIn(const std::vector<Json>& slices) {
  std::vector<std::shared_ptr<const ResourceSlice>> all;
  all.reserve(slices.size());
  for (const Json& slice : slices)
    all.push_back(std::make_shared<const ResourceSlice>(ResourceSlice::From(slice)));
  if (all.empty() || PublishedIn(all)[all[0]->node].empty()) return {};
  std::vector<std::string> devices;
  for (size_t i = 0; i < all.size(); ++i) {
    const auto is_newer = [&](const auto& other) {
      return other->pool == all[i]->pool && other->generation > all[i]->generation;
    };
    if (std::ranges::any_of(all, is_newer)) continue;
    for (const Json& device : slices[i]["spec"]["devices"].Items()) {
      if (device["consumesCounters"].present() || std::ssize(devices) == kMostDevicesInASlice)
        return {};
      devices.push_back(CopyOfDevice(device));
    }
  }
  std::ranges::sort(devices);
  return devices;
}

absl::StatusOr<std::vector<std::string>> ResourceSlices::OfNode(const std::string& node,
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
