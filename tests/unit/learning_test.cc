// What is learnt from real Nodes, and what is not.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/json.h"
#include "provider/cluster/template_store.h"
#include "provider/templates/node_samples.h"
#include "tests/support/node_edits.h"
#include "tests/unit/pool_fixture.h"

namespace provider {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Key;
using testing::Not;
using testing::Pair;
using testing_support::Must;
using testing_support::Text;

constexpr char kZone[] = "topology.kubernetes.io/zone";

class Learning : public PoolFixture {
 protected:
  Learning() { config_.settings.learn_templates = true; }

  Node Fresh(const std::string& name) const {
    return {.name = name,
            .labels = {{"team", "ml"},
                       {kZone, "US-ASHBURN-AD-2"},
                       {"kubernetes.io/hostname", name},
                       {"kubernetes.io/os", "linux"},
                       {"node.kubernetes.io/instance-type", pool_.shape.name},
                       {"oci.oraclecloud.com/host.id", "1f"},
                       {"oci.oraclecloud.com/ip-family-ipv4", "true"}},
            .taints = {{"dedicated", "ml", "NoSchedule"}},
            .capacity = {{"cpu", "8"},
                         {"memory", "31Gi"},
                         {"pods", "250"},
                         {"ephemeral-storage", "90Gi"},
                         {"hugepages-2Mi", "8Gi"}},
            .allocatable = {{"cpu", "7"},
                            {"memory", "20Gi"},
                            {"pods", "250"},
                            {"ephemeral-storage", "80Gi"},
                            {"hugepages-2Mi", "8Gi"}},
            .ready = true,
            .created = now_};
  }
  static void Give(Node& node, const std::string& resource, const char* amount) {
    Put(node.capacity, resource, amount);
    Put(node.allocatable, resource, amount);
  }
  void See(const Node& node) {
    samples_.Add(summary_, pool_, InstanceId(node.name), node, now_);
    learnt_ = samples_.templates();
  }
  void Retire(const std::string& name) {
    samples_.Retire(InstanceId(name), now_);
    learnt_ = samples_.templates();
  }
  void Restart() {
    samples_ = {};
    samples_.Restore(Must(ParseTemplates(FormatTemplates(learnt_))));
    EXPECT_EQ(samples_.templates(), learnt_);
  }
  TemplateOrigins Origins() const {
    return ExplainTemplate(summary_, pool_, config_, LearntFor(summary_, pool_, learnt_));
  }

