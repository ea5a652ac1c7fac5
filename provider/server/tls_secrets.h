// The certificates for mutual TLS, as two Kubernetes Secrets hold them. The autoscaler reads its
// own only when it starts, so a renewal has two steps. Three years before the end, a new CA is
// trusted beside the old one and signs the client's certificate. Two years later the server changes
// to a certificate of that CA. No CA's key is kept. Thread-safe.
#pragma once

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace provider {

struct TlsSecrets {
  // By file name. Empty for a Secret that does not exist.
  using Files = std::map<std::string, std::string>;

  Files server;
  Files client;

  bool operator==(const TlsSecrets&) const = default;
};

// As they should be at that time. The server's is to be stored first: if the other then is not, the
// next call makes up for that.
absl::StatusOr<TlsSecrets> Renew(TlsSecrets secrets, const std::string& host, absl::Time wall_now);

}  // namespace provider
