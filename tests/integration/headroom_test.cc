#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "tests/integration/stack.h"

namespace testing_support {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Headroom : public Stack {
 protected:
  void SetCores(int cores, const std::string& more = "") {
    Sim("tenancy",
        absl::Substitute(
            R"({"limits":[{"name":"standard-e4-memory-count","counts":"memoryInGBs","value":9999},
        {"name":"standard-e4-core-count","counts":"ocpus","value":$0$1}]})",
            cores, more));
  }
  // The first has `size` machines. Limits are read three times a second.
  void StartWith(int pools, int size = 0,
                 std::vector<std::string> flags = {"--list-interval=100ms"}) {
    for (int i = 0; i < pools; ++i) {
      pools_.push_back(
          AddPool(absl::StrCat("p", i), absl::StrCat("\"size\":", i == 0 ? size : 0), GetParam()));
      flags.push_back("--nodes=0:60:" + pools_.back());
    }
    pool_ = pools_[0];
    StartProvider(flags);
  }
  int Max(size_t pool = 0) {
    const auto reply = Ask<pb::NodeGroupsResponse>("NodeGroups", pb::NodeGroupsRequest())
                           .value_or(pb::NodeGroupsResponse());
    for (const pb::NodeGroup& group : reply.nodegroups()) {
      if (group.id() == pools_.at(pool)) return group.maxsize();
    }
    return -1;
  }
  bool MaxBecomes(int max, size_t pool = 0) {
    return Eventually([&] { return Max(pool) == max; });
  }
  int LogLinesWith(const std::string& text) {
    const std::vector<std::string> parts = absl::StrSplit(provider_->Log(), text);
    return static_cast<int>(parts.size()) - 1;
  }

  std::vector<std::string> pools_;
};
FOR_BOTH_KINDS(Headroom);

TEST_P(Headroom, StaysTheSameWhileMachinesBootAndFollowsARaisedLimit) {
  SetCores(22);
  Sim("settings", R"({"usageLag":"1s","bootTime":"2s"})");
  StartWith(1, 2);
  ASSERT_TRUE(MaxBecomes(5));
  for (const int delta : {1, 2}) {
    ASSERT_EQ(Increase(delta), "OK");
    const int reads = Requests("GetResourceAvailability");
    ASSERT_TRUE(
        Eventually([&] { return Max() != 5 || Requests("GetResourceAvailability") > reads + 6; }));
    EXPECT_EQ(Max(), 5);
  }
  ASSERT_TRUE(Settles(5));
  EXPECT_THAT(Increase(1),
              HasSubstr("standard-e4-core-count in US-ASHBURN-AD-1 leaves room for 0"));
  pb::NodeGroupForNodeRequest request;
  *request.mutable_node() = RealNode(Machines()[0]);
  EXPECT_EQ(
      Must(Ask<pb::NodeGroupForNodeResponse>("NodeGroupForNode", request)).nodegroup().maxsize(),
      5);
  SetCores(40);
  EXPECT_TRUE(MaxBecomes(10));
}

TEST_P(Headroom, IsSharedBeforeOciCountsItAndShownEverywhere) {
  SetCores(16, R"(,"quotas":{"ocid1.compartment.oc1..sim":100})");
  EXPECT_THAT(Run({"groups", "--check-limits",
                   "--nodes=0:9:" + AddPool("loose", R"("size":0)", GetParam())})
                  .output,
              testing::HasSubstr("the service limit standard-e4-core-count"));
  SetCores(100, R"(,"quotas":{"ocid1.compartment.oc1..sim":16})");
  Sim("settings", R"({"usageLag":"1m"})");
  StartWith(2);
  ASSERT_TRUE(MaxBecomes(4, 1));
  EXPECT_THAT(
      Run({"groups", "--check-limits", "--nodes=0:60:" + pool_}).output,
      ContainsRegex(
          "HEADROOM +BOUND BY.*\np0 .* 4 +the quota standard-e4-core-count in US-ASHBURN-AD-1"));
  ASSERT_EQ(Increase(3), "OK");
  EXPECT_EQ(Max(1), 1);
  ASSERT_TRUE(Settles(3));
  EXPECT_EQ(Max(1), 1);
  EXPECT_EQ(Status()["pools"].Items().at(1)["headroom"]["limit"].String(),
            "standard-e4-core-count");
  EXPECT_THAT(
      Page("/metrics").body,
      HasSubstr(
          R"(name="p1",kind="quota",limit="standard-e4-core-count",domain="US-ASHBURN-AD-1"} 1)"));
}

