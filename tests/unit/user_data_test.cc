#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/support/scratch.h"
#include "tests/unit/pool_fixture.h"

namespace provider {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Key;
using testing::Not;
using testing::Pair;
using testing_support::Must;

class BootScript : public PoolFixture {
 protected:
  // `encode` is a shell pipeline.
  void UserData(const std::string& text, const std::string& encode = "base64") {
    scratch_.Write("user-data", text);
    pool_.metadata["user_data"] = scratch_.Shell("<user-data " + encode);
  }
  void Script(const std::string& text) { UserData("#!/bin/bash\n" + text + "\n"); }

  const testing_support::Scratch scratch_;
};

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

TEST_F(BootScript, ReadsTerraformsUserDataHoweverItIsEncoded) {
  SelfManaged();
  pool_.boot_volume_gb = 500;
  EXPECT_THAT(Amounts("ephemeral-storage"), testing::StartsWith("33740664Ki/"));
  for (const char* encode : {"gzip | base64 -w0", "base64", "cat", "sed 's/$/\\r/' | gzip | base64",
                             "base64 | base64 -w0"}) {
    UserData(kTerraformStyle, encode);
    EXPECT_THAT(Amounts("ephemeral-storage"), testing::StartsWith("512628992Ki/")) << encode;
    EXPECT_EQ(Amounts("cpu"), "8/7803m");
    EXPECT_EQ(NewNode().taints, Must(ParseTaints("dedicated=ml:NoSchedule")));
    EXPECT_THAT(NewNode().labels,
                AllOf(Contains(Pair("team", "ml")), Not(Contains(Key("commented"))),
                      Not(Contains(Key("printed")))));
    EXPECT_EQ(Warnings(), "");
  }
}

TEST_F(BootScript, ReadsTheUsualWaysOfJoiningK3sRke2AndKubeadm) {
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
    EXPECT_THAT(NewNode().labels, Contains(Pair("team", "ml"))) << way;
    EXPECT_EQ(NewNode().taints, Must(ParseTaints("gpu=yes:NoSchedule"))) << way;
    EXPECT_EQ(Amounts("pods"), "200/200") << way;
    EXPECT_EQ(Amounts("cpu"), "8/8") << way;
    EXPECT_EQ(Warnings(), "") << way;
  }
}

TEST_F(BootScript, PromisesNoLabelThatIsDecidedAtBootAndNeverQuotesUserData) {
  SelfManaged();
  UserData(
      "#!/bin/sh\nk3s agent --node-label=sure=1,zone=$(cat s3cret),bad=s3cret! \n"
      "[ -e /dev/nvidia0 ] && k3s agent --node-label gpu=yes --kubelet-arg max-pods=250\n"
      "if lspci | grep -q NVIDIA; then\n k3s agent --node-label gpu=on --node-taint "
      "g:NoSchedule\nfi\n");
  EXPECT_THAT(NewNode().labels,
              AllOf(Contains(Key("sure")), Not(Contains(Key("zone"))), Not(Contains(Key("gpu")))));
  EXPECT_EQ(Amounts("pods"), "110/110");
  EXPECT_EQ(NewNode().taints.size(), 1);
  EXPECT_THAT(Warnings(), AllOf(HasSubstr("could not be inferred"), Not(HasSubstr("s3cret"))));
}

