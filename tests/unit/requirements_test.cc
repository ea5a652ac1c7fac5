// Families that are declared by requirements, and what they put on their nodes.
#include "absl/strings/escaping.h"
#include "provider/families/taints.h"
#include "tests/unit/family_fixture.h"

namespace provider {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing_support::Must;
using testing_support::Text;

class ByRequirements : public Family {};

TEST(Ladder, HasFourRungsToADoublingAndTheEndsOfTheRange) {
  std::set<double> ocpus;
  std::vector<double> memories;
  for (const ocisdk::ShapeConfig& size : SizesFor({.cpus = {3, 50}, .gb_per_cpu = {1, 7}}, 2)) {
    ocpus.insert(size.ocpus.value_or(0));
    if (size.ocpus == 4) memories.push_back(size.memory_gb.value_or(0));
  }
  EXPECT_THAT(ocpus, ElementsAre(2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 25));
  EXPECT_THAT(memories, ElementsAre(8, 12, 16, 20, 24, 28, 32, 40, 48, 56));
  EXPECT_EQ(SizesFor({}, 2).front().memory_gb, 4) << "2 GB would leave nothing for pods";
  EXPECT_TRUE(SizesFor({.cpus = {3, 3}}, 2).empty());
}

TEST_F(ByRequirements, AFewMembersStandAndAnyOtherCanBeMade) {
  const ResolvedFamily family = Plan("requirements: {}, capacity: [preemptible, on-demand]");
  EXPECT_THAT(family.left_out, testing::IsEmpty()) << "few regions have every series";
  EXPECT_EQ(family.members.size(), kMostStandingMembers);
  EXPECT_THAT(Ids(family),
              testing::IsSupersetOf({"general.e4-1x8-ad1", "general.e4-32x1024-ad2-preemptible"}));
  EXPECT_THAT(Ids(family), testing::Each(Not(HasSubstr(".a1-")))) << "the base is not Arm";
  const auto member = family.MakeMember("general.e4-7x42-ad2");
  ASSERT_NE(member, nullptr);
  EXPECT_EQ(member->copy(),
            Plan("sizes: [{ocpus: 7, memoryInGBs: 42}], domains: [2]").members.at(0).copy())
      << "so going from a list to requirements retires no pool of such a size";
  EXPECT_EQ(family.MakeMember("general.e4-9x36-ad1"), nullptr);
}

TEST_F(ByRequirements, SeriesAreTakenAsPeopleTypeThem) {
  const std::vector<std::string> clean = Ids(Plan("requirements: {series: [E4, A1]}"));
  EXPECT_THAT(clean, Contains("general.a1-2x8-ad1"));
  for (const char* series : {"[e4, a1]", "['E4, A1']", "[VM.Standard.E4.Flex, Standard.A1, E4]"})
    EXPECT_EQ(Ids(Plan(absl::StrCat("requirements: {series: ", series, "}"))), clean) << series;
  EXPECT_THAT(Plan("requirements: {series: [E4, E9]}").left_out,
              Contains(HasSubstr("VM.Standard.E9.Flex in PHX-AD-1: OCI does not offer it")));
  EXPECT_THAT(Plan("requirements: {series: [E4], architectures: [ARM64]}").left_out,
              ElementsAre(HasSubstr("E4.Flex: it is not of its architectures")));
  EXPECT_THAT(Ids(Plan("requirements: {cpus: {min: 96}}")), Contains("general.e4-48x384-ad1"));
  EXPECT_EQ(Ids(Plan("requirements: ")), Ids(Plan("requirements: {}")));
}

TEST_F(ByRequirements, MistakesAreNamed) {
  for (const auto& [entry, message] : std::map<std::string, std::string>{
           {"requirements: {cpus: {min: 8, max: 4}}",
            "requirements.cpus: expected 1 <= min <= max"},
           {"requirements: {series: [GPU.A10]}", "list others under shapes"},
           {"requirements: {architectures: [sparc]}", "expected amd64 or arm64"},
           {"requirements: {}, shapes: [VM.Standard.E4.Flex]", "either requirements, or shapes"},
           {"pruneAfter: 1h", "only a family with requirements"},
           {"sizes: [{ocpus: 1, memoryInGBs: 8, baseline: BASELINE_1_8}]", "cannot have burstable"},
           {"labels: {node-role.kubernetes.io/worker: ''}", "may not give itself that label"},
           {"taints: [team=shop]", "taints"},
           {"limits: {memory: 512}", "with its unit"},
           {"limits: {cpus: 4}", "cpu"}})
    EXPECT_THAT(Text(Load(entry).status()), HasSubstr(message)) << entry;
  for (const char* memory : {"2Ti", "2TB", "2048 GiB", "2048GB"})
    EXPECT_EQ(
        Must(Load(absl::StrCat("limits: {memory: ", memory, "}"))).families.at(0).limits.memory_gb,
        2048)
        << memory;
}

TEST_F(ByRequirements, AMemberIsAGroupWhileItIsListedOrInUse) {
  constexpr char kId[] = "general.e4-4x32-ad1";
  Resolve("requirements: {}, capacity: [on-demand]");
  EXPECT_THAT(Groups(), Not(HasSubstr(kId)));
  fleet_.short_list = {GroupId(kId), GroupId("general.nonsense"), GroupId("other.e4-4x32-ad1")};
  EXPECT_THAT(Groups(), testing::AllOf(HasSubstr("general.e4-4x32-ad1=<=5"),
                                       Not(HasSubstr("nonsense")), Not(HasSubstr("other"))));

  fleet_.short_list.clear();
  fleet_.groups.at(GroupId(kId)).target = 1;
  EXPECT_THAT(Groups(), HasSubstr(kId)) << "it is growing, and has no pool yet";

  fleet_.groups.clear();
  List("p", 2, fleet_.families.at("general").resolved->MakeMember(kId)->copy());
  EXPECT_THAT(Groups(), HasSubstr("general.e4-4x32-ad1=p<=5")) << "as after a restart";
  EXPECT_THAT(desired_.empty_pools, testing::IsEmpty());
  Listing().back().size = 0;
  EXPECT_THAT(Groups(), Not(HasSubstr(kId)));
  EXPECT_EQ(desired_.empty_pools.size(), 1);
}

TEST_F(ByRequirements, APoolOfAnOldCopyIsInDoubtUntilItHasBeenCompared) {
  Resolve("requirements: {}");
  List("p", 2, "v1:other");
  EXPECT_THAT(Groups(), HasSubstr("p=p<=0"));
  EXPECT_TRUE(desired_.families.at(0).to_compare);
  const auto compared = std::make_shared<ResolvedFamily>(*fleet_.families.at("general").resolved);
  compared->other_copies["general.e4-4x32-ad1"]["v1:other"] = false;
  fleet_.families.at("general").resolved = compared;
  EXPECT_THAT(Groups(), testing::AllOf(HasSubstr("p=p retired"), Not(HasSubstr("4x32"))));
}

TEST_F(ByRequirements, LabelsAndTaintsReachTheRequestAndTheTemplate) {
  ChangeBase(R"("user_data": "b2xk")", "");
  const MemberSpec plain = Plan("").members.at(0);
  const MemberSpec member =
      Plan("labels: {team: shop}, taints: ['team=shop:NoSchedule']").members.at(0);
  EXPECT_NE(member.copy(), plain.copy());
  EXPECT_THAT(member.request, HasSubstr(R"({"key":"team","value":"shop"})"));
  const NodeTemplate node = Must(BuildProfile(member.summary, member.description, config_).node);
  EXPECT_EQ(node.labels.at("team"), "shop");
  EXPECT_EQ(node.taints.at({"team", "NoSchedule"}), "shop");
}

constexpr char kFetch[] =
    "#!/bin/bash\ncurl --fail -L0 http://host/oke_init_script | base64 --decode "
    ">/var/run/oke-init.sh\n";

// The user data that a member would have, or the error.
std::string BootWithTaint(const std::string& script, const std::string& extra_args = "") {
  std::map<std::string, std::string> base = {{"user_data", absl::Base64Escape(script)},
                                             {"kubelet-extra-args", extra_args}};
  const auto changes = MetadataForTaints(base, {{{"team", "NoSchedule"}, "shop"}});
  if (!changes.ok()) return Text(changes.status());
  Overlay(base, *changes);
  std::string decoded;
  EXPECT_TRUE(absl::Base64Unescape(base.at("user_data"), &decoded));
  return decoded + base.at("kubelet-extra-args");
}

// The line is that of Oracle's page "Using Custom Cloud-init Initialization Scripts".
TEST(FamilyTaints, AreHandedToOkesScriptBesideTheBasesOwn) {
  EXPECT_THAT(BootWithTaint(""), HasSubstr("\nbash /var/run/oke-init.sh --kubelet-extra-args "
                                           "\"--register-with-taints=team=shop:NoSchedule\"\n"));
  EXPECT_THAT(BootWithTaint("", "--max-pods=50"),
              HasSubstr("\"--max-pods=50 --register-with-taints=team=shop:NoSchedule\""));
  EXPECT_THAT(BootWithTaint(absl::StrCat(
                  kFetch, "/usr/libexec/oci-growfs -y\nbash /var/run/oke-init.sh\necho done\n")),
              HasSubstr("-y\nbash /var/run/oke-init.sh --kubelet-extra-args "
                        "\"--register-with-taints=team=shop:NoSchedule\"\necho done\n"));
  EXPECT_THAT(
      BootWithTaint(absl::StrCat(
          kFetch,
          R"(bash /var/run/oke-init.sh --kubelet-extra-args "--register-with-taints=a=b:NoExecute --v=2")")),
      HasSubstr("--v=2 --register-with-taints=a=b:NoExecute,team=shop:NoSchedule\""));
  const std::string reads = absl::StrCat(kFetch,
                                         "bash /var/run/oke-init.sh --kubelet-extra-args \"$(curl "
                                         "http://host/metadata/kubelet-extra-args)\"\n");
  EXPECT_EQ(BootWithTaint(reads), reads + "--register-with-taints=team=shop:NoSchedule");
}

TEST(FamilyTaints, AreRefusedWhereTheBootIsNotKnownToApplyThem) {
  for (const std::string& script : std::vector<std::string>{
           "#cloud-config\nruncmd: [bash /var/run/oke-init.sh]\n", "#!/bin/bash\n/opt/join.sh\n",
           absl::StrCat(kFetch, "bash /var/run/oke-init.sh --kubelet-extra-args \"$ARGS\"\n"),
           absl::StrCat(kFetch, "if [ -f /x ]; then\nbash /var/run/oke-init.sh\nfi\n"),
           absl::StrCat(kFetch, "bash /var/run/oke-init.sh\nbash /var/run/oke-init.sh\n")})
    EXPECT_THAT(BootWithTaint(script), HasSubstr("is not known to apply the family's taints"))
        << script;
}

TEST(FamilyTaints, NeedNoValue) {
  EXPECT_EQ(Text(MetadataForTaints({}, {{{"dedicated", "NoSchedule"}, ""}}).status()), "OK");
}

TEST_F(ByRequirements, OfManyFamiliesEachKeepsASmallSizeOnDemand) {
  const ResolvedFamily family =
      Plan("requirements: {}, capacity: [preemptible, on-demand], domains: [1]");
  std::vector<double> ocpus;
  for (const Combination& member : StandingMembers(family.ladders, 3)) {
    EXPECT_FALSE(member.preemptible);
    ocpus.push_back(member.size.ocpus.value_or(0));
  }
  EXPECT_THAT(ocpus, ElementsAre(1, 32, 32));
}

}  // namespace
}  // namespace provider
