#include "provider/config/settings.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/status.h"
#include "provider/config/socket_address.h"
#include "provider/model/description.h"

namespace provider {
namespace {

absl::Status Invalid(absl::string_view value, absl::string_view problem) {
  return absl::InvalidArgumentError(absl::StrCat("\"", base::Printable(value), "\": ", problem));
}

absl::StatusOr<PoolSpec> ParsePoolSpec(absl::string_view text) {
  const std::vector<absl::string_view> parts = absl::StrSplit(text, ':');
  PoolSpec spec;
  if (parts.size() != 3 || !absl::SimpleAtoi(parts[0], &spec.min) ||
      !absl::SimpleAtoi(parts[1], &spec.max)) {
    return Invalid(text, "expected min:max:ocid, such as 0:10:ocid1.nodepool.oc1.iad.aaaa");
  }
  RETURN_IF_ERROR(CheckLimits(text, spec.min, spec.max));
  spec.id = ocisdk::PoolId(absl::StripAsciiWhitespace(parts[2]));
  if (!KindOf(spec.id)) {
    return Invalid(text, "the OCID must be an instance pool's or a node pool's");
  }
  return spec;
}

}  // namespace

absl::Status CheckLimits(absl::string_view source, int min, int max) {
  if (min >= 0 && min <= max && max <= kLargestPool) return absl::OkStatus();
  return Invalid(source, absl::StrCat("the limits must satisfy 0 <= min <= max <= ", kLargestPool));
}

absl::StatusOr<std::vector<PoolSpec>> ParsePoolSpecs(absl::string_view text) {
  std::vector<PoolSpec> specs;
  for (const std::string& entry : SplitList(text)) {
    ASSIGN_OR_RETURN(specs.emplace_back(), ParsePoolSpec(entry));
  }
  if (specs.empty()) return ParsePoolSpec(text).status();
  return specs;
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
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(field, absl::MaxSplits(':', 1));
    const std::string key(absl::StripAsciiWhitespace(parts.first));
    if (fields.contains(key)) return Invalid(field, "given twice");
    fields[key] = std::string(absl::StripAsciiWhitespace(parts.second));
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
      (!spec.cluster.empty() && ocisdk::OcidType(spec.cluster.str()).empty()) ||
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
  const std::string name =
      absl::StrReplaceAll(absl::StripPrefix(absl::AsciiStrToLower(text), "oke_"), {{"_", "-"}});
  if (name == "api-key") return Auth::kApiKey;
  if (name == "security-token") return Auth::kSecurityToken;
  if (name == "instance-principal") return Auth::kInstancePrincipal;
  if (name == "workload-identity") return Auth::kWorkloadIdentity;
  if (name == "resource-principal") return Auth::kResourcePrincipal;
  if (name == "instance-obo-user") return Auth::kDelegationToken;
  return Invalid(text,
                 "expected api-key, security-token, instance-principal, workload-identity, "
                 "resource-principal or instance-obo-user");
}

absl::StatusOr<LogFormat> ParseLogFormat(absl::string_view text) {
  const std::string name = absl::AsciiStrToLower(text);
  if (name != "text" && name != "json") return Invalid(text, "expected text or json");
  return name == "json" ? LogFormat::kJson : LogFormat::kText;
}

absl::StatusOr<ObjectName> ParseObjectName(absl::string_view text) {
  const std::vector<std::string> parts = absl::StrSplit(absl::StripAsciiWhitespace(text), '/');
  const auto valid = [](const std::string& part) {
    return !part.empty() && part.size() <= 253 && absl::ascii_isalnum(part.front()) &&
           part.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") == std::string::npos;
  };
  if (parts.size() != 2 || !std::ranges::all_of(parts, valid))
    return Invalid(text, "expected namespace/name in lower case, such as kube-system/templates");
  return ObjectName{parts[0], parts[1]};
}

absl::StatusOr<std::string> ParseTaintKey(absl::string_view text) {
  std::string key(absl::StripAsciiWhitespace(text));
  if (!CheckName(key).ok())
    return Invalid(
        text,
        "expected one taint's key, without a value or an effect, such as example.com/not-ready");
  return key;
}

absl::StatusOr<absl::Duration> ParseInterval(absl::string_view text) {
  absl::Duration duration;
  if (!absl::ParseDuration(text, &duration) || duration <= absl::ZeroDuration() ||
      duration > absl::Hours(24 * 366)) {
    return Invalid(text, "expected a positive duration with a unit, such as 90s or 1h30m");
  }
  return duration;
}

absl::Status ValidatePools(const Settings& settings) {
  if (!settings.pools.empty() || !settings.discovery.empty() || !settings.families.empty())
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      "no pools to manage; give --nodes=min:max:ocid or --node-group-auto-discovery, or families "
      "in --config");
}

