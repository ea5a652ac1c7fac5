#include "ocisdk/http/url.h"

#include <arpa/inet.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "ocisdk/base/status.h"

namespace ocisdk {
namespace {

std::string PercentEncode(absl::string_view value) {
  // A segment of dots alone would name a parent folder.
  const bool only_dots = value.find_first_not_of('.') == absl::string_view::npos;
  std::string encoded;
  for (const char c : value) {
    if (absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '~' || (c == '.' && !only_dots)) {
      encoded += c;
    } else {
      absl::StrAppendFormat(&encoded, "%%%02X", static_cast<unsigned char>(c));
    }
  }
  return encoded;
}

bool ParseIpv6(absl::string_view host, in6_addr& address) {
  return absl::ConsumePrefix(&host, "[") && absl::ConsumeSuffix(&host, "]") &&
         inet_pton(AF_INET6, std::string(host).c_str(), &address) == 1;
}

bool IsHost(absl::string_view host) {
  in6_addr address{};
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '.' || c == '-'; };
  return ParseIpv6(host, address) ||
         (!host.empty() && std::all_of(host.begin(), host.end(), allowed));
}

}  // namespace

absl::StatusOr<Origin> Origin::Parse(absl::string_view url) {
  absl::Status invalid = absl::InvalidArgumentError(
      absl::StrCat("\"", Printable(url), "\" is not of the form https://host[:port]"));
  Origin origin;
  origin.tls = absl::ConsumePrefix(&url, "https://");
  if (!origin.tls && !absl::ConsumePrefix(&url, "http://")) return invalid;
  absl::ConsumeSuffix(&url, "/");
  const size_t colon = url.rfind(':');
  if (colon != absl::string_view::npos && !absl::EndsWith(url, "]")) {
    if (!absl::SimpleAtoi(url.substr(colon + 1), &origin.port) || origin.port < 1 ||
        origin.port > 65535) {
      return invalid;
    }
    url = url.substr(0, colon);
  }
  if (!IsHost(url)) return invalid;
  origin.host = absl::AsciiStrToLower(url);
  if (origin.port == (origin.tls ? 443 : 80)) origin.port = 0;
  return origin;
}

std::string Origin::Authority() const { return port == 0 ? host : absl::StrCat(host, ":", port); }

std::string Origin::Url() const { return absl::StrCat(tls ? "https://" : "http://", Authority()); }

bool IsLoopback(absl::string_view host) {
  if (in6_addr address{}; ParseIpv6(host, address)) return IN6_IS_ADDR_LOOPBACK(&address);
  if (in_addr address{}; inet_pton(AF_INET, std::string(host).c_str(), &address) == 1) {
    return ntohl(address.s_addr) >> 24 == 127;
  }
  return host == "localhost";
}

absl::StatusOr<Origin> Origin::ForApiServer(const std::string& host, const std::string& port) {
  // cpprestsdk cannot connect to an IPv6 address, only to a name that has one.
  return Parse(absl::StrCat(
      "https://", absl::StrContains(host, ':') ? "kubernetes.default.svc" : host, ":", port));
}

absl::StatusOr<Origin> ParseEndpoint(absl::string_view url) {
  ASSIGN_OR_RETURN(Origin origin, Origin::Parse(url));
  if (origin.tls || IsLoopback(origin.host)) return origin;
  return absl::InvalidArgumentError(
      absl::StrCat("\"", origin.Url(), "\": http:// is allowed only on loopback; use https://"));
}

Target& Target::Segment(absl::string_view value) {
  absl::StrAppend(&text_, "/", PercentEncode(value));
  return *this;
}

Target& Target::Query(absl::string_view name, absl::string_view value) {
  if (value.empty()) return *this;
  absl::StrAppend(&text_, absl::StrContains(text_, '?') ? "&" : "?", name, "=",
                  PercentEncode(value));
  return *this;
}

}  // namespace ocisdk
