// Everything that the user can set, with its defaults. Value types.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "ocisdk/base/ids.h"
#include "ocisdk/http/url.h"
#include "provider/config/pool_settings.h"

namespace provider {

struct PoolSpec {
  ocisdk::PoolId id;
  int min = 0;
  int max = 0;
};

struct ListenAddress {
  // Empty for every interface.
  std::string host;
  // 0 for any free one.
  int port = 8086;
};

struct TlsFiles {
  std::string cert;
  std::string key;
  std::string ca;
};

struct Settings {
  ListenAddress address;
  TlsFiles tls;
  bool insecure = false;
  int verbosity = 0;

  std::vector<PoolSpec> pools;
  // From --config.
  std::vector<PoolRule> rules;
  std::string catalog_file;
  // Empty for none.
  std::string gpu_label = "oci-autoscaler/accelerator";
  // Ask for a capacity report before growing. Needs a tenancy-level policy.
  bool check_capacity = false;

  // Replaces the hosts of all OCI services.
  std::optional<ocisdk::Origin> endpoint;
  // Shorter notices other people's changes sooner, for one request per compartment and kind.
  absl::Duration list_interval = absl::Seconds(15);
  // Between full reads of a pool that no listing shows to have changed.
  absl::Duration refresh_interval = absl::Minutes(10);
  // See Timing::read_lag.
  absl::Duration read_lag = absl::Seconds(20);
  // How long a stopping process works on what it owes. Kubernetes allows 30 s by default.
  absl::Duration shutdown_grace = absl::Seconds(25);
};

// Each error quotes the value and says what is expected.
absl::StatusOr<PoolSpec> ParsePoolSpec(absl::string_view text);
absl::StatusOr<ListenAddress> ParseListenAddress(absl::string_view text);
absl::StatusOr<ocisdk::Origin> ParseEndpoint(absl::string_view text);
// Positive and finite, such as "90s" or "1h30m".
absl::StatusOr<absl::Duration> ParseInterval(absl::string_view text);

// Checks what no single value shows.
absl::Status Validate(const Settings& settings);

}  // namespace provider
