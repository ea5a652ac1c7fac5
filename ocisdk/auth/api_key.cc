#include "ocisdk/auth/api_key.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "ocisdk/base/status.h"

namespace ocisdk {
namespace {

class ApiKey final : public Credentials {
 public:
  explicit ApiKey(SigningKey key) : key_(std::move(key)) {}
  absl::StatusOr<SigningKey> Get(absl::Time /*deadline*/) override { return key_; }

 private:
  const SigningKey key_;
};

absl::StatusOr<PrivateKey> LoadKey(const Profile& profile, const Environment& environment) {
  ASSIGN_OR_RETURN(const std::string key_file, profile.Require("key_file"));
  ASSIGN_OR_RETURN(const std::string pem, ReadTextFile(environment.ExpandHome(key_file)));
  auto phrase = profile.values.find("pass_phrase");
  if (phrase == profile.values.end()) phrase = profile.values.find("passphrase");
  const IniValue given = phrase == profile.values.end() ? IniValue{} : phrase->second;
  // Oracle's tools take the phrase verbatim; people also quote it.
  absl::StatusOr<PrivateKey> key = PrivateKey::FromPem(pem, given.verbatim);
  if (!key.ok() && given.text != given.verbatim) key = PrivateKey::FromPem(pem, given.text);
  return WithContext(std::move(key), key_file);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Credentials>> MakeApiKeyCredentials(const Profile& profile,
                                                                   const Environment& environment) {
  ASSIGN_OR_RETURN(const std::string tenancy, profile.Require("tenancy"));
  ASSIGN_OR_RETURN(const std::string user, profile.Require("user"));
  ASSIGN_OR_RETURN(const std::string stated, profile.Require("fingerprint"));
  ASSIGN_OR_RETURN(const PrivateKey key, LoadKey(profile, environment));
  const std::string fingerprint = key.Fingerprint();
  if (!absl::EqualsIgnoreCase(stated, fingerprint)) {
    return absl::FailedPreconditionError(absl::StrCat(
        profile.origin, " gives the fingerprint ", Printable(stated), " but its key_file has ",
        fingerprint, "; correct the fingerprint or the key"));
  }
  return std::make_unique<ApiKey>(
      SigningKey{absl::StrCat(tenancy, "/", user, "/", fingerprint), key, CompartmentId(tenancy)});
}

}  // namespace ocisdk