TEST_F(BootScript, SaysSoWhenUserDataIsOpaqueBrokenOrEndless) {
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

TEST_F(BootScript, FindsLabelsAndTaintsHoweverAScriptAssemblesThem) {
  SelfManaged();
  for (
      const char* script :
      {R"(echo 'ARGS=--node-labels=x=y --register-with-taints=a=b:NoSchedule' | sudo tee /etc/k)",
       R"(sudo tee -a 20.conf >/dev/null <<END
[Service]
Environment="ARGS=--register-with-taints=a=b:NoSchedule"
Environment="MORE=--node-labels=x=y --v=2"
END)",
       R"(A="--node-label x=y"; A+=" --node-taint"; A+=" a=b:NoSchedule"; k3s agent $A 2>&1)",
       R"(C=config.yaml; echo "node-label: [x=y]" >$C; echo "node-taint:" >>$C
if [ -n "$IP" ]; then echo "  - a=b:NoSchedule" >>$C; fi)",
       R"(printf "node-label:\n  - %s\nnode-taint:\n" x=y >c; printf '  - %s\n' a=b:NoSchedule >>c)",
       R"(cat <<END | tee c
node-label: [x=y]
END
echo -e "node-taint:\n  - a=b:NoSchedule" | tee -a c)",
       R"(echo -e "node-label: [x=y]\nnode-taint: [a=b:NoSchedule]" >"$CONFIG"; echo done >"$LOG")",
       R"(A="--node-label x=y"; [ -e /gpu ] && A="$A --node-taint a=b:NoSchedule"; k3s agent $A)",
       R"(join() { k3s agent --node-label x=y --node-taint a=b:NoSchedule; }
function main { if true; then if true; then :; fi; fi; retry 3 join; }
[ -e /done ] && { echo again; }
main "$@")"}) {
    Script(script);
    EXPECT_THAT(NewNode().labels, Contains(Pair("x", "y"))) << script;
    EXPECT_EQ(NewNode().taints, Must(ParseTaints("a=b:NoSchedule"))) << script;
    EXPECT_EQ(Warnings(), "") << script;
  }
}

TEST_F(BootScript, PromisesNoLabelThatMayNotBeSet) {
  SelfManaged();
  for (const char* script :
       {"[ -e /gpu ] &&\n  k3s agent --node-label gpu=yes",
        "[ -e /gpu ] && {\n  true\n  k3s agent --node-label gpu=yes\n}",
        "[ -e /gpu ] && (true; k3s agent --node-label gpu=yes)",
        "command -v nvidia-smi >/dev/null 2>&1 && k3s agent --node-label gpu=yes",
        "gpu() {\n  k3s agent --node-label gpu=yes\n}\nif [ -e /gpu ]; then gpu; fi",
        "gpu() { L=gpu=yes; }\n[ -e /gpu ] && gpu\nk3s agent --node-label $L",
        "G='--node-label gpu=yes'\nif [ -e /gpu ]; then k3s agent $G; fi",
        "if true; then if true; then :; fi; k3s agent --node-label gpu=yes; fi",
        "case $S in\n  GPU*) true ;;\n  *) k3s agent --node-label gpu=yes ;;\nesac",
        "k3s --node-label gpu=no\n[ -e /gpu ] && k3s --node-label gpu=yes",
        "echo 'try --node-label gpu=yes' >&2; echo '--node-label gpu=yes' >/dev/console"}) {
    Script(script);
    EXPECT_THAT(NewNode().labels, Not(Contains(Key("gpu")))) << script;
    EXPECT_THAT(Warnings(), HasSubstr("inferred")) << script;
  }
}

TEST_F(BootScript, OfConditionalLimitsTheStrictestCounts) {
  const auto either = [&](const char* one, const char* other) {
    Script(
        absl::StrCat("if [ -e /x ]; then oke-init.sh ", one, "; else oke-init.sh ", other, "; fi"));
    EXPECT_THAT(Warnings(), HasSubstr("conditional"));
  };
  pool_.vcn_native = true;
  either("--kube-reserved=memory=256Mi --max-pods=100 --eviction-hard='memory.available<0%'", "");
  EXPECT_EQ(Amounts("memory"), "31560Mi/27714Mi");
  EXPECT_EQ(Amounts("pods"), "31/31");
  either("--kube-reserved=memory=8Gi --max-pods=20 --reserved-cpus=0-1",
         "--kube-reserved=memory=1Gi --max-pods=25");
  EXPECT_EQ(Amounts("memory"), "31560Mi/23168Mi");
  EXPECT_EQ(Amounts("pods"), "20/20");
  EXPECT_EQ(Amounts("cpu"), "8/6");
}

