// The limits of docs/limits.md, against a provider that is killed if it takes too much.
#include "absl/base/config.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "base/json_text.h"
#include "tests/integration/stack.h"

namespace testing_support {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string Repeat(const std::string& text, int times) {
  std::string repeated;
  for (int i = 0; i < times; ++i) repeated += text;
  return repeated;
}

bool ProviderIsSanitized() {
#ifdef ABSL_HAVE_ADDRESS_SANITIZER
  return !OtherBuild().has_value();
#else
  return false;
#endif
}

class Limits : public Stack {
 protected:
  Limits() {
    // The sanitizer reserves terabytes and slows the largest calls severalfold, so only the release
    // build is held to the autoscaler's deadline and to the chart's memory, stacks included.
    if (ProviderIsSanitized()) {
      timeout_ = absl::Minutes(1);
    } else {
      launcher_ = {"/usr/bin/prlimit", "--data=536870912", "--stack=1048576", "--cpu=30"};
    }
  }

  // Until the provider has failed to read the pool, for the given reason.
  void ExpectRefusal(const std::string& operation, const std::string& body,
                     const std::string& reason, bool endless = false) {
    Sim("faults", absl::Substitute(R"([{"mode":"garble","operation":"$0","body":$1,"endless":$2}])",
                                   operation, base::JsonText(body).str(), endless));
    const auto error = [&] { return Status()["pools"].Items().at(0)["lastReadError"]; };
    EXPECT_TRUE(Eventually([&] { return absl::StrContains(error()["message"].String(), reason); }))
        << reason << " is not in " << error().Serialize();
    EXPECT_EQ(Target(), 3);
    EXPECT_EQ(Instances().size(), 3);
    Sim("faults", "[]");
    ASSERT_TRUE(Eventually([&] { return error()["lasting"].Bool() == false; }));
  }

