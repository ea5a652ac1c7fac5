// Work requests, OCI's records of operations that take time. Compute and Container Engine each
// have their own, with the same fields and different queries. Thread-safe.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocisdk/connection/connection.h"

namespace ocisdk {

struct WorkRequest {
  WorkRequestId id;
  // In upper case and without underscores, as the status is.
  std::string operation;
  // ACCEPTED, INPROGRESS, FAILED, SUCCEEDED, CANCELING or CANCELED.
  std::string status;
  absl::Time accepted;
  std::optional<absl::Time> finished;
  // The one that it is about, once Container Engine knows.
  PoolId node_pool;
};

struct WorkRequestError {
  std::string code;
  std::string message;
  std::optional<absl::Time> time;
};

class WorkRequestClient {
 public:
  enum class Service { kCore, kContainerEngine };

  WorkRequestClient(Connection& connection, http::Origin origin, Service service)
      : connection_(connection), origin_(std::move(origin)), service_(service) {}

  absl::StatusOr<Reply<WorkRequest>> Get(const WorkRequestId& id, const CallOptions& options) const;
  // The pool's work requests, newest first. Of Container Engine's, only the newest page.
  absl::StatusOr<std::vector<WorkRequest>> List(const CompartmentId& compartment,
                                                const PoolId& pool,
                                                const CallOptions& options) const;
  absl::StatusOr<std::vector<WorkRequestError>> ListErrors(const CompartmentId& compartment,
                                                           const WorkRequestId& id,
                                                           const CallOptions& options) const;

 private:
  http::Target WorkRequests() const;

  Connection& connection_;
  const http::Origin origin_;
  const Service service_;
};

}  // namespace ocisdk