TEST_P(Headroom, CostsARequestForEachLimitAndNotForEachPool) {
  SetCores(16);
  StartWith(20, 0, {"--list-interval=1m"});
  for (size_t pool = 0; pool < 20; ++pool) ASSERT_TRUE(MaxBecomes(4, pool));
  ASSERT_TRUE(Eventually([&] { return Requests("GetResourceAvailability") >= 2; }));
  EXPECT_EQ(Requests("GetResourceAvailability"), 2);
  EXPECT_EQ(Requests("ListLimitDefinitions"), 1);
}

TEST_P(Headroom, ThatIsDeniedOrUnknownLimitsNothingAndWarnsOnce) {
  SetCores(0);
  StartWith(3);
  ASSERT_TRUE(MaxBecomes(0));
  Sim("faults",
      R"([{"operation":"GetResourceAvailability","status":404,"code":"NotAuthorizedOrNotFound"}])");
  ASSERT_TRUE(MaxBecomes(60));
  const int reads = Requests("GetResourceAvailability");
  ASSERT_TRUE(Eventually([&] { return Requests("GetResourceAvailability") > reads + 4; }));
  EXPECT_EQ(LogLinesWith("limits nothing"), 1);
  EXPECT_EQ(Status()["warnings"].Strings().size(), 1);
  EXPECT_THAT(Run({"check", "--check-limits", "--nodes=0:60:" + pool_}).output,
              HasSubstr("to read resource-availability in"));

  Sim("faults", "[]");
  ASSERT_TRUE(MaxBecomes(0));
  SetCores(0, R"(,"isResourceAvailabilitySupported":false)");
  EXPECT_TRUE(MaxBecomes(60)) << "an empty reply is not zero";
}

TEST_P(Headroom, KeepsNoCallWaitingWhileTheLimitsHang) {
  SetCores(0);
  Sim("faults", R"([{"operation":"GetResourceAvailability","mode":"delay","delay":"8s"}])");
  StartWith(1);
  ASSERT_TRUE(Eventually([&] { return Requests("GetResourceAvailability") > 0; }));
  EXPECT_EQ(Max(), 60);
  EXPECT_EQ(Increase(1), "OK");
  EXPECT_TRUE(Eventually([&] { return !FailedSlots().empty(); }))
      << "the simulator enforces its limits";
}

