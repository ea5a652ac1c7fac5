#include "provider/config/layers.h"
#include "tests/support/scratch.h"
#include "tests/unit/pool_fixture.h"

namespace provider {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Key;
using testing::Not;
using testing::Pair;
using testing_support::Must;
using testing_support::Text;

class Template : public PoolFixture {
 protected:
  std::string Config(const std::string& text) {
    const auto settings =
        LoadSettings({{{"insecure", {"true"}}, {"nodes", {"0:1:" + summary_.id.str()}}},
                      scratch_.Write("config.yaml", text)});
    if (settings.ok()) config_.settings = *settings;
    return Text(settings);
  }

  const testing_support::Scratch scratch_;
};

auto JustBelow(Quantity real) {
  return AllOf(testing::Le(real), testing::Ge(Quantity::Milli(real.milli() / 100 * 96)));
}

// Two OKE nodes whose `kubectl describe` was published; see docs/templates.md.
TEST_F(Template, MatchesPublishedOkeNodes) {
  Use("VM.Standard.E5.Flex", 8, 32);
  EXPECT_EQ(Amounts("cpu"), "16/15783m");
  EXPECT_THAT(NewNode().capacity["memory"], JustBelow(Quantity::Kibi(32859464)));
  EXPECT_THAT(NewNode().allocatable["memory"], JustBelow(Quantity::Kibi(29508936)));
  Use("VM.Standard.E5.Flex", 12, 24);
  EXPECT_EQ(Amounts("cpu"), "24/23763m");
  EXPECT_THAT(NewNode().capacity["memory"], JustBelow(Quantity::Kibi(24298008)));
  EXPECT_THAT(NewNode().allocatable["memory"], JustBelow(Quantity::Kibi(20947480)));
  EXPECT_EQ(Amounts("ephemeral-storage"), "33740664Ki/31095395891");
}

TEST_F(Template, MemoryIsJustBelowWhatOracleLinuxWasMeasuredToSee) {
  const std::map<int, int> mib_by_gb = {{8, 7644},   {12, 11669}, {16, 15698},  {28, 27628},
                                        {32, 31631}, {50, 49825}, {128, 128284}};
  for (const auto& [gb, mib] : mib_by_gb) {
    Use("VM.Standard.E4.Flex", 4, gb);
    EXPECT_THAT(NewNode().capacity["memory"], JustBelow(Quantity::Mebi(mib))) << gb;
  }
}

TEST_F(Template, OnlyAnOkeWorkerHasOkesReservationsAndLabels) {
  SelfManaged();
  EXPECT_EQ(Amounts("cpu"), "8/8");
  EXPECT_EQ(Amounts("memory"), "31560Mi/31460Mi");
  EXPECT_THAT(NewNode().labels, Not(Contains(Key(HasSubstr("oraclecloud")))));
  pool_.metadata["oke-initial-node-labels"] = "team=ml,tier=";
  EXPECT_EQ(Amounts("cpu"), "8/7803m");
  EXPECT_THAT(NewNode().labels, IsSupersetOf({Pair("team", "ml"), Pair("tier", ""),
                                              Pair("oci.oraclecloud.com/node.info.byon", "true")}));
}

TEST_F(Template, TheKubeletsOwnArgumentsWin) {
  pool_.metadata["kubelet-extra-args"] =
      "--kube-reserved=cpu=500m,memory=1Gi --system-reserved memory=512Mi,ephemeral-storage=1Gi "
      "--eviction-hard='memory.available<500Mi,nodefs.available<0%' --max-pods=58 "
      "--register-with-taints=a=b:NoSchedule,c:NoExecute --node-labels=x=y";
  EXPECT_EQ(Amounts("cpu"), "8/7400m");
  EXPECT_EQ(Amounts("memory"), "31560Mi/29524Mi");
  EXPECT_EQ(Amounts("ephemeral-storage"), "33740664Ki/32692088Ki");
  EXPECT_EQ(Amounts("pods"), "58/58");
  EXPECT_EQ(NewNode().taints, Must(ParseTaints("a=b:NoSchedule,c:NoExecute")));
  EXPECT_THAT(NewNode().labels, Contains(Pair("x", "y")));
  pool_.metadata["kubelet-extra-args"] = "--reserved-cpus=0-1,4";
  EXPECT_EQ(Amounts("cpu"), "8/5");
}

TEST_F(Template, PodsFollowTheNetwork) {
  EXPECT_EQ(Amounts("pods"), "110/110");
  pool_.vcn_native = true;
  EXPECT_EQ(Amounts("pods"), "31/31");
  pool_.max_pods = 110;
  EXPECT_EQ(Amounts("pods"), "93/93") << "four VNICs, of which three carry pods";
  pool_ = {.shape = pool_.shape,
           .metadata = {{"oke-native-pod-networking", "true"}, {"oke-max-pods", "40"}}};
  EXPECT_EQ(Amounts("pods"), "40/40");
}

TEST_F(Template, SecondaryVnicsDecideThePodsAndWhoMayUseThem) {
  constexpr char kFast[] = "oke-application-resource.oci.oraclecloud.com/fast";
  pool_.vcn_native = true;
  pool_.secondary_vnics.assign(8, {32});
  EXPECT_EQ(Amounts("pods"), "256/256");
  EXPECT_THAT(NewNode().taints, testing::IsEmpty());
  pool_.secondary_vnics.assign(8, {32, {"fast"}});
  EXPECT_EQ(Amounts(kFast), "256/256");
  EXPECT_EQ(NewNode().taints,
            Must(ParseTaints("oci.oraclecloud.com/application-resource-only:NoSchedule")));
  pool_.secondary_vnics = {{16, {"fast"}}, {8, {"slow"}}};
  pool_.metadata["kubelet-extra-args"] = "--max-pods=100";
  EXPECT_EQ(Amounts(kFast), "16/16");
  EXPECT_EQ(Amounts("pods"), "24/24");
}

TEST_F(Template, TheImageDecidesTheOsAndCanShowThatAShapeIsArm) {
  EXPECT_EQ(Amounts("hugepages-1Gi"), "0/0");
  EXPECT_EQ(Amounts("hugepages-2Mi"), "0/0");
  pool_.image = {"Windows-Server-2022-Standard-Edition-VM", "Windows", "Server 2022 Standard"};
  EXPECT_THAT(NewNode().labels, Contains(Pair("kubernetes.io/os", "windows")));
  EXPECT_THAT(NewNode().capacity, Not(Contains(Key("hugepages-2Mi"))));
  pool_.image = {"Oracle-Linux-9.4-aarch64-2024.09.30-0", "Oracle Linux", "9"};
  EXPECT_THAT(NewNode().labels, IsSupersetOf({Pair("kubernetes.io/os", "linux"),
                                              Pair("kubernetes.io/arch", "arm64")}));
}

TEST_F(Template, LeavesOutStartUpTaints) {
  pool_.metadata["kubelet-extra-args"] =
      "--register-with-taints=node.cilium.io/agent-not-ready=true:NoExecute,readiness.k8s.io/x:"
      "NoSchedule,example.com/warming:NoSchedule,karpenter.sh/unregistered:NoExecute";
  EXPECT_EQ(NewNode().taints.size(), 2);
  ASSERT_EQ(Config("startupTaint: [example.com/warming]"), "OK");
  EXPECT_EQ(NewNode().taints, Must(ParseTaints("karpenter.sh/unregistered:NoExecute")));
  EXPECT_EQ(Warnings(), "");
  EXPECT_THAT(Config("startupTaint: ['a=b:NoSchedule']"),
              HasSubstr("without a value or an effect"));
}

TEST_F(Template, ASelfManagedWorkerIsMarkedPreemptibleAsItsMetadataAsks) {
  SelfManaged();
  pool_.placements[0].preemptible = true;
  pool_.metadata["oke-k8version"] = "v1.33.1";
  const auto has_label = Contains(Key("oci.oraclecloud.com/oke-is-preemptible"));
  EXPECT_THAT(NewNode().labels, Not(has_label));
  EXPECT_EQ(NewNode().taints.size(), 1);
  EXPECT_THAT(Warnings(), HasSubstr("metadata lacks oke-is-preemptible"));
  pool_.metadata["oke-is-preemptible"] = "true";
  EXPECT_THAT(NewNode().labels, has_label);
  EXPECT_EQ(NewNode().taints.size(), 1);
  pool_.metadata["oke-is-preemptible"] = "false";
  EXPECT_EQ(NewNode().taints.size(), 0);
  EXPECT_EQ(Warnings(), "");
}

TEST_F(Template, EveryCataloguedShapeHasAPriceOrAReason) {
  const Catalog& catalog = config_.catalog;
  std::set<std::string> series;
  for (const auto& entry : catalog.processors) series.insert(entry.first);
  for (const auto& entry : catalog.gpu_shapes) series.insert(entry.first);
  ASSERT_GT(series.size(), 20);
  for (const std::string& name : series)
    EXPECT_NE(catalog.prices.shapes.contains(name), catalog.prices.unpriced.contains(name)) << name;
  Use("BM.GPU.RTXPRO.8", 144, 3072, 8);
  EXPECT_EQ(Must(Profile().hourly_price), 36);
  Use("VM.GPU.A100.40G.1", 15, 240, 1);
  EXPECT_THAT(Text(Profile().hourly_price), HasSubstr("no published rate"));
}

TEST_F(Template, HasTheTopologyAndOkesLabels) {
  pool_.placements[0] = {"Uocm:US-ASHBURN-AD-2", {"FAULT-DOMAIN-3"}, true};
  pool_.kubernetes_version = "v1.31.1";
  pool_.initial_labels = {{"name", "a"}};
  EXPECT_THAT(
      NewNode().labels,
      IsSupersetOf({Pair("topology.kubernetes.io/zone", "US-ASHBURN-AD-2"),
                    Pair("topology.kubernetes.io/region", "iad"),
                    Pair("node.kubernetes.io/instance-type", "VM.Standard.E4.Flex"),
                    Pair("kubernetes.io/os", "linux"),
                    Pair("oci.oraclecloud.com/fault-domain", "FAULT-DOMAIN-3"),
                    Pair("node.info/kubeletVersion", "v1.31"),
                    Pair("oci.oraclecloud.com/oke-is-preemptible", "true"), Pair("name", "a")}));
  EXPECT_EQ(Warnings(), "");

  pool_.placements.push_back({"Uocm:US-ASHBURN-AD-1"});
  const Labels labels = NewNode().labels;
  std::swap(pool_.placements[0], pool_.placements[1]);
  EXPECT_EQ(NewNode().labels, labels);
  EXPECT_THAT(labels, AllOf(Not(Contains(Key(HasSubstr("fault-domain")))),
                            Not(Contains(Key(HasSubstr("preemptible"))))));
  EXPECT_EQ(NewNode().taints,
            Must(ParseTaints("oci.oraclecloud.com/oke-is-preemptible=present:NoSchedule")));
  EXPECT_THAT(Profile().warnings, testing::ElementsAre(HasSubstr("spans 2 availability domains")));
}

TEST_F(Template, ABadTagSpoilsOnlyItself) {
  Tag("label/a", "example.com/team=ml, tier=batch");
  Tag("label/b", "fine=1,not a label");
  Tag("taint/a", "dedicated=ml:NoSchedule");
  Tag("taint/b", "x=y:Sometimes");
  Tag("resources/a", "example.com/dongle=2");
  Tag("lable/a", "a=b");
  summary_.tags["cluster-autoscaler/node-ephemeral-storage"] = "100Gi";
  EXPECT_THAT(NewNode().labels, AllOf(Contains(Pair("tier", "batch")), Not(Contains(Key("fine")))));
  EXPECT_EQ(NewNode().taints, Must(ParseTaints("dedicated=ml:NoSchedule")));
  EXPECT_EQ(Amounts("example.com/dongle"), "2/2");
  EXPECT_EQ(Amounts("ephemeral-storage"), "100Gi/96636764000");
  EXPECT_EQ(Profile().warnings.size(), 3);
}

TEST_F(Template, YamlWinsOverTagsAndLaterEntriesOverEarlier) {
  Tag("label/a", "a=tag,b=tag,c=tag");
  summary_.tags["ops.env"] = "prod";
  ASSERT_EQ(Config(R"(
defaults: {labels: {b: default, c: default}}
pools:
  - {name: a, labels: {c: named}, resources: {memory: 31Gi}, allocatable: {cpu: 7}}
  - {tags: {ops.env: prod}, taints: ["t:NoExecute"], okeWorker: false}
  - {name: a, tags: {ops.env: test}, labels: {c: wrong}}
  - {ocid: ocid1.nodepool.oc1.iad.other, labels: {c: wrong}}
)"),
            "OK");
  EXPECT_THAT(NewNode().labels,
              IsSupersetOf({Pair("a", "tag"), Pair("b", "default"), Pair("c", "named")}));
  EXPECT_EQ(Amounts("cpu"), "8/7");
  EXPECT_EQ(Amounts("memory"), "31Gi/31644Mi");
  EXPECT_EQ(NewNode().taints.size(), 1);
}

TEST_F(Template, AMistakeInYamlNamesItsLine) {
  EXPECT_THAT(Config("defaults:\n  lables: {}"),
              HasSubstr("config.yaml:2: defaults.lables: unknown key"));
  EXPECT_THAT(Config("defaults:\n  paused: true\n  paused: false"),
              HasSubstr(":3: defaults.paused: already set on line 2"));
  EXPECT_THAT(Config("defaults:\n  paused: maybe"),
              HasSubstr("expected true or false, found \"maybe\""));
  EXPECT_THAT(Config("defaults:\n  resources: {memory: 4GB}"),
              HasSubstr("\"4GB\" is not a quantity"));
  EXPECT_THAT(Config("defaults:\n  gpu: {stack: mps}"), HasSubstr("needs the setting replicas"));
  EXPECT_THAT(Config("defaults:\n  options: {scaleDownUnneededTime: 5}"), HasSubstr("a duration"));
  EXPECT_THAT(Config("pools:\n  - paused: true"), HasSubstr("select pools by"));
  EXPECT_THAT(Config("pools: {"), HasSubstr("not YAML"));
  EXPECT_THAT(Config("{\"pools\": []},"), HasSubstr("stray comma"));
}

TEST(QuantityTest, ReadsKubernetesSpellingsAndWritesThemBack) {
  const auto again = [](const char* text) { return Must(Quantity::Parse(text)).Format("memory"); };
  EXPECT_EQ(again("1.5Gi"), "1536Mi");
  EXPECT_EQ(again("129e6"), "129000000");
  EXPECT_EQ(again("0.1"), "100m");
  EXPECT_EQ(again("15783m"), "15783m");
  for (const char* bad : {"", "Gi", "-1", "1 Gi", "nan", "0x10", "1e400", "9Pi"}) {
    EXPECT_FALSE(Quantity::Parse(bad).ok()) << bad;
  }
}

}  // namespace
}  // namespace provider
