#include "provider/config/settings.h"

#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "ocisdk/base/status.h"
#include "provider/pools/description.h"

namespace provider {
namespace {

absl::Status Invalid(absl::string_view value, absl::string_view problem) {
  return absl::InvalidArgumentError(absl::StrCat("\"", ocisdk::Printable(value), "\": ", problem));
}

}  // namespace

absl::Status CheckLimits(absl::string_view source, int min, int max) {
  if (min >= 0 && min <= max && max <= kLargestPool) return absl::OkStatus();
  return Invalid(source, absl::StrCat("the limits must satisfy 0 <= min <= max <= ", kLargestPool));
}

absl::StatusOr<PoolSpec> ParsePoolSpec(absl::string_view text) {
  const std::vector<absl::string_view> parts = absl::StrSplit(text, ':');
  PoolSpec spec;
  if (parts.size() != 3 || !absl::SimpleAtoi(parts[0], &spec.min) ||
      !absl::SimpleAtoi(parts[1], &spec.max)) {
    return Invalid(text, "expected min:max:ocid, such as 0:10:ocid1.nodepool.oc1.iad.aaaa");
  }
  RETURN_IF_ERROR(CheckLimits(text, spec.min, spec.max));
  spec.id = ocisdk::PoolId(parts[2]);
  if (!KindOf(spec.id)) {
    return Invalid(text, "the OCID must be an instance pool's or a node pool's");
  }
  return spec;
}

absl::StatusOr<ListenAddress> ParseListenAddress(absl::string_view text) {
  const size_t colon = text.rfind(':');
  ListenAddress address{std::string(text.substr(0, colon))};
  if (colon == absl::string_view::npos ||
      !absl::SimpleAtoi(text.substr(colon + 1), &address.port) || address.port < 0 ||
      address.port > 65535) {
    return Invalid(text, "expected host:port or :port");
  }
  return address;
}

absl::StatusOr<DiscoverySpec> ParseDiscoverySpec(absl::string_view text) {
  std::map<std::string, std::string> fields;
  for (const std::string& field : SplitList(text)) {
    if (!fields
             .insert(std::pair<std::string, std::string>(
                 absl::StrSplit(field, absl::MaxSplits(':', 1))))
             .second) {
      return Invalid(field, "given twice");
    }
  }
  const bool oke = fields.contains("nodepoolTags");
  const auto take = [&](const char* key, const char* otherwise) {
    const auto field = fields.extract(key);
    return field.empty() ? otherwise : field.mapped();
  };
  DiscoverySpec spec{.kind = oke ? PoolKind::kNodePool : PoolKind::kInstancePool,
                     .compartment = ocisdk::CompartmentId(take("compartmentId", "")),
                     .cluster = ocisdk::ClusterId(oke ? take("clusterId", "") : "")};
  const std::string tags = take(oke ? "nodepoolTags" : "instancepoolTags", "");
  if (!absl::SimpleAtoi(take("min", "0"), &spec.min) ||
      !absl::SimpleAtoi(take("max", ""), &spec.max) || !fields.empty() || tags.empty() ||
      (oke && ocisdk::OcidType(spec.cluster.str()).empty()) ||
      (!spec.compartment.empty() && ocisdk::OcidType(spec.compartment.str()).empty())) {
    return Invalid(text,
                   "expected clusterId:OCID,compartmentId:OCID,nodepoolTags:k=v&k=v,min:0,max:9 "
                   "or compartmentId:OCID,instancepoolTags:k=v&k=v,min:0,max:9");
  }
  RETURN_IF_ERROR(CheckLimits(text, spec.min, spec.max));
  ASSIGN_OR_RETURN(spec.tags, ParsePairs(absl::StrReplaceAll(tags, {{"&", ","}})));
  if (spec.tags.empty()) return Invalid(text, "name at least one tag");
  return spec;
}

absl::StatusOr<Auth> ParseAuth(absl::string_view text) {
  // Oracle's CLI spells them with underscores.
  const std::string name = absl::StrReplaceAll(absl::StripPrefix(text, "oke_"), {{"_", "-"}});
  if (name == "api-key") return Auth::kApiKey;
  if (name == "security-token") return Auth::kSecurityToken;
  if (name == "instance-principal") return Auth::kInstancePrincipal;
  if (name == "workload-identity") return Auth::kWorkloadIdentity;
  if (name == "resource-principal") return Auth::kResourcePrincipal;
  return Invalid(text,
                 "expected api-key, security-token, instance-principal, workload-identity or "
                 "resource-principal");
}

absl::StatusOr<absl::Duration> ParseInterval(absl::string_view text) {
  absl::Duration duration;
  if (!absl::ParseDuration(text, &duration) || duration <= absl::ZeroDuration() ||
      duration > absl::Hours(24 * 366)) {
    return Invalid(text, "expected a positive duration with a unit, such as 90s or 1h30m");
  }
  return duration;
}

absl::Status Validate(const Settings& settings) {
  if (settings.pools.empty() && settings.discovery.empty()) {
    return absl::InvalidArgumentError(
        "no pools to manage; give --nodes=min:max:ocid or --node-group-auto-discovery");
  }
  for (const DiscoverySpec& spec : settings.discovery) {
    if (spec.compartment.empty())
      return absl::InvalidArgumentError(
          "a discovery spec has no compartmentId; add one, or set OCI_COMPARTMENT_ID");
  }
  if (settings.in_cluster && !settings.kubeconfig.empty())
    return absl::InvalidArgumentError("give --in-cluster or --kubeconfig, not both");
  std::set<ocisdk::PoolId> ids;
  for (const PoolSpec& pool : settings.pools) {
    if (!ids.insert(pool.id).second) return Invalid(pool.id.str(), "named twice; keep one");
  }
  if (!settings.gpu_label.empty()) {
    RETURN_IF_ERROR(ocisdk::WithContext(CheckName(settings.gpu_label), "--gpu-label"));
  }
  const TlsFiles& tls = settings.tls;
  if (tls.cert.empty() != tls.key.empty() || tls.cert.empty() != tls.ca.empty()) {
    return absl::InvalidArgumentError("mutual TLS needs all of --cert, --key-cert and --ca-cert");
  }
  return absl::OkStatus();
}

absl::Status ValidateServing(const Settings& settings) {
  if (settings.tls.cert.empty() && !settings.insecure &&
      !ocisdk::IsLoopback(settings.address.host)) {
    return absl::InvalidArgumentError(
        "whoever can reach this port can delete nodes, so plaintext is served only on loopback; "
        "give --address=127.0.0.1:8086, or --cert, --key-cert and --ca-cert, or --insecure");
  }
  return absl::OkStatus();
}

}  // namespace provider
