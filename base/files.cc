#include "base/files.h"

#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/status.h"

namespace base {
namespace {

constexpr char kServiceAccount[] = "/var/run/secrets/kubernetes.io/serviceaccount/";
constexpr size_t kMaxFileBytes = size_t{4} << 20;

absl::Status ReadError(const std::string& path, int error) {
  return {error == ENOENT ? absl::StatusCode::kNotFound : absl::StatusCode::kFailedPrecondition,
          absl::StrCat("cannot read ", path, ": ", std::generic_category().message(error))};
}

absl::StatusOr<std::string> ToUtf8(std::string& bytes) {
  if (!absl::StartsWith(bytes, "\xFF\xFE") && !absl::StartsWith(bytes, "\xFE\xFF")) return bytes;
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  // A shell's `echo >>` leaves one odd byte at the end.
  if (in_left > 1) return absl::InvalidArgumentError("broken UTF-16; save the file as UTF-8");
  return text.substr(0, text.size() - out_left);
}

}  // namespace

Environment Environment::OfProcess() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    variables.insert(
        std::pair<std::string, std::string>(absl::StrSplit(*entry, absl::MaxSplits('=', 1))));
  }
  return Environment(std::move(variables));
}

std::string Environment::Get(const std::string& name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? "" : found->second;
}

std::string Environment::ExpandHome(const std::string& path) const {
  return absl::StartsWith(path, "~/") ? Get("HOME") + path.substr(1) : path;
}

std::string Environment::ServiceAccountTokenPath() const {
  const std::string path = Get("OCI_KUBERNETES_SERVICE_ACCOUNT_TOKEN_PATH");
  return path.empty() ? absl::StrCat(kServiceAccount, "token") : path;
}

std::string Environment::ServiceAccountCaPath() const {
  const std::string path = Get("OCI_KUBERNETES_SERVICE_ACCOUNT_CERT_PATH");
  return path.empty() ? absl::StrCat(kServiceAccount, "ca.crt") : path;
}

absl::StatusOr<std::string> ReadTextFile(const std::string& path) {
  const auto close = [](FILE* open) { std::fclose(open); };
  const std::unique_ptr<FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"), close);
  if (!file) return ReadError(path, errno);
  std::string bytes;
  std::array<char, 16384> buffer{};
  while (const size_t count = std::fread(buffer.data(), 1, buffer.size(), file.get())) {
    bytes.append(buffer.data(), count);
    if (bytes.size() > kMaxFileBytes) {
      return absl::InvalidArgumentError(
          absl::StrCat(path, " is over 4 MiB; is it the right file?"));
    }
  }
  if (std::ferror(file.get()) != 0) return ReadError(path, errno);
  ASSIGN_OR_RETURN(const std::string text, WithContext(ToUtf8(bytes), path));
  return absl::StrReplaceAll(absl::StripPrefix(text, "\xEF\xBB\xBF"),
                             {{"\r\n", "\n"}, {"\r", "\n"}, {"\xC2\xA0", " "}});
}

absl::Status WriteFile(const std::string& path, const std::string& text, int mode) {
  const std::string draft = path + ".new";
  const int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
  const bool written = file >= 0 && write(file, text.data(), text.size()) == std::ssize(text);
  if (file >= 0 && close(file) == 0 && written && std::rename(draft.c_str(), path.c_str()) == 0)
    return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat("cannot write ", path, ": ",
                                                    std::generic_category().message(errno),
                                                    "; name a file in a writable folder"));
}

}  // namespace base
