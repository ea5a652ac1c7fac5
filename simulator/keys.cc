#include "simulator/keys.h"

#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace sim {
namespace {

constexpr char kUser[] = "ocid1.user.oc1..sim";

std::string Hash(const char* algorithm, const void* data, size_t size) {
  std::vector<unsigned char> hash(EVP_MAX_MD_SIZE);
  size_t length = 0;
  EVP_Q_digest(nullptr, algorithm, nullptr, data, size, hash.data(), &length);
  return {hash.begin(), hash.begin() + static_cast<ptrdiff_t>(length)};
}

std::map<std::string, std::string> ParseAuthorization(absl::string_view header) {
  std::map<std::string, std::string> fields;
  if (!absl::ConsumePrefix(&header, "Signature ")) return fields;
  for (const absl::string_view field : absl::StrSplit(header, ',')) {
    const std::pair<std::string, std::string> pair = absl::StrSplit(field, absl::MaxSplits('=', 1));
    fields[pair.first] = std::string(absl::StripSuffix(absl::StripPrefix(pair.second, "\""), "\""));
  }
  return fields;
}

bool SignatureMatches(EVP_PKEY* key, const std::string& text, const std::string& base64) {
  std::string signature;
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> check(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  return absl::Base64Unescape(base64, &signature) &&
         EVP_DigestVerifyInit(check.get(), nullptr, EVP_sha256(), nullptr, key) == 1 &&
         EVP_DigestVerifyUpdate(check.get(), text.data(), text.size()) == 1 &&
         EVP_DigestVerifyFinal(check.get(), reinterpret_cast<unsigned char*>(signature.data()),
                               signature.size()) == 1;
}

}  // namespace

ApiKey::ApiKey(std::string tenancy)
    : tenancy_(std::move(tenancy)), key_(EVP_RSA_gen(2048), EVP_PKEY_free) {
  unsigned char* der = nullptr;
  const int size = i2d_PUBKEY(key_.get(), &der);
  const std::string hex = absl::BytesToHexString(Hash("MD5", der, static_cast<size_t>(size)));
  OPENSSL_free(der);
  fingerprint_ = absl::StrJoin(absl::StrSplit(hex, absl::ByLength(2)), ":");
}

void ApiKey::WriteCredentials(const std::string& folder, const std::string& region) const {
  namespace fs = std::filesystem;
  fs::create_directories(folder);
  const fs::path key_path = fs::absolute(folder) / "key.pem";
  const std::unique_ptr<BIO, int (*)(BIO*)> pem(BIO_new_file(key_path.c_str(), "w"), BIO_free);
  fs::permissions(key_path, fs::perms::owner_read | fs::perms::owner_write);
  PEM_write_bio_PrivateKey(pem.get(), key_.get(), nullptr, nullptr, 0, nullptr, nullptr);
  std::ofstream config;
  config.exceptions(std::ios::failbit);
  config.open(fs::path(folder) / "config");
  config << "[DEFAULT]\nuser=" << kUser << "\ntenancy=" << tenancy_
         << "\nfingerprint=" << fingerprint_ << "\nkey_file=" << key_path.string()
         << "\nregion=" << region << "\n";
}

std::string ApiKey::Verify(const SignedRequest& request, absl::Time now) const {
  std::map<std::string, std::string> fields = ParseAuthorization(request.header("authorization"));
  if (fields["algorithm"] != "rsa-sha256") return "no rsa-sha256 signature";
  if (fields["keyId"] != absl::StrCat(tenancy_, "/", kUser, "/", fingerprint_))
    return "unknown key";

  const std::string date_header = request.header("x-date").empty() ? "date" : "x-date";
  std::vector<std::string> required = {date_header, "(request-target)", "host"};
  if (request.method == "POST" || request.method == "PUT") {
    required.insert(required.end(), {"content-length", "content-type", "x-content-sha256"});
    if (request.header("x-content-sha256") !=
        absl::Base64Escape(Hash("SHA256", request.body.data(), request.body.size()))) {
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
  return SignatureMatches(key_.get(), absl::StrJoin(lines, "\n"), fields["signature"])
             ? ""
             : "the signature is wrong";
}

}  // namespace sim
