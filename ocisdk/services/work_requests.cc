#include "ocisdk/services/work_requests.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"

namespace ocisdk {
namespace {

constexpr size_t kNewest = 100;

// OCI has written both "InProgress" and "IN_PROGRESS".
std::string Letters(const base::Json& word) {
  return absl::StrReplaceAll(word.Enum(), {{"_", ""}});
}

WorkRequest ReadWorkRequest(const base::Json& json) {
  PoolId node_pool;
  for (const base::Json& resource : json["resources"].Items()) {
    if (absl::StrContains(Letters(resource["entityType"]), "NODEPOOL"))
      node_pool = PoolId(resource["identifier"].Word());
  }
  return {.id = WorkRequestId(json["id"].Required().Word()),
          .operation = Letters(json["operationType"]),
          .status = Letters(json["status"]),
          .accepted = json["timeAccepted"].Time().value_or(absl::InfinitePast()),
          .finished = json["timeFinished"].Time(),
          .node_pool = node_pool};
}

WorkRequestError ReadError(const base::Json& json) {
  return {json["code"].String(), json["message"].String(), json["timestamp"].Time()};
}

}  // namespace

http::Target WorkRequestClient::WorkRequests() const {
  return http::Target(service_ == Service::kCore ? "/20160918/workRequests"
                                                 : "/20180222/workRequests");
}

absl::StatusOr<Reply<WorkRequest>> WorkRequestClient::Get(const WorkRequestId& id,
                                                          const CallOptions& options) const {
  return connection_.Fetch(
      {"GetWorkRequest", id.str(), {"GET", origin_, WorkRequests().Segment(id.str()).str()}},
      options, ReadWorkRequest);
}

absl::StatusOr<std::vector<WorkRequest>> WorkRequestClient::List(const CompartmentId& compartment,
                                                                 const PoolId& pool,
                                                                 const CallOptions& options) const {
  http::Target target =
      WorkRequests().Query("compartmentId", compartment.str()).Query("resourceId", pool.str());
  if (service_ == Service::kContainerEngine) {
    target.Query("resourceType", "NODEPOOL")
        .Query("sortBy", "TIME_ACCEPTED")
        .Query("sortOrder", "DESC");
  }
  const Call call{"ListWorkRequests", pool.str(), {"GET", origin_, target.str()}};
  // Compute cannot sort, so its newest may be on any page.
  ASSIGN_OR_RETURN(
      std::vector<WorkRequest> requests,
      connection_.List(call, options, ReadWorkRequest,
                       service_ == Service::kCore ? std::nullopt : std::optional(kNewest)));
  std::ranges::sort(requests, std::greater(), &WorkRequest::accepted);
  return requests;
}

absl::StatusOr<std::vector<WorkRequestError>> WorkRequestClient::ListErrors(
    const CompartmentId& compartment, const WorkRequestId& id, const CallOptions& options) const {
  http::Target target = WorkRequests().Segment(id.str()).Segment("errors");
  if (service_ == Service::kContainerEngine) target.Query("compartmentId", compartment.str());
  return connection_.List({"ListWorkRequestErrors", id.str(), {"GET", origin_, target.str()}},
                          options, ReadError);
}

}  // namespace ocisdk
