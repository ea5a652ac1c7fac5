// Everything that the user can set, with its defaults. Value types.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "http/url.h"
#include "ocisdk/values/ids.h"
#include "provider/config/autoscaler_args.h"
#include "provider/config/families.h"
#include "provider/config/pool_settings.h"
#include "provider/config/replace_settings.h"
#include "provider/model/kube/object_name.h"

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
  // Only for node pools. If empty, the one cluster that has pools with these tags.
  ocisdk::ClusterId cluster;
  ocisdk::Tags tags;
  int min = 0;
  int max = 0;
};

struct ListenAddress {
  // Empty for every interface. "unix:///path" is a socket, which has no port.
  std::string host;
  // 0 for any free one.
  int port = 8086;
};

struct TlsFiles {
  std::string cert;
  std::string key;
  std::string ca;
};

struct ExpanderSettings {
  // Empty for no expander.
  std::optional<ListenAddress> address;
  // Without a CA, since the autoscaler shows no certificate.
  TlsFiles tls;
  // Makes the two files, unless they exist.
  bool self_signed = false;
};

enum class Auth {
  kApiKey,
  kSecurityToken,
  kInstancePrincipal,
  kWorkloadIdentity,
  kResourcePrincipal,
  // Cloud Shell's: the machine signs in, and acts on behalf of its user.
  kDelegationToken
};

enum class LogFormat { kText, kJson };

struct Settings {
  // These follow the YAML file while the provider runs.
  std::vector<PoolSpec> pools;
  std::vector<DiscoverySpec> discovery;
  ocisdk::CompartmentId compartment;
  std::vector<FamilySpec> families;
  int max_family_members = 100;
  // Over all pools.
  Usage limits = kUnboundedUsage;
  std::vector<PoolRule> rules;
  bool paused = false;
  // Ask for a capacity report before growing. Needs a tenancy-level policy.
  bool check_capacity = false;
  // Those of the autoscaler's priority expander, only to warn of any that match no pool.
  std::vector<std::string> priority_patterns;

  ListenAddress address;
  // Empty for no metrics, probes or status page.
  std::optional<ListenAddress> metrics_address = ListenAddress{.port = 8087};
  TlsFiles tls;
  // The Service for which those are made and renewed, in Secrets. Empty if they are given.
  std::optional<ObjectName> tls_secrets;
  bool insecure = false;
  int verbosity = 0;
  LogFormat log_format = LogFormat::kText;
  // Such as "v1.36.1", for `check` to compare with the cluster's. Empty if unknown.
  std::string autoscaler_version;
  AutoscalerArgs autoscaler;
  std::string catalog_file;
  // Empty if the whole file is the catalog.
  std::string catalog_key;
  // Empty for none.
  std::string gpu_label = "oci-autoscaler/accelerator";

  Auth auth = Auth::kApiKey;
  // How the chart's pod signs in, if the settings are the chart's values.
  std::optional<Auth> chart_auth;
  // Empty for the usual one.
  std::string oci_config_file;
  std::string oci_profile = "DEFAULT";
  // Empty for the credentials' own.
  std::string region;
  std::string oci_ca_file;
  // Replaces the hosts of all OCI services.
  std::optional<http::Origin> endpoint;
  std::optional<http::Origin> oke_endpoint;

  // Either gives access to Kubernetes.
  std::string kubeconfig;
  bool in_cluster = false;
  bool has_kubernetes() const { return in_cluster || !kubeconfig.empty(); }
  // With that access. Asking for one of the last two without it is a mistake.
  bool patch_nodes = true;
  std::optional<bool> record_events;
  std::optional<bool> learn_templates;
  bool records_events() const { return record_events.value_or(has_kubernetes()); }
  bool learns_templates() const { return learn_templates.value_or(has_kubernetes()); }
  ObjectName templates_config_map{"kube-system", "oci-autoscaler-templates"};
  // A ClusterRole with which the stand-in ResourceSlices are to be deleted. Empty for none.
  std::string stand_in_owner;
  // Serves those of our own class.
  bool provisioning_requests = false;

  // Keys of taints that templates leave out, beside the well-known ones.
  std::vector<std::string> startup_taints;
  // See replacement/outdated.h.
  bool split_outdated = true;
  // Lowers each maximum to what service limits, quotas and reservations leave.
  bool check_limits = true;
  ExpanderSettings expander;
  std::vector<MoveBackSpec> move_back;

  // Shorter notices other people's changes sooner, for one request per compartment and kind.
  absl::Duration list_interval = absl::Seconds(15);
  // Between full reads of a pool that no listing shows to have changed.
  absl::Duration refresh_interval = absl::Minutes(10);
  // See Timing::read_lag.
  absl::Duration read_lag = absl::Seconds(20);
  // See SilenceWatch.
  std::optional<absl::Duration> autoscaler_timeout;
  // How long a stopping process works on what it owes. Kubernetes allows 30 s by default.
  absl::Duration shutdown_grace = absl::Seconds(25);
};

// Each error quotes the value and says what is expected.
absl::Status CheckLimits(absl::string_view source, int min, int max);
// One, or several with commas between, as OKE's add-on takes them.
absl::StatusOr<std::vector<PoolSpec>> ParsePoolSpecs(absl::string_view text);
absl::StatusOr<ListenAddress> ParseListenAddress(absl::string_view text);
absl::StatusOr<DiscoverySpec> ParseDiscoverySpec(absl::string_view text);
absl::StatusOr<Auth> ParseAuth(absl::string_view text);
absl::StatusOr<LogFormat> ParseLogFormat(absl::string_view text);
absl::StatusOr<ObjectName> ParseObjectName(absl::string_view text);
absl::StatusOr<std::string> ParseTaintKey(absl::string_view text);
// Positive and finite, such as "90s" or "1h30m".
absl::StatusOr<absl::Duration> ParseInterval(absl::string_view text);

// Those under `nodes`, and the families' bases. They are the user's, whatever tags they carry.
std::set<ocisdk::PoolId> NamedPools(const Settings& settings);

// Checks what no single value shows.
absl::Status Validate(const Settings& settings);
// Fails if there is no pool to name, discover or make.
absl::Status ValidatePools(const Settings& settings);
// What matters only to a provider that opens its port.
absl::Status ValidateServing(const Settings& settings);

}  // namespace provider
