// The fleet and its threads over a fake transport. This is what ThreadSanitizer runs.
#include "provider/fleet/fleet.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/synchronization/notification.h"
#include "provider/fleet/node_keeper.h"
#include "provider/fleet/node_tracker.h"
#include "provider/fleet/offering_reader.h"
#include "provider/fleet/stand_in_keeper.h"
#include "provider/fleet/template_learner.h"
#include "tests/support/fake_kubernetes.h"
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
  FakeOci::Answer Answer(const http::Request& request) {
    const std::lock_guard lock(mutex_);
    if (!absl::StrContains(request.target, kPool) ||
        absl::StrContains(request.target, "workRequests")) {
      return http::Response{200, {}, "[]"};
    }
    if (request.method == "PUT") {
      size_ = *Must(base::Json::Parse(request.body))["nodeConfigDetails"]["size"].Count();
    } else if (request.method == "DELETE") {
      size_ -= static_cast<int>(std::erase_if(
          nodes_, [&](int n) { return absl::StrContains(request.target, Id(n) + "?"); }));
    }
    const std::string nodes = absl::StrJoin(nodes_, ",", [](std::string* out, int n) {
      absl::StrAppend(out, R"({"lifecycleState":"ACTIVE","id":")", Id(n), R"("})");
    });
    return http::Response{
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
  base::SystemClock clock;
  TinyOke oke;
  FakeOci oci(clock, [&](const auto& request) { return oke.Answer(request); });
  const auto cloud = MakeCloud(oci.client, {}, clock);
  const PoolId pool(kPool);
  const GroupId group = GroupIdOf(pool);
  const Settings settings{.pools = {{pool, 0, 100}},
                          .list_interval = absl::Milliseconds(5),
                          .refresh_interval = absl::Milliseconds(5),
                          .read_lag = absl::Milliseconds(200)};
  Fleet fleet(std::make_shared<Config>(Config{settings}), *cloud, clock, {});
  const absl::Time deadline = clock.Now() + absl::Minutes(1);
  ASSERT_EQ(Text(fleet.AwaitFirstSync(deadline)), "OK");

  const auto act = [&](int n) {
    const std::string id = "oci://" + TinyOke::Id(n);
    const auto nothing = [](const char*) { return nullptr; };
    const NodeRef node{id, "name", nothing, nothing};
    for (int i = 0; i < 200; ++i) {
      EXPECT_NE(fleet.GroupForNode(node), nullptr);
      fleet.planner().OnListing();
      EXPECT_EQ(fleet.planner().Current()->groups.size(), 1);
    }
    EXPECT_EQ(Text(n % 2 == 0 ? fleet.Delete(group, {node}, deadline).status()
                              : fleet.Increase(group, 10, deadline)),
              "OK");
  };
  {
    std::vector<std::jthread> callers(8);
    for (int n = 0; n < 8; ++n) callers[n] = std::jthread(act, n);
  }
  EXPECT_TRUE(fleet.AwaitOwedWrites(deadline, clock));
  EXPECT_EQ(Must(fleet.Group(group))->target, 44);
  EXPECT_EQ(Must(oci.client.node_pools.Get(pool, {deadline})).value.size, 44);
}

TEST(FleetTest, PublishesNothingForANewNodeAndKeepsItsProfileThroughAResize) {
  base::SystemClock clock;
  TinyOke oke;
  FakeOci oci(clock, [&](const auto& request) { return oke.Answer(request); });
  const auto cloud = MakeCloud(oci.client, {}, clock);
  const GroupId group(kPool);
  Fleet fleet(std::make_shared<Config>(Config{{.pools = {{PoolId(kPool), 0, 100}}}}), *cloud, clock,
              {});
  const absl::Time deadline = clock.Now() + absl::Minutes(1);
  ASSERT_EQ(Text(fleet.AwaitFirstSync(deadline)), "OK");

  const auto view = Must(fleet.Group(group));
  const std::string id = "oci://" + TinyOke::Id(0);
  const auto nothing = [](const char*) { return nullptr; };
  EXPECT_EQ(fleet.GroupForNode({id, "name", nothing, nothing}), view);
  EXPECT_EQ(Must(fleet.Group(group)), view);
  EXPECT_EQ(fleet.Instances(*view).at(0).id, id);

  const std::string fingerprint = fleet.Status().pools.at(0).summary.fingerprint;
  ASSERT_EQ(Text(fleet.Increase(group, 1, deadline)), "OK");
  while (fleet.Status().pools.at(0).summary.fingerprint == fingerprint) {
    ASSERT_LT(clock.Now(), deadline);
    std::this_thread::yield();
  }
  EXPECT_EQ(Must(fleet.Group(group))->profile, view->profile);
}

TEST(FleetTest, ReadsAPoolAgainOnlyWhenTheInstancesThatItAwaitsHaveBeenListed) {
  base::SystemClock clock;
  const std::string pool = absl::StrCat(
      R"({"id":")", kPool, R"(","compartmentId":"c","nodeShape":"VM.Standard2.1",)",
      R"("nodeConfigDetails":{"size":1},"nodes":[{"lifecycleState":"ACTIVE","id":"m"}]})");
  absl::Notification last_page;
  std::atomic<int> reads = 0;
  std::atomic<int> listings = 0;
  FakeOci oci(clock, [&](const http::Request& request) -> http::Response {
    const auto has = [&](const char* part) { return absl::StrContains(request.target, part); };
    if (has("/shapes"))
      return {200, {}, R"([{"shape":"VM.Standard2.1","ocpus":1,"memoryInGBs":15}])"};
    if (has("/instances?")) {
      if (!has("page=2")) return {200, {{"opc-next-page", "2"}}, "[]"};
      last_page.WaitForNotificationWithTimeout(absl::Minutes(1));
      return {200, {}, R"([{"id":"m","shape":"VM.Standard2.1"}])"};
    }
    ++(has(kPool) ? reads : listings);
    return {200, {}, has(kPool) ? pool : "[" + pool + "]"};
  });
  const auto cloud = MakeCloud(oci.client, {}, clock);
  const Settings settings{.pools = {{PoolId(kPool), 0, 100}},
                          .list_interval = absl::Milliseconds(5)};
  Fleet fleet(std::make_shared<Config>(Config{settings}), *cloud, clock, {});
  const absl::Time deadline = clock.Now() + absl::Minutes(1);
  ASSERT_EQ(Text(fleet.AwaitFirstSync(deadline)), "OK");
  const auto await = [&](const auto& done) {
    while (!done() && clock.Now() < deadline) std::this_thread::yield();
    return done();
  };
  const auto await_listings = [&] {
    return await([&, end = listings + 10] { return listings >= end; });
  };
  const auto awaits_instances = [&] { return fleet.Status().pools.at(0).awaits_instances; };

  ASSERT_TRUE(await_listings());
  EXPECT_TRUE(awaits_instances());
  EXPECT_EQ(reads, 1);

  last_page.Notify();
  ASSERT_TRUE(await([&] { return !awaits_instances(); }));
  const int settled = reads;
  ASSERT_TRUE(await_listings());
  // A listing that came during the last read may have asked for one more.
  EXPECT_LE(reads, settled + 1);
}

// With Kubernetes access, and every background job running without a pause.
class FleetInACluster : public testing::Test {
 protected:
  FleetInACluster() {
    EXPECT_EQ(Text(fleet_.AwaitFirstSync(deadline_)), "OK");
    for (int n = 0; n < 8; ++n) SetNode(n, true);
    cluster_.nodes.Step();
    for (const std::function<void()>& step : std::vector<std::function<void()>>{
             [&] { cluster_.nodes.Step(); }, [&] { cluster_.pods.Step(); },
             [&] { offerings_.Update(); }, [&] { tracker_.Step(*fleet_.MatchNodes()); },
             [&] { keeper_.Step(fleet_.MatchNodes()); },
             [&] { learner_.Learn(fleet_.MatchNodes()); }, [&] { stand_ins_.Step(); },
             [&] { fleet_.Status(); },
             [&] { fleet_.planner().OnRefresh(absl::Milliseconds(1)); }}) {
      fleet_.queue().Add(base::Repeat(clock_, [step] {
        step();
        return absl::Milliseconds(1);
      }));
    }
  }
  ~FleetInACluster() override { fleet_.queue().Stop(); }

  void SetNode(int n, bool drained) {
    api_.SetNode(
        absl::StrCat("n", n), TinyOke::Id(n), R"("labels":{})", "",
        drained ? R"({"key":"ToBeDeletedByClusterAutoscaler","effect":"NoSchedule"})" : "");
  }
  std::string Delete(int n) {
    const std::string id = TinyOke::Id(n);
    const std::string name = absl::StrCat("n", n);
    const auto nothing = [](const char*) { return nullptr; };
    return Text(fleet_.Delete(GroupId(kPool), {{id, name, nothing, nothing}}, deadline_));
  }
  int SizeInOci() {
    EXPECT_TRUE(fleet_.AwaitOwedWrites(deadline_, clock_));
    return Must(oci_.client.node_pools.Get(PoolId(kPool), {deadline_})).value.size.value();
  }

  base::SystemClock clock_;
  const absl::Time deadline_ = clock_.Now() + absl::Minutes(1);
  TinyOke oke_;
  std::atomic<bool> busy_ = false;
  FakeOci oci_{clock_, [this](const http::Request& request) -> FakeOci::Answer {
                 if (busy_ && request.method == "DELETE")
                   return http::Response{409, {}, R"({"code":"IncorrectState"})"};
                 return oke_.Answer(request);
               }};
  const std::unique_ptr<Cloud> cloud_ = MakeCloud(oci_.client, {}, clock_);
  testing_support::FakeKubernetes api_;
  Cluster cluster_{{}, api_, clock_};
  const Settings settings_{.pools = {{PoolId(kPool), 0, 100}},
                           .in_cluster = true,
                           .check_limits = true,
                           .list_interval = absl::Milliseconds(5),
                           .read_lag = absl::Milliseconds(200)};
  Fleet fleet_{
      std::make_shared<Config>(Config{settings_}), *cloud_, clock_, {.cluster = &cluster_}};
  const TemplateStore store_{{}, api_, {}};
  OfferingReader offerings_{settings_, oci_.client, *cloud_, fleet_, clock_};
  NodeTracker tracker_{{}, *cloud_, fleet_, clock_};
  NodeKeeper keeper_{cluster_, clock_};
  TemplateLearner learner_{cluster_, store_, fleet_, clock_};
  StandInKeeper stand_ins_{cluster_, "", fleet_, clock_};
};

TEST_F(FleetInACluster, KeepsCountUnderConcurrentWrites) {
  {
    std::vector<std::jthread> callers(8);
    for (int n = 0; n < 8; ++n) {
      callers[n] = std::jthread([this, n] {
        EXPECT_EQ(n % 2 == 0 ? Delete(n) : Text(fleet_.Increase(GroupId(kPool), 10, deadline_)),
                  "OK");
      });
    }
  }
  EXPECT_EQ(SizeInOci(), 44);
}

TEST_F(FleetInACluster, AnOwedDeletionIsDroppedOnceItsNodeIsBackAtWork) {
  busy_ = true;
  EXPECT_EQ(Delete(0), "OK");
  EXPECT_EQ(Delete(1), "OK");
  SetNode(0, false);
  busy_ = false;
  EXPECT_EQ(SizeInOci(), 7);
  EXPECT_THAT(Delete(0), testing::HasSubstr("lacks the autoscaler's deletion taint"));
  EXPECT_EQ(Must(fleet_.Group(GroupId(kPool)))->target, 7);
}

TEST(DrainCheck, AMachineThatWorksUnderASecondNodeIsNotDrained) {
  const base::SystemClock clock;
  testing_support::FakeKubernetes api;
  Cluster cluster({}, api, clock);
  const InstanceId machine(TinyOke::Id(0));
  api.SetNode("old", machine.str(), R"("labels":{})", "",
              R"({"key":"ToBeDeletedByClusterAutoscaler","effect":"NoSchedule"})");
  cluster.nodes.Step();
  EXPECT_EQ(Text(cluster.CheckDrained(machine, "old")), "OK");
  api.SetNode("new", "oci://" + machine.str());
  cluster.nodes.Step();
  EXPECT_THAT(Text(cluster.CheckDrained(machine, "old")), testing::HasSubstr("its Node new lacks"));
}

TEST_F(FleetInACluster, ADeletionWaitsWhileItsNodeCannotBeRead) {
  api_.SetVerdict([](const std::string&) { return 503; });
  EXPECT_EQ(Delete(0), "OK");
  EXPECT_EQ(Must(oci_.client.node_pools.Get(PoolId(kPool), {deadline_})).value.size, 8);
  api_.SetVerdict([](const std::string&) { return 200; });
  EXPECT_EQ(SizeInOci(), 7);
}

}  // namespace
}  // namespace provider