  absl::Time now_ = absl::FromUnixSeconds(1'800'000'000);
  NodeSamples samples_;
};

TEST_F(Learning, AReadyNodeReplacesTheGuessesAndOutlivesItselfAndARestart) {
  pool_.metadata["user_data"] = "curl $URL | sh";
  Node node = Fresh("a");
  node.ready = false;
  See(node);
  EXPECT_THAT(Warnings(), HasSubstr("nothing could be inferred"));
  See(Fresh("a"));
  Retire("a");
  Restart();
  EXPECT_EQ(Amounts("memory"), "31Gi/20Gi");
  EXPECT_EQ(Amounts("hugepages-2Mi"), "8Gi/8Gi");
  EXPECT_EQ(NewNode().labels, (Labels{{"team", "ml"},
                                      {kZone, "US-ASHBURN-AD-2"},
                                      {"kubernetes.io/os", "linux"},
                                      {"node.kubernetes.io/instance-type", "VM.Standard.E4.Flex"},
                                      {"oci.oraclecloud.com/ip-family-ipv4", "true"}}));
  EXPECT_EQ(NewNode().taints, Must(ParseTaints("dedicated=ml:NoSchedule")));
  EXPECT_EQ(Origins().allocatable["memory"], "Node a");
  EXPECT_EQ(Warnings(), "");
  EXPECT_THAT(Profile().differences.value(), IsEmpty());
}

TEST_F(Learning, OfDifferingFiguresTheLeastCountsUntilSeveralNodesHaveFollowed) {
  Node small = Fresh("small");
  Put(small.allocatable, "memory", "19Gi");
  Put(small.labels, "team", "other");
  See(Fresh("a"));
  See(small);
  Retire("small");
  EXPECT_EQ(Amounts("memory"), "31Gi/19Gi");
  EXPECT_EQ(Origins().allocatable["memory"], "Node small");
  EXPECT_THAT(NewNode().labels, Not(Contains(Key("team"))));
  for (const char* name : {"b", "c", "d", "e"}) {
    See(Fresh(name));
    Retire(name);
  }
  EXPECT_EQ(Amounts("memory"), "31Gi/20Gi");
}

TEST_F(Learning, WhatIsAddedToOneNodeIsNotLearntEvenAfterARestart) {
  Node node = Fresh("a");
  See(node);
  Put(node.labels, "debug", "on");
  node.taints.push_back({"maintenance", "", "NoSchedule"});
  See(node);
  Restart();
  See(node);
  now_ += absl::Hours(1);
  Give(node, "example.com/dongle", "1");
  Give(node, "ephemeral-storage", "500Gi");
  See(node);
  EXPECT_EQ(Amounts("ephemeral-storage"), "90Gi/80Gi");
  EXPECT_THAT(NewNode().labels, Not(Contains(Key("debug"))));
  EXPECT_EQ(NewNode().taints.size(), 1);
  EXPECT_THAT(NewNode().capacity, Not(Contains(Key("example.com/dongle"))));

  Node second = Fresh("b");
  See(second);
  Put(second.labels, "debug", "on");
  See(second);
  EXPECT_THAT(NewNode().labels, Contains(Key("debug"))) << "every fresh Node gets it";
}

TEST_F(Learning, ManagedFieldsShowWhatWasAddedBeforeTheFirstLook) {
  Node node = Must(base::ReadJson(R"({"metadata":{"resourceVersion":"1","managedFields":[
      {"manager":"k3s","fieldsV1":{"f:metadata":{"f:labels":{".":{},"f:kubernetes.io/hostname":{},"f:team":{}}}}},
      {"manager":"kubectl-label","fieldsV1":{"f:metadata":{"f:labels":{"f:debug":{}}}}},
      {"manager":"kubectl-taint","fieldsV1":{"f:spec":{"f:taints":{}}}},
      {"manager":"curl","fieldsV1":{"f:status":{"f:capacity":{"f:example.com/dongle":{}}}}}]}})",
                                  Node::From));
  Node seen = Fresh("a");
  seen.by_others = node.by_others;
  Put(seen.labels, "debug", "on");
  Give(seen, "example.com/dongle", "1");
  See(seen);
  EXPECT_THAT(NewNode().labels, AllOf(Contains(Key("team")), Not(Contains(Key("debug")))));
  EXPECT_THAT(NewNode().taints, IsEmpty());
  EXPECT_THAT(NewNode().capacity, Not(Contains(Key("example.com/dongle"))));
}

TEST_F(Learning, ATaintThatComesAfterRegistrationIsNeverLearnt) {
  // After the first look, before the Node was Ready, and before the first look.
  for (const std::string name : {"a", "b", "c"}) {
    Node node = Fresh(name);
    node.ready = name == "a";
    if (name != "c") See(node);
    node.taints.push_back({"debug", "on", "NoSchedule"});
    node.by_others = Node::SetByOthers{.taints = true};
    node.ready = true;
    now_ += absl::Minutes(1);
    See(node);
    EXPECT_THAT(NewNode().taints, Not(Contains(Key(Pair("debug", "NoSchedule"))))) << name;
  }
}

TEST_F(Learning, ANodeThatIsShortOfDevicesLowersNothing) {
  pool_.shape.gpus = 8;
  Node faulty = Fresh("a");
  Give(faulty, "nvidia.com/gpu", "7");
  Give(faulty, "nvidia.com/rdma-vf", "15");
  See(faulty);
  EXPECT_EQ(Amounts("nvidia.com/gpu"), "8/8");
  Node unhealthy = Fresh("b");
  Give(unhealthy, "nvidia.com/gpu", "8");
  Give(unhealthy, "nvidia.com/rdma-vf", "16");
  Put(unhealthy.allocatable, "nvidia.com/gpu", "6");
  See(unhealthy);
  Restart();
  EXPECT_EQ(Amounts("nvidia.com/gpu"), "8/8");
  EXPECT_EQ(Amounts("nvidia.com/rdma-vf"), "16/16");
}