TEST_F(BootScript, ATaintThatIsMentionedAndNotUnderstoodGetsAWarning) {
  Script("oke-init.sh # none\n# kubectl taint node $H old:NoSchedule");
  EXPECT_EQ(Warnings(), "");
  Script("oke-init.sh\nkubectl taint node $H a=b:NoSchedule");
  EXPECT_THAT(Warnings(), HasSubstr("could not be inferred"));
}

TEST_F(BootScript, TheRootCountsAsGrownOnlyIfTheKubeletMeasuresItAfterwards) {
  pool_.boot_volume_gb = 500;
  for (const char* script :
       {"oci-growfs -y\nbash /var/run/oke-init.sh",
        ("curl $U/oke_init_script | base64 --decode >/var/run/oke-init.sh\n"
         "/usr/libexec/oci-growfs -y\nbash /var/run/oke-init.sh"),
        "bash /var/run/oke-init.sh\nsudo oci-growfs -y\nsudo systemctl restart kubelet.service",
        "echo y | /usr/libexec/oci-growfs\noke-init.sh",
        "yes | sudo /usr/libexec/oci-growfs\noke-init.sh",
        "echo \"y\" | /usr/libexec/oci-growfs >/var/log/grow 2>&1\noke-init.sh",
        "growpart /dev/sda 3 && xfs_growfs /\noke-init.sh",
        "bash /opt/prepare.sh; oci-growfs -y; oke-init.sh",
        "join() { oke-init.sh; }\noci-growfs -y\njoin",
        "[ -e /done ] && exit 0\noci-growfs -y || true\noke-init.sh"}) {
    Script(script);
    EXPECT_THAT(Amounts("ephemeral-storage"), testing::StartsWith("512628992Ki/")) << script;
    EXPECT_EQ(Warnings(), "") << script;
  }
  for (const auto& [script, warns] :
       {std::pair("bash /var/run/oke-init.sh\n/usr/libexec/oci-growfs -y", true),
        {"grow() { oci-growfs -y; }\noke-init.sh\ngrow", true},
        {"if [ -e /big ]; then oci-growfs -y; fi\noke-init.sh", true},
        {"oke-init.sh\noci-growfs -y\n[ -e /x ] && systemctl restart kubelet", true},
        {"oke-init.sh\nexit 0\noci-growfs -y\nsystemctl restart kubelet", false},
        {"growpart /dev/sda 3\noke-init.sh", true},
        {"curl $U/oke_init_script >/tmp/init.sh; bash /tmp/init.sh; oci-growfs -y", true},
        {"growpart /dev/sda 3; lvextend -r -L +10G /dev/ocivolume/oled; oke-init.sh", true},
        {"curl $U | TOKEN=x sh -; oci-growfs -y", true},
        {"growpart $D 1; resize2fs ${D}1; oke-init.sh", true},
        {"growpart /dev/sdb 1; resize2fs /dev/sdb1\noke-init.sh", true},
        {"echo run oci-growfs -y\noke-init.sh", false}}) {
    Script(script);
    EXPECT_THAT(Amounts("ephemeral-storage"), testing::StartsWith("33740664Ki/")) << script;
    EXPECT_EQ(Warnings().find("may not grow the root") != std::string::npos, warns) << script;
  }
  UserData(
      "#cloud-config\nruncmd: [oke-init.sh, /grow]\nwrite_files: [{path: /grow, content: "
      "oci-growfs -y}]");
  EXPECT_THAT(Amounts("ephemeral-storage"), testing::StartsWith("33740664Ki/"));
  UserData("#cloud-config\nruncmd: [oke-init.sh]\nbootcmd: [oci-growfs -y]");
  EXPECT_THAT(Amounts("ephemeral-storage"), testing::StartsWith("512628992Ki/"));
}

