// What the first release stored, from tests/stored/v1. Those files are never written again.
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "provider/cluster/template_store.h"
#include "provider/config/layers.h"
#include "provider/fleet/fleet.h"
#include "tests/support/fake_oci.h"

namespace provider {
namespace {

using testing::IsSupersetOf;
using testing::Pair;
using testing_support::Must;

std::string Stored(const std::string& name) {
  return Must(base::ReadTextFile(SOURCE_DIR "/tests/stored/v1/" + name + ".json"));
}

class StoredV1 : public testing::Test {
 protected:
  http::Response Answer(const http::Request& request) const {
    const auto has = [&](const std::string& part) {
      return absl::StrContains(request.target, part);
    };
    if (has("/configmaps/")) return {200, {}, Stored("learnt-configmap")};
    if (has("/shapes")) {
      return {
          200,
          {},
          R"([{"shape":"VM.Standard.E4.Flex","isFlexible":true}, {"shape":"VM.Standard.E5.Flex","isFlexible":true},
                   {"shape":"VM.GPU.A10.2","ocpus":30,"memoryInGBs":480,"gpus":2}])"};
    }
    if (has("/nodePools?")) return {200, {}, "[" + absl::StrJoin(pools_, ",") + "]"};
    for (const std::string& pool : pools_) {
      if (has("/nodePools/" + Must(base::Json::Parse(pool))["id"].String()))
        return {200, {{"etag", "e"}}, pool};
    }
    return {404};
  }

  // By group.
  std::map<std::string, PoolStatus> Start() {
    const auto config = std::make_shared<Config>(
        Config{Must(LoadSettings({.yaml_file = SOURCE_DIR "/tests/stored/v1/settings.json"})),
               Must(LoadCatalog(""))});
    const auto cloud = MakeCloud(oci_.client, config->catalog.processors, clock_);
    FamilyCloud families(oci_.client, *cloud, clock_);
    Fleet fleet(config, *cloud, clock_,
                {Must(TemplateStore({}, oci_, {"n", "templates"}).Load()), &families});
    EXPECT_EQ(testing_support::Text(fleet.AwaitFirstSync(clock_.Now() + absl::Minutes(1))), "OK");
    std::map<std::string, PoolStatus> groups;
    for (PoolStatus& pool : fleet.Status().pools) groups.emplace(pool.id.str(), pool);
    return groups;
  }

  // Which pool each group has.
  std::map<std::string, std::string> Pools() {
    std::map<std::string, std::string> pools;
    for (const auto& [id, pool] : Start()) pools[id] = pool.spec.id.str();
    return pools;
  }

  const std::map<std::string, std::string> as_stored_ = {
      {"general.e4-2x16-ad2", "ocid1.nodepool.oc1.iad.storedmember1"},
      {"general.e4-2x16-ad2-preemptible", ""},
      {"general.e5-2x16-ad2", ""},
      {"general.e5-2x16-ad2-preemptible", "ocid1.nodepool.oc1.iad.storedmember2"},
      {"ocid1.nodepool.oc1.iad.storedgpu", "ocid1.nodepool.oc1.iad.storedgpu"}};
  // The base is without spaces, so that a test can edit it.
  std::vector<std::string> pools_ = {Must(base::Json::Parse(Stored("base-pool"))).Serialize(),
                                     Stored("gpu-pool"), Stored("member-pool"),
                                     Stored("member-pool-preemptible")};
  base::SystemClock clock_;
  testing_support::FakeOci oci_{clock_,
                                [this](const http::Request& request) { return Answer(request); }};
};

TEST_F(StoredV1, PoolsAreStillTheirMembersPresentOnes) {
  EXPECT_EQ(Pools(), as_stored_);
  for (const auto& [id, pool] : Start()) {
    if (pool.spec.id.empty() || pool.family.empty()) continue;
    EXPECT_THAT(absl::StrJoin(pools_, ""), testing::HasSubstr(pool.summary.tags.at(kCopyTag)))
        << "that release must know the pools that this one makes, after a rollback";
  }
}

TEST_F(StoredV1, PoolsStayPresentUnlessTheirNodesWouldDiffer) {
  ASSERT_EQ(
      absl::StrReplaceAll({{R"("maximumSurge":"1")", R"("maximumSurge":"2")"},
                           {R"("cniType")", R"("newField":true,"cniType")"},
                           {"networksecuritygroup.oc1.iad.a", "networksecuritygroup.oc1.iad.b"},
                           {"networksecuritygroup.oc1.iad.b", "networksecuritygroup.oc1.iad.a"}},
                          &pools_[0]),
      4);
  EXPECT_EQ(Pools(), as_stored_);
  ASSERT_EQ(absl::StrReplaceAll({{R"("v1.34.1")", R"("v1.35.0")"}}, &pools_[0]), 1);
  EXPECT_TRUE(Start().at("ocid1.nodepool.oc1.iad.storedmember1").retired);
}

TEST_F(StoredV1, EveryLearntFigureIsUsed) {
  const std::map<std::string, PoolStatus> groups = Start();
  const auto amounts = [](const NodeTemplate& node) {
    std::map<std::string, std::string> all;
    for (const auto& [name, amount] : node.capacity)
      all[name] = amount.Format(name) + "/" + node.allocatable.at(name).Format(name);
    return all;
  };
  const NodeTemplate member = Must(groups.at("general.e4-2x16-ad2").view->profile->node);
  EXPECT_THAT(amounts(member),
              IsSupersetOf({Pair("cpu", "4/3810m"), Pair("memory", "16Gi/11Gi"),
                            Pair("pods", "31/31"), Pair("ephemeral-storage", "88Gi/79Gi"),
                            Pair("hugepages-2Mi", "1Gi/1Gi"), Pair("example.com/dongle", "2/2")}));
  EXPECT_THAT(member.labels, testing::Contains(Pair("example.com/rack-class", "fast")));
  EXPECT_EQ(member.taints, Must(ParseTaints("dedicated=ml:NoSchedule")));

  const PoolProfile& gpu = *groups.at("ocid1.nodepool.oc1.iad.storedgpu").view->profile;
  EXPECT_THAT(
      amounts(Must(gpu.node)),
      IsSupersetOf({Pair("cpu", "60/60"), Pair("memory", "480Gi/440Gi"), Pair("pods", "110/110")}));
  EXPECT_THAT(gpu.drivers.at(0).devices,
              testing::AllOf(testing::SizeIs(2), testing::Each(testing::HasSubstr("570.133.20"))));
}

}  // namespace
}  // namespace provider
