// Where signing keys come from. Implementations are thread-safe.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "ocisdk/auth/crypto.h"
#include "ocisdk/values/ids.h"

namespace ocisdk {

struct SigningKey {
  // May hold a token: never log it.
  std::string key_id;
  PrivateKey key;
  CompartmentId tenancy;
  // Names the user on whose behalf the key signs, if any. Never log it.
  std::string delegation_token;
};

class Credentials {
 public:
  virtual ~Credentials() = default;
  virtual absl::StatusOr<SigningKey> Get(absl::Time deadline) = 0;
  // OCI answered 401 to that key, so the next Get should look for a newer one.
  virtual void Reject(const std::string& key_id) = 0;
};

}  // namespace ocisdk
