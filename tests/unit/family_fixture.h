// A base and what OCI says of it, from which families are resolved.
#pragma once

#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "ocisdk/values/node_pool_copy.h"
#include "provider/config/layers.h"
#include "provider/families/desired_groups.h"
#include "tests/support/scratch.h"
#include "tests/support/status.h"

namespace provider {

inline constexpr char kBaseOfFamily[] =
    R"({"id": "ocid1.nodepool.oc1.iad.base", "name": "workers", "compartmentId": "c", "clusterId": "k",
  "kubernetesVersion": "v1.31.1", "nodeShape": "VM.Standard.E4.Flex", "nodeShapeConfig": {"ocpus": 4, "memoryInGBs": 32},
  "nodeMetadata": {"user_data": "b2xk"}, "sshPublicKey": null,
  "nodeSourceDetails": {"sourceType": "IMAGE", "imageId": "x86"},
  "nodeSource": {"sourceName": "Oracle-Linux-8.10-2024.09.30-0-OKE-1.31.1-748"},
  "nodePoolCyclingDetails": {"isNodeCyclingEnabled": true, "maximumSurge": "1"},
  "initialNodeLabels": [{"key": "name", "value": "workers"}, {"key": "team", "value": "ml"}, {"key": "kind", "value": "VM.Standard.E4.Flex"}],
  "freeformTags": {"autoscale": "true", "maxSize": "3", "owner": "ops", "cluster-autoscaler/node-template/taint/a": "a=b:NoSchedule"},
  "definedTags": {"Oracle-Tags": {"CreatedBy": "x"}, "Cost": {"centre": "7"}},
  "nodeConfigDetails": {"size": 3, "nodePoolPodNetworkOptionDetails": {"cniType": "OCI_VCN_IP_NATIVE", "maxPodsPerNode": 93},
    "placementConfigs": [{"availabilityDomain": "Uocm:PHX-AD-1", "subnetId": "s1", "capacityReservationId": "r"},
                         {"availabilityDomain": "Uocm:PHX-AD-2", "subnetId": "s2"}]}})";

class Family : public testing::Test {
 protected:
  Family() {
    const std::vector<ocisdk::Shape> shapes = {
        {.name = "VM.Standard.E4.Flex",
         .flexible = true,
         .ocpu_range = {1, 64},
         .gb_per_ocpu_range = {1, 64}},
        {.name = "VM.Standard.A1.Flex", .flexible = true},
        {.name = "VM.GPU.A10.1", .ocpus = 15, .memory_gb = 240, .gpus = 1}};
    for (const char* domain : {"Uocm:PHX-AD-1", "Uocm:PHX-AD-2", "Uocm:PHX-AD-3"})
      facts_.shapes[domain] = shapes;
    std::vector<ocisdk::NodeImage> images;
    for (const auto& [id, name] : {std::pair("arm", "8.10-aarch64-2024.09.30-0-OKE-1.31.1-748"),
                                   {"arm-newer", "8.10-aarch64-2025.01.31-0-OKE-1.31.1-764"},
                                   {"arm-other-patch", "8.10-aarch64-2025.06.17-0-OKE-1.31.10-841"},
                                   {"gpu-linux-7", "7.9-Gen2-GPU-2024.09.30-0-OKE-1.31.1-748"},
                                   {"gpu-older", "8.10-Gen2-GPU-2024.08.29-0-OKE-1.31.1-740"},
                                   {"gpu", "8.10-Gen2-GPU-2025.01.31-0-OKE-1.31.1-764"}})
      images.push_back({ocisdk::ImageId(id), absl::StrCat("Oracle-Linux-", name)});
    facts_.oke_images = images;
  }

  absl::StatusOr<Settings> Load(const std::string& entry, const std::string& more = "") const {
    return LoadSettings(
        {.yaml_file = scratch_.Write(
             "f.yaml",
             absl::StrCat("families: [{name: General, base: ocid1.nodepool.oc1.iad.base, max: 5, ",
                          entry, "}]\n", more))});
  }
  ResolvedFamily Plan(const std::string& entry, const std::string& more = "") {
    config_.settings = testing_support::Must(Load(entry, more));
    facts_.base = {testing_support::Must(ocisdk::NodePoolFrom(base_)),
                   {},
                   testing_support::Must(base::ReadJson(base_, ocisdk::CopiedFieldsOf)),
                   testing_support::Must(base::ReadJson(base_, ocisdk::NodeFieldsOf))};
    return testing_support::Must(ResolveFamily(config_.settings.families.at(0), facts_, config_));
  }
  void ChangeBase(const char* from, const char* to) {
    ASSERT_GT(absl::StrReplaceAll({{from, to}}, &base_), 0);
  }
  static std::vector<std::string> Ids(const ResolvedFamily& plan) {
    std::vector<std::string> ids;
    ids.reserve(plan.members.size());
    for (const MemberSpec& member : plan.members) ids.push_back(member.id());
    return ids;
  }

  // The family "general" has been resolved, and its compartment listed.
  MemberSpec Resolve(const std::string& entry, const std::string& more = "") {
    const auto family = std::make_shared<ResolvedFamily>(Plan(entry, more));
    // As a read of a pool with that tag has shown.
    family->members.at(0).other_copies["v1:other"] = false;
    fleet_.families["general"] = {family, absl::OkStatus()};
    Listing();
    return family->members.at(0);
  }
  std::vector<PoolSummary>& Listing() { return listing_ ? *listing_ : listing_.emplace(); }
  void List(const char* id, int size, const std::string& copy, const char* cluster = "k") {
    Listing().push_back({.id = PoolId(id),
                         .compartment = ocisdk::CompartmentId("c"),
                         .cluster = ocisdk::ClusterId(cluster),
                         .tags = {{kMemberTag, "general.e4-4x32-ad1"}, {kCopyTag, copy}},
                         .size = size});
  }
  // Decides once more, and carries the decision out.
  std::string Groups() {
    if (listing_)
      fleet_.listed.OnListing({PoolKind::kNodePool, ocisdk::CompartmentId("c")}, *listing_, {}, {});
    desired_ = DesiredGroups(config_.settings, fleet_);
    fleet_.deleted = desired_.deleted;
    fleet_.groups.clear();
    std::vector<std::string> all;
    for (const auto& [id, one] : desired_.groups) {
      fleet_.groups[id] = {one.member, one.spec.id};
      all.push_back(absl::StrCat(id.str(), "=", one.spec.id.str(),
                                 one.retired ? " retired" : absl::StrCat("<=", one.spec.max)));
    }
    return absl::StrJoin(all, ", ");
  }

  FleetFacts fleet_{.clusters = {ocisdk::ClusterId("k")}};
  std::optional<std::vector<PoolSummary>> listing_;
  Desired desired_;
  const testing_support::Scratch scratch_;
  std::string base_ = kBaseOfFamily;
  FamilyFacts facts_;
  Config config_{.catalog = testing_support::Must(LoadCatalog(""))};
};

}  // namespace provider
