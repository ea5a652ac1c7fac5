#include "ocisdk/auth/signer.h"

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/digest.h"
#include "base/status.h"

namespace ocisdk {
namespace {

bool HasBody(const std::string& method) {
  return method == "POST" || method == "PUT" || method == "PATCH";
}

// The transport sets host and content-length itself, so they are derived the way it derives them.
std::string SignedValue(const http::Request& request, const std::string& name) {
  if (name == "(request-target)") {
    return absl::StrCat(absl::AsciiStrToLower(request.method), " ", request.target);
  }
  if (name == "host") return request.origin.Authority();
  if (name == "content-length") return absl::StrCat(request.body.size());
  return http::HeaderValue(request.headers, name);
}

}  // namespace

std::vector<std::string> SignedHeaderNames(const std::string& method) {
  std::vector<std::string> names = {"date", "(request-target)", "host"};
  if (HasBody(method)) {
    names.insert(names.end(), {"content-length", "content-type", "x-content-sha256"});
  }
  return names;
}

std::string SigningString(const http::Request& request, const std::vector<std::string>& names) {
  return absl::StrJoin(names, "\n", [&](std::string* out, const std::string& name) {
    absl::StrAppend(out, name, ": ", SignedValue(request, name));
  });
}

absl::Status Sign(http::Request& request, const SigningKey& key, absl::Time wall_now,
                  SignHost host) {
  request.headers["date"] = absl::FormatTime(http::kDateFormat, wall_now, absl::UTCTimeZone());
  if (HasBody(request.method)) {
    request.headers["content-type"] = "application/json";
    request.headers["x-content-sha256"] = absl::Base64Escape(base::Sha256(request.body));
  }
  std::vector<std::string> names = SignedHeaderNames(request.method);
  if (host == SignHost::kNo) std::erase(names, "host");
  if (!key.delegation_token.empty()) {
    request.headers["opc-obo-token"] = key.delegation_token;
    names.emplace_back("opc-obo-token");
  }
  ASSIGN_OR_RETURN(const std::string signature, key.key.Sign(SigningString(request, names)));
  request.headers["authorization"] = absl::StrCat(
      R"(Signature version="1",headers=")", absl::StrJoin(names, " "), R"(",keyId=")", key.key_id,
      R"(",algorithm="rsa-sha256",signature=")", absl::Base64Escape(signature), "\"");
  return absl::OkStatus();
}

}  // namespace ocisdk
