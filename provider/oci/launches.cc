#include "provider/oci/launches.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "provider/oci/outcome_of.h"

namespace provider {
namespace {

// How far back errors are looked for, which bounds a poll's cost.
constexpr int kNewestFailed = 3;
constexpr int kNewestUnderWay = 20;

constexpr char kReserveClusterNetwork[] = "CREATECLUSTERNETWORKRESERVATION";

bool IsLaunch(const ocisdk::WorkRequest& request) {
  const std::string& operation = request.operation;
  return absl::StrContains(operation, "LAUNCH") || operation == kReserveClusterNetwork ||
         operation == "NODEPOOLCREATE" || operation == "NODEPOOLUPDATE" ||
         operation == "NODEPOOLRECONCILE";
}

template <typename Item>
absl::StatusOr<std::vector<Item>> NoneIfRefused(absl::StatusOr<std::vector<Item>> list) {
  if (list.ok() || OutcomeOf(list.status()).transient()) return list;
  return std::vector<Item>();
}

std::optional<LaunchFailure> FailureOf(const ocisdk::WorkRequest& request,
                                       const std::vector<ocisdk::WorkRequestError>& errors) {
  const bool failed = request.status == "FAILED";
  if (errors.empty() && !failed) return std::nullopt;
  LaunchFailure failure{
      .id = request.id.str(),
      .error = MakeLaunchError("", "work request " + request.id.str() + " failed"),
      .time = request.finished.value_or(request.accepted),
      .ongoing = !failed,
      .request_id = request.id.str()};
  for (const ocisdk::WorkRequestError& error : errors) {
    // A shortage is the most useful of several errors.
    if (!failure.error.IsOutOfResources())
      failure.error = MakeLaunchError(error.code, error.message);
    failure.time = std::max(failure.time, error.time.value_or(failure.time));
  }
  failure.error.reservation_failed = request.operation == kReserveClusterNetwork;
  return failure;
}

}  // namespace

absl::StatusOr<Launches> ReadLaunches(const ocisdk::WorkRequestClient& client,
                                      const PoolSummary& pool, const ocisdk::CallOptions& options) {
  ASSIGN_OR_RETURN(const auto requests,
                   NoneIfRefused(client.List(pool.compartment, pool.id, options)));
  Launches launches;
  int started = 0;
  absl::Time newest = absl::InfinitePast();
  for (const ocisdk::WorkRequest& request : requests) {
    if (!IsLaunch(request)) continue;
    // A retry can stand as accepted, and not started, while the failure before it still holds.
    if (request.status != "ACCEPTED" && started++ == 0) newest = request.accepted;
    const bool failed = request.status == "FAILED";
    const bool under_way = request.status == "INPROGRESS";
    if (failed && (started > kNewestFailed || request.finished.value_or(newest) < newest)) continue;

    std::optional<LaunchFailure> failure;
    if (failed || (under_way && started <= kNewestUnderWay)) {
      ASSIGN_OR_RETURN(const auto errors,
                       NoneIfRefused(client.ListErrors(pool.compartment, request.id, options)));
      failure = FailureOf(request, errors);
    }
    if (failure && failure->time >= newest) launches.failures.push_back(*failure);
    if (failure) continue;
    // A cancelled one has no time of its end.
    const bool over = request.status == "SUCCEEDED" || request.status == "CANCELED";
    launches.landing_until =
        std::max(launches.landing_until,
                 request.finished.value_or(over ? request.accepted : absl::InfiniteFuture()));
  }
  return launches;
}

}  // namespace provider
