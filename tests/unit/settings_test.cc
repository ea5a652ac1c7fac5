#include "provider/cli/flags.h"
#include "provider/config/discovery.h"
#include "tests/support/scratch.h"
#include "tests/support/status.h"

namespace provider {
namespace {

using testing::HasSubstr;
using testing_support::Must;
using testing_support::Text;

absl::StatusOr<CommandLine> Parse(std::vector<std::string> arguments) {
  arguments.emplace_back("--nodes=1:5:ocid1.nodepool.oc1.iad.a");
  return ParseCommandLine(arguments, {});
}

TEST(Flags, ReadPoolsOfBothKinds) {
  const Settings settings =
      Must(Parse({"--address=[::1]:9", "--nodes", "0:3:ocid1.instancepool.oc1.iad.b", "--v=4"}))
          .settings;
  ASSERT_EQ(settings.pools.size(), 2);
  EXPECT_THAT(settings.pools[0],
              testing::FieldsAre(ocisdk::PoolId("ocid1.instancepool.oc1.iad.b"), 0, 3));
  EXPECT_EQ(settings.address.port, 9);
  EXPECT_EQ(settings.verbosity, 4);
}

TEST(Flags, NameTheFlagTheValueAndTheFix) {
  const auto error = [](const char* flag) { return Text(Parse({"--insecure", flag})); };
  EXPECT_THAT(error("--nodes=1:x"), HasSubstr("--nodes: \"1:x\": expected min:max:ocid"));
  EXPECT_THAT(error("--nodes=5:1:ocid1.nodepool.oc1.iad.b"), HasSubstr("min <= max"));
  EXPECT_THAT(error("--nodes=0:1:ocid1.instance.oc1.iad.b"), HasSubstr("an instance pool's or"));
  EXPECT_THAT(error("--nodes=0:1:ocid1.nodepool.oc1.iad.a"), HasSubstr("named twice"));
  EXPECT_THAT(error("--address=8086"), HasSubstr("host:port"));
  EXPECT_THAT(error("--read-lag=5"), HasSubstr("with a unit"));
  EXPECT_THAT(error("--oci-endpoint=http://oci.example"), HasSubstr("only on loopback"));
  EXPECT_THAT(error("--oci-endpoint=http://127.0.0.1.example"), HasSubstr("only on loopback"));
  EXPECT_THAT(error("--typo"), HasSubstr("--typo"));
  EXPECT_THAT(Text(ParseCommandLine({"--insecure"}, {})), HasSubstr("no pools"));
}

TEST(Flags, AreClosedByDefault) {
  EXPECT_THAT(Text(Parse({})), HasSubstr("plaintext is served only on loopback"));
  EXPECT_THAT(Text(Parse({"--cert=a", "--key-cert=b"})), HasSubstr("needs all of"));
  EXPECT_EQ(Text(Parse({"--address=localhost:1"})), "OK");
  EXPECT_EQ(Text(Parse({"--insecure"})), "OK");
}

TEST(Flags, TakeAnEmptyValueAndAFalseSwitch) {
  const Settings settings = Must(Parse({"--gpu-label=", "--insecure", "--paused=false"})).settings;
  EXPECT_EQ(settings.gpu_label, "");
  EXPECT_FALSE(settings.paused);
}

TEST(Flags, TakeThePoolsAsTheAddOnSpellsThem) {
  const Settings settings =
      Must(Parse({"--insecure",
                  "--nodes=2:4:ocid1.nodepool.oc1.iad.b, 1:5:ocid1.nodepool.oc1.iad.c"}))
          .settings;
  ASSERT_EQ(settings.pools.size(), 3);
  EXPECT_THAT(settings.pools[1],
              testing::FieldsAre(ocisdk::PoolId("ocid1.nodepool.oc1.iad.c"), 1, 5));
  EXPECT_THAT(Text(Parse({"--insecure", "--nodes= , "})), HasSubstr("expected min:max:ocid"));
}

TEST(Flags, OfTheAutoscalerAreNamedAsSuch) {
  for (const char* flag : {"--cloud-provider=oci", "--scale-down-unneeded-time=5m",
                           "--expander=price", "--balance-similar-node-groups"})
    EXPECT_THAT(Text(Parse({"check", flag})), HasSubstr("is a flag of the cluster-autoscaler"))
        << flag;
  EXPECT_EQ(Text(Parse({"policy", "--check-capacity", "--cluster=ocid1.cluster.oc1.iad.a"})), "OK");
}

TEST(Flags, WinOverABadVariableThatTheyReplace) {
  const base::Environment environment({{"OCI_CLI_AUTH", "nonsense"},
                                       {"OCI_REFRESH_INTERVAL", "soon"},
                                       {"OCI_USE_WORKLOAD_IDENTITY", "perhaps"}});
  const auto parse = [&](const char* one, const char* other) {
    return Text(ParseCommandLine({"check", "--nodes=0:1:ocid1.nodepool.oc1.iad.a", one, other},
                                 environment));
  };
  EXPECT_EQ(parse("--auth=api-key", "--refresh-interval=1m"), "OK");
  EXPECT_THAT(parse("--auth=api-key", "--v=1"), HasSubstr("OCI_REFRESH_INTERVAL"));
  EXPECT_THAT(parse("--v=1", "--refresh-interval=1m"), HasSubstr("OCI_USE_WORKLOAD_IDENTITY"));
}

class AddOnDiscovery : public testing::Test {
 protected:
  void Add(const std::string& name, const std::string& cluster, const ocisdk::Tags& tags) {
    pools_.push_back({ocisdk::PoolId("ocid1.nodepool.oc1.iad." + name),
                      {},
                      ocisdk::ClusterId(cluster),
                      name,
                      tags});
  }
  size_t Choose() {
    const DiscoverySpec spec = Must(ParseDiscoverySpec(
        "compartmentId:ocid1.compartment.oc1..a, nodepoolTags: scale=true,min:1,max:5"));
    warnings_.clear();
    return ChoosePools({.discovery = {spec}}, {{{spec.kind, spec.compartment}, pools_}}, warnings_)
        .size();
  }

