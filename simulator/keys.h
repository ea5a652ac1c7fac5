// The tenancy's one API key, and the check of a request's signature against it. Thread-safe.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/time/time.h"

struct evp_pkey_st;

namespace sim {

struct SignedRequest {
  std::string method;
  // As received.
  std::string target;
  std::string body;
  // Empty when absent.
  std::function<std::string(const std::string& name)> header;
};

class ApiKey {
 public:
  // Generates a key.
  explicit ApiKey(std::string tenancy);

  // Writes `config` and `key.pem`. Throws if it cannot.
  void WriteCredentials(const std::string& folder, const std::string& region) const;
  // Empty if the signature is good; otherwise what is wrong with it.
  std::string Verify(const SignedRequest& request, absl::Time now) const;

 private:
  std::string tenancy_;
  std::shared_ptr<evp_pkey_st> key_;
  std::string fingerprint_;
};

}  // namespace sim
