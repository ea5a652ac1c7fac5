#include "provider/config/settings.h"

#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "ocisdk/base/status.h"
#include "provider/pools/description.h"

namespace provider {
namespace {

// Far above any real pool. Every unfilled place costs memory.
constexpr int kLargestPool = 100'000;

absl::Status Invalid(absl::string_view value, absl::string_view problem) {
  return absl::InvalidArgumentError(absl::StrCat("\"", ocisdk::Printable(value), "\": ", problem));
}

}  // namespace

absl::StatusOr<PoolSpec> ParsePoolSpec(absl::string_view text) {
  const std::vector<absl::string_view> parts = absl::StrSplit(text, ':');
  PoolSpec spec;
  if (parts.size() != 3 || !absl::SimpleAtoi(parts[0], &spec.min) ||
      !absl::SimpleAtoi(parts[1], &spec.max)) {
    return Invalid(text, "expected min:max:ocid, such as 0:10:ocid1.nodepool.oc1.iad.aaaa");
  }
  if (spec.min < 0 || spec.min > spec.max || spec.max > kLargestPool) {
    return Invalid(text, absl::StrCat("the limits must satisfy 0 <= min <= max <= ", kLargestPool));
  }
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

absl::StatusOr<ocisdk::Origin> ParseEndpoint(absl::string_view text) {
  ASSIGN_OR_RETURN(ocisdk::Origin origin, ocisdk::Origin::Parse(text));
  if (!origin.tls && !ocisdk::IsLoopback(origin.host)) {
    return Invalid(text, "http:// is allowed only on loopback; use https://");
  }
  return origin;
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
  if (settings.pools.empty()) {
    return absl::InvalidArgumentError("no pools to manage; give --nodes=min:max:ocid");
  }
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
  if (tls.cert.empty() && !settings.insecure && !ocisdk::IsLoopback(settings.address.host)) {
    return absl::InvalidArgumentError(
        "whoever can reach this port can delete nodes, so plaintext is served only on loopback; "
        "give --address=127.0.0.1:8086, or --cert, --key-cert and --ca-cert, or --insecure");
  }
  return absl::OkStatus();
}

}  // namespace provider
