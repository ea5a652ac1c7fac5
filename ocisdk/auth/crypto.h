// The few OpenSSL operations that request signing needs. Thread-safe.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

struct evp_pkey_st;

namespace ocisdk {

// An RSA key. Copies share it.
class PrivateKey {
 public:
  // PKCS#1 or PKCS#8, encrypted or not. Never prompts for a pass phrase.
  static absl::StatusOr<PrivateKey> FromPem(absl::string_view pem, const std::string& pass_phrase);

  static absl::StatusOr<PrivateKey> Generate();

  // RSA PKCS#1 v1.5 over SHA-256, as raw bytes.
  absl::StatusOr<std::string> Sign(absl::string_view message) const;
  // SubjectPublicKeyInfo.
  std::string PublicKeyDer() const;
  // As the OCI console shows it: colon-separated MD5 of the public key.
  std::string Fingerprint() const;

 private:
  explicit PrivateKey(evp_pkey_st* key);
  std::shared_ptr<evp_pkey_st> key_;
};

struct Certificate {
  // The first one in `pem`.
  static absl::StatusOr<Certificate> FromPem(absl::string_view pem);
  // Colon-separated SHA-256.
  std::string Fingerprint() const;

  std::string der;
  // The values of the subject's attributes.
  std::vector<std::string> subject;
  absl::Time expires;
};

}  // namespace ocisdk
