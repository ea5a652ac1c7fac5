// Who may call: the tenancy's API key, the tokens issued so far, and one instance's certificate.
// Not thread-safe.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "absl/time/time.h"
#include "simulator/crypto.h"

namespace sim {

inline constexpr char kTenancyId[] = "ocid1.tenancy.oc1..sim";
inline constexpr char kPodToken[] = "sim-pod-token";

struct SignedRequest {
  std::string method;
  // As received.
  std::string target;
  std::string body;
  // Empty when absent.
  std::function<std::string(const std::string& name)> header;
};

class Identity {
 public:
  // Generates a new API key and token, which replace all earlier ones, and writes `config` (with
  // the profiles DEFAULT and SESSION), `key.pem` and `token`. Throws if it cannot.
  void WriteCredentials(const std::string& folder, const std::string& region, absl::Time now);
  std::string IssueToken(const Key& key, absl::Time now);

  // Empty if the signature is good; otherwise what is wrong with it. Only the federation service
  // takes the instance's certificate, and it takes nothing else.
  std::string Verify(const SignedRequest& request, bool federation, absl::Time now) const;

  const Key& instance_key() const { return instance_key_; }
  const std::string& instance_certificate() const { return instance_certificate_; }

  absl::Duration token_lifetime = absl::Minutes(20);

 private:
  struct Grant {
    Key key;
    absl::Time expires;
  };

  // By key id.
  std::map<std::string, Grant> grants_;
  Key instance_key_;
  std::string instance_certificate_;
  int serial_ = 0;
};

void WriteSecretFile(const std::string& path, const std::string& content);

}  // namespace sim