// The figures are of Nodes and machines that their users published.
TEST_F(BootScript, TheImageDecidesTheRootsSize) {
  const auto kibi = [&] { return NewNode().capacity["ephemeral-storage"].units() / 1024; };
  pool_.boot_volume_gb = 128;
  for (const ocisdk::Image& ubuntu :
       {ocisdk::Image{"", "Canonical Ubuntu", "24.04"},
        {"ubuntu-amd64-minimal-24.04-noble-v20250604.1-OKE-1.32.1", "Custom", "Custom"}}) {
    pool_.image = ubuntu;
    EXPECT_THAT(kibi(), AllOf(testing::Le(129'886'128), testing::Ge(129'886'128 / 100 * 93)));
  }
  UserData("#cloud-config\ngrowpart: {mode: 'off'}");
  EXPECT_LT(kibi(), 4 << 20);
  Script("oke-init.sh");
  pool_.image = {"", "Oracle Linux", "8"};
  EXPECT_EQ(kibi(), 33'740'664);
  pool_.image = {"Oracle-Linux-9.5-2025.05.19-0-OKE-1.33.0"};
  EXPECT_EQ(kibi(), 30'867'456);
  pool_.boot_volume_gb = 200;
  Script("oci-growfs -y; oke-init.sh");
  // df rounds up.
  EXPECT_THAT(kibi(), AllOf(testing::Gt(182 << 20), testing::Le(183 << 20)));
}

TEST_F(BootScript, ReadsOkesBootstrapAndTalos) {
  SelfManaged();
  Script(
      "docker run --label other=1 x\noke bootstrap --ca $CA \\\n  --label team=ml "
      "--label=tier=batch");
  EXPECT_THAT(NewNode().labels, AllOf(Contains(Pair("team", "ml")), Contains(Pair("tier", "batch")),
                                      Not(Contains(Key("other")))));
  UserData(R"(version: v1alpha1
machine:
  type: worker
  kubelet:
    extraArgs: {max-pods: "200", register-with-taints: "gpu=yes:NoSchedule"}
    extraConfig: {systemReserved: {cpu: 500m}}
  nodeLabels:
    team: talos
  nodeTaints:
    ignored: "true:NoSchedule"
)");
  EXPECT_THAT(NewNode().labels, Contains(Pair("team", "talos")));
  EXPECT_EQ(NewNode().taints, Must(ParseTaints("gpu=yes:NoSchedule")));
  EXPECT_EQ(Amounts("pods"), "200/200");
  EXPECT_EQ(Amounts("cpu"), "8/7500m");
  EXPECT_EQ(Warnings(), "");
}

TEST_F(BootScript, NamesTheSettingsThatItDoesNotFollow) {
  for (const auto& [script, name] :
       {std::pair("sysctl -w vm.nr_hugepages=4096", "nr_hugepages"),
        {"echo 4096 > /proc/sys/vm/nr_hugepages", "nr_hugepages"},
        {"echo 4096 | tee /sys/kernel/mm/hugepages/hugepages-2048kB/nr_hugepages", "nr_hugepages"},
        {"grubby --update-kernel=ALL --args='hugepagesz=1G hugepages=8'", "hugepages"},
        {"jq '.maxPods = 50' /etc/kubernetes/kubelet-config.json >/tmp/k", "maxPods"},
        {"jq '.maxPods = 50 | .kubeReserved.cpu = \"1\"' $F | sponge $F", "kubeReserved"}}) {
    Script(absl::StrCat(script, "\noke-init.sh"));
    EXPECT_THAT(Warnings(), AllOf(HasSubstr(absl::StrCat("sets ", name)),
                                  HasSubstr("learnt from the first Node")))
        << script;
  }
  Script("# sysctl -w vm.nr_hugepages=4096\ncurl $U | jq .shape\noke-init.sh");
  EXPECT_EQ(Warnings(), "");
}

}  // namespace
}  // namespace provider
