#include "ocisdk/services/work_requests.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"

namespace ocisdk {
namespace {

WorkRequest ReadWorkRequest(const base::Json& json) {
  PoolId node_pool;
  for (const base::Json& resource : json["resources"].Items()) {
    if (absl::StrContains(resource["entityType"].Enum(), "NODEPOOL"))
      node_pool = PoolId(resource["identifier"].Word());
  }
  return {.id = WorkRequestId(json["id"].Required().Word()),
          .operation = json["operationType"].Enum(),
          // Compute has also written "InProgress".
          .status = absl::StrReplaceAll(json["status"].Enum(), {{"INPROGRESS", "IN_PROGRESS"}}),
          .accepted = json["timeAccepted"].Time().value_or(absl::InfinitePast()),
          .finished = json["timeFinished"].Time(),
          .node_pool = node_pool};
}

std::vector<WorkRequest> ReadPage(const base::Json& json) {
  std::vector<WorkRequest> requests;
  for (const base::Json& item : json.Items()) requests.push_back(ReadWorkRequest(item));
  return requests;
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
        .Query("sortOrder", "DESC")
        .Query("limit", "100");
  }
  const Call call{"ListWorkRequests", pool.str(), {"GET", origin_, target.str()}};
  std::vector<WorkRequest> requests;
  if (service_ == Service::kCore) {
    // Compute cannot sort, so the newest may be on any page.
    ASSIGN_OR_RETURN(requests, connection_.List(call, options, ReadWorkRequest));
  } else {
    ASSIGN_OR_RETURN(Reply<std::vector<WorkRequest>> page,
                     connection_.Fetch(call, options, ReadPage));
    requests = std::move(page.value);
  }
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
