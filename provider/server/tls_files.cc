#include "provider/server/tls_files.h"

#include <openssl/ssl.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/files.h"
#include "base/status.h"
#include "ocisdk/auth/crypto.h"

namespace provider {
namespace {

// Never empty.
absl::StatusOr<std::vector<absl::Time>> ExpiriesIn(const std::string& file) {
  constexpr char kBegin[] = "-----BEGIN CERTIFICATE-----";
  ASSIGN_OR_RETURN(const std::string pem, base::ReadTextFile(file));
  std::vector<absl::Time> expiries;
  for (size_t at = 0; at != std::string::npos; at = pem.find(kBegin, at + 1)) {
    ASSIGN_OR_RETURN(
        const auto certificate,
        base::WithContext(ocisdk::Certificate::FromPem(absl::string_view(pem).substr(at)), file));
    expiries.push_back(certificate.expires);
  }
  return expiries;
}

}  // namespace

absl::Status CheckTlsFiles(const TlsFiles& files, absl::Time wall_now) {
  if (files.cert.empty()) return absl::OkStatus();
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> tls(SSL_CTX_new(TLS_server_method()),
                                                              SSL_CTX_free);
  SSL_CTX_set_default_passwd_cb(tls.get(), [](char*, int, int, void*) { return 0; });
  const auto unusable = [](const std::string& file, absl::string_view expected) {
    return absl::FailedPreconditionError(absl::StrCat(file, " is unreadable, or not ", expected));
  };
  if (SSL_CTX_use_certificate_chain_file(tls.get(), files.cert.c_str()) != 1) {
    return unusable(files.cert, "a PEM certificate");
  }
  if (SSL_CTX_use_PrivateKey_file(tls.get(), files.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(tls.get()) != 1) {
    return unusable(files.key, "the unencrypted PEM key of " + files.cert);
  }
  if (!files.ca.empty() &&
      SSL_CTX_load_verify_locations(tls.get(), files.ca.c_str(), nullptr) != 1) {
    return unusable(files.ca, "a PEM certificate");
  }
  for (const auto& [file, expiry_of] :
       {std::pair(files.cert, &CertificateExpiry), {files.ca, &BundleExpiry}}) {
    if (file.empty()) continue;
    ASSIGN_OR_RETURN(const absl::Time expiry, expiry_of(file));
    if (expiry > wall_now) continue;
    return absl::FailedPreconditionError(absl::StrCat(
        file, " expired at ", absl::FormatTime(expiry, absl::UTCTimeZone()), "; renew it"));
  }
  return absl::OkStatus();
}

absl::StatusOr<absl::Time> CertificateExpiry(const std::string& file) {
  ASSIGN_OR_RETURN(const std::vector<absl::Time> expiries, ExpiriesIn(file));
  return expiries.front();
}

absl::StatusOr<absl::Time> BundleExpiry(const std::string& file) {
  ASSIGN_OR_RETURN(const std::vector<absl::Time> expiries, ExpiriesIn(file));
  return std::ranges::max(expiries);
}

}  // namespace provider
