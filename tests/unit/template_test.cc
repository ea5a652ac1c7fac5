#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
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
  // `encode` is a shell pipeline.
  void UserData(const std::string& text, const std::string& encode = "base64") {
    scratch_.Write("user-data", text);
    pool_.metadata["user_data"] = scratch_.Shell("<user-data " + encode);
  }
  void SelfManaged() { pool_.kind = PoolKind::kInstancePool; }
  std::string Config(const std::string& text) {
    const auto settings =
        LoadSettings({{{"insecure", {"true"}}, {"nodes", {"0:1:" + summary_.id.str()}}},
                      scratch_.Write("config.yaml", text)});
    if (settings.ok()) policy_.settings = *settings;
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
  EXPECT_THAT(Node().capacity["memory"], JustBelow(Quantity::Kibi(32859464)));
  EXPECT_THAT(Node().allocatable["memory"], JustBelow(Quantity::Kibi(29508936)));
  Use("VM.Standard.E5.Flex", 12, 24);
  EXPECT_EQ(Amounts("cpu"), "24/23763m");
  EXPECT_THAT(Node().capacity["memory"], JustBelow(Quantity::Kibi(24298008)));
  EXPECT_THAT(Node().allocatable["memory"], JustBelow(Quantity::Kibi(20947480)));
  EXPECT_EQ(Amounts("ephemeral-storage"), "37206272Ki/34289300219");
}

TEST_F(Template, MemoryIsJustBelowWhatOracleLinuxWasMeasuredToSee) {
  const std::map<int, int> mib_by_gb = {{8, 7644},   {12, 11669}, {16, 15698},  {28, 27628},
                                        {32, 31631}, {50, 49825}, {128, 128284}};
  for (const auto& [gb, mib] : mib_by_gb) {
    Use("VM.Standard.E4.Flex", 4, gb);
    EXPECT_THAT(Node().capacity["memory"], JustBelow(Quantity::Mebi(mib))) << gb;
  }
}

TEST_F(Template, OnlyAnOkeWorkerHasOkesReservationsAndLabels) {
  SelfManaged();
  EXPECT_EQ(Amounts("cpu"), "8/8");
  EXPECT_EQ(Amounts("memory"), "31560Mi/31460Mi");
  EXPECT_THAT(Node().labels, Not(Contains(Key(HasSubstr("oraclecloud")))));
  pool_.metadata["oke-initial-node-labels"] = "team=ml,tier=";
  EXPECT_EQ(Amounts("cpu"), "8/7803m");
  EXPECT_THAT(Node().labels, IsSupersetOf({Pair("team", "ml"), Pair("tier", ""),
                                           Pair("oci.oraclecloud.com/node.info.byon", "true")}));
}

TEST_F(Template, TheKubeletsOwnArgumentsWin) {
  pool_.metadata["kubelet-extra-args"] =
      "--kube-reserved=cpu=500m,memory=1Gi --system-reserved memory=512Mi,ephemeral-storage=1Gi "
      "--eviction-hard='memory.available<500Mi,nodefs.available<0%' --max-pods=58 "
      "--register-with-taints=a=b:NoSchedule,c:NoExecute --node-labels=x=y";
  EXPECT_EQ(Amounts("cpu"), "8/7400m");
  EXPECT_EQ(Amounts("memory"), "31560Mi/29524Mi");
  EXPECT_EQ(Amounts("ephemeral-storage"), "37206272Ki/36157696Ki");
  EXPECT_EQ(Amounts("pods"), "58/58");
  EXPECT_EQ(Node().taints, Must(ParseTaints("a=b:NoSchedule,c:NoExecute")));
  EXPECT_THAT(Node().labels, Contains(Pair("x", "y")));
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

// The layout of terraform-oci-oke's user data: gzipped MIME, with cloud-configs in JSON.
constexpr char kTerraformStyle[] = R"x(Content-Type: multipart/mixed; boundary="MIMEBOUNDARY"
MIME-Version: 1.0

--MIMEBOUNDARY
Content-Disposition: attachment; filename="10-growpart.yml"
Content-Transfer-Encoding: 7bit
Content-Type: text/cloud-config
Mime-Version: 1.0

{"bootcmd":["if test -x /usr/libexec/oci-growfs; then /usr/libexec/oci-growfs -y; fi"],"growpart":{"mode":"auto"}}
--MIMEBOUNDARY
Content-Type: text/x-shellscript

#!/usr/bin/env bash
TOKEN=s3cret
TAINTS="dedicated=ml:NoSchedule"
function join() { # it's the node's start
  local ca=$(base64 -w0 /etc/kubernetes/ca.crt)
  # --node-labels=commented=out
  bash /etc/oke/oke-install.sh --kubelet-ca-cert "${ca}" \
    --kubelet-extra-args "--register-with-taints=${TAINTS} --node-labels=team=ml"
}
echo "not run: --node-labels=printed=only"
join
--MIMEBOUNDARY--
)x";