TEST_P(Headroom, OfAReservedPoolIsItsReservations) {
  SetCores(0);
  Sim("tenancy",
      R"({"reservations":[{"id":"ocid1.capacityreservation.oc1.iad.r","instanceReservationConfigs":[
      {"instanceShape":"VM.Standard.E4.Flex","instanceShapeConfig":{"ocpus":4,"memoryInGBs":32},"reservedCount":3}]}],
    "instanceConfigurations":[{"id":"reserved","instanceDetails":{"launchDetails":{"shape":"VM.Standard.E4.Flex",
      "shapeConfig":{"ocpus":4,"memoryInGBs":32},"capacityReservationId":"ocid1.capacityreservation.oc1.iad.r"}}}]})");
  pool_ = AddPool("reserved",
                  GetParam() == "nodepool"
                      ? R"("size":1,"nodeConfigDetails":{"placementConfigs":[{"subnetId":"s",
      "availabilityDomain":"Uocm:US-ASHBURN-AD-1","capacityReservationId":"ocid1.capacityreservation.oc1.iad.r"}]})"
                      : R"("size":1,"instanceConfigurationId":"reserved")",
                  GetParam());
  pools_ = {pool_};
  StartProvider({"--check-limits", "--nodes=0:60:" + pool_});
  ASSERT_TRUE(MaxBecomes(3));
  ASSERT_EQ(Increase(2), "OK");
  EXPECT_TRUE(Settles(3));
  EXPECT_EQ(Requests("GetResourceAvailability"), 0);

  const std::string pod = scratch_.Write(
      "pod.yaml", "{kind: Pod, metadata: {name: p}, spec: {containers: [{name: c}]}}");
  EXPECT_THAT(Run({"why", "-f", pod, "--check-limits", "--nodes=0:60:" + pool_}).output,
              ContainsRegex(
                  "limit +the reservation ocid1.capacityreservation.oc1.iad.r leaves room for 0"));
}

TEST_P(Headroom, BindsFromTheFirstAnswerOn) {
  SetCores(8);
  Sim("settings", R"({"latency":"200ms"})");
  StartWith(1);
  int first = -1;
  ASSERT_TRUE(Eventually([&] { return (first = Max()) >= 0; }));
  EXPECT_EQ(first, 2);
}

TEST_P(Headroom, ThatWeMisreadStopsThePoolOnlyUntilAMachineComes) {
  SetCores(0);
  StartWith(1, 0, {"--list-interval=100ms", "--refresh-interval=1s"});
  ASSERT_TRUE(MaxBecomes(0));
  // The limit has room, and OCI's figure says otherwise.
  Sim("faults",
      R"([{"operation":"GetResourceAvailability","mode":"garble","body":"{\"available\":0}"}])");
  SetCores(400);
  ASSERT_TRUE(MaxBecomes(1));
  EXPECT_EQ(Increase(1), "OK");
  EXPECT_TRUE(MaxBecomes(60));
  EXPECT_TRUE(Eventually([&] { return LogLinesWith("until a launch fails we ignore") == 1; }));
}

TEST_P(Headroom, IsNotReadWhenSwitchedOff) {
  SetCores(0);
  StartWith(1, 0, {"--list-interval=100ms", "--check-limits=false"});
  ASSERT_TRUE(
      Eventually([&] { return Requests("ListNodePools") + Requests("ListInstancePools") > 0; }));
  EXPECT_EQ(Max(), 60);
  EXPECT_EQ(Requests("ListLimitDefinitions") + Requests("CreateComputeCapacityReport"), 0);
  EXPECT_THAT(Run({"policy", "--check-limits=false", "--nodes=0:1:" + pool_}).output,
              Not(HasSubstr("resource-availability")));
  EXPECT_THAT(Run({"policy", "--nodes=0:1:" + pool_}).output,
              HasSubstr("to inspect resource-availability in tenancy"));
}

TEST_P(Headroom, TheFreePlacesOfADefaultReservationAreRoomWhileItIsTheDefault) {
  SetCores(20);
  const auto reserve = [&](const std::string& is_default) {
    Sim("tenancy", R"({"reservations":[{"id":"default","isDefaultReservation":)" + is_default +
                       R"(,"instanceReservationConfigs":[
      {"instanceShape":"VM.Standard.E4.Flex","instanceShapeConfig":{"ocpus":4,"memoryInGBs":32},"reservedCount":3}]}]})");
  };
  reserve("true");
  StartWith(2);
  ASSERT_TRUE(MaxBecomes(5));
  EXPECT_EQ(Increase(4), "OK");
  ASSERT_TRUE(Settles(4));
  EXPECT_TRUE(MaxBecomes(1, 1));
  reserve("false");
  SetCores(400);
  EXPECT_TRUE(MaxBecomes(60, 1));
}

}  // namespace
}  // namespace testing_support
