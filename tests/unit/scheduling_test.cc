// The end-to-end tests compare the verdicts with the autoscaler's. These are about the words.
#include "provider/inspect/read_manifests.h"
#include "provider/scheduling/fit.h"
#include "tests/support/status.h"

namespace provider {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing_support::Text;

TEST(Obstacles, ComeWithTheirFiguresAndAFix) {
  Manifests cluster;
  ASSERT_EQ(Text(ReadManifests(cluster, R"(
kind: DaemonSet
spec: {template: {spec: {tolerations: [{operator: Exists}], containers: [{resources: {requests: {cpu: 500m}}}]}}}
---
kind: CronJob
spec:
  jobTemplate:
    spec:
      template:
        spec:
          nodeSelector: {team: ml}
          volumes: [{name: a, persistentVolumeClaim: {claimName: unknown}}]
          containers: [{resources: {limits: {cpu: 4, nvidia.com/gpu: 1}}, ports: [{hostPort: 80}]}]
)",
                               "f.yaml")),
            "OK");
  const NodeTemplate node{
      .labels = {{"team", "web"}},
      .taints = {{{"dedicated", "NoSchedule"}, "web"}},
      .allocatable = {{"cpu", Quantity::Milli(4200)}, {"pods", Quantity::Units(2)}}};
  const PodSpec& pod = cluster.pods.at(0);
  EXPECT_THAT(
      ObstaclesOn(node, pod, cluster),
      ElementsAre(FieldsAre("resources",
                            "the pod asks for 4 of cpu, and the node has 3700m free (4200m "
                            "allocatable, less 500m for DaemonSets)",
                            HasSubstr("at most 3700m")),
                  FieldsAre("resources", HasSubstr("1 of nvidia.com/gpu, and the node has none"),
                            HasSubstr("declare it")),
                  FieldsAre("selector", "the pod selects team=ml, and the node has \"web\"",
                            HasSubstr("nodeSelector")),
                  FieldsAre("taint", HasSubstr("dedicated=web:NoSchedule"),
                            HasSubstr("{key: dedicated, operator: Exists"))));
  EXPECT_THAT(pod.unchecked, ElementsAre("host ports"));
  EXPECT_THAT(UnknownClaimsOf(pod, cluster), ElementsAre("unknown"));
}

TEST(Manifests, AreReadAsKubectlReadsThem) {
  Manifests cluster;
  ASSERT_EQ(Text(ReadManifests(cluster, R"(
kind: PodList
items:
- kind: Pod
  spec:
    priorityClassName: spare
    containers:
    - &first {name: a, resources: {requests: {cpu: 3}}}
    - {<<: *first, name: b}
    - {<<: [{resources: {requests: {cpu: 1}}}, *first]}
    - {<<: *first, resources: {}}
---
{kind: PriorityClass, metadata: {name: spare}, value: -20}
---
{kind: Rollout, metadata: {name: web}, spec: {template: {spec: {containers: [{name: a}]}}}}
---
{kind: Service, spec: {ports: [{port: 80}], type: ClusterIP}}
)",
                               "f.yaml")),
            "OK");
  EXPECT_EQ(cluster.pods.at(0).requests.at("cpu"), Quantity::Units(7));
  EXPECT_EQ(cluster.pods.at(0).priority, -20);
  EXPECT_EQ(cluster.pods.at(1).kind, "Rollout");
  EXPECT_THAT(Text(ReadManifests(cluster, "&loop {<<: *loop}", "f.yaml")),
              HasSubstr("less nesting"));
  EXPECT_THAT(Text(ReadManifests(cluster, "spec: &loop [*loop]", "f.yaml")),
              HasSubstr("less nesting"));
}