std::set<ocisdk::PoolId> NamedPools(const Settings& settings) {
  std::set<ocisdk::PoolId> named;
  for (const PoolSpec& pool : settings.pools) named.insert(pool.id);
  for (const FamilySpec& family : settings.families) named.insert(family.base);
  return named;
}

absl::Status Validate(const Settings& settings) {
  size_t members = 0;
  for (const FamilySpec& family : settings.families) members += CombinationsOf(family);
  if (members > 0) RETURN_IF_ERROR(CheckMemberCount(members, settings.max_family_members));
  for (const DiscoverySpec& spec : settings.discovery) {
    if (spec.compartment.empty())
      return absl::InvalidArgumentError(
          "a discovery spec has no compartmentId; add one, or set OCI_COMPARTMENT_ID");
  }
  if (settings.in_cluster && !settings.kubeconfig.empty())
    return absl::InvalidArgumentError("give --in-cluster or --kubeconfig, not both");
  if (settings.learns_templates() && !settings.has_kubernetes())
    return absl::InvalidArgumentError(
        "--learn-templates reads Nodes; give --in-cluster or --kubeconfig");
  if (settings.records_events() && !settings.has_kubernetes())
    return absl::InvalidArgumentError(
        "--record-events writes to Kubernetes; give --in-cluster or --kubeconfig");
  if (settings.provisioning_requests && !settings.has_kubernetes())
    return absl::InvalidArgumentError(
        "--provisioning-requests reads and writes them; give --in-cluster or --kubeconfig");
  std::set<ocisdk::PoolId> ids;
  for (const PoolSpec& pool : settings.pools) {
    if (!ids.insert(pool.id).second) return Invalid(pool.id.str(), "named twice; keep one");
  }
  if (!settings.gpu_label.empty()) {
    RETURN_IF_ERROR(base::WithContext(CheckName(settings.gpu_label), "--gpu-label"));
  }
  const TlsFiles& tls = settings.tls;
  if (tls.cert.empty() != tls.key.empty() || tls.cert.empty() != tls.ca.empty()) {
    return absl::InvalidArgumentError("mutual TLS needs all of --cert, --key-cert and --ca-cert");
  }
  const ExpanderSettings& expander = settings.expander;
  if (!expander.address &&
      (!expander.tls.cert.empty() || !expander.tls.key.empty() || expander.self_signed))
    return absl::InvalidArgumentError(
        "the expander's certificate is of no use without --expander-address");
  return absl::OkStatus();
}

absl::Status ValidateServing(const Settings& settings) {
  if (settings.tls.cert.empty() && !settings.insecure && !http::IsLoopback(settings.address.host) &&
      SocketPathOf(settings.address).empty()) {
    return absl::InvalidArgumentError(
        "whoever can reach this port can delete nodes, so plaintext is served only on loopback; "
        "give --address=127.0.0.1:8086, or --cert, --key-cert and --ca-cert, or --insecure");
  }
  if (settings.tls_secrets && (settings.tls.cert.empty() || !settings.has_kubernetes()))
    return absl::InvalidArgumentError(
        "--tls-secrets needs Kubernetes access, and --cert, --key-cert and --ca-cert to write to");
  const ExpanderSettings& expander = settings.expander;
  if (expander.address && (expander.tls.cert.empty() || expander.tls.key.empty())) {
    return absl::InvalidArgumentError(
        "the autoscaler reaches an expander only over TLS; give --expander-cert and "
        "--expander-key, "
        "and --expander-self-signed to have those files made");
  }
  if (expander.self_signed && expander.tls.cert == expander.tls.key)
    return absl::InvalidArgumentError(
        "--expander-self-signed needs a file each for the certificate and the key");
  return absl::OkStatus();
}

}  // namespace provider
