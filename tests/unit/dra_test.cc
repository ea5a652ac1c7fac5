#include "absl/strings/str_cat.h"
#include "provider/cluster/resource_slices.h"
#include "provider/cluster/template_store.h"
#include "provider/plan/wakes.h"
#include "provider/templates/node_samples.h"
#include "tests/unit/offering_fixture.h"
#include "tests/unit/pool_fixture.h"

namespace provider {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing_support::Must;

class DraPool : public PoolFixture {
 protected:
  DraPool() { Tag("gpu", "stack=dra"); }

  DraDevices Devices() const { return Profile().dra.value_or(DraDevices()); }
  std::string Sorted(size_t device) const {
    return Must(base::Json::Parse(Devices().devices.at(device))).Serialize();
  }
};

// The values are those of slices that the drivers' users have published.
TEST_F(DraPool, HasTheDevicesThatItsDriverWouldListAndNoResource) {
  Use("VM.GPU.A10.2", 30, 480, 2);
  EXPECT_EQ(Devices().driver, "gpu.nvidia.com");
  EXPECT_EQ(Devices().devices.size(), 2);
  EXPECT_EQ(
      Sorted(1),
      R"({"attributes":{"architecture":{"string":"Ampere"},"brand":{"string":"Nvidia"},"cudaComputeCapability":{"version":"8.6.0"},)"
      R"("productName":{"string":"NVIDIA A10"},"type":{"string":"gpu"}},"capacity":{"memory":{"value":"23028Mi"}},"name":"gpu-1"})");
  EXPECT_FALSE(NewNode().capacity.contains("nvidia.com/gpu"));
  Use("BM.GPU.L40S.4", 112, 1024, 4);
  EXPECT_THAT(Sorted(0), HasSubstr("Ada Lovelace"));
  Use("BM.GPU.MI300X.8", 112, 2048, 8);
  EXPECT_EQ(Devices().driver, "gpu.amd.com");
  EXPECT_EQ(
      Sorted(7),
      R"({"attributes":{"family":{"string":"AI"},"productName":{"string":"AMD_Instinct_MI300X_OAM"},"type":{"string":"amdgpu"}},)"
      R"("capacity":{"computeUnits":{"value":"304"},"memory":{"value":"196592Mi"},"simdUnits":{"value":"1216"}},"name":"gpu-7"})");
  Use("VM.Standard.E4.Flex", 4, 32);
  EXPECT_FALSE(Profile().dra) << "so that a family may have members without GPUs";
}

TEST_F(DraPool, WarnsOnceWithoutKubernetesAccess) {
  Use("VM.GPU.A10.2", 30, 480, 2);
  EXPECT_THAT(Profile().ErrorsAndWarnings(), ElementsAre(HasSubstr("without Kubernetes access")));
  config_.settings.in_cluster = true;
  EXPECT_EQ(Warnings(), "");
}

base::Json SliceOf(int generation, int count, const std::string& devices) {
  return Must(base::Json::Parse(absl::StrCat(R"({"spec":{"pool":{"name":"n","generation":)",
                                             generation, R"(,"resourceSliceCount":)", count,
                                             R"(},"devices":[)", devices, "]}}")));
}

TEST(NodeDevices, AreThoseOfTheNewestWholePool) {
  const std::string card =
      R"({"name":"gpu-0","attributes":{"uuid":{"string":"GPU-1"},"index":{"int":0}},"capacity":{"memory":{"value":"1Gi"}}})";
  EXPECT_THAT(
      DevicesIn({SliceOf(1, 1, R"({"name":"old"})"), SliceOf(2, 1, card)}).copies,
      ElementsAre(
          R"({"attributes":{"index":{"int":0}},"capacity":{"memory":{"value":"1Gi"}},"name":"gpu-0"})"));
  EXPECT_THAT(DevicesIn({SliceOf(1, 1, R"({"name":"a","allowMultipleAllocations":true})")}).copies,
              ElementsAre(HasSubstr(R"("allowMultipleAllocations":true)")));
  EXPECT_FALSE(DevicesIn({SliceOf(1, 2, card)}).published);
  EXPECT_FALSE(DevicesIn({SliceOf(1, 1, "")}).published);
  const NodeDevices partitions =
      DevicesIn({SliceOf(1, 1, R"({"name":"part","consumesCounters":[]})")});
  EXPECT_TRUE(partitions.published);
  EXPECT_THAT(partitions.copies, testing::IsEmpty());
}

TEST_F(DraPool, TakesTheFewestDevicesOfItsRealNodesAndKeepsThemInTheStore) {
  Use("VM.GPU.A10.2", 30, 480, 2);
  Node node;
  node.ready = true;
  node.capacity = node.allocatable = {{"cpu", "60"}, {"memory", "400Gi"}, {"pods", "110"}};
  NodeSamples samples;
  const std::string card = R"({"name":"gpu-0"})";
  for (const auto& [name, devices] : std::map<std::string, std::vector<std::string>>{
           {"a", {card, card}}, {"b", {card}}, {"c", {}}}) {
    node.name = name;
    samples.Add(summary_, pool_, InstanceId(name), node, absl::UnixEpoch(), devices);
  }
  learnt_ = Must(ParseTemplates(FormatTemplates(samples.templates())));
  EXPECT_THAT(Devices().devices, ElementsAre(card));
  Use("BM.GPU.A10.4", 64, 1024, 4);
  EXPECT_EQ(Devices().devices.size(), 4) << "another shape has other devices";
}

class Waking : public OfferingFixture {
 protected:
  Waking() {
    PoolProfile profile = E4();
    profile.dra = DraDevices{"driver", {"{}"}};
    Add("a", profile);
    Add("b", profile);
    Add("plain");
  }

