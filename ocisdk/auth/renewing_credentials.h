// Keeps any source's key fresh. It renews early, once for all threads, and a key that is still
// valid survives a failed renewal. Thread-safe.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>

#include "ocisdk/auth/credentials.h"
#include "ocisdk/base/clock.h"

namespace ocisdk {

// Times are on the wall clock.
struct Lease {
  SigningKey key;
  absl::Time renew;
  absl::Time expires = absl::InfiniteFuture();
};

// Never called by two threads at once.
using LeaseSource = std::function<absl::StatusOr<Lease>(absl::Time deadline)>;

// For a security token, which is a JWT: renewed five minutes before it expires, or at half its
// life if that is later. Fails if it has expired.
absl::StatusOr<Lease> LeaseForToken(absl::string_view token, const PrivateKey& key,
                                    absl::Time wall_now);

class RenewingCredentials final : public Credentials {
 public:
  RenewingCredentials(LeaseSource source, const Clock& clock)
      : source_(std::move(source)), clock_(clock) {}

  absl::StatusOr<SigningKey> Get(absl::Time deadline) override;
  void Reject(const std::string& key_id) override;
  // Of the key in hand. The infinite future for an API key, and the infinite past for none.
  absl::Time Expiry() const;

 private:
  const LeaseSource source_;
  const Clock& clock_;
  mutable std::mutex mutex_;
  std::condition_variable renewal_ended_;
  std::optional<Lease> lease_;
  bool renewing_ = false;
  bool rejected_ = false;
  absl::Status error_ = absl::DeadlineExceededError("the credentials are being renewed");
  absl::Time not_before_ = absl::InfinitePast();
};

}  // namespace ocisdk
