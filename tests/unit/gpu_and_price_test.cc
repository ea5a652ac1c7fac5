#include "provider/gpu/inventory.h"
#include "tests/support/scratch.h"
#include "tests/unit/pool_fixture.h"

namespace provider {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Key;
using testing::Not;
using testing::Pair;
using testing_support::Must;
using testing_support::Text;

constexpr char kLabel[] = "oci-autoscaler/accelerator";

class Gpu : public PoolFixture {
 protected:
  // The extended resources, as "name=amount name=amount".
  std::string Offered(const std::string& settings = "") {
    Tag("gpu", settings);
    std::string text;
    for (const auto& [name, amount] : NewNode().allocatable) {
      if (name.find('/') != std::string::npos)
        text += (text.empty() ? "" : " ") + name + "=" + amount.Format(name);
    }
    return text;
  }
  void H100() { Use("BM.GPU.H100.8", 112, 2048, 8); }
  void A10() { Use("VM.GPU.A10.2", 30, 480, 2); }
};

// Oracle's shapes and list prices per machine.
TEST_F(Gpu, EveryShapeHasItsResourceTaintTypeAndPrice) {
  const std::vector<std::tuple<const char*, int, std::string, double>> shapes = {
      {"VM.GPU2.1", 1, "P100", 1.275},       {"BM.GPU2.2", 2, "P100", 2.55},
      {"VM.GPU3.4", 4, "V100", 11.8},        {"BM.GPU3.8", 8, "V100", 23.6},
      {"VM.GPU.A10.2", 2, "A10", 4},         {"BM.GPU.A10.4", 4, "A10", 8},
      {"BM.GPU4.8", 8, "A100-40GB", 24.4},   {"BM.GPU.A100-v2.8", 8, "A100-80GB", 32},
      {"BM.GPU.L40S.4", 4, "L40S", 14},      {"BM.GPU.H100.8", 8, "H100", 80},
      {"BM.GPU.H200.8", 8, "H200", 80},      {"BM.GPU.B200.8", 8, "B200", 112},
      {"BM.GPU.B300.8", 8, "B300", 120},     {"BM.GPU.GB200.4", 4, "GB200", 64},
      {"BM.GPU.GB300.4", 4, "GB300", 72},    {"BM.GPU.MI300X.8", 8, "MI300X", 48},
      {"BM.GPU.MI355X.8", 8, "MI355X", 68.8}};
  for (const auto& [shape, cards, type, price] : shapes) {
    Use(shape, 64, 1024, cards);
    const std::string resource = type.starts_with("MI") ? "amd.com/gpu" : "nvidia.com/gpu";
    EXPECT_EQ(Offered(), resource + "=" + std::to_string(cards)) << shape;
    EXPECT_EQ(NewNode().taints, Must(ParseTaints(resource + "=present:NoSchedule"))) << shape;
    EXPECT_EQ(config_.catalog.GpusOf(pool_.shape).type, type);
    EXPECT_DOUBLE_EQ(Must(Profile().hourly_price), price) << shape;
  }
}

TEST_F(Gpu, AShapeMissingFromTheCatalogueScalesAndLacksOnlyAPrice) {
  Use("BM.GPU.X900.8", 64, 1024, 8);
  EXPECT_EQ(Offered(), "nvidia.com/gpu=8");
  EXPECT_THAT(Text(Profile().hourly_price), HasSubstr("no price is known for BM.GPU.X900.8"));
  pool_.shape.gpu_description = "AMD Instinct";
  EXPECT_EQ(Offered(), "amd.com/gpu=8");
}

TEST_F(Gpu, DiscoveryLabelsAppearOnlyWhereTheUserSaysItRuns) {
  A10();
  EXPECT_THAT(NewNode().labels, Not(Contains(Key(HasSubstr("nvidia.com/gpu.")))));
  Offered("discovery=true");
  EXPECT_THAT(NewNode().labels, IsSupersetOf({Pair("nvidia.com/gpu.present", "true"),
                                              Pair("nvidia.com/gpu.product", "NVIDIA-A10"),
                                              Pair("nvidia.com/gpu.memory", "23028"),
                                              Pair("nvidia.com/gpu.count", "2"),
                                              Pair("nvidia.com/gpu.family", "ampere")}));
  Use("BM.GPU.MI300X.8", 112, 2048, 8);
  EXPECT_THAT(NewNode().labels, Contains(Pair("amd.com/gpu.vram", "192G")));
  EXPECT_EQ(Offered("partitions=8"), "amd.com/gpu=64");
  EXPECT_EQ(Offered("partitions=7"), "amd.com/gpu=8");
}

TEST_F(Gpu, ALaterLayerKeepsTheStackUnlessItNamesAnother) {
  H100();
  const auto rule = [&](const std::map<std::string, std::string>& gpu) {
    config_.settings.rules.push_back({.settings = {.gpu = Must(GpuSettings::Make(gpu))}});
  };
  rule({{"discovery", "true"}});
  EXPECT_EQ(Offered("stack=mig-mixed,profile=3g.40gb"), "nvidia.com/mig-3g.40gb=16");
  EXPECT_THAT(NewNode().labels, Contains(Key("nvidia.com/gpu.present")));
  rule({{"stack", "mps"}, {"replicas", "2"}});
  EXPECT_EQ(Offered("stack=time-slicing,replicas=4,rename=true"), "nvidia.com/gpu=16");
  EXPECT_THAT(NewNode().labels, Contains(Pair("nvidia.com/gpu.sharing-strategy", "mps")));
}

TEST_F(Gpu, SharingMultipliesTheResource) {
  A10();
  EXPECT_EQ(Offered("stack=time-slicing,replicas=4,discovery=true"), "nvidia.com/gpu=8");
  EXPECT_THAT(NewNode().labels, IsSupersetOf({Pair("nvidia.com/gpu.product", "NVIDIA-A10-SHARED"),
                                              Pair("nvidia.com/gpu.count", "2"),
                                              Pair("nvidia.com/gpu.replicas", "4")}));
  EXPECT_EQ(Offered("stack=mps,replicas=3,rename=true,discovery=true"), "nvidia.com/gpu.shared=6");
  EXPECT_THAT(NewNode().labels, IsSupersetOf({Pair("nvidia.com/gpu.product", "NVIDIA-A10"),
                                              Pair("nvidia.com/gpu.sharing-strategy", "mps")}));
}

TEST_F(Gpu, MigFollowsNvidiasLayouts) {
  H100();
  EXPECT_EQ(Offered("stack=mig-single,profile=1g.10gb,discovery=true"), "nvidia.com/gpu=56");
  EXPECT_THAT(NewNode().labels,
              Contains(Pair("nvidia.com/gpu.product", "NVIDIA-H100-80GB-HBM3-MIG-1g.10gb")));
  EXPECT_EQ(Offered("stack=mig-mixed,profile=3g.40gb,cards=6"),
            "nvidia.com/gpu=2 nvidia.com/mig-3g.40gb=12");
  EXPECT_EQ(Offered("stack=mig-mixed,profile=all-balanced"),
            "nvidia.com/mig-1g.10gb=16 nvidia.com/mig-2g.20gb=8 nvidia.com/mig-3g.40gb=8");
  Use("BM.GPU4.8", 64, 2048, 8);
  EXPECT_EQ(Offered("stack=mig-single,profile=1g.10gb"), "nvidia.com/gpu=32");
}

TEST_F(Gpu, ImpossibleSettingsAreRefused) {
  A10();
  for (const char* settings :
       {"stack=mig-single,profile=1g.10gb", "stack=mig-mixed,profile=all-balanced",
        "stack=mps,replicas=1", "stack=hami,split=0", "stack=hami,splits=2", "stack=vgpu",
        "stack=biren,split=3"}) {
    EXPECT_EQ(Offered(settings), "nvidia.com/gpu=2") << settings;
    EXPECT_THAT(Warnings(), HasSubstr("ignoring the")) << settings;
  }
  H100();
  Offered("stack=mig-single,profile=1g.5gb");
  EXPECT_THAT(Warnings(), HasSubstr("no MIG profile \"1g.5gb\"; it has 1g.10gb, 1g.20gb"));
  Use("VM.Standard.E4.Flex", 4, 32);
  EXPECT_EQ(Offered("stack=hami"), "");
}

TEST_F(Gpu, HamiHasTotalsAndAnInventoryIndexedFromZero) {
  A10();
  EXPECT_EQ(Offered("stack=hami"),
            "nvidia.com/gpu=20 nvidia.com/gpucores=200 nvidia.com/gpumem=46056 "
            "nvidia.com/gpumem-percentage=200");
  EXPECT_THAT(
      Must(ParseInventory(NewNode().annotations[kNvidiaInventory])),
      testing::ElementsAre(InventoryCard{"GPU-0", 0, 10, 23028, 100, "NVIDIA A10", "hami-core"},
                           InventoryCard{"GPU-1", 1, 10, 23028, 100, "NVIDIA A10", "hami-core"}));
  EXPECT_EQ(
      Offered("stack=hami,split=4,memory=20000,memoryScaling=1.5,coreScaling=2,memoryFactor=10"),
      "nvidia.com/gpu=8 nvidia.com/gpucores=400 nvidia.com/gpumem=6000 "
      "nvidia.com/gpumem-percentage=200");
}

TEST(Inventory, IsReadInEachOfHamisForms) {
  EXPECT_EQ(
      Must(ParseInventory(
               "a,10,23028,100,NVIDIA-NVIDIA A10,0,true:b,10,23028,100,NVIDIA-NVIDIA A10,0,false:"))
          .at(1),
      (InventoryCard{"b", 1, 10, 23028, 100, "NVIDIA-NVIDIA A10", "", false}));
  EXPECT_EQ(Must(ParseInventory("a,10,23028,100,T,0,true,3,mig:")).at(0),
            (InventoryCard{"a", 3, 10, 23028, 100, "T", "mig"}));
  const std::string json =
      R"([{"id":"a","count":10,"devmem":23028,"devcore":100,"type":"T","mode":"mps","health":true}])";
  EXPECT_EQ(Must(ParseInventory(json)).at(0), (InventoryCard{"a", 0, 10, 23028, 100, "T", "mps"}));
  for (const char* bad : {"a,10:", "a,x,1,1,T,0,true:", "[{", R"([{"count":"10"}])"})
    EXPECT_FALSE(ParseInventory(bad).ok()) << bad;
  EXPECT_EQ(InventoryShortfall(json, "a,10,23028,100,T,0,true:"), "");
  EXPECT_THAT(InventoryShortfall(json, "a,10,22731,100,T,0,true:"), HasSubstr("22731 MiB"));
}

TEST_F(Gpu, BirenIsDeclaredByTheUser) {
  EXPECT_EQ(Offered("stack=biren,count=8"), "birentech.com/gpu=8");
  EXPECT_EQ(Must(ParseInventory(NewNode().annotations[kBirenInventory])).at(7),
            (InventoryCard{"Biren-7", 7, 1, 65024, 0, "Biren"}));
  EXPECT_EQ(Offered("stack=biren,count=2,split=4,type=BR106,memory=32000"),
            "birentech.com/1-4-gpu=8");
  EXPECT_THAT(NewNode().annotations[kBirenInventory], HasSubstr(R"("devmem":8000,"type":"BR106")"));
}

TEST_F(Gpu, TensorFusionOffersItsVersionsTokens) {
  A10();
  EXPECT_THAT(Offered("stack=tensor-fusion"),
              testing::MatchesRegex("(tensor-fusion.ai/index_[0-9a-f]=36 ?){16}"));
  EXPECT_EQ(Offered("stack=tensor-fusion,version=1.55,devicePlugin=true"),
            "nvidia.com/gpu=2 tensor-fusion.ai/index=512");
  EXPECT_EQ(Offered("stack=tensor-fusion,version=1.48"), "");
  EXPECT_THAT(NewNode().labels, Contains(Pair("nvidia.com/gpu.present", "true")));
}

TEST_F(Gpu, TheLabelGoesOnlyWhereNodesCarryItAndTheResourceIsCounted) {
  H100();
  EXPECT_THAT(NewNode().labels, Not(Contains(Key(kLabel))));
  EXPECT_THAT(Warnings(), HasSubstr("lack the label oci-autoscaler/accelerator=H100"));
  pool_.initial_labels[kLabel] = "H100";
  EXPECT_THAT(NewNode().labels, Contains(Pair(kLabel, "H100")));
  EXPECT_EQ(Warnings(), "");
  Offered("stack=mig-mixed,profile=1g.10gb");
  EXPECT_THAT(NewNode().labels, Not(Contains(Key(kLabel))));
  EXPECT_THAT(Profile().errors, testing::ElementsAre(HasSubstr("will hold them unready")));
}

TEST_F(Gpu, WithNvidiasKeyAsTheLabelAPlainOkePoolNeedsNoSetUp) {
  A10();
  config_.settings.gpu_label = "nvidia.com/gpu";
  EXPECT_THAT(NewNode().labels, Contains(Pair("nvidia.com/gpu", "true")));
  EXPECT_EQ(Warnings(), "");
  Offered("stack=tensor-fusion");
  EXPECT_THAT(Profile().errors, testing::ElementsAre(HasSubstr("will hold them unready")));
}

class Price : public PoolFixture {
 protected:
  double Hourly() const { return Must(Profile().hourly_price); }
};

TEST_F(Price, FollowsOraclesList) {
  EXPECT_DOUBLE_EQ(Hourly(), 0.148);
  pool_.shape_config.baseline = "BASELINE_1_8";
  EXPECT_DOUBLE_EQ(Hourly(), 0.0605);
  pool_.shape_config = {};
  pool_.placements[0].preemptible = true;
  EXPECT_DOUBLE_EQ(Hourly(), 0.074);
  pool_.placements.push_back({"on demand"});
  EXPECT_DOUBLE_EQ(Hourly(), 0.148);
  Use("VM.DenseIO.E4.Flex", 8, 128);
  pool_.shape.local_disks_gb = 6800;
  EXPECT_DOUBLE_EQ(Hourly(), 0.80816);
}

TEST_F(Price, TheUsersFactsExtendAndOverrideOurs) {
  const testing_support::Scratch scratch;
  config_.catalog = Must(LoadCatalog(scratch.Write("catalog.yaml", R"(
prices: {Standard.E4: {ocpu: 0.01}, BM.GPU.X900.8: {gpu: 20}}
processors: {GPU.X900: {architecture: arm64, vcpusPerOcpu: 1}}
gpus: {X900: {vendor: nvidia, mig: {1g.9gb: 7}}}
gpuShapes: {GPU.X900: X900}
)")));
  EXPECT_DOUBLE_EQ(Hourly(), 0.04);
  Use("BM.GPU.X900.8", 64, 1024, 8);
  Tag("gpu", "stack=mig-single,profile=1g.9gb");
  EXPECT_DOUBLE_EQ(Hourly(), 160);
  EXPECT_EQ(Amounts("nvidia.com/gpu"), "56/56");
  EXPECT_EQ(NewNode().labels["kubernetes.io/arch"], "arm64");
  config_.settings.rules = {{.settings = {.hourly_price = 3}}};
  EXPECT_DOUBLE_EQ(Hourly(), 3);
  EXPECT_THAT(Text(LoadCatalog(scratch.Write("bad.yaml", "gpuShapes: {GPU.Y: Y}"))),
              HasSubstr("bad.yaml:1: gpuShapes.GPU.Y: no such GPU"));
}

TEST(PodPrice, FollowsTheEffectiveRequests) {
  const auto cpu = [](int count) { return Resources{{"cpu", Quantity::Units(count)}}; };
  const PodRates rates{.vcpu = 1};
  EXPECT_EQ(HourlyPrice(
                {.containers = {cpu(1), cpu(2)}, .init_containers = {{cpu(2)}}, .overhead = cpu(1)},
                rates),
            4);
  EXPECT_EQ(HourlyPrice({.containers = {cpu(1)}, .init_containers = {{cpu(2), true}}}, rates), 3);
  EXPECT_EQ(
      HourlyPrice({.containers = {cpu(1)}, .init_containers = {{cpu(2), true}, {cpu(5)}}}, rates),
      7);
  EXPECT_EQ(
      HourlyPrice({.containers = {cpu(1)}, .init_containers = {{cpu(5)}, {cpu(2), true}}}, rates),
      5);
}

TEST(ListPrices, CoverTheGenericShapesAndTheFirstSeries) {
  const PriceList prices = testing_support::Must(LoadCatalog("")).prices;
  const auto price = [&](const char* name, double ocpus, double gb) {
    return testing_support::Must(
        HourlyPrice(MachineType{{.name = name, .ocpus = ocpus, .memory_gb = gb}}, prices));
  };
  EXPECT_DOUBLE_EQ(price("VM.Standard1.4", 4, 28), 0.2552);
  for (const char* hardware : {"VM.Standard.E5.Flex", "VM.Standard3.Flex"})
    EXPECT_GE(price("VM.Standard.x86.Generic", 4, 32), price(hardware, 4, 32));
  EXPECT_LT(price("VM.Standard.x86.Generic", 4, 32), price("BM.Standard.E4.128", 128, 2048));
}

}  // namespace
}  // namespace provider
