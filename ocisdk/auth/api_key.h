// A user's API key, as a profile of the OCI configuration file names it. Thread-safe.
#pragma once

#include <memory>

#include "ocisdk/auth/config_file.h"
#include "ocisdk/auth/credentials.h"

namespace ocisdk {

// Fails if the key cannot be read or does not match the profile's fingerprint.
absl::StatusOr<std::unique_ptr<Credentials>> MakeApiKeyCredentials(const Profile& profile,
                                                                   const Environment& environment);

}  // namespace ocisdk
