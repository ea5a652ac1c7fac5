// The keeper's turns, against an API server that is a function.
#include "provider/fleet/node_keeper.h"

#include "absl/strings/match.h"
#include "absl/strings/substitute.h"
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
    return reply(R"([{"id":"ocid1.instance.oc1.iad.a"},{"id":"ocid1.instance.oc1.iad.b"},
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

class Keeper : public testing::Test, public http::Transport {
 protected:
  Keeper() {
    EXPECT_EQ(Text(fleet_.AwaitFirstSync(real_.Now() + absl::Minutes(1))), "OK");
    // Its deadlines are read on the fleet's clock.
    clock_.SleepFor(real_.Now() - clock_.Now() + absl::Hours(1));
  }

  void AddNode(const std::string& name, const std::string& provider_id, const std::string& metadata,
               const std::string& address = "") {
    nodes_[name] = absl::Substitute(
        R"({"metadata":{"name":"$0","resourceVersion":"VERSION",$2},"spec":{"providerID":"$1"},
            "status":{"addresses":[{"address":"$3"}],"conditions":[{"type":"Ready","status":"True"}]}})",
        name, provider_id, metadata, address);
  }

  // One loop of the autoscaler's, then ten seconds of the keeper's.
  void Loop() {
    for (const auto& [name, json] : nodes_) {
      const Node node = Must(base::ReadJson(json, Node::From));
      fleet_.GroupForNode(node.Ref(), std::bind_front(&NodeKeeper::Observe, &keeper_));
    }
    for (int tick = 0; tick < 100; ++tick) {
      if (keeper_.NextDue().routine <= clock_.Now()) keeper_.RunTurn();
      clock_.SleepFor(absl::Milliseconds(100));
    }
  }

  FakeOci::Answer Send(const http::Request& request, absl::Duration) override {
    const std::string name = request.target.substr(request.target.rfind('/') + 1);
    if (request.method == "GET") {
      std::string json = nodes_.at(name);
      json.replace(json.find("VERSION"), 7, std::to_string(++version_));
      return http::Response{200, {}, json};
    }
    patches_[name].push_back(request.body);
    return http::Response{verdict_(name), {}, "{}"};
  }
  void Shutdown() override {}

  std::map<std::string, std::string> nodes_;
  std::map<std::string, std::vector<std::string>> patches_;
  std::function<int(const std::string& name)> verdict_ = [](const std::string&) { return 200; };
  int version_ = 0;

  base::SystemClock real_;
  testing_support::FakeClock clock_;
  FakeOci oci_{real_, SmallPool};
  const ocisdk::Processors processors_;
  const std::unique_ptr<Cloud> cloud_ = MakeCloud(oci_.client, processors_, real_);
  Fleet fleet_{std::make_shared<Config>(Config{{.pools = {{PoolId(kPool), 0, 9}}}}), *cloud_,
               real_};
  NodeKeeper keeper_{{}, absl::Minutes(1), *this, *cloud_, fleet_, clock_};
};

TEST_F(Keeper, ReadsTheNodeAgainAfterAConflict) {
  AddNode("a", "ocid1.instance.oc1.iad.a", kProtected);
  verdict_ = [this](const std::string&) { return version_ == 1 ? 409 : 200; };
  Loop();
  EXPECT_THAT(patches_["a"], ElementsAre(HasSubstr(R"("resourceVersion":"1")"),
                                         HasSubstr(R"("resourceVersion":"2")")));
}

class KeeperWithARefusal : public Keeper, public testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(Statuses, KeeperWithARefusal, testing::Values(403, 409, 500));

TEST_P(KeeperWithARefusal, StillPatchesTheOtherNodes) {
  AddNode("refused", "ocid1.instance.oc1.iad.c", kProtected);
  verdict_ = [](const std::string& name) { return name == "refused" ? GetParam() : 200; };
  for (int loop = 0; loop < 12; ++loop) Loop();
  EXPECT_THAT(patches_["refused"].size(), testing::AllOf(testing::Ge(2), testing::Le(36)));
  AddNode("protected", "ocid1.instance.oc1.iad.b", kProtected);
  AddNode("unmatched", "k3s://unmatched", R"("labels":{})", "10.0.0.1");
  for (int loop = 0; loop < 7; ++loop) Loop();
  EXPECT_THAT(patches_["protected"], testing::Contains(HasSubstr("scale-down-disabled")));
  EXPECT_THAT(patches_["unmatched"], testing::Contains(HasSubstr("ocid1.instance.oc1.iad.a")));
}

TEST_F(Keeper, AnAddressThatTwoMachinesHaveMatchesNeither) {
  AddNode("either", "", R"("labels":{})", "10.0.0.2");
  AddNode("sure", "", R"("labels":{})", "10.0.0.1");
  Loop();
  EXPECT_THAT(patches_, ElementsAre(testing::Pair(
                            "sure", ElementsAre(HasSubstr("oci://ocid1.instance.oc1.iad.a")))));
}

TEST_F(Keeper, ANodeThatHasPassedToANewMachineIsMatchedAgain) {
  AddNode("kept", "k3s://kept",
          R"("annotations":{"oci.oraclecloud.com/instance-id":"ocid1.instance.oc1.iad.dead"})",
          "10.0.0.1");
  Loop();
  EXPECT_THAT(patches_["kept"], ElementsAre(HasSubstr("ocid1.instance.oc1.iad.a")));
}

}  // namespace
}  // namespace provider