TEST_F(Template, ReadsTerraformsUserDataHoweverItIsEncoded) {
  SelfManaged();
  pool_.boot_volume_gb = 500;
  EXPECT_THAT(Amounts("ephemeral-storage"), testing::StartsWith("37206272Ki/"));
  for (const char* encode : {"gzip | base64 -w0", "base64", "cat", "sed 's/$/\\r/' | gzip | base64",
                             "base64 | base64 -w0"}) {
    UserData(kTerraformStyle, encode);
    EXPECT_THAT(Amounts("ephemeral-storage"), testing::StartsWith("512628992Ki/")) << encode;
    EXPECT_EQ(Amounts("cpu"), "8/7803m");
    EXPECT_EQ(Node().taints, Must(ParseTaints("dedicated=ml:NoSchedule")));
    EXPECT_THAT(Node().labels, AllOf(Contains(Pair("team", "ml")), Not(Contains(Key("commented"))),
                                     Not(Contains(Key("printed")))));
    EXPECT_EQ(Warnings(), "");
  }
}

TEST_F(Template, ReadsTheUsualWaysOfJoiningK3sRke2AndKubeadm) {
  SelfManaged();
  const std::string config =
      "token: s3cret\nnode-label:\n  - team=ml\nnode-taint: "
      "[\"gpu=yes:NoSchedule\"]\nkubelet-arg:\n  - max-pods=200\n";
  scratch_.Write("config", config);
  const std::string write_file =
      "#cloud-config\nwrite_files:\n  - path: /etc/rancher/rke2/config.yaml\n";
  const std::vector<std::string> ways = {
      ("#!/bin/sh\ncurl -sfL $URL | K3S_TOKEN=s3cret sh -s - agent --node-label team=ml "
       "--node-taint 'gpu=yes:NoSchedule' --kubelet-arg=max-pods=200\n"),
      ("#!/bin/sh\nexport INSTALL_K3S_EXEC=\"agent --node-label=team=ml --node-taint "
       "gpu=yes:NoSchedule --kubelet-arg max-pods=200\"\nsh install.sh"),
      "#!/bin/bash\ncat <<'EOF' >/etc/rancher/rke2/config.yaml\n" + config +
          "EOF\nsystemctl start rke2-agent\n",
      "#!/bin/bash\nT=ml\ncat >config.yaml <<-END\n" +
          absl::StrReplaceAll(config, {{"=ml", "=$T"}}) + "END\n",
      write_file + "    content: |\n      " + absl::StrReplaceAll(config, {{"\n", "\n      "}}),
      write_file +
          "    encoding: gz+b64\n    content: " + scratch_.Shell("gzip <config | base64 -w0"),
      ("#cloud-config\nruncmd:\n  - [k3s, agent, --node-label, team=ml]\n  - sh -c 'k3s agent "
       "--node-taint gpu=yes:NoSchedule --kubelet-arg max-pods=200'\n"),
      ("#!/bin/sh\necho 'KUBELET_EXTRA_ARGS=--node-labels=team=ml "
       "--register-with-taints=gpu=yes:NoSchedule --max-pods=200' >/etc/default/kubelet"),
      R"(#!/bin/sh
cat >join.yaml <<EOF
kind: JoinConfiguration
nodeRegistration:
  kubeletExtraArgs: [{name: node-labels, value: team=ml}]
  taints: [{key: gpu, value: "yes", effect: NoSchedule}]
---
kind: KubeletConfiguration
maxPods: 200
EOF
)"};
  for (const std::string& way : ways) {
    UserData(way);
    EXPECT_THAT(Node().labels, Contains(Pair("team", "ml"))) << way;
    EXPECT_EQ(Node().taints, Must(ParseTaints("gpu=yes:NoSchedule"))) << way;
    EXPECT_EQ(Amounts("pods"), "200/200") << way;
    EXPECT_EQ(Amounts("cpu"), "8/8") << way;
    EXPECT_EQ(Warnings(), "") << way;
  }
}

