// One pool in OCI, with the difference between an instance pool and an OKE node pool hidden.
// A backend makes no decisions. Not thread-safe: a pool has one action at a time.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ocisdk/client.h"
#include "provider/model/description.h"
#include "provider/model/observation.h"
#include "provider/model/outcome.h"

namespace provider {

// For a whole read or listing, which may have a thousand pages. Each page has a limit of its own.
inline constexpr absl::Duration kLongestRead = absl::Minutes(15);

struct PoolReading {
  Observation observation;
  PoolSummary summary;
  // From a poll. A pool that cannot be described can still be scaled.
  std::optional<absl::StatusOr<PoolDescription>> description;
  // What some machine was launched with must wait for the compartment's instances to be listed.
  bool awaits_instances = false;
};

// Fails if a reply cannot be the truth about the pool that was asked for.
absl::Status CheckPlausible(const PoolId& asked, const PoolReading& reading);

class PoolBackend {
 public:
  virtual ~PoolBackend() = default;

  virtual absl::StatusOr<PoolReading> Read(ReadFor purpose, const ocisdk::CallOptions& options) = 0;
  virtual Outcome Resize(int size, const std::string& etag, const std::string& retry_token,
                         const ocisdk::CallOptions& options) = 0;
  // Terminates that machine and lowers the size by one.
  virtual Outcome Remove(const InstanceId& instance, const std::string& retry_token,
                         const ocisdk::CallOptions& options) = 0;
  virtual bool HonoursRetryTokens() const = 0;
};

// All that the provider asks of OCI. Thread-safe.
class Cloud {
 public:
  virtual ~Cloud() = default;

  // `id` must be of a known kind.
  virtual std::unique_ptr<PoolBackend> Open(const PoolId& id) = 0;
  virtual absl::StatusOr<std::vector<PoolSummary>> List(PoolKind kind,
                                                        const ocisdk::CompartmentId& compartment,
                                                        const ocisdk::CallOptions& options) = 0;
  virtual absl::StatusOr<std::vector<std::string>> AddressesOf(
      const ocisdk::CompartmentId& compartment, const InstanceId& instance,
      const ocisdk::CallOptions& options) = 0;
  // Whether the listing that a reading awaits is still under way. Makes no request.
  virtual bool IsListingInstances(const ocisdk::CompartmentId& compartment) const = 0;
  // False only if OCI says that no placement of the pool can take one more machine.
  virtual absl::StatusOr<bool> HasRoom(const PoolDescription& pool,
                                       const ocisdk::CallOptions& options) = 0;
};

// The arguments must outlive the result.
std::unique_ptr<Cloud> MakeCloud(const ocisdk::Client& client, const ocisdk::Processors& processors,
                                 const base::Clock& clock);

}  // namespace provider
