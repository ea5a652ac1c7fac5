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

// Pools to find by their tags.
struct DiscoverySpec {
  PoolKind kind = PoolKind::kInstancePool;
  // Empty for the default one.
  ocisdk::CompartmentId compartment;
  // Only for node pools.
  ocisdk::ClusterId cluster;
  ocisdk::Tags tags;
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

enum class Auth {
  kApiKey,
  kSecurityToken,
  kInstancePrincipal,
  kWorkloadIdentity,
  kResourcePrincipal
};

struct Settings {
  // These follow the YAML file while the provider runs.
  std::vector<PoolSpec> pools;
  std::vector<DiscoverySpec> discovery;
  ocisdk::CompartmentId compartment;
  std::vector<PoolRule> rules;
  bool paused = false;
  // Ask for a capacity report before growing. Needs a tenancy-level policy.
  bool check_capacity = false;

  ListenAddress address;
  // Empty for no metrics, probes or status page.
  std::optional<ListenAddress> metrics_address = ListenAddress{.port = 8087};
  TlsFiles tls;
  bool insecure = false;
  int verbosity = 0;
  std::string catalog_file;
  // Empty for none.
  std::string gpu_label = "oci-autoscaler/accelerator";

  Auth auth = Auth::kApiKey;
  // Empty for the usual one.
  std::string oci_config_file;
  std::string oci_profile = "DEFAULT";
  // Empty for the credentials' own.
  std::string region;
  std::string oci_ca_file;
  // Replaces the hosts of all OCI services.
  std::optional<ocisdk::Origin> endpoint;
  std::optional<ocisdk::Origin> oke_endpoint;

  // Either turns on the patching of Nodes.
  std::string kubeconfig;
  bool in_cluster = false;

  // Shorter notices other people's changes sooner, for one request per compartment and kind.
  absl::Duration list_interval = absl::Seconds(15);
  // Between full reads of a pool that no listing shows to have changed.
  absl::Duration refresh_interval = absl::Minutes(10);
  // See Timing::read_lag.
  absl::Duration read_lag = absl::Seconds(20);
  // See SilenceWatch. Longer than the autoscaler's scan interval, or deletions are dropped
  // needlessly.
  absl::Duration autoscaler_timeout = absl::InfiniteDuration();
  // How long a stopping process works on what it owes. Kubernetes allows 30 s by default.
  absl::Duration shutdown_grace = absl::Seconds(25);
};

// Each error quotes the value and says what is expected.
absl::Status CheckLimits(absl::string_view source, int min, int max);
absl::StatusOr<PoolSpec> ParsePoolSpec(absl::string_view text);
absl::StatusOr<ListenAddress> ParseListenAddress(absl::string_view text);
absl::StatusOr<DiscoverySpec> ParseDiscoverySpec(absl::string_view text);
absl::StatusOr<Auth> ParseAuth(absl::string_view text);
// Positive and finite, such as "90s" or "1h30m".
absl::StatusOr<absl::Duration> ParseInterval(absl::string_view text);

// Checks what no single value shows.
absl::Status Validate(const Settings& settings);
// What matters only to a provider that opens its port.
absl::Status ValidateServing(const Settings& settings);

}  // namespace provider