  std::vector<PoolSummary> pools_;
  std::set<std::string> warnings_;
};

TEST_F(AddOnDiscovery, WorksWithoutAClusterOnlyWhileOneCanBeMeant) {
  Add("a", "prod", {{"scale", "true"}});
  EXPECT_EQ(Choose(), 1);
  EXPECT_THAT(warnings_, testing::IsEmpty());
  Add("b", "test", {});
  EXPECT_EQ(Choose(), 1);
  EXPECT_THAT(warnings_, testing::ElementsAre(HasSubstr("taken to mean clusterId:prod")));
  Add("c", "test", {{"scale", "true"}});
  EXPECT_EQ(Choose(), 0);
  EXPECT_THAT(warnings_, testing::ElementsAre(
                             testing::AllOf(HasSubstr("add-on supplied"),
                                            HasSubstr("add clusterId:prod or clusterId:test"))));
}

TEST_F(AddOnDiscovery, ShowsNearMisses) {
  Add("right", "prod", {{"scale", "true"}});
  Add("capital", "prod", {{"Scale", "True"}});
  Add("other", "prod", {{"scale", "false"}});
  EXPECT_EQ(Choose(), 1);
  EXPECT_THAT(warnings_, testing::ElementsAre(testing::ContainsRegex(
                             "misses capital .*\"Scale=True\", not \"scale=true\"")));
}

TEST_F(AddOnDiscovery, NamesThePoolThatAPriorityPatternMayHaveMeant) {
  pools_.push_back({.id = ocisdk::PoolId("ocid1.nodepool.oc1.iad.aaaa"), .name = "spot-1"});
  EXPECT_THAT(UnusedPriorities({".*spot.*", "aaaa", "("}, pools_),
              testing::ElementsAre(HasSubstr("for spot-1 write ocid1.nodepool.oc1.iad.aaaa"),
                                   HasSubstr("no regular expression")));
}

class Files : public testing::Test {
 protected:
  absl::StatusOr<Settings> Load(const std::string& ini, const std::string& yaml = "") {
    sources_.ini_file = scratch_.Write("cloud.ini", ini);
    sources_.yaml_file = scratch_.Write("config.yaml", yaml);
    return LoadSettings(sources_);
  }

