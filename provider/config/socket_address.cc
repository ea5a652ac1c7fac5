#include "provider/config/socket_address.h"

#include <sys/un.h>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/status.h"

namespace provider {
namespace {

constexpr absl::string_view kSocketScheme = "unix://";

}  // namespace

std::string SocketPathOf(const ListenAddress& address) {
  return absl::StartsWith(address.host, kSocketScheme) ? address.host.substr(kSocketScheme.size())
                                                       : "";
}

absl::StatusOr<ListenAddress> ParseAddressOrSocket(absl::string_view text) {
  absl::string_view path = text;
  if (!absl::ConsumePrefix(&path, "unix:")) return ParseListenAddress(text);
  absl::ConsumePrefix(&path, "//");
  constexpr size_t kLongest = sizeof(sockaddr_un::sun_path) - 1;
  // gRPC reads the address as a URI, and would take those characters for its syntax.
  if (!absl::StartsWith(path, "/") || path.size() > kLongest ||
      path.find_first_of("%?# ") != absl::string_view::npos) {
    return absl::InvalidArgumentError(
        absl::StrCat("\"", base::Printable(text), "\": expected unix:///absolute/path, of at most ",
                     kLongest, " bytes and without a space, %, ? or #"));
  }
  return ListenAddress{absl::StrCat(kSocketScheme, path), 0};
}

}  // namespace provider
