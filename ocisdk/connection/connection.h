// What every OCI call shares: the rate limit, signing, retries, errors and paging. Thread-safe.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/status.h"
#include "http/transport.h"
#include "ocisdk/auth/credentials.h"
#include "ocisdk/connection/rate_limiter.h"
#include "ocisdk/values/reply.h"

namespace ocisdk {

struct CallOptions {
  // On Clock::Now(). Covers every page and retry.
  absl::Time deadline;
  // Somebody is waiting: skip the rate limiter's queue, and leave retrying to the caller.
  bool urgent = false;
  // For each page or other call, with its retries, so that a long list can outlast one that hangs.
  absl::Duration patience = absl::Seconds(30);
};

struct Call {
  // Oracle's name for it, such as "GetInstancePool".
  std::string operation;
  // The OCID that it is about, for messages.
  std::string resource;
  // Only a GET is ever retried: whether a write may be repeated is the caller's decision.
  http::Request request;
};

struct ReplyInfo {
  std::string etag;
  std::string request_id;
  // OCI's clock as the request left, to compare with OCI's own timestamps. It is up to a second
  // early, since the Date header has whole seconds.
  absl::Time server_time;
  // Of a write that OCI carries out later.
  WorkRequestId work_request;
};

template <typename T>
struct Reply {
  T value;
  ReplyInfo info;
};

// Called on any thread.
using RequestObserver = std::function<void(const RequestReport&)>;

class Connection {
 public:
  // The arguments must outlive the connection.
  Connection(http::Transport& transport, Credentials& credentials, RateLimiter& limiter,
             base::Clock& clock, RequestObserver observer = {})
      : transport_(transport),
        credentials_(credentials),
        limiter_(limiter),
        clock_(clock),
        observer_(std::move(observer)) {}

  // For a call whose reply's body does not matter.
  absl::StatusOr<ReplyInfo> Send(const Call& call, const CallOptions& options);

  template <typename T>
  absl::StatusOr<Reply<T>> Fetch(const Call& call, const CallOptions& options,
                                 T (*read)(const base::Json&)) {
    T value;
    ASSIGN_OR_RETURN(ReplyInfo info,
                     FetchJson(call, options, [&](const base::Json& json) { value = read(json); }));
    return Reply<T>{std::move(value), std::move(info)};
  }

  using Visitor = std::function<void(const base::Json&)>;
  // Visits a list's items as their pages arrive. After an error, those visited may be only a part.
  absl::Status ForEachItem(const Call& call, const CallOptions& options,
                           std::optional<size_t> enough, const Visitor& visit);

  // All pages or an error, never a part. With `enough`, only the pages that hold so many items.
  template <typename T>
  absl::StatusOr<std::vector<T>> List(const Call& call, const CallOptions& options,
                                      T (*read)(const base::Json&),
                                      std::optional<size_t> enough = {}) {
    std::vector<T> items;
    RETURN_IF_ERROR(ForEachItem(call, options, enough,
                                [&](const base::Json& json) { items.push_back(read(json)); }));
    return items;
  }

  absl::StatusOr<CompartmentId> Tenancy(absl::Time deadline);

 private:
  absl::StatusOr<Reply<http::Response>> Exchange(const Call& call, CallOptions options);
  absl::StatusOr<http::Response> Attempt(const Call& call, const CallOptions& options,
                                         absl::Time& server_time);
  absl::Status AwaitTurn(const CallOptions& options);
  absl::StatusOr<ReplyInfo> FetchJson(const Call& call, const CallOptions& options,
                                      const Visitor& visit);

  http::Transport& transport_;
  Credentials& credentials_;
  RateLimiter& limiter_;
  base::Clock& clock_;
  const RequestObserver observer_;
  std::atomic<int64_t> failures_in_a_row_ = 0;
};

}  // namespace ocisdk
