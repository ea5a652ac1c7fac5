#include "absl/strings/str_cat.h"
#include "provider/cluster/resource_slices.h"
#include "provider/cluster/template_store.h"
#include "provider/model/cluster_state.h"
#include "provider/templates/node_samples.h"
#include "tests/unit/pool_fixture.h"

namespace provider {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing_support::Must;

class DraPool : public PoolFixture {
 protected:
  DraPool() { Tag("gpu", "stack=dra"); }

  DraDevices Devices() const { return Profile().drivers.at(0); }
  std::string Sorted(size_t device) const {
    return Must(base::Json::Parse(Devices().devices.at(device))).Serialize();
  }
};

// The values are those of slices that the drivers' users have published.
TEST_F(DraPool, HasTheDevicesThatItsDriverWouldListAndNoResource) {
  Use("VM.GPU.A10.2", 30, 480, 2);
  EXPECT_EQ(Devices().driver, "gpu.nvidia.com");
  EXPECT_EQ(Devices().devices.size(), 2);
  EXPECT_EQ(
      Sorted(1),
      R"({"attributes":{"architecture":{"string":"Ampere"},"brand":{"string":"Nvidia"},"cudaComputeCapability":{"version":"8.6.0"},)"
      R"("productName":{"string":"NVIDIA A10"},"type":{"string":"gpu"}},"capacity":{"memory":{"value":"23028Mi"}},"name":"gpu-1"})");
  EXPECT_FALSE(NewNode().capacity.contains("nvidia.com/gpu"));
  Use("BM.GPU.L40S.4", 112, 1024, 4);
  EXPECT_THAT(Sorted(0), HasSubstr("Ada Lovelace"));
  Use("BM.GPU.MI300X.8", 112, 2048, 8);
  EXPECT_EQ(Devices().driver, "gpu.amd.com");
  EXPECT_EQ(
      Sorted(7),
      R"({"attributes":{"family":{"string":"AI"},"productName":{"string":"AMD_Instinct_MI300X_OAM"},"type":{"string":"amdgpu"}},)"
      R"("capacity":{"computeUnits":{"value":"304"},"memory":{"value":"196592Mi"},"simdUnits":{"value":"1216"}},"name":"gpu-7"})");
  Use("VM.Standard.E4.Flex", 4, 32);
  EXPECT_THAT(Profile().drivers, testing::IsEmpty())
      << "so that a family may have members without GPUs";
}

TEST_F(DraPool, WarnsOnceWithoutKubernetesAccess) {
  Use("VM.GPU.A10.2", 30, 480, 2);
  EXPECT_THAT(Profile().ErrorsAndWarnings(), ElementsAre(HasSubstr("without Kubernetes access")));
  config_.settings.in_cluster = true;
  EXPECT_EQ(Warnings(), "");
}

base::Json SliceOf(int generation, int count, const std::string& devices) {
  return Must(base::Json::Parse(absl::StrCat(
      R"({"spec":{"nodeName":"n","driver":"d","pool":{"name":"n","generation":)", generation,
      R"(,"resourceSliceCount":)", count, R"(},"devices":[)", devices, "]}}")));
}

TEST(NodeDevices, AreThoseOfTheNewestWholePool) {
  const std::string card =
      R"({"name":"gpu-0","attributes":{"uuid":{"string":"GPU-1"},"index":{"int":0}},"capacity":{"memory":{"value":"1Gi"}}})";
  EXPECT_THAT(
      DevicesIn({SliceOf(1, 1, R"({"name":"old"})"), SliceOf(2, 1, card)}),
      ElementsAre(
          R"({"attributes":{"index":{"int":0}},"capacity":{"memory":{"value":"1Gi"}},"name":"gpu-0"})"));
  EXPECT_THAT(DevicesIn({SliceOf(1, 1, R"({"name":"a","allowMultipleAllocations":true})")}),
              ElementsAre(HasSubstr(R"("allowMultipleAllocations":true)")));
  const base::Json partitions = SliceOf(1, 1, R"({"name":"part","consumesCounters":[]})");
  EXPECT_THAT(DevicesIn({SliceOf(1, 2, card)}), testing::IsEmpty());
  EXPECT_THAT(DevicesIn({partitions}), testing::IsEmpty());

  const auto published = [](const std::vector<base::Json>& slices) {
    Objects<ResourceSlice> read;
    for (const base::Json& slice : slices)
      read.push_back(std::make_shared<ResourceSlice>(ResourceSlice::From(slice)));
    return PublishedIn(read)["n"].contains("d");
  };
  EXPECT_TRUE(published({partitions}));
  EXPECT_TRUE(published({SliceOf(2, 2, card), SliceOf(1, 3, card), SliceOf(2, 2, "")}));
  EXPECT_FALSE(published({SliceOf(1, 1, card), SliceOf(2, 2, card)}));
  EXPECT_FALSE(published({SliceOf(1, 1, "")}));
}

// The figures are those of Oracle's oci-hpc-oke, and the attributes those of NVIDIA's DeviceClass.
TEST_F(DraPool, HasTheNetworkOperatorsFunctionsAndTheComputeDomainsChannelsIfItSaysSo) {
  config_.settings.in_cluster = true;
  Tag("gpu", "networkOperator=true");
  for (const auto& [shape, functions] : std::map<const char*, std::string>{
           {"BM.GPU.H100.8", "16/16"}, {"BM.GPU.H200.8", "8/8"}, {"BM.GPU.MI300X.8", "8/8"}}) {
    Use(shape, 112, 2048, 8);
    EXPECT_EQ(Amounts("nvidia.com/rdma-vf"), functions) << shape;
  }
  Use("VM.GPU.A10.2", 30, 480, 2);
  EXPECT_FALSE(NewNode().capacity.contains("nvidia.com/rdma-vf"));
  EXPECT_EQ(Warnings(), "");
  Use("BM.GPU.GB200.4", 144, 960, 4);
  EXPECT_THAT(Warnings(), HasSubstr("how many nvidia.com/rdma-vf a BM.GPU.GB200.4 has"));

  Tag("gpu", "computeDomains=true");
  EXPECT_EQ(Amounts("nvidia.com/gpu"), "4/4");
  EXPECT_EQ(Devices().driver, "compute-domain.nvidia.com");
  EXPECT_EQ(Sorted(17),
            R"({"attributes":{"id":{"int":0},"type":{"string":"channel"}},"name":"channel-17"})");
  Tag("gpu", "stack=dra,computeDomains=true");
  EXPECT_EQ(Profile().drivers.size(), 2);
}

TEST_F(DraPool, OfAComputeClusterHasItsLabelOnlyIfItsNodesWillGetIt) {
  constexpr char kLabel[] = "oci-autoscaler/compute-cluster";
  pool_.links.compute_clusters = {"ocid1.computecluster.oc1.iad.anuwcljr0123456789a"};
  EXPECT_FALSE(NewNode().labels.contains(kLabel));
  config_.settings.in_cluster = true;
  EXPECT_EQ(NewNode().labels[kLabel], "0123456789a");
  pool_.links.compute_clusters.insert("ocid1.computecluster.oc1.iad.other");
  EXPECT_FALSE(NewNode().labels.contains(kLabel));
}

TEST_F(DraPool, TakesTheFewestDevicesOfItsRealNodesAndKeepsThemInTheStore) {
  Use("VM.GPU.A10.2", 30, 480, 2);
  Node node;
  node.ready = true;
  node.capacity = node.allocatable = {{"cpu", "60"}, {"memory", "400Gi"}, {"pods", "110"}};
  NodeSamples samples;
  const std::string card = R"({"name":"gpu-0"})";
  for (const auto& [name, devices] : std::map<std::string, std::vector<std::string>>{
           {"a", {card, card}}, {"b", {card}}, {"c", {}}}) {
    node.name = name;
    samples.Add(summary_, pool_, InstanceId(name), node, absl::UnixEpoch(), devices);
  }
  learnt_ = Must(ParseTemplates(FormatTemplates(samples.templates())));
  EXPECT_THAT(Devices().devices, ElementsAre(card));
  Use("BM.GPU.A10.4", 64, 1024, 4);
  EXPECT_EQ(Devices().devices.size(), 4) << "another shape has other devices";
}

}  // namespace
}  // namespace provider
