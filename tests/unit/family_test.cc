#include "provider/model/kube/well_known.h"
#include "provider/templates/profile.h"
#include "tests/unit/family_fixture.h"

namespace provider {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing_support::Must;
using testing_support::Text;

TEST_F(Family, OfOnlyABaseHasOneMemberForEachDomain) {
  const ResolvedFamily plan = Plan("");
  EXPECT_THAT(Ids(plan), ElementsAre("general.e4-4x32-ad1", "general.e4-4x32-ad2"));
  EXPECT_EQ(plan.members[0].description.placements.at(0).reservation.str(), "r");
  EXPECT_THAT(
      plan.members[1].request,
      HasSubstr(
          R"("placementConfigs":[{"availabilityDomain":"Uocm:PHX-AD-2","subnetId":"s2"}],"size":0)"));
  ChangeBase(R"("subnetId": "s2")", R"("subnetId": "s2", "preemptibleNodeConfig": {})");
  EXPECT_THAT(Ids(Plan("")), ElementsAre("general.e4-4x32-ad1", "general.e4-4x32-ad2-preemptible"));
}

TEST_F(Family, CopiesWhatMakesANodeAndNotWhatNamesTheBase) {
  const MemberSpec member =
      Plan(
          "shapes: [vm.standard.a1.flex], sizes: [{ocpus: 2, memoryInGBs: 12}], domains: [ad-1], "
          "capacity: [Preemptible]",
          "nodeGroupAutoDiscovery: "
          "['compartmentId:ocid1.compartment.oc1..a,nodepoolTags:autoscale=true,max:1']\n"
          "pools: [{name: workers, labels: {declared: 'yes'}}, {family: general, priority: 7}]")
          .members.at(0);
  const ocisdk::NodePool pool = Must(ocisdk::NodePoolFrom(member.request));
  EXPECT_EQ(member.id(), "general.a1-2x12-ad1-preemptible");
  EXPECT_EQ(pool.initial_labels, (Labels{{"team", "ml"}, {kFamilyLabel, "general"}}));
  EXPECT_EQ(pool.tags, (ocisdk::Tags{{"Cost.centre", "7"},
                                     {"owner", "ops"},
                                     {kMemberTag, member.id()},
                                     {kCopyTag, member.copy()}}));
  EXPECT_EQ(pool.max_pods, 31) << "two OCPUs have two VNICs, and one is the node's own";
  EXPECT_TRUE(pool.placements.at(0).reservation.empty());
  EXPECT_THAT(member.request, testing::AllOf(HasSubstr("b2xk"), testing::Not(HasSubstr("null")),
                                             testing::Not(HasSubstr("isNodeCyclingEnabled"))));

  const PoolProfile profile = BuildProfile(member.summary, member.description, config_);
  const NodeTemplate node = Must(profile.node);
  EXPECT_THAT(node.labels, testing::IsSupersetOf(Labels{{"kubernetes.io/arch", "arm64"},
                                                        {"topology.kubernetes.io/zone", "PHX-AD-1"},
                                                        {"team", "ml"},
                                                        {"declared", "yes"}}));
  EXPECT_EQ(node.taints.size(), 2) << "the base's, and that of preemptible nodes";
  EXPECT_EQ(profile.priority, 7);
  EXPECT_DOUBLE_EQ(Must(profile.hourly_price), (2 * 0.01 + 12 * 0.0015) / 2);
}

TEST_F(Family, GetsTheImageOfTheBasesVersionOrTheOneNamed) {
  const auto images = [&](const std::string& more) {
    std::vector<std::string> ids;
    for (const MemberSpec& member :
         Plan("domains: [2], shapes: [VM.Standard.E4.Flex, VM.Standard.A1.Flex, VM.GPU.A10.1], " +
              more)
             .members)
      ids.push_back(member.description.image_id.str());
    return ids;
  };
  EXPECT_THAT(images(""), ElementsAre("x86", "arm", "gpu"));
  ChangeBase("Oracle-Linux-8.10-2024.09.30-0-OKE-1.31.1-748", "hardened");
  EXPECT_THAT(images("images: {VM.GPU.A10.1: ocid1.image.oc1.iad.mine}"),
              ElementsAre("x86", "ocid1.image.oc1.iad.mine"));
}

TEST_F(Family, LeavesOutWhatCannotExistWithOneWarningForEachReason) {
  ChangeBase("v1.31.1", "v1.31.10");
  const std::string entry =
      "shapes: [VM.Standard.E4.Flex, VM.GPU.A10.1, VM.Typo], domains: [AD-1, AD-3], capacity: "
      "[on-demand, preemptible],"
      "sizes: [{ocpus: 2, memoryInGBs: 16}, {ocpus: 1, memoryInGBs: 100}]";
  const ResolvedFamily plan = Plan(entry);
  EXPECT_THAT(Ids(plan), ElementsAre("general.e4-2x16-ad1", "general.e4-2x16-ad1-preemptible"));
  EXPECT_THAT(plan.left_out,
              testing::UnorderedElementsAre(
                  HasSubstr("PHX-AD-3: the base has no subnet there"),
                  HasSubstr("1 OCPUs and 100 GB: it takes 1 to 64 GB per OCPU"),
                  HasSubstr("no x86 GPU image of Oracle Linux 8 for Kubernetes 1.31.10"),
                  HasSubstr("preemptible VM.GPU.A10.1"), HasSubstr("VM.Typo in PHX-AD-1")));
  facts_.regional_placement = 1;
  EXPECT_THAT(Plan(entry).members.back().request,
              HasSubstr(R"("Uocm:PHX-AD-3","preemptibleNodeConfig")"));
}

TEST_F(Family, TagChangesWithTheNodesAndWithNothingElse) {
  const auto tag = [&] {
    return Plan("shapes: [VM.Standard.A1.Flex], domains: [1]").members.at(0).copy();
  };
  // Pools in users' tenancies carry this. A release that gave another would retire them all.
  EXPECT_EQ(tag(), "v1:6f4afe3d6378cbbd1e61f8be");
  std::string last = tag();
  ChangeBase(R"("size": 3)", R"("size": 9)");
  ChangeBase(R"("owner": "ops")", R"("owner": "others")");
  ChangeBase("s2", "s3");
  facts_.oke_images->erase(facts_.oke_images->begin());
  EXPECT_EQ(tag(), last);
  for (const auto& [from, to] : {std::pair("b2xk", "bmV3"),
                                 {"x86", "x86-new"},
                                 {"v1.31.1", "v1.31.10"},
                                 {"s1", "s4"},
                                 {"ml", "web"}}) {
    ChangeBase(from, to);
    EXPECT_NE(std::exchange(last, tag()), tag()) << from;
  }
}

TEST_F(Family, SettingsThatCannotWorkAreRefusedWithTheCause) {
  EXPECT_THAT(
      Text(LoadSettings(
          {.yaml_file = scratch_.Write(
               "f.yaml", "families: [{name: a, max: 1, base: ocid1.instancepool.oc1.iad.a}]")})),
      HasSubstr("f.yaml:1: families[0].base: an instance pool cannot be a base"));
  EXPECT_THAT(Text(Load("capacity: [spot]")), HasSubstr("expected on-demand or preemptible"));
  EXPECT_THAT(Text(Load("sizes: [{ocpus: 2}]")), HasSubstr("expected a size such as"));
  EXPECT_THAT(Text(Load("domains: [east]")), HasSubstr("such as AD-1"));
  EXPECT_THAT(Text(Load("", "moveBack: [{family: other}]")),
              HasSubstr("families has none of that name"));
  EXPECT_THAT(Text(Load("", "moveBack: [{pools: [a]}]")), HasSubstr("two or more pools"));
  std::string large = "domains: [1, 2, 3], capacity: [on-demand, preemptible], shapes: [";
  for (int i = 1; i <= 17; ++i) absl::StrAppend(&large, "VM.Standard2.", i, ", ");
  EXPECT_THAT(Text(Load(large + "]")),
              testing::AllOf(HasSubstr("102 members"), HasSubstr("raise maxFamilyMembers")));
  EXPECT_EQ(Text(Load(large + "]", "maxFamilyMembers: 102")), "OK");
}

TEST_F(Family, RevisionChangesWithTheNodesAndWithNothingElse) {
  ChangeBase(R"("size": 3,)", R"("size": 3, "nsgIds": ["a", "b"],)");
  const auto revisions = [&] {
    const MemberSpec member = Plan("domains: [1]").members.at(0);
    return std::pair(member.revision, member.base_revision);
  };
  auto last = revisions();
  for (
      const auto& [from, to] :
      {std::pair(R"(["a", "b"])", R"(["b", "a"])"),
       {R"("maximumSurge": "1")", R"("maximumSurge": "3")"},
       {R"("sourceType": "IMAGE",)", R"("sourceType": "IMAGE", "newField": 1,)"},
       {R"("cniType":)", R"("newField": ["x"], "podNsgIds": [], "cniType":)"},
       {R"("sshPublicKey": null)", R"("sshPublicKey": "", "secondaryVnics": [])"},
       {R"("size": 3,)",
        R"("size": 3, "isPvEncryptionInTransitEnabled": false, "definedTags": {"Oracle-Tags": {"a": "b"}},)"}}) {
    ChangeBase(from, to);
    EXPECT_EQ(revisions(), last) << to;
  }
  for (const auto& [from, to] : {std::pair("b2xk", "bmV3"),
                                 {"x86", "x86-new"},
                                 {"v1.31.1", "v1.31.10"},
                                 {"s1", "s4"},
                                 {"ml", "web"},
                                 {R"(["b", "a"])", R"(["b"])"},
                                 {": false", ": true"},
                                 {"93", "62"}}) {
    ChangeBase(from, to);
    EXPECT_NE(revisions().first, last.first) << to;
    EXPECT_NE(revisions().second, last.second) << to;
    last = revisions();
  }
}

TEST_F(Family, GivesEachPoolWithMachinesOneGroup) {
  const std::string copy = Resolve("domains: [1]").copy();
  listing_.reset();
  EXPECT_EQ(Groups(), "") << "its pools have not been listed";
  List("foreign", 9, copy, "another cluster");
  List("old", 2, "v1:other");
  List("old-and-empty", 0, "v1:other");
  EXPECT_EQ(Groups(), "general.e4-4x32-ad1=<=5, old=old retired");
  List("first", 1, copy);
  EXPECT_EQ(Groups(), "general.e4-4x32-ad1=first<=5, old=old retired");
  List("twin", 3, copy);
  fleet_.families["general"].outcome = absl::UnavailableError("down");
  EXPECT_EQ(Groups(), "general.e4-4x32-ad1=first<=5, old=old retired, twin=twin retired");
  config_.settings = {};
  EXPECT_EQ(Groups(), "first=first retired, old=old retired, twin=twin retired");
}

TEST_F(Family, DoesNotRetireAPoolWithATagThatItHasYetToCompare) {
  Resolve("domains: [1]");
  List("unread", 2, "v1:unread");
  EXPECT_EQ(Groups(), "general.e4-4x32-ad1=<=5, unread=unread<=0");
  EXPECT_TRUE(desired_.families.at(0).to_compare);
}

TEST_F(Family, TakesBackAPoolThatWasOnlyTooNewToBeRead) {
  const std::string copy = Resolve("domains: [1]").copy();
  List("new", 0, copy);
  EXPECT_EQ(Groups(), "general.e4-4x32-ad1=new<=5");
  fleet_.deleted.emplace("new");
  EXPECT_EQ(Groups(), "general.e4-4x32-ad1=<=5") << "that listing lags";
  Listing().clear();
  EXPECT_EQ(Groups(), "general.e4-4x32-ad1=<=5");
  List("new", 0, copy);
  EXPECT_EQ(Groups(), "general.e4-4x32-ad1=new<=5");
}

TEST_F(Family, WithoutItsBaseRetiresNothing) {
  const std::string copy = Resolve("domains: [1]").copy();
  List("present", 1, copy);
  List("old", 2, "v1:other");
  const FleetFacts::Family readable =
      std::exchange(fleet_.families["general"], {nullptr, absl::NotFoundError("404")});
  EXPECT_EQ(Groups(), "general.e4-4x32-ad1=old<=5, present=present<=0");
  EXPECT_EQ(Compare(desired_.groups.begin()->second.member->base_revision,
                    readable.resolved->base_revision),
            Likeness::kUnknown)
      << "which keeps it from growing";
  fleet_.families["general"] = readable;
  EXPECT_EQ(Groups(), "general.e4-4x32-ad1=present<=5, old=old retired");
}

TEST_F(Family, NeitherTakesNorRetiresAPoolThatTheSettingsName) {
  const std::string copy =
      Resolve("domains: [1]", "nodes: ['1:4:ocid1.nodepool.oc1.iad.named']").copy();
  for (const std::string& tag : {copy, std::string("v1:other")}) {
    Listing().clear();
    List("ocid1.nodepool.oc1.iad.base", 2, tag);
    List("ocid1.nodepool.oc1.iad.named", 2, tag);
    EXPECT_EQ(
        Groups(),
        "general.e4-4x32-ad1=<=5, ocid1.nodepool.oc1.iad.named=ocid1.nodepool.oc1.iad.named<=4");
  }
}

TEST_F(Family, MembersPauseHoldsForItsRetiredPool) {
  const MemberSpec member =
      Plan("", "pools: [{name: general.e4-4x32-ad1, paused: true}]").members.at(0);
  const ocisdk::NodePool pool = Must(ocisdk::NodePoolFrom(member.request));
  EXPECT_TRUE(
      BuildProfile({.name = pool.name, .tags = pool.tags}, member.description, config_).paused);
}

TEST_F(Family, PastTheBoundKeepsOnlyTheMembersThatItHad) {
  const std::string copy = Resolve("", "maxFamilyMembers: 1").copy();
  EXPECT_EQ(Groups(), "general.e4-4x32-ad1=<=5") << "at the start, as many as are allowed";
  EXPECT_THAT(Text(desired_.families.at(0).outcome.value_or(absl::OkStatus())),
              HasSubstr("2 members, over the bound of 1"));
  List("first", 1, copy);
  EXPECT_EQ(Groups(), "general.e4-4x32-ad1=first<=5");
  EXPECT_THAT(desired_.warnings, ElementsAre(HasSubstr("gets no new members")));
}

TEST_F(Family, LeavesOutWhatOciListsAndCannotLaunch) {
  for (auto& [domain, shapes] : facts_.shapes) {
    shapes.at(0).ocpu_range = {1, 114};
    shapes.push_back({.name = "VM.DenseIO.E4.Flex", .flexible = true});
    for (const char* name : {"BM.Standard2.52", "BM.Standard.E4.128"})
      shapes.push_back({.name = name, .ocpus = 52, .memory_gb = 768});
  }
  EXPECT_THAT(
      Ids(Plan("domains: [1], shapes: [VM.DenseIO.E4.Flex], sizes: [{ocpus: 2, memoryInGBs: 16}, "
               "{ocpus: 8, memoryInGBs: 96}, {ocpus: 8, memoryInGBs: 128}, {ocpus: 24, "
               "memoryInGBs: 384}, {ocpus: 32, memoryInGBs: 512}]")),
      ElementsAre("general.denseio.e4-8x128-ad1", "general.denseio.e4-32x512-ad1"));
  EXPECT_THAT(
      Ids(Plan("domains: [1], capacity: [preemptible], sizes: [{ocpus: 64, memoryInGBs: 1024}, "
               "{ocpus: 65, memoryInGBs: 128}, {ocpus: 32, memoryInGBs: 1025}]")),
      ElementsAre("general.e4-64x1024-ad1-preemptible"));
  ChangeBase(R"("size": 3,)", R"("size": 3, "isPvEncryptionInTransitEnabled": true,)");
  const ResolvedFamily plan =
      Plan("domains: [1], shapes: [VM.Standard.E4.Flex, BM.Standard2.52, BM.Standard.E4.128]");
  EXPECT_THAT(Ids(plan), ElementsAre("general.e4-4x32-ad1", "general.bm.standard.e4.128-ad1"));
  EXPECT_THAT(plan.members.at(1).request, HasSubstr(R"("isPvEncryptionInTransitEnabled":true)"));
  EXPECT_THAT(plan.left_out,
              ElementsAre(HasSubstr("BM.Standard2.52: it lacks the in-transit encryption")));
}

TEST_F(Family, NeedsNoListingOfItsBasesShapeAndKeepsItsCopies) {
  const std::string entry = "domains: [1], shapes: [VM.Standard.A1.Flex]";
  const std::string copy = Plan(entry).members.at(0).copy();
  for (auto& [domain, shapes] : facts_.shapes) shapes.erase(shapes.begin());
  EXPECT_EQ(Plan(entry).members.at(0).copy(), copy);
}

TEST_F(Family, TakesSeveralDomainsInOneEntryOrRefusesThem) {
  EXPECT_THAT(Ids(Plan("domains: ['AD-1, AD-2']")),
              ElementsAre("general.e4-4x32-ad1", "general.e4-4x32-ad2"));
  EXPECT_EQ(Text(Load("domains: ['Uocm:AP-HYDERABAD-1-AD-1']")), "OK");
  for (const std::string bad : {"AD-1 AD-2", "AD-1;AD-2", "AD-1-AD-2", "AD-1/AD-2"})
    EXPECT_THAT(Text(Load("domains: ['" + bad + "']")), HasSubstr("domains[0]: expected")) << bad;
}

TEST_F(Family, SendsNoEmptySshKey) {
  ChangeBase(R"("sshPublicKey": null)", R"("sshPublicKey": "")");
  EXPECT_THAT(Plan("").members.at(0).request, testing::Not(HasSubstr("sshPublicKey")));
}

TEST_F(Family, LeavesOutAMemberThatWouldLoseTheBasesComputeCluster) {
  ChangeBase(R"("size": 3,)", R"("size": 3, "computeClusterId": "rdma",)");
  const ResolvedFamily plan = Plan(
      "sizes: [{ocpus: 4, memoryInGBs: 32}, {ocpus: 8, memoryInGBs: 32}], domains: [1], "
      "capacity: [on-demand, preemptible], allOrNothing: true");
  EXPECT_THAT(Ids(plan), testing::ElementsAre("general.e4-4x32-ad1"));
  EXPECT_THAT(plan.members.at(0).request, testing::HasSubstr(R"("computeClusterId":"rdma")"));
  EXPECT_THAT(plan.left_out,
              testing::Contains(testing::HasSubstr("outside the base's compute cluster")));
  const MemberSpec& member = plan.members.at(0);
  EXPECT_TRUE(BuildProfile(member.summary, member.description, config_, {}).all_or_nothing);
}

}  // namespace
}  // namespace provider
