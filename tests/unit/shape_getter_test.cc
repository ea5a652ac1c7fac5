#include "cache/shape_getter.h"

#include <thread>

#include "provider/config/catalog.h"
#include "tests/support/fake_clock.h"
#include "tests/support/status.h"

namespace cache {
namespace {

using testing::HasSubstr;
using testing_support::Must;
using testing_support::Text;

absl::StatusOr<ocisdk::MachineShape> Resolve(const ocisdk::ShapeRequest& request,
                                             const ocisdk::Shape& listed) {
  return ocisdk::ResolveShape(request, listed, Must(provider::LoadCatalog("")).processors);
}

ocisdk::Shape Flexible(const char* name) {
  return {.name = name,
          .flexible = true,
          .ocpus = 1,
          .memory_gb = 16,
          .default_memory_gb_per_ocpu = 16};
}

TEST(ResolveShapeTest, KnowsEachFamilysThreadsAndArchitecture) {
  using enum ocisdk::Architecture;
  const std::vector<std::tuple<const char*, int, ocisdk::Architecture>> families = {
      {"VM.Standard.E4.Flex", 8, kAmd64},    {"VM.Standard3.Flex", 8, kAmd64},
      {"VM.Standard.A1.Flex", 4, kArm64},    {"VM.Standard.A2.Flex", 8, kArm64},
      {"VM.Standard.A4.Flex", 8, kArm64},    {"VM.Standard.A4.Ax.Flex", 8, kArm64},
      {"VM.Standard.E6.Ax.Flex", 8, kAmd64}, {"VM.Standard.Ampere.Generic", 4, kArm64},
      {"VM.GPU.A10.1", 8, kAmd64},           {"BM.GPU.A100-v2.8", 8, kAmd64},
      {"BM.GPU.B200.8", 8, kAmd64},          {"BM.GPU.GB200.4", 4, kArm64},
      {"BM.GPU.GB200-v2.4", 4, kArm64},      {"BM.GPU.GB300.4", 4, kArm64}};
  for (const auto& [name, vcpus, architecture] : families) {
    const ocisdk::MachineShape shape =
        Must(Resolve({}, {.name = name, .ocpus = 4, .memory_gb = 8}));
    EXPECT_EQ(shape.vcpus, vcpus) << name;
    EXPECT_EQ(shape.architecture, architecture) << name;
  }
}

TEST(ResolveShapeTest, TakesEveryWayOfStatingASize) {
  const auto size = [](const ocisdk::ShapeRequest& request, const ocisdk::Shape& listed) {
    const ocisdk::MachineShape shape = Must(Resolve(request, listed));
    return std::make_pair(shape.vcpus, static_cast<int>(shape.memory_gb));
  };
  const ocisdk::Shape e4 = Flexible("VM.Standard.E4.Flex");
  EXPECT_EQ(size({.config = {.ocpus = 4, .memory_gb = 32}}, e4), std::pair(8, 32));
  EXPECT_EQ(size({.config = {.ocpus = 4}}, e4), std::pair(8, 64));
  EXPECT_EQ(size({.config = {.vcpus = 6}}, e4), std::pair(6, 48));
  EXPECT_EQ(size({.config = {.memory_gb = 8}}, e4), std::pair(2, 8));
  EXPECT_EQ(size({}, e4), std::pair(2, 16));
  EXPECT_EQ(size({.config = {.ocpus = 4}, .multithreading = false}, e4), std::pair(4, 64));
  EXPECT_EQ(size({.config = {.vcpus = 6}}, Flexible("VM.Standard.A1.Flex")), std::pair(6, 96));

  const ocisdk::Shape metal{.name = "BM.Optimized3.36", .ocpus = 36, .memory_gb = 512};
  EXPECT_EQ(size({.config = {.ocpus = 1, .memory_gb = 1}}, metal), std::pair(72, 512));
  EXPECT_EQ(size({.percentage_of_cores = 25}, metal), std::pair(18, 512));
  EXPECT_THAT(Text(Resolve({}, {.name = "Empty"})), HasSubstr("0 OCPUs"));
}

TEST(ResolveShapeTest, CountsTheGpusOfAFlexibleShapeToo) {
  ocisdk::Shape listed = Flexible("VM.GPU.New.Flex");
  listed.gpus = 2;
  EXPECT_EQ(Must(Resolve({.config = {.ocpus = 8}}, listed)).gpus, 2);
}

class ShapeGetterTest : public testing::Test {
 protected:
  std::string Get(const char* name) {
    return Text(getter_.Get(ocisdk::CompartmentId("c"), {name}, {}));
  }

  testing_support::FakeClock clock_;
  absl::StatusOr<std::vector<ocisdk::Shape>> listing_ = std::vector{Flexible("A")};
  std::atomic<int> listings_ = 0;
  ShapeGetter getter_{[this](const auto&, const auto&) {
                        ++listings_;
                        std::this_thread::yield();
                        return listing_;
                      },
                      {},
                      clock_};
};

TEST_F(ShapeGetterTest, TenPoolsAtOnceCostOneListing) {
  {
    std::vector<std::jthread> pools(10);
    for (auto& pool : pools) pool = std::jthread([this] { EXPECT_EQ(Get("A"), "OK"); });
  }
  clock_.SleepFor(absl::Minutes(59));
  EXPECT_EQ(Get("A"), "OK");
  EXPECT_EQ(listings_, 1);
}

TEST_F(ShapeGetterTest, KeepsTheLastListingWhenAReloadFails) {
  ASSERT_EQ(Get("A"), "OK");
  listing_ = absl::UnavailableError("down");
  clock_.SleepFor(absl::Minutes(61));
  EXPECT_EQ(Get("A"), "OK");
  EXPECT_EQ(Get("A"), "OK");
  EXPECT_EQ(listings_, 2);
}

TEST_F(ShapeGetterTest, ListsAgainEarlyForAnUnknownNameButNotEveryTime) {
  EXPECT_THAT(Get("B"), HasSubstr("does not offer \"B\""));
  listing_->push_back(Flexible("B"));
  EXPECT_THAT(Get("B"), HasSubstr("NOT_FOUND"));
  clock_.SleepFor(absl::Minutes(1));
  EXPECT_EQ(Get("B"), "OK");
  EXPECT_EQ(listings_, 2);
}

}  // namespace
}  // namespace cache
