#include "absl/strings/str_cat.h"
#include "base/json.h"
#include "provider/inspect/migrate_report.h"
#include "provider/inspect/render.h"
#include "tests/support/status.h"

namespace provider {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing_support::Must;
using testing_support::Text;

absl::StatusOr<Migration> MigrateContainer(const std::string& container,
                                           const std::string& pod = "",
                                           const std::string& more = "") {
  return MigrateInTree(
      absl::StrCat("kind: ServiceAccount\n---\nkind: Deployment\nspec: {template: {spec: {", pod,
                   "containers: [{image: x/cluster-autoscaler:1, ", container, "}]}}}\n", more),
      "f.yaml");
}

base::Json ValuesOf(const Migration& migration) {
  return Must(base::Json::Parse(migration.values.str()));
}

TEST(Migrate, PutsEachArgumentAndVariableOnItsSide) {
  const Migration migration = Must(MigrateContainer(
      R"yaml(
      command: [./cluster-autoscaler, --cloud-provider=oci, -v=4, --nodes, "1:$(MAX):ocid1.nodepool.oc1.iad.a"],
      args: [--scan-interval=1m, --skip-nodes-with-system-pods=false, --ignore-taint=a/b, --leader-elect=false],
      env: [{name: MAX, value: "7"}, {name: OCI_USE_WORKLOAD_IDENTITY, value: "true"}, {name: OCI_RESOURCE_PRINCIPAL_REGION, value: iad},
            {name: OCI_COMPARTMENT_ID, valueFrom: {secretKeyRef: {name: s, key: k}}}])yaml",
      "serviceAccountName: old, tolerations: [{key: a, value: 'true', tolerationSeconds: 5}], "));
  const base::Json values = ValuesOf(migration);
  EXPECT_EQ(values["pools"].Serialize(),
            R"([{"max":7,"min":1,"ocid":"ocid1.nodepool.oc1.iad.a"}])");
  EXPECT_THAT(values["autoscaler"]["extraArgs"].Strings(),
              ElementsAre("--v=4", "--skip-nodes-with-system-pods=false"));
  EXPECT_EQ(values["autoscaler"]["scanIntervalSeconds"].Count(), 60);
  EXPECT_EQ(values["autoscaler"]["balanceSimilarNodeGroups"].Bool(), false);
  EXPECT_EQ(values["autoscaler"]["extraEnv"].Serialize(), R"([{"name":"MAX","value":"7"}])");
  EXPECT_EQ(
      values["provider"]["extraEnv"].Items().at(0)["valueFrom"]["secretKeyRef"]["key"].String(),
      "k");
  EXPECT_EQ(values["oci"].Serialize(), R"({"auth":"workload-identity","region":"iad"})");
  EXPECT_EQ(values["serviceAccount"].Serialize(), R"({"create":false,"name":"old"})");
  EXPECT_EQ(values["tolerations"].Serialize(),
            R"([{"key":"a","tolerationSeconds":5,"value":"true"}])");
  EXPECT_THAT(values["startupTaints"].Strings(), ElementsAre("a/b"));
  EXPECT_THAT(migration.unplaced, ElementsAre(HasSubstr("--leader-elect=false")));
}

TEST(Migrate, ListsWhatItCannotPlaceAsCommentsThatNoTextCanEnd) {
  const Migration migration = Must(MigrateContainer(
      R"yaml(args: ["--nodes=1:5:<id>\npaused: true", "--nodes=$(POOL)", --cloud-config=/c.ini, --expander=priority])yaml",
      "volumes: [{name: key, secret: {secretName: oci}}, {name: ini, configMap: {name: c}}], "));
  EXPECT_THAT(migration.unplaced,
              ElementsAre(HasSubstr("<id>"), HasSubstr("$(POOL)"), HasSubstr("--cloud-config"),
                          HasSubstr("autoscaler.priorities"), HasSubstr("the volume ini")));
  EXPECT_EQ(ValuesOf(migration)["oci"]["secretName"].String(), "oci");
  EXPECT_THAT(MigrateReport(migration).text, testing::Not(HasSubstr("\npaused")));
}

TEST(Migrate, TakesThePrioritiesFromTheirConfigMap) {
  const Migration migration =
      Must(MigrateContainer("args: [--expander=priority]", "",
                            "---\nmetadata: {name: cluster-autoscaler-priority-expander}\ndata: "
                            "{priorities: '10: [.*a]'}"));
  EXPECT_EQ(ValuesOf(migration)["autoscaler"]["priorities"].Serialize(), R"({"10":[".*a"]})");
}

