// Takes the wrappings off cloud-init user data: base64, gzip and MIME. User data holds join
// tokens, so no error quotes it. Pure functions.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace provider {

// OCI allows 32 kB of metadata; this bounds what that can expand to.
inline constexpr size_t kMaxUserDataBytes = size_t{1} << 20;

// The scripts and cloud-configs inside, with "\n" line ends. Empty if it cannot be decoded.
std::optional<std::vector<std::string>> UnwrapUserData(absl::string_view data);

}  // namespace provider