  void StartPolling(const std::string& kind) {
    pool_ = AddPool("main", R"("size":3)", kind);
    StartProvider({"--nodes=0:9:" + pool_, "--refresh-interval=1s"});
    ASSERT_EQ(Target(), 3);
  }
};

class Replies : public Limits {};
FOR_BOTH_KINDS(Replies);

TEST_P(Replies, AReplyThatMakesNoSenseLeavesTheLastGoodState) {
  StartPolling(GetParam());
  const bool oke = GetParam() == "nodepool";
  const std::string get = oke ? "GetNodePool" : "GetInstancePool";
  const auto pool = [&](const std::string& id, const std::string& size,
                        const std::string& more = "") {
    return absl::Substitute(
        R"({"id":"$0","compartmentId":"c","instanceConfigurationId":"i","lifecycleState":"RUNNING",
                                "size":$1,"nodeConfigDetails":{"size":$1}$2})",
        id, size, more);
  };
  ExpectRefusal(get, "<html>Bad gateway</html>", "not JSON");
  ExpectRefusal(get, "{}", "id is missing");
  ExpectRefusal(get, pool(pool_, "0").substr(0, 60), "not JSON");
  ExpectRefusal(get, pool(pool_, R"("0")"), "size is not a number");
  ExpectRefusal(get, pool(pool_, "999999999"), "a size of 999999999");
  ExpectRefusal(get, pool(pool_ + "2", "0"), "is about");
  ExpectRefusal(get, Repeat("[", 100'000), "not JSON");
  ExpectRefusal(get, "[" + Repeat("0,", 5'000'000) + "0]", "over a million values");
  ExpectRefusal(get,
                pool(pool_, "0", R"(,"definedTags":{")" + Repeat("k", 100'000) + R"(":{"a":"b"}})"),
                "keys of a sane length");
  if (oke) {
    ExpectRefusal(get, pool(pool_, "3"), "leaves out the pool's nodes");
    ExpectRefusal(get, pool(pool_, "3", R"(,"nodes":[{"id":"a\u0000b"}])"), "is not an id");
  }
  EXPECT_EQ(Increase(1), "OK");
  EXPECT_TRUE(Settles(4));
}

TEST_F(Limits, AListMayTakeLongerThanOneCallMay) {
  pool_ = AddPool("main", R"("size":64)", "instancepool");
  Sim("settings", R"({"pageSize":2})");
  Sim("faults", R"([{"operation":"ListInstancePoolInstances","mode":"delay","delay":"1s"}])");
  StartProvider({"--nodes=0:64:" + pool_});
  ASSERT_TRUE(Eventually([&] { return Plain("Refresh") == "OK"; }));
  EXPECT_EQ(Instances().size(), 64);
}

// Work that grew with the square of the size would pass the limit on processor time.
TEST_F(Limits, TheLargestPoolsSlotsCanBeGivenUpAndACallMayNameAsManyNodes) {
  pool_ = AddPool("main", R"("size":0)", "instancepool");
  ChangePool(R"({"launchBudget":0,"size":100000})");
  StartProvider({"--nodes=0:100000:" + pool_});
  EXPECT_EQ(Decrease(-50'000), "OK");
  EXPECT_EQ(Target(), 50'000);
  const Node stranger = RealNode("k3s://x", "x");
  EXPECT_THAT(Delete(std::vector(100'000, stranger)), StartsWith("NOT_FOUND"));
  EXPECT_THAT(Delete(std::vector(100'001, stranger)), HasSubstr("more nodes than"));
  EXPECT_EQ(Decrease(-50'000), "OK");
  EXPECT_TRUE(Settles(0));
}

TEST_F(Limits, AWriteForWhichThereIsNoRoomForAThreadGetsAnError) {
  if (ProviderIsSanitized()) GTEST_SKIP() << "BIN_DIR names no build without the sanitizer";
  StartPolling("nodepool");
  // A thread's stack would fit, and would leave nothing for the call itself.
  provider_->LimitGrowthTo(size_t{2} << 20);
  EXPECT_THAT(Increase(1), StartsWith("UNAVAILABLE: no thread for the call"));
  provider_->LimitGrowthTo(size_t{100} << 20);
  EXPECT_EQ(Increase(1), "OK");
}

TEST_F(Limits, AListThatNeverEndsIsRefused) {
  StartPolling("instancepool");
  const std::string member = R"({"id":"i"})";
  ExpectRefusal("ListInstancePoolInstances", "[" + Repeat(member + ",", 50'000) + member + "]",
                "over 200,000 items", true);
}

TEST_F(Limits, ARequestThatIsTooLargeOrMalformedChangesNothing) {
  StartPolling("nodepool");
  Node node = RealNode(Machines()[0]);
  (*node.mutable_annotations())["large"] = std::string(5 << 20, 'x');
  EXPECT_THAT(Delete({node}), StartsWith("RESOURCE_EXHAUSTED"));
  // The most that 4 MiB can decode to.
  k8s::Node empty_nodes;
  for (int i = 0; i < 2'000'000; ++i)
    k8s::Node::GetReflection()->MutableUnknownFields(&empty_nodes)->AddLengthDelimited(1);
  EXPECT_THAT(Text(Ask<pb::RefreshResponse>("NodeGroupDeleteNodes", empty_nodes)),
              HasSubstr("more nodes than"));

  pb::PricingPodPriceRequest pod;
  k8s::PodSpec spec;
  spec.add_containers();
  k8s::Pod crowded;
  k8s::Pod::GetReflection()->MutableUnknownFields(&crowded)->AddLengthDelimited(
      k8s::Pod::kSpecFieldNumber, Repeat(spec.SerializeAsString(), 2'000'000));
  pod.set_pod_bytes(crowded.SerializeAsString());
  pod.mutable_starttime();
  pod.mutable_endtime();
  EXPECT_THAT(Text(Ask<pb::RefreshResponse>("PricingPodPrice", pod)),
              HasSubstr("over 1,000 containers"));

  pb::NodeGroupNodesRequest not_a_node;
  not_a_node.set_id("\x7f\x7f\x7f");
  for (const char* method : {"NodeGroupForNode", "NodeGroupDeleteNodes", "PricingNodePrice"}) {
    EXPECT_THAT(Text(Ask<pb::RefreshResponse>(method, not_a_node)), StartsWith("INVALID_ARGUMENT"))
        << method;
  }
  EXPECT_THAT(Plain("NoSuchCall"), StartsWith("UNIMPLEMENTED"));
  EXPECT_EQ(GroupOf(RealNode(Machines()[0], Repeat("n", 2000))), "");
  EXPECT_TRUE(Settles(3));
}

TEST_F(Limits, AFileThatIsTooLargeOrExplodesIsRefused) {
  std::string labels;
  for (int i = 0; i < 20'000; ++i) absl::StrAppend(&labels, "k", i, ": v, ");
  const std::vector<std::pair<std::string, std::string>> files = {
      {Repeat("# padding\n", 500'000), "over 4 MiB"},
      {"pools: [" + Repeat("a,", 1'500'000) + "]", "over 200,000 values"},
      {"pools: " + Repeat("[", 100'000), "nested over 100 levels deep"},
      {"defaults:\n\tpaused: true\n", "c.yaml:2: not YAML: the line is indented with a tab"},
      {"defaults:\n  labels:\n  \ta: b\n", "c.yaml:3: not YAML: the line is indented with a tab"},
      {"defaults: {resources: {memory: 1025Ti}}", "over the limit of 1Pi"},
      {"pools: [&a {name: a, labels: {" + labels + "}}" + Repeat(", *a", 100'000) + "]",
       "aliases expanded"}};
  for (const auto& [text, reason] : files) {
    const Outcome outcome = Run({"check", "--config=" + scratch_.Write("c.yaml", text)});
    EXPECT_EQ(outcome.status, 2) << reason;
    EXPECT_THAT(outcome.output, HasSubstr(reason));
  }
  EXPECT_THAT(Run({"check", "--config=/dev/zero"}).output, HasSubstr("over 4 MiB"));
}

}  // namespace
}  // namespace testing_support
