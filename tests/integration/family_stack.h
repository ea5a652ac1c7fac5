// The stack with a family "f" of 4-OCPU machines. Not thread-safe, but for its calls.
#pragma once

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tests/integration/stack.h"

namespace testing_support {

class FamilyStack : public Stack {
 protected:
  static constexpr char kFirst[] = "f.e4-4x32-ad1";
  static constexpr char kSecond[] = "f.e4-4x32-ad2";

  FamilyStack() {
    Sim("tenancy",
        R"({"images":[{"id":"ocid1.image.oc1.iad.x86","displayName":"Oracle-Linux-8.10-2025.06.17-0-OKE-1.33.1-841"}]})");
    base_ = AddPool(
        "base", R"("nodeSourceDetails":{"sourceType":"IMAGE","imageId":"ocid1.image.oc1.iad.x86"},
        "freeformTags":{"scale":"yes"},"nodeMetadata":{"user_data":"b2xk"})",
        "nodepool");
    pool_ = kFirst;
  }

  std::string Config(const std::string& entry = "max: 9, domains: [AD-1, AD-2]",
                     const std::string& more = "") {
    return "--config=" +
           scratch_.Write("config.yaml", absl::StrCat("families: [{name: f, base: ", base_, ", ",
                                                      entry, "}]\n", more));
  }
  void StartWith(const std::string& config) {
    StartProvider({config, "--list-interval=500ms"});
    ASSERT_TRUE(Eventually([&] { return Plain("Refresh") == "OK"; }));
  }
  // Those that the provider made for the member and that still exist, oldest first.
  std::vector<std::string> PoolsOf(const std::string& member = kFirst) {
    std::vector<std::string> ids;
    for (const auto& [id, pool] : SimState()["pools"].Members()) {
      if (pool["made"]["freeformTags"]["oci-autoscaler-member"].String() == member &&
          pool["deleted"].Bool() == false)
        ids.push_back(id);
    }
    return ids;
  }
  // The OCID of its newest pool, once that and the group have `size` running machines.
  std::string AwaitSize(int size, const std::string& member = kFirst) {
    EXPECT_TRUE(Eventually([&] {
      const std::vector<std::string> pools = PoolsOf(member);
      const auto instances = Instances(member);
      return !pools.empty() && std::ssize(Machines(pools.back())) == size &&
             Target(member) == size && std::ssize(instances) == size &&
             std::ranges::all_of(instances,
                                 [](const auto& entry) { return entry.second == "running"; });
    })) << member;
    return PoolsOf(member).empty() ? "" : PoolsOf(member).back();
  }
  pb::NodeGroup GroupNamed(const std::string& id) {
    const auto reply = Must(Ask<pb::NodeGroupsResponse>("NodeGroups", pb::NodeGroupsRequest()));
    for (const pb::NodeGroup& group : reply.nodegroups()) {
      if (group.id() == id) return group;
    }
    return {};
  }
  // Its maximum, once it is empty and has one. Just after its base has changed it is held at its
  // size.
  int FirstRoomOf(const std::string& id) {
    int max = 0;
    EXPECT_TRUE(
        Eventually([&] { return Target(id) == 0 && (max = GroupNamed(id).maxsize()) > 0; }));
    return max;
  }
  bool IsOffered(const std::string& id) { return GroupNamed(id).id() == id; }

  std::string base_;
};

}  // namespace testing_support
