// What every OCI call shares: the rate limit, signing, retries, errors and paging. Thread-safe.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ocisdk/auth/credentials.h"
#include "ocisdk/base/clock.h"
#include "ocisdk/base/json.h"
#include "ocisdk/base/status.h"
#include "ocisdk/http/rate_limiter.h"
#include "ocisdk/http/transport.h"

namespace ocisdk {

struct CallOptions {
  // On Clock::Now(). Covers every page and retry.
  absl::Time deadline;
  // Somebody is waiting: skip the rate limiter's queue, and leave retrying to the caller.
  bool urgent = false;
};

struct Call {
  // Oracle's name for it, such as "GetInstancePool".
  std::string operation;
  // The OCID that it is about, for messages.
  std::string resource;
  // Only a GET is ever retried: whether a write may be repeated is the caller's decision.
  HttpRequest request;
};

struct ReplyInfo {
  std::string etag;
  std::string request_id;
  // OCI's clock as the request left, to compare with OCI's own timestamps.
  absl::Time server_time;
};

template <typename T>
struct Reply {
  T value;
  ReplyInfo info;
};

// One request that was sent. A retry or a further page is another.
struct RequestReport {
  std::string operation;
  std::string resource;
  // 0 if no whole reply came.
  int http_status = 0;
  // OCI's clock less ours, to a second, if the reply had a date.
  std::optional<absl::Duration> clock_skew;
};
// Called on any thread.
using RequestObserver = std::function<void(const RequestReport&)>;

class Connection {
 public:
  // The arguments must outlive the connection.
  Connection(Transport& transport, Credentials& credentials, RateLimiter& limiter, Clock& clock,
             RequestObserver observer = {})
      : transport_(transport),
        credentials_(credentials),
        limiter_(limiter),
        clock_(clock),
        observer_(std::move(observer)) {}

  // For a call whose reply's body does not matter.
  absl::StatusOr<ReplyInfo> Send(const Call& call, const CallOptions& options);

  template <typename T>
  absl::StatusOr<Reply<T>> Fetch(const Call& call, const CallOptions& options,
                                 T (*read)(const Json&)) {
    T value;
    ASSIGN_OR_RETURN(ReplyInfo info,
                     FetchJson(call, options, [&](const Json& json) { value = read(json); }));
    return Reply<T>{std::move(value), std::move(info)};
  }

  // All pages or an error, never a part.
  template <typename T>
  absl::StatusOr<std::vector<T>> List(const Call& call, const CallOptions& options,
                                      T (*read)(const Json&)) {
    std::vector<T> items;
    RETURN_IF_ERROR(
        ForEachItem(call, options, [&](const Json& json) { items.push_back(read(json)); }));
    return items;
  }

  absl::StatusOr<CompartmentId> Tenancy(absl::Time deadline);

 private:
  using Visitor = std::function<void(const Json&)>;

  absl::StatusOr<Reply<HttpResponse>> Exchange(const Call& call, const CallOptions& options);
  absl::StatusOr<HttpResponse> Attempt(const Call& call, const CallOptions& options,
                                       absl::Time& server_time);
  absl::Status AwaitTurn(const CallOptions& options);
  absl::StatusOr<ReplyInfo> FetchJson(const Call& call, const CallOptions& options,
                                      const Visitor& visit);
  absl::Status ForEachItem(const Call& call, const CallOptions& options, const Visitor& visit);

  Transport& transport_;
  Credentials& credentials_;
  RateLimiter& limiter_;
  Clock& clock_;
  const RequestObserver observer_;
  std::atomic<int64_t> failures_in_a_row_ = 0;
};

}  // namespace ocisdk
