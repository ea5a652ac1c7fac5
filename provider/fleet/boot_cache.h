// Reading user data is slow, and a family's members all have the same. This reads each once.
// Thread-safe.
#pragma once

#include "base/digest.h"
#include "base/json_text.h"
#include "cache/expiring_cache.h"
#include "provider/templates/boot/boot_facts.h"

namespace provider {

class BootCache {
 public:
  // `clock` must outlive it.
  explicit BootCache(const base::Clock& clock) : facts_(clock, absl::ZeroDuration()) {}

  BootFacts Read(const std::map<std::string, std::string>& metadata) {
    return **facts_.Get(base::Sha256(base::JsonText(metadata).str()), absl::InfiniteDuration(),
                        [&] { return ReadBootFacts(metadata); });
  }

 private:
  // By digest, since user data is large and holds secrets.
  cache::ExpiringCache<std::string, BootFacts> facts_;
};

}  // namespace provider