TEST_F(Learning, OneNodeThatLacksMemoryLowersNothingForGood) {
  Node faulty = Fresh("a");
  Give(faulty, "memory", "16Gi");
  See(faulty);
  const auto is_kept_after = [&](absl::Duration time) {
    now_ += time;
    samples_.ForgetFaulty(summary_, pool_, now_);
    return !samples_.templates().empty();
  };
  Retire("a");
  Restart();
  EXPECT_TRUE(is_kept_after(absl::Minutes(59)));
  EXPECT_FALSE(is_kept_after(absl::Minutes(1)));

  See(faulty);
  See(Fresh("b"));
  Retire("a");
  EXPECT_EQ(Amounts("memory"), "31Gi/20Gi");
  Retire("b");
  EXPECT_TRUE(is_kept_after(absl::Hours(48)));
}

TEST_F(Learning, OneNodeThatSharesItsCardsRaisesNothing) {
  pool_.shape.gpus = 1;
  for (const auto& [name, gpus] : {std::pair("a", "1"), {"b", "4"}}) {
    Node node = Fresh(name);
    Give(node, "nvidia.com/gpu", gpus);
    See(node);
  }
  EXPECT_EQ(Amounts("nvidia.com/gpu"), "1/1");
}

TEST_F(Learning, AnOldNodeGivesItsFiguresAndOnlyOkesLabels) {
  const Node node = Fresh("a");
  now_ += absl::Hours(48);
  See(node);
  EXPECT_EQ(Amounts("memory"), "31Gi/20Gi");
  EXPECT_THAT(NewNode().labels,
              AllOf(Contains(Key("oci.oraclecloud.com/ip-family-ipv4")),
                    Contains(Key("kubernetes.io/arch")), Not(Contains(Key("team")))));
  EXPECT_THAT(NewNode().taints, IsEmpty());
}

TEST_F(Learning, OldNodesThatGoTakeNoLabelsWithThemEvenIfTheStoreWasReadLate) {
  See(Fresh("first"));
  const LearntTemplates stored = learnt_;
  samples_ = {};
  Node node = Fresh("old");
  now_ += absl::Hours(48);
  for (int i = 0; i < 10; ++i) {
    node.name = absl::StrCat("old-", i);
    See(node);
    if (i == 0) samples_.Restore(stored);
    Retire(node.name);
  }
  EXPECT_THAT(NewNode().labels, Contains(Pair("team", "ml")));
  EXPECT_EQ(NewNode().taints.size(), 1);
}

TEST_F(Learning, NeitherANodeThatIsTooBigNorOneThatWasRepartitionedCounts) {
  Node big = Fresh("big");
  Give(big, "cpu", "16");
  See(big);
  EXPECT_THAT(learnt_, IsEmpty());

  Use("BM.GPU4.8", 64, 2048, 8);
  for (const std::string name : {"gpu", "mig-1g.5gb"}) {
    Node node = Fresh(name);
    Give(node, "nvidia.com/" + name, "8");
    See(node);
  }
  EXPECT_EQ(Amounts("nvidia.com/gpu"), "8/8");
  EXPECT_THAT(NewNode().capacity, Not(Contains(Key("nvidia.com/mig-1g.5gb"))));
}

TEST_F(Learning, StartUpAndLifecycleTaintsAreNotLearnt) {
  Node node = Fresh("a");
  node.taints = {{"node.cilium.io/agent-not-ready", "true", "NoExecute"},
                 {"ToBeDeletedByClusterAutoscaler", "1", "NoSchedule"},
                 {"example.com/warming", "", "NoSchedule"}};
  See(node);
  EXPECT_EQ(NewNode().taints, Must(ParseTaints("example.com/warming:NoSchedule")));
  node.taints.pop_back();
  See(node);
  EXPECT_THAT(NewNode().taints, IsEmpty());
}

