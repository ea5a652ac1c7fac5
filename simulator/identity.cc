#include "simulator/identity.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace sim {
namespace {

constexpr char kDelegationToken[] = "sim-delegation-token";

namespace fs = std::filesystem;

constexpr char kUser[] = "ocid1.user.oc1..sim";

std::map<std::string, std::string> ParseAuthorization(absl::string_view header) {
  std::map<std::string, std::string> fields;
  if (!absl::ConsumePrefix(&header, "Signature ")) return fields;
  for (const absl::string_view field : absl::StrSplit(header, ',')) {
    const std::pair<std::string, std::string> pair = absl::StrSplit(field, absl::MaxSplits('=', 1));
    fields[pair.first] = std::string(absl::StripSuffix(absl::StripPrefix(pair.second, "\""), "\""));
  }
  return fields;
}

}  // namespace

void WriteSecretFile(const std::string& path, const std::string& content) {
  std::ofstream file;
  file.exceptions(std::ios::failbit);
  file.open(path);
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  file << content;
}

void Identity::WriteCredentials(const std::string& folder, const std::string& region,
                                absl::Time now) {
  const Key key = GenerateKey();
  if (!instance_key_) {
    // Small, since few tests use it and every test waits for it.
    instance_key_ = GenerateKey(1024);
    instance_certificate_ =
        MakeCertificate(instance_key_, absl::StrCat("opc-tenant:", kTenancyId), "");
  }
  const std::string fingerprint = Fingerprint("MD5", PublicDer(key));
  grants_ = {
      {absl::StrCat(kTenancyId, "/", kUser, "/", fingerprint), {key, absl::InfiniteFuture()}}};

  fs::create_directories(folder);
  const std::string base = fs::absolute(folder).string();
  WriteSecretFile(base + "/key.pem", PrivatePem(key));
  WriteSecretFile(base + "/token", IssueToken(key, now));
  WriteSecretFile(base + "/delegation-token", kDelegationToken);
  const std::string shared = absl::StrCat("tenancy=", kTenancyId, "\nfingerprint=", fingerprint,
                                          "\nkey_file=", base, "/key.pem\nregion=", region, "\n");
  WriteSecretFile(base + "/config",
                  absl::StrCat("[DEFAULT]\nuser=", kUser, "\n", shared,
                               "\n[SESSION]\nsecurity_token_file=", base, "/token\n", shared));
}

std::string Identity::IssueToken(const Key& key, absl::Time now) {
  const absl::Time expires = now + token_lifetime;
  const std::string claims =
      absl::StrCat(R"({"iat":)", absl::ToUnixSeconds(now), R"(,"exp":)",
                   absl::ToUnixSeconds(expires), R"(,"jti":")", ++serial_, R"(","tenant":")",
                   kTenancyId, R"(","res_tenant":")", kTenancyId, R"("})");
  std::string token = absl::StrCat(absl::WebSafeBase64Escape(R"({"alg":"RS256"})"), ".",
                                   absl::WebSafeBase64Escape(claims), ".c2lt");
  grants_["ST$" + token] = {key, expires};
  return token;
}

std::string Identity::Verify(const SignedRequest& request, bool federation, absl::Time now) const {
  std::map<std::string, std::string> fields = ParseAuthorization(request.header("authorization"));
  if (fields["algorithm"] != "rsa-sha256") return "no rsa-sha256 signature";
  Key key;
  if (federation) {
    const std::string der = Der(instance_certificate_);
    const std::string id = absl::AsciiStrToLower(fields["keyId"]);
    if (id == absl::StrCat(kTenancyId, "/fed-x509-sha256/", Fingerprint("SHA256", der)) ||
        id == absl::StrCat(kTenancyId, "/fed-x509/", Fingerprint("SHA1", der))) {
      key = instance_key_;
    }
  } else if (const auto grant = grants_.find(fields["keyId"]);
             grant != grants_.end() && now < grant->second.expires) {
    key = grant->second.key;
  }
  if (!key) return "unknown or expired key";

  const std::string date_header = request.header("x-date").empty() ? "date" : "x-date";
  std::vector<std::string> required = {date_header, "(request-target)"};
  if (!federation) required.emplace_back("host");
  if (const std::string delegation = request.header("opc-obo-token"); !delegation.empty()) {
    if (delegation != kDelegationToken) return "unknown delegation token";
    required.emplace_back("opc-obo-token");
  }
  if (request.method == "POST" || request.method == "PUT") {
    required.insert(required.end(), {"content-length", "content-type", "x-content-sha256"});
    if (request.header("x-content-sha256") != absl::Base64Escape(Hash("SHA256", request.body))) {
      return "the body does not match its hash";
    }
  }
  std::vector<std::string> lines;
  for (const absl::string_view entry : absl::StrSplit(fields["headers"], ' ')) {
    const std::string name(entry);
    std::erase(required, name);
    lines.push_back(absl::StrCat(name, ": ",
                                 name == "(request-target)"
                                     ? absl::AsciiStrToLower(request.method) + " " + request.target
                                     : request.header(name)));
  }
  if (!required.empty()) return required.front() + " is not signed";

  absl::Time date;
  if (!absl::ParseTime("%a, %d %b %Y %H:%M:%S GMT", request.header(date_header), &date, nullptr) ||
      absl::AbsDuration(now - date) > absl::Minutes(5)) {
    return "the date is not within the allowed clock skew";
  }
  return SignatureMatches(key, absl::StrJoin(lines, "\n"), fields["signature"])
             ? ""
             : "the signature is wrong";
}

}  // namespace sim