TEST_F(Template, PromisesNoLabelThatIsDecidedAtBootAndNeverQuotesUserData) {
  SelfManaged();
  UserData(
      "#!/bin/sh\nk3s agent --node-label=sure=1,zone=$(cat s3cret),bad=s3cret! \n"
      "[ -e /dev/nvidia0 ] && k3s agent --node-label gpu=yes --kubelet-arg max-pods=250\n"
      "if lspci | grep -q NVIDIA; then\n k3s agent --node-label gpu=on --node-taint "
      "g:NoSchedule\nfi\n");
  EXPECT_THAT(Node().labels,
              AllOf(Contains(Key("sure")), Not(Contains(Key("zone"))), Not(Contains(Key("gpu")))));
  EXPECT_EQ(Amounts("pods"), "110/110");
  EXPECT_EQ(Node().taints.size(), 1);
  EXPECT_THAT(Warnings(), AllOf(HasSubstr("could not be inferred"), Not(HasSubstr("s3cret"))));
}

TEST_F(Template, SaysSoWhenUserDataIsOpaqueBrokenOrEndless) {
  std::string aliases = "#cloud-config\na0: &a0 [x, x]\n";
  std::string doubling = "#!/bin/sh\nA='--x --y'\n";
  for (int i = 1; i < 60; ++i) {
    const std::string last = "*a" + std::to_string(i - 1) + ", ";
    absl::StrAppend(&aliases, "a", i, ": &a", i, " [", last, last, last, last, "x]\n");
    doubling += "A=\"$A $A\"\n";
  }
  const std::vector<std::pair<std::string, std::string>> inputs = {
      {"#!/bin/sh\ncurl $URL/join?token=s3cret | sh", "base64"},
      {"#cloud-config\n{s3cret: [", "base64"},
      {"s3cret s3cret", "gzip | head -c 15 | base64"},
      {"", "head -c 50000000 /dev/zero | gzip | base64"},
      {aliases, "base64"},
      {"#!/bin/sh\ncat >a.csv <<E\n\"a\",\"b\"\nE\n", "base64"},
      {doubling, "base64"}};
  for (const auto& [text, encode] : inputs) {
    UserData(text, encode);
    EXPECT_THAT(Warnings(), AllOf(HasSubstr("nothing could be inferred"), Not(HasSubstr("s3cret"))))
        << text;
  }
}

TEST_F(Template, HasTheTopologyAndOkesLabels) {
  pool_.placements[0] = {"Uocm:US-ASHBURN-AD-2", {"FAULT-DOMAIN-3"}, true};
  pool_.kubernetes_version = "v1.31.1";
  pool_.initial_labels = {{"name", "a"}};
  EXPECT_THAT(
      Node().labels,
      IsSupersetOf({Pair("topology.kubernetes.io/zone", "US-ASHBURN-AD-2"),
                    Pair("topology.kubernetes.io/region", "iad"),
                    Pair("node.kubernetes.io/instance-type", "VM.Standard.E4.Flex"),
                    Pair("kubernetes.io/os", "linux"),
                    Pair("oci.oraclecloud.com/fault-domain", "FAULT-DOMAIN-3"),
                    Pair("node.info/kubeletVersion", "v1.31"),
                    Pair("oci.oraclecloud.com/oke-is-preemptible", "true"), Pair("name", "a")}));
  EXPECT_EQ(Warnings(), "");

  pool_.placements.push_back({"Uocm:US-ASHBURN-AD-1"});
  const Labels labels = Node().labels;
  std::swap(pool_.placements[0], pool_.placements[1]);
  EXPECT_EQ(Node().labels, labels);
  EXPECT_THAT(labels, AllOf(Not(Contains(Key(HasSubstr("fault-domain")))),
                            Not(Contains(Key(HasSubstr("preemptible"))))));
  EXPECT_EQ(Node().taints,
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
  EXPECT_THAT(Node().labels, AllOf(Contains(Pair("tier", "batch")), Not(Contains(Key("fine")))));
  EXPECT_EQ(Node().taints, Must(ParseTaints("dedicated=ml:NoSchedule")));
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
  EXPECT_THAT(Node().labels,
              IsSupersetOf({Pair("a", "tag"), Pair("b", "default"), Pair("c", "named")}));
  EXPECT_EQ(Amounts("cpu"), "8/7");
  EXPECT_EQ(Amounts("memory"), "31Gi/31644Mi");
  EXPECT_EQ(Node().taints.size(), 1);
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
