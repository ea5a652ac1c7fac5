#include "provider/pools/launch_failure.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"

namespace provider {
namespace {

// How far back errors are looked for, which bounds a poll's cost.
constexpr size_t kNewestLaunches = 3;

bool MayLaunch(const ocisdk::WorkRequest& request) {
  const std::string& operation = request.operation;
  return absl::StrContains(absl::AsciiStrToLower(operation), "launch") ||
         operation == "NODEPOOL_CREATE" || operation == "NODEPOOL_UPDATE" ||
         operation == "NODEPOOL_RECONCILE";
}

std::optional<LaunchFailure> FailureOf(const ocisdk::WorkRequest& request,
                                       const std::vector<ocisdk::WorkRequestError>& errors) {
  const bool failed = request.status == "FAILED";
  if (errors.empty() && !failed) return std::nullopt;
  LaunchFailure failure{
      .id = request.id.str(),
      .error = MakeLaunchError("", "work request " + request.id.str() + " failed"),
      .time = request.finished.value_or(request.accepted),
      .ongoing = !failed};
  for (const ocisdk::WorkRequestError& error : errors) {
    // A shortage is the most useful of several errors.
    if (!failure.error.IsOutOfResources())
      failure.error = MakeLaunchError(error.code, error.message);
    failure.time = std::max(failure.time, error.time.value_or(failure.time));
  }
  return failure;
}

}  // namespace

bool LaunchError::IsOutOfResources() const {
  // Letters only, so that "Out of host capacity." and "OUT_OF_HOST_CAPACITY" are one phrase.
  std::string letters = absl::AsciiStrToLower(code + message);
  std::erase_if(letters, [](char c) { return !absl::ascii_isalpha(c); });
  // Throttling is no shortage.
  absl::StrReplaceAll({{"ratelimitexceeded", ""}}, &letters);
  for (const char* phrase : {"outofhostcapacity", "outofcapacity", "limitexceeded", "servicelimit",
                             "quotaexceeded", "quotaswereexceeded"}) {
    if (absl::StrContains(letters, phrase)) return true;
  }
  return false;
}

LaunchError MakeLaunchError(const std::string& code, const std::string& message) {
  return {code.empty() ? "LaunchFailed" : ocisdk::Printable(code, 100),
          ocisdk::Printable(message, 2000)};
}

void AddWorkRequestFailures(const ocisdk::WorkRequestClient& client, const PoolSummary& pool,
                            const ocisdk::CallOptions& options, Observation& observation) {
  const auto live = [](const Machine& machine) { return IsLive(machine.state); };
  if (std::ranges::count_if(*observation.machines, live) >= observation.size) return;

  auto launches =
      client.List(pool.compartment, pool.id, options).value_or(std::vector<ocisdk::WorkRequest>());
  std::erase_if(launches, [](const auto& request) { return !MayLaunch(request); });
  launches.resize(std::min(launches.size(), kNewestLaunches));
  for (const ocisdk::WorkRequest& request : launches) {
    const absl::Time newest = launches.front().accepted;
    if (request.status != "FAILED" && request.status != "IN_PROGRESS") continue;
    if (request.finished.value_or(newest) < newest) continue;
    const auto errors = client.ListErrors(pool.compartment, request.id, options);
    // Wait for OCI's own text, unless we may never read it.
    if (!errors.ok() && !absl::IsNotFound(errors.status())) continue;
    const std::optional<LaunchFailure> failure =
        FailureOf(request, errors.value_or(std::vector<ocisdk::WorkRequestError>()));
    if (failure && failure->time >= newest) observation.failures.push_back(*failure);
  }
}

}  // namespace provider
