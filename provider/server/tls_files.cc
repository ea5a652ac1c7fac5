#include "provider/server/tls_files.h"

#include <openssl/ssl.h>

#include "absl/strings/str_cat.h"
#include "ocisdk/auth/crypto.h"
#include "ocisdk/base/files.h"

namespace provider {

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
  if (SSL_CTX_load_verify_locations(tls.get(), files.ca.c_str(), nullptr) != 1) {
    return unusable(files.ca, "a PEM certificate");
  }
  ASSIGN_OR_RETURN(const absl::Time expiry, CertificateExpiry(files.cert));
  if (expiry > wall_now) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      files.cert, " expired at ", absl::FormatTime(expiry, absl::UTCTimeZone()), "; renew it"));
}

absl::StatusOr<absl::Time> CertificateExpiry(const std::string& file) {
  ASSIGN_OR_RETURN(const std::string pem, ocisdk::ReadTextFile(file));
  ASSIGN_OR_RETURN(const auto certificate,
                   ocisdk::WithContext(ocisdk::Certificate::FromPem(pem), file));
  return certificate.expires;
}

}  // namespace provider
