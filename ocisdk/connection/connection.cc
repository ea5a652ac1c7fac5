#include "ocisdk/connection/connection.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "ocisdk/auth/signer.h"
#include "ocisdk/connection/error.h"
#include "ocisdk/connection/retry.h"

namespace ocisdk {
namespace {

// The most items that OCI puts on a page.
constexpr char kLargestPage[] = "1000";
constexpr size_t kMaxPages = 1000;
// Of all pages together. The members of a pool of 100,000 take about 70 MiB.
constexpr size_t kMaxListBytes = size_t{128} << 20;
constexpr size_t kMaxItems = 200'000;
// After this many calls have failed with no answer between them, retries only add to an outage.
constexpr int kFailuresThatEndRetries = 3;

std::string Describe(const Call& call) {
  return absl::StrCat(call.operation, " ", base::Printable(call.resource));
}

RequestReport ReportOf(const Call& call, const absl::StatusOr<http::Response>& response,
                       absl::Time sent, absl::Time received) {
  RequestReport report{call.operation, call.resource};
  if (!response.ok()) return report;
  report.http_status = response->status;
  if (const std::optional<absl::Time> date = DateOf(*response)) {
    // The date was cut to a second, at some moment of the round trip. Neither is a clock's fault.
    const absl::Duration least = *date - received;
    const absl::Duration most = *date + absl::Seconds(1) - sent;
    report.clock_skew = std::max(least, std::min(most, absl::ZeroDuration()));
  }
  return report;
}

absl::Status ReadBody(const Call& call, const http::Response& response,
                      const std::function<void(const base::Json&)>& visit) {
  const absl::StatusOr<bool> read = base::ReadJson(response.body, [&](const base::Json& json) {
    visit(json);
    return true;
  });
  if (read.ok()) return absl::OkStatus();
  return base::WithContext(read.status(), absl::StrCat(Describe(call), ": unreadable reply"));
}

}  // namespace

absl::Status Connection::AwaitTurn(const CallOptions& options) {
  if (options.urgent) {
    limiter_.Borrow(clock_.Now());
    return absl::OkStatus();
  }
  const std::optional<absl::Duration> wait = limiter_.Reserve(clock_.Now(), options.deadline);
  if (!wait) return absl::ResourceExhaustedError("not sent, to stay under OCI's rate limit");
  if (*wait > absl::ZeroDuration() && !clock_.SleepFor(*wait)) {
    return absl::CancelledError("the process is stopping");
  }
  return absl::OkStatus();
}

absl::StatusOr<http::Response> Connection::Attempt(const Call& call, const CallOptions& options,
                                                   absl::Time& server_time) {
  RETURN_IF_ERROR(AwaitTurn(options));
  ASSIGN_OR_RETURN(const SigningKey key, credentials_.Get(options.deadline));
  http::Request request = call.request;
  request.headers["accept"] = "application/json";
  request.headers["user-agent"] = "oci-autoscaler-provider";
  const absl::Time sent = clock_.WallNow();
  RETURN_IF_ERROR(Sign(request, key, sent));

  const absl::Time started = clock_.Now();
  absl::StatusOr<http::Response> outcome = transport_.Send(request, options.deadline - started);
  if (observer_) observer_(ReportOf(call, outcome, sent, clock_.WallNow()));
  ASSIGN_OR_RETURN(http::Response response, std::move(outcome));
  const std::optional<absl::Time> date = DateOf(response);
  server_time = date ? *date - (clock_.Now() - started) : sent;
  if (response.status == 429) limiter_.OnThrottled(clock_.Now());
  if (response.status == 401) credentials_.Reject(key.key_id);
  if (response.status / 100 != 2) return ErrorOf(response, clock_.WallNow());
  limiter_.OnSuccess();
  return response;
}

absl::StatusOr<Reply<http::Response>> Connection::Exchange(const Call& call, CallOptions options) {
  options.deadline = std::min(options.deadline, clock_.Now() + options.patience);
  RetryPolicy policy;
  if (call.request.method != "GET" || options.urgent ||
      failures_in_a_row_ >= kFailuresThatEndRetries)
    policy.attempts = 1;
  absl::Time server_time;
  absl::StatusOr<http::Response> response = Retry(policy, clock_, options.deadline, [&] {
    absl::StatusOr<http::Response> first = Attempt(call, options, server_time);
    // A 401 did nothing, so even a write may go again, with renewed credentials.
    return absl::IsUnauthenticated(first.status()) ? Attempt(call, options, server_time) : first;
  });
  if (IsTransient(response.status())) {
    ++failures_in_a_row_;
  } else {
    failures_in_a_row_ = 0;
  }
  if (!response.ok()) return base::WithContext(response.status(), Describe(call));
  ReplyInfo info{
      http::HeaderValue(response->headers, "etag"),
      base::Printable(http::HeaderValue(response->headers, "opc-request-id")), server_time,
      WorkRequestId(base::Printable(http::HeaderValue(response->headers, "opc-work-request-id")))};
  return Reply<http::Response>{*std::move(response), std::move(info)};
}

absl::StatusOr<ReplyInfo> Connection::Send(const Call& call, const CallOptions& options) {
  ASSIGN_OR_RETURN(const Reply<http::Response> reply, Exchange(call, options));
  return reply.info;
}

absl::StatusOr<ReplyInfo> Connection::FetchJson(const Call& call, const CallOptions& options,
                                                const Visitor& visit) {
  ASSIGN_OR_RETURN(const Reply<http::Response> reply, Exchange(call, options));
  RETURN_IF_ERROR(ReadBody(call, reply.value, visit));
  return reply.info;
}

absl::Status Connection::ForEachItem(const Call& call, const CallOptions& options,
                                     std::optional<size_t> enough, const Visitor& visit) {
  std::string limit = enough ? absl::StrCat(*enough) : kLargestPage;
  std::string next;
  std::set<std::string> pages;
  size_t bytes = 0;
  size_t items = 0;
  while (true) {
    Call page_call = call;
    page_call.request.target =
        http::Target(call.request.target).Query("limit", limit).Query("page", next).str();
    absl::StatusOr<Reply<http::Response>> page = Exchange(page_call, options);
    // Not every list's largest page is documented, and each has a default.
    if (absl::IsInvalidArgument(page.status()) && !std::exchange(limit, "").empty()) continue;
    ASSIGN_OR_RETURN(const Reply<http::Response> reply, std::move(page));
    RETURN_IF_ERROR(ReadBody(call, reply.value, [&](const base::Json& list) {
      for (const base::Json& item : list.Items()) {
        if (++items <= kMaxItems) visit(item.Required());
      }
    }));
    next = http::HeaderValue(reply.value.headers, "opc-next-page");
    bytes += reply.value.body.size() + next.size();
    if (items > kMaxItems || bytes > kMaxListBytes) {
      return absl::DataLossError(
          absl::StrCat(Describe(call), ": the list is over 200,000 items or 128 MiB"));
    }
    // A short or empty page is not the end; only a missing token is.
    if (next.empty() || (enough && items >= *enough)) return absl::OkStatus();
    if (!pages.insert(next).second || pages.size() >= kMaxPages) {
      return absl::DataLossError(absl::StrCat(Describe(call), ": the pages never end"));
    }
  }
}

absl::StatusOr<CompartmentId> Connection::Tenancy(absl::Time deadline) {
  ASSIGN_OR_RETURN(const SigningKey key, credentials_.Get(deadline));
  return key.tenancy;
}

}  // namespace ocisdk
