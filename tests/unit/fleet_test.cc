// The fleet and its threads over a fake transport. This is what ThreadSanitizer runs.
#include "provider/groups/fleet.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/support/fake_oci.h"

namespace provider {
namespace {

using testing_support::FakeOci;
using testing_support::Must;
using testing_support::Text;

constexpr char kPool[] = "ocid1.nodepool.oc1.iad.p";

// One node pool whose writes take effect at once.
class TinyOke {
 public:
  FakeOci::Answer Answer(const ocisdk::HttpRequest& request) {
    const std::lock_guard lock(mutex_);
    if (!absl::StrContains(request.target, kPool) ||
        absl::StrContains(request.target, "workRequests")) {
      return ocisdk::HttpResponse{200, {}, "[]"};
    }
    if (request.method == "PUT") {
      size_ = *Must(ocisdk::Json::Parse(request.body))["nodeConfigDetails"]["size"].Count();
    } else if (request.method == "DELETE") {
      size_ -= static_cast<int>(std::erase_if(
          nodes_, [&](int n) { return absl::StrContains(request.target, Id(n) + "?"); }));
    }
    const std::string nodes = absl::StrJoin(nodes_, ",", [](std::string* out, int n) {
      absl::StrAppend(out, R"({"lifecycleState":"ACTIVE","id":")", Id(n), R"("})");
    });
    return ocisdk::HttpResponse{
        200,
        {{"etag", "e"}},
        absl::StrCat(R"({"id":")", kPool, R"(","compartmentId":"c","nodeConfigDetails":{"size":)",
                     size_, R"(},"nodes":[)", nodes, "]}")};
  }

  static std::string Id(int n) { return absl::StrCat("ocid1.instance.oc1.iad.n", n); }

 private:
  std::mutex mutex_;
  std::set<int> nodes_ = {0, 1, 2, 3, 4, 5, 6, 7};
  int size_ = 8;
};

TEST(FleetTest, KeepsCountUnderConcurrentReadsAndWrites) {
  ocisdk::SystemClock clock;
  TinyOke oke;
  FakeOci oci(clock, [&](const auto& request) { return oke.Answer(request); });
  const auto cloud = MakeCloud(oci.client, {}, clock);
  const PoolId pool(kPool);
  const Settings settings{.pools = {{pool, 0, 100}},
                          .list_interval = absl::Milliseconds(5),
                          .refresh_interval = absl::Milliseconds(5)};
  Fleet fleet(std::make_shared<Policy>(Policy{settings}), *cloud, clock);
  const absl::Time deadline = clock.Now() + absl::Minutes(1);
  ASSERT_EQ(Text(fleet.AwaitFirstSync(deadline)), "OK");

  const auto act = [&](int n) {
    const std::string id = "oci://" + TinyOke::Id(n);
    const auto nothing = [](const char*) { return nullptr; };
    const NodeRef node{id, "name", nothing, nothing};
    for (int i = 0; i < 200; ++i) {
      EXPECT_NE(fleet.GroupForNode(node), nullptr);
      EXPECT_EQ(fleet.Groups().size(), 1);
    }
    EXPECT_EQ(Text(n % 2 == 0 ? fleet.Delete(pool, {node}, deadline)
                              : fleet.Increase(pool, 10, deadline)),
              "OK");
  };
  {
    std::vector<std::jthread> callers(8);
    for (int n = 0; n < 8; ++n) callers[n] = std::jthread(act, n);
  }
  EXPECT_TRUE(fleet.AwaitOwedWrites(deadline, clock));
  EXPECT_EQ(Must(fleet.Group(pool))->target, 44);
  EXPECT_EQ(Must(oci.client.node_pools.Get(pool, {deadline})).value.size, 44);
}

}  // namespace
}  // namespace provider
