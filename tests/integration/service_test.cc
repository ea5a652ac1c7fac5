// The service when nothing goes wrong in OCI.
#include <csignal>

#include "absl/strings/str_cat.h"
#include "tests/integration/stack.h"

namespace testing_support {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::StartsWith;

class Service : public Stack {};
FOR_BOTH_KINDS(Service);
class InstancePools : public Stack {};

TEST_P(Service, GrowsFromZeroAndRemovesTheNamedMachine) {
  Start(0);
  EXPECT_THAT(Groups(), ElementsAre(pool_));
  EXPECT_EQ(Increase(3), "OK");
  EXPECT_EQ(Target(), 3);
  EXPECT_EQ(Instances().size(), 3);
  ASSERT_TRUE(Settles(3));
  const std::vector<std::string> machines = Machines();
  EXPECT_EQ(Delete({RealNode(machines[1])}), "OK");
  EXPECT_EQ(Target(), 2);
  EXPECT_TRUE(Settles(2));
  EXPECT_THAT(Machines(), ElementsAre(machines[0], machines[2]));
}

TEST_P(Service, RefusesABadRequestWithTheFittingStatusAndChangesNothing) {
  pool_ = AddPool("main", R"("size":3)", GetParam());
  const std::string other = AddPool("other", R"("size":1)", GetParam());
  StartProvider({"--nodes=0:5:" + pool_, "--nodes=0:5:" + other});
  const Node own = RealNode(Machines()[0]);
  EXPECT_THAT(Increase(0), StartsWith("INVALID_ARGUMENT"));
  EXPECT_THAT(Increase(INT32_MIN), StartsWith("INVALID_ARGUMENT"));
  EXPECT_THAT(Decrease(1), StartsWith("INVALID_ARGUMENT"));
  EXPECT_THAT(Increase(3), StartsWith("OUT_OF_RANGE"));
  EXPECT_THAT(Increase(INT32_MAX), StartsWith("OUT_OF_RANGE"));
  EXPECT_EQ(Decrease(INT32_MIN), "OK");
  EXPECT_THAT(Increase(1, "nobody"), StartsWith("NOT_FOUND"));
  EXPECT_THAT(Text(Template("nobody")), StartsWith("NOT_FOUND"));
  EXPECT_THAT(Delete({own, RealNode(Machines(other)[0])}), StartsWith("INVALID_ARGUMENT"));
  EXPECT_THAT(Delete({own, RealNode("ocid1.instance.oc1.iad.unknown")}), StartsWith("NOT_FOUND"));
  EXPECT_TRUE(Settles(3));
  EXPECT_TRUE(Settles(1, other));
}

TEST_P(Service, MapsANodeByTheInTreeProvidersMarks) {
  Start(2);
  const std::vector<std::string> machines = Machines();
  Node annotated = RealNode("custom://a");
  (*annotated.mutable_annotations())["oci.oraclecloud.com/instance-id"] = machines[0];
  Node labelled = RealNode("custom://b");
  const size_t dot = machines[1].rfind('.');
  (*labelled.mutable_labels())["instance-id_prefix"] = machines[1].substr(0, dot);
  (*labelled.mutable_labels())["instance-id_suffix"] = machines[1].substr(dot + 1);
  EXPECT_EQ(GroupOf(annotated), pool_);
  EXPECT_EQ(GroupOf(labelled), pool_);
  EXPECT_THAT(Instances(),
              ElementsAre(Pair("custom://a", "running"), Pair("custom://b", "running")));
  EXPECT_EQ(GroupOf(FakeNode("custom://b", "unregistered")), pool_);
}

TEST_P(Service, AForeignNodeGetsAnEmptyGroupWithNoCallAndNoLog) {
  pool_ = AddPool("main", R"("size":2)", GetParam());
  StartProvider({"--nodes=0:5:" + pool_, "--list-interval=1h"});
  ASSERT_EQ(Target(), 2);
  const int requests = Requests();
  const std::string log = provider_->Log();
  for (const char* id :
       {"ocid1.instance.oc1.iad.unknown", "oci://ocid1.instance.oc1.iad.unknown", "k3s://x", "",
        "ocid1.virtualnode.oc1.iad.v", "aws:///a/i-1", "oci-slot://x/1"}) {
    EXPECT_EQ(GroupOf(RealNode(id)), "") << id;
  }
  EXPECT_EQ(Requests(), requests);
  EXPECT_EQ(provider_->Log(), log);
}

TEST_P(Service, TenPoolsShareOneListingOf250Shapes) {
  std::string shapes;
  for (int i = 0; i < 248; ++i) absl::StrAppend(&shapes, R"({"shape":"Filler)", i, R"("},)");
  Sim("tenancy", R"({"shapes":[)" + shapes + R"(
      {"shape":"VM.GPU.A10.2","ocpus":30,"memoryInGBs":480,"gpus":2}],
      "instanceConfigurations":[{"id":"a10","instanceDetails":{"launchDetails":{"shape":"VM.GPU.A10.2"}}}]})");
  std::vector<std::string> flags;
  for (int i = 0; i < 10; ++i) {
    pool_ = AddPool(absl::StrCat("p", i),
                    R"("nodeShape":"VM.GPU.A10.2","instanceConfigurationId":"a10")", GetParam());
    flags.push_back("--nodes=0:1:" + pool_);
  }
  StartProvider(flags);
  // On a busy machine, so many pages can outlast one call's wait.
  ASSERT_TRUE(Eventually([&] { return Template().ok(); }));
  const auto reply = Must(Template());
  EXPECT_EQ(Requests("ListShapes"), 38)
      << "250 shapes, once for each of three domains, in pages of 20";

  k8s::Node node;
  ASSERT_TRUE(node.ParseFromString(reply.nodebytes()));
  for (const k8s::Node& generation : {node, reply.nodeinfo()}) {
    EXPECT_EQ(generation.status().capacity().at("cpu").string(), "60");
    EXPECT_EQ(generation.status().allocatable().at("nvidia.com/gpu").string(), "2");
    EXPECT_EQ(generation.metadata().labels().at("kubernetes.io/arch"), "amd64");
    EXPECT_EQ(generation.status().conditions(0).status(), "True");
  }
}