TEST_F(Learning, GpusCountOnlyOnceTheDriverIsUp) {
  Use("BM.GPU4.8", 64, 2048, 8);
  Node node = Fresh("a");
  Give(node, "nvidia.com/gpu", "0");
  See(node);
  EXPECT_EQ(Amounts("nvidia.com/gpu"), "8/8");
  EXPECT_THAT(Profile().differences.value(), IsEmpty());
  now_ += absl::Minutes(20);
  See(node);
  EXPECT_EQ(Amounts("nvidia.com/gpu"), "8/8");
  EXPECT_THAT(Profile().differences.value(), ElementsAre(HasSubstr("nvidia.com/gpu")));
  Give(node, "nvidia.com/mig-1g.5gb", "56");
  See(node);
  See(Fresh("booting"));
  EXPECT_EQ(Amounts("nvidia.com/mig-1g.5gb"), "56/56");
  EXPECT_THAT(NewNode().capacity, Not(Contains(Key("nvidia.com/gpu"))));
  Tag("gpu", "stack=time-slicing,replicas=4");
  EXPECT_EQ(Amounts("nvidia.com/gpu"), "32/32");
}

TEST_F(Learning, DeclaredSettingsWinButForWhatTheKubeletCountsAndTheDifferenceShows) {
  See(Fresh("a"));
  Tag("label/a", "team=declared");
  Tag("resources/a", "cpu=16,hugepages-2Mi=10Gi");
  EXPECT_THAT(NewNode().labels, Contains(Pair("team", "declared")));
  EXPECT_EQ(Amounts("cpu"), "8/7");
  EXPECT_EQ(Amounts("memory"), "31Gi/18Gi");
  EXPECT_THAT(Profile().differences.value(),
              IsSupersetOf({"the settings give 15 of cpu, and Node a has 7",
                            "the template has the label team=declared, which its Nodes lack"}));
}

TEST_F(Learning, ATwinIsExactWithItsOwnZoneAndInitialLabels) {
  pool_.initial_labels = {{"name", "first"}, {"only", "first"}};
  Node node = Fresh("a");
  for (const auto& [key, value] : pool_.initial_labels) Put(node.labels, key, value);
  See(node);
  summary_.id = ocisdk::PoolId("ocid1.nodepool.oc1.iad.twin");
  pool_.placements = {{"Uocm:US-ASHBURN-AD-3"}};
  pool_.initial_labels = {{"name", "twin"}};
  EXPECT_EQ(Amounts("memory"), "31Gi/20Gi");
  EXPECT_THAT(NewNode().labels,
              AllOf(IsSupersetOf({Pair("name", "twin"), Pair(kZone, "US-ASHBURN-AD-3")}),
                    Not(Contains(Key("only")))));
}

TEST_F(Learning, AnotherShapeKeepsOnlyWhatDoesNotDependOnIt) {
  See(Fresh("a"));
  Use("VM.Standard.A1.Flex", 2, 32);
  EXPECT_EQ(Amounts("cpu"), "2/1828m");
  EXPECT_EQ(Amounts("memory"), "31560Mi/19522Mi") << "8 GiB may go to huge pages";
  EXPECT_EQ(Amounts("hugepages-2Mi"), "0/0");
  EXPECT_EQ(Amounts("ephemeral-storage"), "90Gi/80Gi");
  EXPECT_EQ(Amounts("pods"), "250/250");
  EXPECT_THAT(NewNode().labels,
              IsSupersetOf({Pair("team", "ml"), Pair("kubernetes.io/arch", "arm64"),
                            Pair("node.kubernetes.io/instance-type", "VM.Standard.A1.Flex")}));
  EXPECT_EQ(NewNode().taints.size(), 1);
  pool_.boot_volume_gb = 60;
  EXPECT_THAT(Amounts("ephemeral-storage"), testing::StartsWith("33740664Ki/"));
}

TEST_F(Learning, AnyOtherChangeForgetsAll) {
  See(Fresh("a"));
  const PoolDescription before = pool_;
  const std::vector<std::function<void()>> changes = {
      [&] { pool_.image_id = ocisdk::ImageId("new"); },
      [&] { pool_.metadata["user_data"] = "new"; }, [&] { pool_.vcn_native = true; },
      [&] { pool_.secondary_vnics = {{32}}; }, [&] { pool_.kubernetes_version = "v1.34.1"; }};
  for (const auto& change : changes) {
    pool_ = before;
    change();
    EXPECT_FALSE(LearntFor(summary_, pool_, learnt_));
  }
}