  const testing_support::Scratch scratch_;
  SettingsSources sources_{
      .flags = {{"insecure", {"true"}}, {"nodes", {"0:1:ocid1.nodepool.oc1.iad.a"}}}};
};

TEST_F(Files, TextThatWasAlreadyReadCountsInThePlaceOfAFileThatIsBeingRewritten) {
  sources_.yaml_text = "v: 3";
  EXPECT_EQ(Must(Load("", "v: [")).verbosity, 3);
}

TEST_F(Files, AFlagBeatsYamlBeatsIniBeatsTheEnvironment) {
  sources_.environment = base::Environment({{"OCI_REGION", "env"},
                                            {"OCI_USE_WORKLOAD_IDENTITY", "true"},
                                            {"OCI_REFRESH_INTERVAL", "90s"}});
  const std::string ini = "[Global]\nregion = ini\nuse-instance-principals = true";
  EXPECT_EQ(Must(Load("")).region, "env");
  EXPECT_EQ(Must(Load("")).auth, Auth::kWorkloadIdentity);
  EXPECT_EQ(Must(Load(ini)).region, "ini");
  EXPECT_EQ(Must(Load(ini)).auth, Auth::kInstancePrincipal);
  EXPECT_EQ(Must(Load(ini, "region: yaml")).region, "yaml");
  sources_.flags["region"] = {"flag"};
  const Settings settings =
      Must(Load(ini, "region: yaml\nnodes: ['0:1:ocid1.nodepool.oc1.iad.b']"));
  EXPECT_EQ(settings.region, "flag");
  EXPECT_EQ(settings.refresh_interval, absl::Seconds(90));
  EXPECT_THAT(settings.pools, testing::ElementsAre(testing::FieldsAre(
                                  ocisdk::PoolId("ocid1.nodepool.oc1.iad.a"), 0, 1)));
}

TEST_F(Files, TheInTreeVariablesWorkAndABlankIniValueLeavesThem) {
  sources_.environment = base::Environment({{"OCI_COMPARTMENT_ID", "ocid1.compartment.oc1..c"},
                                            {"OKE_USE_INSTANCE_PRINCIPAL", "true"},
                                            {"OKE_HOST_OVERRIDE", "https://oke.invalid"},
                                            {"OCI_DEFAULT_CERTS_PATH", "/ca.pem"}});
  const Settings settings = Must(Load("[Global]\ncompartment-id =\nuse-instance-principals ="));
  EXPECT_EQ(settings.compartment.str(), "ocid1.compartment.oc1..c");
  EXPECT_EQ(settings.auth, Auth::kInstancePrincipal);
  EXPECT_EQ(settings.oke_endpoint.value().host, "oke.invalid");
  EXPECT_EQ(settings.oci_ca_file, "/ca.pem");
  EXPECT_THAT(Text(Load("[Global]\nregoin =")), HasSubstr("unknown key"));
}

TEST_F(Files, MeanTheSameHoweverTheyWereSaved) {
  const Settings settings = Must(Load(
      "\xEF\xBB\xBF; note\r\n[ GLOBAL ]\r\n  Region = \"iad\" # ours\r\nREFRESH-INTERVAL=2m \r\n",
      "\xEF\xBB\xBF---\r\n# note\r\npaused: Yes  \r\nreadLag: '5s' # ours\r\n"));
  EXPECT_EQ(settings.region, "iad");
  EXPECT_EQ(settings.refresh_interval, absl::Minutes(2));
  EXPECT_TRUE(settings.paused);
  EXPECT_EQ(settings.read_lag, absl::Seconds(5));
}

TEST_F(Files, AMistakeNamesFileLineAndFix) {
  EXPECT_THAT(Text(Load("[Global]\nregoin=iad")),
              HasSubstr("cloud.ini:2: regoin: unknown key; did you mean region?"));
  EXPECT_THAT(Text(Load("", "\ngpu-label: a")),
              HasSubstr("config.yaml:2: gpu-label: unknown key; did you mean gpuLabel?"));
  EXPECT_THAT(Text(Load("", "nodes: 0:1:x")), HasSubstr("config.yaml:1: nodes: expected a list"));
  EXPECT_THAT(Text(Load("", "nodes:\n - 0:1:ocid1.nodepool.oc1.iad.b\n - oops")),
              HasSubstr("config.yaml:3: nodes[1]: \"oops\""));
  sources_.environment = base::Environment({{"OCI_USE_INSTANCE_PRINCIPAL", "ture"}, {"A", "b"}});
  EXPECT_THAT(Text(Load("")), HasSubstr("OCI_USE_INSTANCE_PRINCIPAL: expected true or false"));
}

TEST(Example, Loads) {
  const Settings settings = Must(LoadSettings({.yaml_file = SOURCE_DIR "/examples/config.yaml"}));
  EXPECT_EQ(settings.pools.size(), 1);
  EXPECT_EQ(settings.discovery.size(), 2);
  EXPECT_EQ(settings.rules.size(), 4);
}

TEST(Discovery, RefusesASpecThatCouldMatchTooMuch) {
  for (const char* spec :
       {"compartmentId:ocid1.compartment.oc1..c,min:0,max:1", "instancepoolTags:a,max:1",
        "instancepoolTags:&,max:1", "instancepoolTags:a=b", "instancepoolTags:a=b,min:2,max:1",
        "instancepoolTags:a=b,max:1,clusterId:ocid1.cluster.oc1.iad.k",
        "instancepoolTags:a=b,max:1,max:2"}) {
    EXPECT_FALSE(ParseDiscoverySpec(spec).ok()) << spec;
  }
  EXPECT_EQ(Must(ParseDiscoverySpec("instancepoolTags:ns.k=a:b&c=d,max:1")).tags,
            (ocisdk::Tags{{"ns.k", "a:b"}, {"c", "d"}}));
}

TEST(Discovery, ABadSizeTagSpoilsOnlyItself) {
  const ocisdk::PoolId id("ocid1.instancepool.oc1.iad.a");
  const Settings settings{
      .discovery = {Must(ParseDiscoverySpec("instancepoolTags:a=b,min:1,max:5"))}};
  std::set<std::string> warnings;
  const auto limits = [&](const char* min, const char* max) {
    const PoolSummary pool{.id = id, .tags = {{"a", "b"}, {"minSize", min}, {"maxSize", max}}};
    const PoolSpec spec =
        ChoosePools(settings, {{{PoolKind::kInstancePool, {}}, {pool}}}, warnings).at(id);
    return std::pair(spec.min, spec.max);
  };
  EXPECT_EQ(limits("two", "9"), std::pair(1, 9));
  EXPECT_EQ(limits("7", "3"), std::pair(3, 3));
  EXPECT_EQ(warnings.size(), 2);
  EXPECT_EQ(limits("", "0"), std::pair(0, 0));
}

TEST(Discovery, TheLastSpecThatMatchesGivesTheLimits) {
  const Settings settings{
      .discovery = {Must(ParseDiscoverySpec("instancepoolTags:a=b,min:0,max:50")),
                    Must(ParseDiscoverySpec("instancepoolTags:c=d,min:0,max:3"))}};
  const PoolSummary pool{.id = ocisdk::PoolId("ocid1.instancepool.oc1.iad.a"),
                         .tags = {{"a", "b"}, {"c", "d"}}};
  std::set<std::string> warnings;
  EXPECT_EQ(
      ChoosePools(settings, {{{PoolKind::kInstancePool, {}}, {pool}}}, warnings).at(pool.id).max,
      3);
}

}  // namespace
}  // namespace provider