// The field names are those of Oracle's Go SDK 65.131.
TEST_F(InstancePools, PromisesTheLeastOfAPoolsOverridesAndLeavesAPoolOfClustersAlone) {
  pool_ = AddPool("main", R"("overridePolicy":{"overrideStatements":[{"overrideOptions":[
      {"override":{"shapeConfigDetails":{"ocpus":2,"memoryInGBs":64}}}]}]})",
                  "instancepool");
  const std::string clusters = AddPool("clusters", R"("poolType":"GMC")", "instancepool");
  StartProvider({"--nodes=0:5:" + pool_, "--nodes=0:5:" + clusters});
  EXPECT_THAT(Groups(), ElementsAre(pool_));
  const k8s::Node node = Must(Template()).nodeinfo();
  EXPECT_EQ(node.status().capacity().at("cpu").string(), "4");
  EXPECT_EQ(node.status().capacity().at("memory").string(), "31560Mi")
      << "of the configuration's 32 GB";
  EXPECT_THAT(provider_->Log(), HasSubstr("GPU memory clusters"));
}

TEST_P(Service, APoolWithoutATemplateStillScales) {
  pool_ =
      AddPool("main", R"("nodeShape":"Unlisted","instanceConfigurationId":"missing")", GetParam());
  StartProvider({"--nodes=0:5:" + pool_});
  EXPECT_THAT(Text(Template()), StartsWith("UNIMPLEMENTED"));
  EXPECT_EQ(Increase(1), "OK");
  EXPECT_TRUE(Settles(1));
}

TEST_P(Service, NoticesSomeoneElsesResize) {
  Start(2);
  ChangePool(R"({"size":4})");
  EXPECT_TRUE(Settles(4));
}

TEST_P(Service, AnswersHealthChecksAndNamesItsGpuLabel) {
  Start(0);
  EXPECT_EQ(Health(), "SERVING");
  EXPECT_EQ(Must(Ask<pb::GPULabelResponse>("GPULabel", pb::GPULabelRequest())).label(),
            "oci-autoscaler/accelerator");
  EXPECT_TRUE(
      Must(Ask<pb::GetAvailableGPUTypesResponse>("GetAvailableGPUTypes", pb::GPULabelRequest()))
          .gputypes()
          .contains("H100"));
  EXPECT_EQ(Plain("Cleanup"), "OK");
  EXPECT_EQ(Plain("Refresh"), "OK");
}

TEST_P(Service, ASecondProviderCannotShareThePort) {
  Start(0);
  Process second({BIN_DIR "/oci-autoscaler-provider", absl::StrCat("--address=127.0.0.1:", port_),
                  absl::StrCat("--oci-endpoint=http://127.0.0.1:", port_), "--nodes=0:1:" + pool_},
                 {"OCI_CONFIG_FILE=" + scratch_.Path("oci/config")}, scratch_.Path("second.log"));
  EXPECT_EQ(second.Finish(0), 1);
  EXPECT_THAT(second.Log(), HasSubstr("cannot listen"));
}

}  // namespace
}  // namespace testing_support
