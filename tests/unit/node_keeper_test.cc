// The tracker's and the keeper's steps, against an API server that is a function.
#include "provider/fleet/node_keeper.h"

#include "absl/strings/match.h"
#include "absl/strings/substitute.h"
#include "provider/cluster/node_patch.h"
#include "provider/fleet/node_tracker.h"
#include "tests/support/fake_kubernetes.h"
#include "tests/support/fake_oci.h"

namespace provider {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing_support::FakeOci;
using testing_support::Must;
using testing_support::Text;

constexpr char kPool[] = "ocid1.instancepool.oc1.iad.p";
constexpr char kProtected[] = R"("labels":{"tensor-fusion.ai/do-not-disrupt":"true"})";

// A pool of the machines a, b and c. The last two have one address, as in two networks.
FakeOci::Answer SmallPool(const http::Request& request) {
  const auto reply = [](const std::string& body) { return http::Response{200, {}, body}; };
  const std::string& target = request.target;
  if (absl::StrContains(target, "/instances?")) {
    return reply(R"([{"id":"ocid1.instance.oc1.iad.a","displayName":"alpha"},
                     {"id":"ocid1.instance.oc1.iad.b","displayName":"beta"},
                     {"id":"ocid1.instance.oc1.iad.c"}])");
  }
  if (absl::StrContains(target, "vnicAttachments")) {
    return reply(absl::Substitute(R"([{"lifecycleState":"ATTACHED","vnicId":"$0"}])",
                                  absl::StrContains(target, "iad.a") ? "own" : "shared"));
  }
  if (absl::StrContains(target, "/vnics/"))
    return reply(target.ends_with("own") ? R"({"privateIp":"10.0.0.1"})"
                                         : R"({"privateIp":"10.0.0.2"})");
  if (!target.ends_with(kPool)) return reply("[]");
  return reply(absl::Substitute(R"({"id":"$0","compartmentId":"c","size":3,
      "instanceConfigurationId":"i","lifecycleState":"RUNNING"})",
                                kPool));
}

class Keeper : public testing::Test {
 protected:
  Keeper() {
    EXPECT_EQ(Text(fleet_.AwaitFirstSync(real_.Now() + absl::Minutes(1))), "OK");
    // Its deadlines are read on the fleet's clock.
    clock_.SleepFor(real_.Now() - clock_.Now() + absl::Hours(1));
  }

  // Ten seconds.
  void Loop() {
    for (int second = 0; second < 10; ++second) {
      cluster_.nodes.Step();
      tracker_.Step(*fleet_.index().Of(cluster_.nodes.objects()));
      keeper_.Step(fleet_.index().Of(cluster_.nodes.objects()));
      clock_.SleepFor(absl::Seconds(1));
    }
  }

  testing_support::FakeKubernetes api_;
  base::SystemClock real_;
  testing_support::FakeClock clock_;
  FakeOci oci_{real_, SmallPool};
  const ocisdk::Processors processors_;
  const std::unique_ptr<Cloud> cloud_ = MakeCloud(oci_.client, processors_, real_);
  Fleet fleet_{
      std::make_shared<Config>(Config{{.pools = {{PoolId(kPool), 0, 9}}}}), *cloud_, real_, {}};
  Cluster cluster_{{}, api_, clock_};
  NodeTracker tracker_{absl::ZeroDuration(), *cloud_, fleet_, real_};
  NodeKeeper keeper_{cluster_, clock_};
};

TEST_F(Keeper, WaitsForTheNodesNextVersionAfterAConflict) {
  api_.SetNode("a", "ocid1.instance.oc1.iad.a", kProtected);
  api_.SetVerdict([](const std::string&) { return 409; });
  Loop();
  api_.SetVerdict([](const std::string&) { return 200; });
  api_.SetNode("a", "ocid1.instance.oc1.iad.a", kProtected);
  Loop();
  EXPECT_THAT(api_.patches()["a"], ElementsAre(HasSubstr(R"("resourceVersion":"1")"),
                                               HasSubstr(R"("resourceVersion":"2")")));
}

