// What the backends make of OCI's replies. The fields are those of Oracle's Go SDK 65.131.
#include "provider/oci/backend.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "base/utc.h"
#include "cache/instance_getter.h"
#include "tests/support/fake_oci.h"

namespace provider {
namespace {

using testing::IsEmpty;
using testing_support::FakeOci;
using testing_support::Must;

constexpr char kInstancePool[] = "ocid1.instancepool.oc1.iad.p";
constexpr char kNodePool[] = "ocid1.nodepool.oc1.iad.p";

std::string WorkRequest(const char* operation, const char* status, int minute) {
  return absl::Substitute(
      R"({"id":"w$2","operationType":"$0","status":"$1","timeAccepted":"2026-01-01T00:0$2:00Z"})",
      operation, status, minute);
}

// An empty pool of size 1, of either kind. The strings are more members for its objects.
class Backend : public testing::Test {
 protected:
  PoolReading Poll(const char* pool) {
    return Must(cloud_->Open(PoolId(pool))->Read(ReadFor::kPoll, {absl::InfiniteFuture()}));
  }
  bool HasRoom(const char* pool) {
    return Must(cloud_->HasRoom(Must(Poll(pool).description.value()), {absl::InfiniteFuture()}));
  }

  std::string Body(const std::string& target) const {
    const auto has = [&](const char* part) { return absl::StrContains(target, part); };
    if (has("/errors")) return errors_;
    if (has("/workRequests")) return "[" + work_requests_ + "]";
    if (has("/instances?")) return "[]";
    if (has("/shapes")) return R"([{"shape":"VM.Standard2.1","ocpus":1,"memoryInGBs":15}])";
    if (has("/computeCapacityReports"))
      return R"({"shapeAvailabilities":[{"availabilityStatus":"Out_Of_Host_Capacity"}]})";
    if (has("/instanceConfigurations"))
      return R"({"instanceDetails":{"launchDetails":{"shape":"VM.Standard2.1")" + launch_ + "}}}";
    return absl::Substitute(
        R"({"id":"$0","compartmentId":"c","instanceConfigurationId":"i","lifecycleState":"$3",
            "size":1,"placementConfigurations":[{"availabilityDomain":"d"$1}],
            "nodeShape":"VM.Standard2.1","nodes":[],
            "nodeConfigDetails":{"size":1,"placementConfigs":[{"availabilityDomain":"d"$1}]$2}})",
        has("/nodePools") ? kNodePool : kInstancePool, placement_, launch_, state_);
  }

  std::string state_ = "RUNNING";
  std::string launch_;
  std::string placement_;
  std::string work_requests_;
  int work_request_status_ = 200;
  std::string errors_ = R"([{"code":"InternalError","message":"Out of host capacity."}])";

  testing_support::FakeClock clock_;
  FakeOci oci_{clock_, [this](const http::Request& request) {
                 const bool failures = absl::StrContains(request.target, "/workRequests");
                 return http::Response{
                     failures ? work_request_status_ : 200, {}, Body(request.target)};
               }};
  const ocisdk::Processors processors_;
  const std::unique_ptr<Cloud> cloud_ = MakeCloud(oci_.client, processors_, clock_);
};

TEST(InstanceListing, IsAwaitedBeyondItsFirstPage) {
  // It stands still, so the wait never runs out.
  testing_support::FakeClock clock;
  FakeOci oci(clock, [&](const http::Request& request) {
    if (!absl::StrContains(request.target, "page=2"))
      return http::Response{200, {{"opc-next-page", "2"}}, "[]"};
    return http::Response{200, {}, R"([{"id":"last","shape":"VM.Standard2.1"}])"};
  });
  cache::InstanceGetter getter(oci.client.compute, clock);
  const auto [instance, pending] = getter.Get(ocisdk::CompartmentId("c"), InstanceId("last"));
  EXPECT_TRUE(instance.has_value());
  EXPECT_FALSE(pending);
}

TEST_F(Backend, AFailureHoldsUntilALaterLaunchHasStarted) {
  for (const auto& [pool, launch] :
       {std::pair(kInstancePool, "LaunchInstancesInPool"), {kNodePool, "NODEPOOL_RECONCILE"}}) {
    work_requests_ = WorkRequest(launch, "FAILED", 1);
    for (int minute = 2; minute < 7; ++minute)
      absl::StrAppend(&work_requests_, ",", WorkRequest(launch, "ACCEPTED", minute));
    EXPECT_EQ(Poll(pool).observation.launches.failures.size(), 1) << pool;
    absl::StrAppend(&work_requests_, ",", WorkRequest(launch, "SUCCEEDED", 8));
    EXPECT_THAT(Poll(pool).observation.launches.failures, IsEmpty()) << pool;
  }
}