// As version 1 wrote it. The hashes are by sha256sum.
constexpr char kStored[] = R"({"version":1,"templates":[{
  "setup":"366b2ad8c307d414c0a089ccad079422bf508793a68ea9724f8dceb755cabf74",
  "size":"cf015f318b98eb4af7a27afff74a5e9cbd58d9d3f4957c328da7a7c7b7973601","bootVolumeGB":0,
  "updated":"2026-12-26T10:00:00Z","settled":false,"freshNodes":1,"node":"a",
  "capacity":{"cpu":{"amount":"8","node":"a"},"memory":{"amount":"31Gi","node":"a"}},
  "allocatable":{"cpu":{"amount":"7","node":"a"},"memory":{"amount":"20Gi","node":"a"}},
  "labels":{"team":"ml"},"taints":["dedicated=ml:NoSchedule"],"laterLabels":{},"laterTaints":[]}]})";

TEST_F(Learning, ReadsTheStoredFormatAndRefusesACorruptOne) {
  learnt_ = Must(ParseTemplates(kStored));
  EXPECT_EQ(Amounts("memory"), "31Gi/20Gi");
  const auto parse = [](const char* from, const char* to) {
    return Text(ParseTemplates(absl::StrReplaceAll(kStored, {{from, to}})));
  };
  EXPECT_THAT(parse("]}]}", ""), HasSubstr("DATA_LOSS"));
  EXPECT_THAT(parse(R"("version":1)", R"("version":2)"), HasSubstr("FAILED_PRECONDITION"));
}

TEST_F(Learning, AnInvalidEntryCostsNoOther) {
  const std::string entry = Must(base::Json::Parse(kStored))["templates"].Items().at(0).Serialize();
  for (const auto& [from, to] : {std::pair("31Gi", "much"),
                                 {R"("7")", R"("0")"},
                                 {R"("team")", R"("not a key")"},
                                 {"NoSchedule", "Never"},
                                 {"false", "[]"}}) {
    int dropped = 0;
    learnt_ = Must(
        ParseTemplates(absl::StrCat(R"({"version":1,"templates":[)",
                                    absl::StrReplaceAll(entry, {{from, to}}), ",", entry, "]}"),
                       [&](const absl::Status&) { ++dropped; }));
    EXPECT_EQ(dropped, 1) << from;
    EXPECT_EQ(Amounts("memory"), "31Gi/20Gi");
  }
}

TEST_F(Learning, AnEntryThatCannotBeTrueIsNotUsedAndANodeReplacesIt) {
  for (const auto& [from, to] : {std::pair(R"("settled":false)", R"("settled":true)"),
                                 {"31Gi", "900Gi"},
                                 {"Gi", "Mi"},
                                 {"20Gi", "32Gi"}}) {
    learnt_ = Must(ParseTemplates(absl::StrReplaceAll(kStored, {{from, to}})));
    EXPECT_FALSE(LearntFor(summary_, pool_, learnt_)) << to;
    Restart();
    See(Fresh("b"));
    EXPECT_EQ(Amounts("memory"), "31Gi/20Gi");
    EXPECT_EQ(Amounts("pods"), "250/250");
  }
}

TEST_F(Learning, TheStoreHoldsNoUserDataAndKeepsTheNewestThatFit) {
  for (int i = 0; i < 300; ++i) {
    now_ += absl::Minutes(1);
    pool_.metadata["user_data"] = absl::StrCat("s3cret", i);
    Node node = Fresh("a");
    for (int label = 0; label < 100; ++label)
      Put(node.labels, absl::StrCat("feature.node.kubernetes.io/cpu-", label), "true");
    samples_.Add(summary_, pool_, InstanceId(absl::StrCat(i)), node, now_);
  }
  const std::string text = FormatTemplates(samples_.templates());
  EXPECT_LT(text.size(), 1 << 20);
  EXPECT_THAT(text, Not(HasSubstr("s3cret")));
  learnt_ = Must(ParseTemplates(text));
  EXPECT_LT(learnt_.size(), 300);
  EXPECT_EQ(Amounts("memory"), "31Gi/20Gi");
}

}  // namespace
}  // namespace provider