class KeeperWithARefusal : public Keeper, public testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(Statuses, KeeperWithARefusal, testing::Values(403, 409, 500));

TEST_P(KeeperWithARefusal, StillPatchesTheOtherNodes) {
  api_.SetNode("refused", "ocid1.instance.oc1.iad.c", kProtected);
  api_.SetVerdict([](const std::string& name) { return name == "refused" ? GetParam() : 200; });
  for (int loop = 0; loop < 12; ++loop) {
    // Its kubelet's heartbeat.
    api_.SetNode("refused", "ocid1.instance.oc1.iad.c", kProtected);
    Loop();
  }
  EXPECT_THAT(api_.patches()["refused"].size(), testing::AllOf(testing::Ge(2), testing::Le(36)));
  api_.SetNode("protected", "ocid1.instance.oc1.iad.b", kProtected);
  api_.SetNode("unmatched", "k3s://unmatched", R"("labels":{})", "10.0.0.1");
  for (int loop = 0; loop < 7; ++loop) Loop();
  EXPECT_THAT(api_.patches()["protected"], testing::Contains(HasSubstr("scale-down-disabled")));
  EXPECT_THAT(api_.patches()["unmatched"],
              testing::Contains(HasSubstr("ocid1.instance.oc1.iad.a")));
}

TEST_F(Keeper, ALeftoverNodeWithTheNameOfAWorkingMachineDoesNotGetItsId) {
  api_.SetNode("alpha", "");
  api_.SetNode("working", "ocid1.instance.oc1.iad.a");
  api_.SetNode("beta", "");
  Loop();
  EXPECT_THAT(api_.patches(), ElementsAre(testing::Key("beta")));
}

TEST_F(Keeper, AnAddressThatTwoMachinesHaveMatchesNeither) {
  api_.SetNode("either", "", R"("labels":{})", "10.0.0.2");
  api_.SetNode("sure", "", R"("labels":{})", "10.0.0.1");
  Loop();
  EXPECT_THAT(
      api_.patches(),
      ElementsAre(testing::Pair("sure", ElementsAre(HasSubstr("oci://ocid1.instance.oc1.iad.a")))));
}

TEST_F(Keeper, ANodeThatHasPassedToANewMachineIsMatchedAgain) {
  api_.SetNode("kept", "k3s://kept",
               R"("annotations":{"oci.oraclecloud.com/instance-id":"ocid1.instance.oc1.iad.dead"})",
               "10.0.0.1");
  Loop();
  EXPECT_THAT(api_.patches()["kept"], ElementsAre(HasSubstr("ocid1.instance.oc1.iad.a")));
}

TEST_F(Keeper, ANodeWithAnUnknownKindOfProviderIdIsMatchedByAddressWithoutAPatch) {
  api_.SetNode("odd", "talos://oracle/7", R"("labels":{})", "10.0.0.1");
  api_.SetVerdict([](const std::string&) { return 403; });
  Loop();
  EXPECT_EQ(fleet_.Instances(*Must(fleet_.Group(GroupId(kPool)))).at(0).id, "talos://oracle/7");
}

TEST(NodePatchTest, AReadyNodeOfAMachineThatHasEndedIsNotTainted) {
  const GroupView group{.pool = PoolId(kPool), .profile = std::make_shared<PoolProfile>()};
  const MachineView dead{.id = InstanceId("ocid1.instance.oc1.iad.a"),
                         .state = MachineState::kTerminated,
                         .leaving = true};
  Node node{.name = "kept", .provider_id = "k3s://kept"};
  EXPECT_THAT(MarksPatch(node, dead, group), HasSubstr("impending-node-termination"));
  node.ready = true;
  EXPECT_THAT(MarksPatch(node, dead, group), testing::Not(HasSubstr("impending-node-termination")));
}

}  // namespace
}  // namespace provider