TEST(Migrate, ReadsTheFlagsOfAPlainScript) {
  const Migration plain = Must(MigrateContainer(
      R"(command: [/bin/sh, -ec, "exec ./cluster-autoscaler \\\n --expendable-pods-priority-cutoff -20 --v=4\n"])"));
  EXPECT_THAT(ValuesOf(plain)["autoscaler"]["extraArgs"].Strings(),
              ElementsAre("--expendable-pods-priority-cutoff=-20", "--v=4"));
  const Migration other =
      Must(MigrateContainer("command: [bash, -c, './cluster-autoscaler $FLAGS']"));
  EXPECT_THAT(other.unplaced, testing::Contains(HasSubstr("a shell's script")));
}

TEST(Migrate, DiscoveryNeedsACompartment) {
  const std::string args = "args: ['--node-group-auto-discovery=nodepoolTags:a=b,max:3']";
  EXPECT_THAT(Must(MigrateContainer(args)).unplaced,
              testing::Contains(HasSubstr("add compartmentId")));
  EXPECT_THAT(ValuesOf(Must(MigrateContainer(
                  args + ", env: [{name: OCI_COMPARTMENT_ID, value: c}]")))["discovery"]
                  .Strings(),
              ElementsAre("nodepoolTags:a=b,max:3"));
}

TEST(Migrate, PassesOverNothingInSilence) {
  const Migration migration = Must(MigrateInTree(R"(
kind: DeploymentList
items:
- kind: Deployment
  metadata: {namespace: ops}
  spec:
    replicas: 0
    selector: {matchLabels: {app: old}}
    template:
      metadata: {labels: {app: old, team: a}}
      spec:
        dnsPolicy: Default
        securityContext: {runAsUser: 0}
        containers: [{image: cluster-autoscaler, env: [{name: OCI_CLI_AUTH, value: instance_principal}]}]
)",
                                                 "f.yaml"));
  EXPECT_FALSE(ValuesOf(migration)["autoscaler"]["replicas"].present());
  EXPECT_EQ(ValuesOf(migration)["podLabels"].Serialize(), R"({"team":"a"})");
  EXPECT_THAT(migration.unplaced,
              testing::IsSupersetOf({HasSubstr("OCI_CLI_AUTH"), HasSubstr("dnsPolicy")}));
  EXPECT_THAT(migration.notes,
              testing::IsSupersetOf({HasSubstr("namespace ops"), HasSubstr("securityContext")}));
}

TEST(Migrate, RefusesWhatIsNoAutoscalersDeployment) {
  EXPECT_THAT(Text(MigrateInTree("", "f.yaml")), HasSubstr("f.yaml has 0 Deployments"));
  EXPECT_THAT(Text(MigrateContainer("args: oops")),
              HasSubstr("f.yaml:4: spec.template.spec.containers[0].args: expected a list"));
  EXPECT_THAT(Text(MigrateContainer("resources: &loop {a: *loop}")), HasSubstr("less nesting"));
}

TEST(Migrate, KeepsAccentsOrNamesTheEncoding) {
  EXPECT_THAT(Must(MigrateContainer("args: [--user-agent=café]")).values.str(), HasSubstr("café"));
  EXPECT_THAT(Text(MigrateContainer("args: [--user-agent=caf\xE9]")),
              HasSubstr("f.yaml is not UTF-8"));
}

TEST(Migrate, RefusesArgumentsThatNoProgramCouldBeGiven) {
  std::string references;
  for (int i = 0; i < 100'000; ++i) references += "$(A)";
  EXPECT_THAT(
      Text(MigrateContainer(absl::StrCat(
          "args: ['", references, "'], env: [{name: A, value: ", std::string(1 << 20, 'x'), "}]"))),
      HasSubstr("over 2 MiB"));
}

TEST(Migrate, QuotesEveryKeyThatHelmMightTakeForSomethingElse) {
  for (const std::string key :
       {"1_000", "0x1F", "0o17", "1e3", "2024-01-01", "12:30", "y", "Null", "~"})
    EXPECT_EQ(AsYaml(base::JsonText::Object({{key, 1}})), "\"" + key + "\": 1\n");
  EXPECT_EQ(AsYaml(base::JsonText::Object({{"a.io/b-c", 1}})), "a.io/b-c: 1\n");
}

}  // namespace
}  // namespace provider
