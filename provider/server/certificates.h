// Makes keys and certificates, as PEM. Thread-safe.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace provider {

struct KeyPair {
  std::string certificate;
  std::string key;
};

struct CertificateRequest {
  std::string common_name;
  // As OpenSSL spells them, such as "DNS:localhost,IP:127.0.0.1". May be empty.
  std::string hosts;
  bool is_ca = false;
  // Empty for a new one.
  std::string key;
};

inline constexpr absl::Duration kCertificateLifetime = absl::Hours(24 * 3650);

// It signs itself if `issuer` is null.
absl::StatusOr<KeyPair> MakeCertificate(const CertificateRequest& request, const KeyPair* issuer,
                                        absl::Time wall_now);

}  // namespace provider