  void Give(const std::string& name, MachineState state) {
    Change(name, [&](GroupView& view) {
      view.target = 1;
      view.slots.clear();
      view.machines = std::make_shared<std::vector<MachineView>>(
          1, MachineView{.id = InstanceId(name), .state = state});
    });
  }
  // Of each group, in the next loop.
  std::string LimitsAfter(absl::Duration time) {
    clock_.SleepFor(time);
    planner_.OnRefresh();
    std::string all;
    for (const auto plan = planner_.Current(); const auto& [id, group] : plan->groups)
      absl::StrAppend(&all, group.min.value, "-", group.max.value, " ");
    return all;
  }
  bool HasStandIn(const char* name) {
    return !planner_.Current()->groups.at(GroupId(name)).stand_in.empty();
  }

  static constexpr char kFree[] = "0-100 0-100 0-100 ";
};

TEST_F(Waking, HoldsEveryDraPoolUntilTheDevicesArePublished) {
  EXPECT_EQ(LimitsAfter(absl::Seconds(10)), kFree);
  EXPECT_TRUE(HasStandIn("a"));
  EXPECT_FALSE(HasStandIn("plain"));
  Give("a", MachineState::kBooting);
  EXPECT_FALSE(HasStandIn("a"));
  EXPECT_EQ(LimitsAfter(absl::Seconds(10)), "0-1 0-0 0-100 ");
  Give("a", MachineState::kRunning);
  EXPECT_EQ(LimitsAfter(absl::Minutes(20)), "1-1 0-0 0-100 ");
  planner_.OnDevices(InstanceId("a"));
  EXPECT_EQ(LimitsAfter(absl::Minutes(14)), "1-1 0-0 0-100 ");
  EXPECT_EQ(LimitsAfter(absl::Seconds(10)), kFree);
  EXPECT_EQ(LimitsAfter(absl::Seconds(10)), kFree);
  EXPECT_THAT(planner_.Current()->warnings, testing::IsEmpty());
}

TEST_F(Waking, EndsWithAFailedLaunchOrADriverThatNeverComes) {
  Change("a", [](GroupView& view) {
    view.target = 1;
    view.slots.resize(1);
  });
  EXPECT_EQ(LimitsAfter(absl::Seconds(10)), "0-1 0-0 0-100 ");
  Change("a", [](GroupView& view) { view.slots[0].error.emplace(); });
  EXPECT_EQ(LimitsAfter(absl::Seconds(10)), kFree);
  Give("b", MachineState::kRunning);
  EXPECT_EQ(LimitsAfter(absl::Seconds(10)), "0-1 1-1 0-100 ");
  EXPECT_EQ(LimitsAfter(absl::Minutes(15)), "0-100 0-1 0-100 ");
  Change("b", [](GroupView& view) {
    view.target = 0;
    view.machines = std::make_shared<std::vector<MachineView>>();
  });
  EXPECT_EQ(LimitsAfter(absl::Minutes(59)), "0-100 0-0 0-100 ")
      << "or the same claim buys it again";
  EXPECT_THAT(planner_.Current()->warnings, ElementsAre(HasSubstr("any Node of b,")));
  EXPECT_EQ(LimitsAfter(absl::Minutes(1)), kFree);
}

TEST_F(Waking, OfSeveralMachinesLastsUntilTheFirstIsTheAutoscalersTemplate) {
  Give("a", MachineState::kRunning);
  Change("a", [](GroupView& view) {
    view.target = 2;
    view.slots.resize(1);
  });
  EXPECT_EQ(LimitsAfter(absl::Seconds(10)), "1-2 0-0 0-100 ");
  planner_.OnDevices(InstanceId("a"));
  for (const int seconds : {10, 10, 60})
    EXPECT_EQ(LimitsAfter(absl::Seconds(seconds)), "1-2 0-0 0-100 ");
  EXPECT_EQ(LimitsAfter(absl::Seconds(10)), kFree);
  EXPECT_EQ(LimitsAfter(absl::Seconds(10)), kFree);
}

TEST_F(Waking, IsNotForAPoolThatCannotGrow) {
  Change("a", [](GroupView& view) { view.limits.paused = true; });
  Change("b", [](GroupView& view) { view.limits.max = 0; });
  EXPECT_FALSE(HasStandIn("a"));
  EXPECT_FALSE(HasStandIn("b"));
}

}  // namespace
}  // namespace provider