TEST(Obstacles, ThatHoldAPodBackFromEveryPool) {
  Manifests cluster;
  ASSERT_EQ(Text(ReadManifests(cluster, R"(
{kind: StorageClass, metadata: {name: now}}
---
{kind: PersistentVolumeClaim, metadata: {name: c}, spec: {storageClassName: now}}
---
kind: Pod
metadata: {uid: u}
spec: {priority: -11, schedulingGates: [{name: quota}], containers: [{}], volumes: [{persistentVolumeClaim: {claimName: c}}]}
)",
                               "f.yaml")),
            "OK");
  const auto rule = [](const char* name) { return testing::Field(&Obstacle::rule, name); };
  EXPECT_THAT(ObstaclesOf(cluster.pods.at(0), cluster),
              ElementsAre(rule("gate"), rule("priority"), rule("volume")));
}

TEST(ManifestFiles, NameThePlaceOfAMistake) {
  Manifests ignored;
  EXPECT_THAT(
      Text(ReadManifests(
          ignored, "kind: Pod\nspec:\n  containers:\n  - resources: {requests: {memory: 4GB}}",
          "f.yaml")),
      HasSubstr("f.yaml:4: spec.containers[0].resources.requests.memory"));
  EXPECT_THAT(Text(ReadManifests(ignored, "kind: Deployment\nspec: {containers: [{}]}", "f.yaml")),
              HasSubstr("has no containers"));
}

TEST(Selections, ToRuleOutAnArchitectureIsToAskForTheOther) {
  const auto asks_for_arm = [](const char* op, const std::vector<std::string>& values) {
    Selections selected;
    AddSelections("kubernetes.io/arch", op, values, selected);
    return Selects(selected, {"kubernetes.io/arch", "arm64"});
  };
  EXPECT_FALSE(asks_for_arm("NotIn", {"arm64"}));
  EXPECT_FALSE(asks_for_arm("NotIn", {"s390x"}));
  EXPECT_FALSE(asks_for_arm("Exists", {}));
  EXPECT_TRUE(asks_for_arm("NotIn", {"amd64"}));
}

TEST(ManifestFiles, GiveEachPodTemplateOfAnyKindAmongAnyNumberOfObjects) {
  std::string text;
  for (int i = 0; i < 150; ++i) text += "{kind: ConfigMap, data: {containers: text}}\n---\n";
  text +=
      R"({kind: RayCluster, metadata: {name: ray}, spec: {head: {template: {spec: {containers: [{name: a}]}}},
      workers: [{template: {spec: {containers: [{resources: {requests: {cpu: 3}}}]}}}]}})";
  Manifests cluster;
  ASSERT_EQ(Text(ReadManifests(cluster, text, "f.yaml")), "OK");
  ASSERT_EQ(cluster.pods.size(), 2);
  EXPECT_EQ(cluster.pods[1].name.name, "ray (spec.workers[0].template.spec)");
  EXPECT_EQ(cluster.pods[1].requests.at("cpu"), Quantity::Units(3));
  EXPECT_THAT(Text(ReadManifests(cluster, ",", "f.yaml")), HasSubstr("stray comma"));
}

TEST(ManifestFiles, MayHaveJsonsEscapesForAnEmoji) {
  Manifests cluster;
  ASSERT_EQ(
      Text(ReadManifests(
          cluster,
          R"({"kind": "Pod", "metadata": {"name": "\ud83d\ude80 \\ud83d\\ude80"}, "spec": {"containers": [{}]}})",
          "f.json")),
      "OK");
  EXPECT_EQ(cluster.pods.at(0).name.name, "\xf0\x9f\x9a\x80 \\ud83d\\ude80");
}

TEST(Obstacles, OfAFaultDomainAreMendedOnlyByAPoolInIt) {
  constexpr char kKey[] = "oci.oraclecloud.com/fault-domain";
  const NodeTemplate node{.allocatable = {{"pods", Quantity::Units(2)}}};
  PodSpec selects;
  selects.node_selector[kKey] = "FAULT-DOMAIN-2";
  PodSpec prefers;
  prefers.affinity = NodeSelector{{Requirement{kKey, "In", {"FAULT-DOMAIN-2"}}}};
  for (const PodSpec& pod : {selects, prefers})
    EXPECT_EQ(ObstaclesOn(node, pod, {}).at(0).fix,
              "add a pool that is only in the fault domain FAULT-DOMAIN-2");
}

}  // namespace
}  // namespace provider