TEST_F(Backend, ALaunchWithoutAnErrorMayLandUntilItHasEnded) {
  for (const auto& [pool, launch] :
       {std::pair(kInstancePool, "LaunchInstancesInPool"), {kNodePool, "NODEPOOL_RECONCILE"}}) {
    const auto landing_until = [&, id = pool, operation = launch](const char* status) {
      work_requests_ =
          WorkRequest(operation, "FAILED", 1) + "," + WorkRequest(operation, status, 2);
      return Must(cloud_->Open(PoolId(id))->Read(ReadFor::kShrink, {absl::InfiniteFuture()}))
          .observation.launches.landing_until;
    };
    errors_ = "[]";
    for (const char* status : {"ACCEPTED", "IN_PROGRESS", "InProgress", "CANCELING"})
      EXPECT_EQ(landing_until(status), absl::InfiniteFuture()) << status;
    for (const char* status : {"SUCCEEDED", "CANCELED"})
      EXPECT_EQ(base::FormatUtc(landing_until(status)), "2026-01-01T00:02:00Z") << status;
    EXPECT_EQ(landing_until("FAILED"), absl::InfinitePast());
    errors_ = R"([{"code":"InternalError","message":"Out of host capacity."}])";
    EXPECT_EQ(landing_until("IN_PROGRESS"), absl::InfinitePast());
  }
}

TEST_F(Backend, AShrinkWaitsForLaunchFailuresUnlessTheyMayNotBeRead) {
  for (const char* pool : {kInstancePool, kNodePool}) {
    for (const auto& [status, readable] : {std::pair(429, false), {500, false}, {404, true}}) {
      work_request_status_ = status;
      const auto backend = cloud_->Open(PoolId(pool));
      EXPECT_EQ(backend->Read(ReadFor::kShrink, {absl::InfiniteFuture()}).ok(), readable) << status;
      EXPECT_TRUE(backend->Read(ReadFor::kPoll, {absl::InfiniteFuture()}).ok()) << status;
    }
  }
}

TEST_F(Backend, ReadsStatesInAnyLetterCase) {
  work_requests_ = WorkRequest("Nodepool_Update", "Failed", 1);
  EXPECT_EQ(Poll(kNodePool).observation.launches.failures.size(), 1);
  work_requests_ = WorkRequest("LaunchInstancesInPool", "in_progress", 1);
  EXPECT_EQ(Poll(kInstancePool).observation.launches.failures.size(), 1);
  state_ = "Updating";
  EXPECT_EQ(Poll(kNodePool).observation.phase, PoolPhase::kMoving);
  state_ = "Terminated";
  EXPECT_EQ(Poll(kInstancePool).observation.phase, PoolPhase::kGone);
}

TEST_F(Backend, AClusterNetworkWithoutHostsIsAShortage) {
  work_requests_ = WorkRequest("CreateClusterNetworkReservation", "FAILED", 1);
  errors_ = "[]";
  EXPECT_TRUE(Poll(kInstancePool).observation.launches.failures.at(0).error.IsOutOfResources());
  work_requests_ = WorkRequest("LaunchInstancesInPool", "FAILED", 1);
  EXPECT_FALSE(Poll(kInstancePool).observation.launches.failures.at(0).error.IsOutOfResources());
  errors_ = R"([{"code":"InternalError","message":"Insufficient capacity for cluster network"}])";
  EXPECT_TRUE(Poll(kInstancePool).observation.launches.failures.at(0).error.IsOutOfResources());
}

TEST_F(Backend, ACapacityReportSaysNothingOfAPoolThatIsTiedToCertainHosts) {
  EXPECT_FALSE(HasRoom(kInstancePool));
  EXPECT_FALSE(HasRoom(kNodePool));
  for (const char* field :
       {R"(,"dedicatedVmHostId":"h")", R"(,"clusterPlacementGroupId":"g")",
        R"(,"placementConstraintDetails":{"type":"HOST_GROUP"})", R"(,"computeClusterId":"c")"}) {
    launch_ = field;
    EXPECT_TRUE(HasRoom(kInstancePool)) << field;
  }
  EXPECT_TRUE(HasRoom(kNodePool)) << "in a compute cluster";
  launch_ = "";
  placement_ = R"(,"hostGroupId":"g")";
  EXPECT_TRUE(HasRoom(kNodePool));
  placement_ = R"(,"computeClusterId":"c")";
  EXPECT_TRUE(HasRoom(kInstancePool));
}

TEST(OkeWorkRequests, AreFollowedPastAnEmptyPageUntilThereAreEnough) {
  testing_support::FakeClock clock;
  int pages = 0;
  FakeOci oci(clock, [&](const http::Request&) {
    const std::vector<std::string> items(pages++ == 0 ? 0 : 60,
                                         WorkRequest("NodePoolUpdate", "Failed", 1));
    return http::Response{
        200, {{"opc-next-page", absl::StrCat(pages)}}, "[" + absl::StrJoin(items, ",") + "]"};
  });
  const auto requests = Must(oci.client.oke_work_requests.List(
      ocisdk::CompartmentId("c"), PoolId(kNodePool), {absl::InfiniteFuture()}));
  EXPECT_EQ(requests.size(), 120);
  EXPECT_EQ(pages, 3);
}

TEST_F(Backend, ReadsAWorkRequestInEitherSpelling) {
  work_requests_ = WorkRequest("NodePoolReconcile", "InProgress", 1);
  EXPECT_EQ(Poll(kNodePool).observation.launches.failures.size(), 1);
}

}  // namespace
}  // namespace provider
