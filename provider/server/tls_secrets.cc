#include "provider/server/tls_secrets.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "ocisdk/auth/crypto.h"
#include "provider/server/certificates.h"

namespace provider {
namespace {

constexpr absl::Duration kYear = absl::Hours(24 * 365);

std::string FileIn(const TlsSecrets::Files& files, const char* name) {
  return files.contains(name) ? files.at(name) : "";
}

std::string NewestCaIn(const TlsSecrets::Files& files) {
  const std::string bundle = FileIn(files, "ca.crt");
  return bundle.substr(std::min(bundle.size(), bundle.rfind("-----BEGIN CERTIFICATE-----")));
}

// The server's new certificate waits, as next.crt.
absl::Status AddCa(TlsSecrets& secrets, const std::string& old_ca, const std::string& host,
                   absl::Time wall_now) {
  // A verifier tells two CAs apart by their names.
  const std::string name =
      absl::StrCat("oci-autoscaler-provider CA ", absl::ToUnixSeconds(wall_now));
  ASSIGN_OR_RETURN(const KeyPair ca,
                   MakeCertificate({.common_name = name, .is_ca = true}, nullptr, wall_now));
  ASSIGN_OR_RETURN(const KeyPair server, MakeCertificate({"server", "DNS:" + host}, &ca, wall_now));
  ASSIGN_OR_RETURN(const KeyPair client, MakeCertificate({"client"}, &ca, wall_now));
  const std::string bundle = old_ca + ca.certificate;
  secrets.server["ca.crt"] = bundle;
  secrets.server["next.crt"] = server.certificate;
  secrets.server["next.key"] = server.key;
  secrets.client = {{"ca.crt", bundle}, {"tls.crt", client.certificate}, {"tls.key", client.key}};
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<TlsSecrets> Renew(TlsSecrets secrets, const std::string& host, absl::Time wall_now) {
  const auto present = ocisdk::Certificate::FromPem(FileIn(secrets.server, "tls.crt"));
  const std::string clients_ca = NewestCaIn(secrets.client);
  const bool usable = present.ok() && present->expires > wall_now && !clients_ca.empty() &&
                      absl::StrContains(FileIn(secrets.server, "ca.crt"), clients_ca);
  const absl::Duration left = usable ? present->expires - wall_now : absl::ZeroDuration();
  const bool has_next =
      secrets.server.contains("next.crt") && NewestCaIn(secrets.server) == clients_ca;
  if (!usable || (left < 3 * kYear && !has_next))
    RETURN_IF_ERROR(AddCa(secrets, usable ? clients_ca : "", host, wall_now));
  if (!usable || (has_next && left < kYear)) {
    secrets.server = {{"ca.crt", secrets.server.at("ca.crt")},
                      {"tls.crt", secrets.server.at("next.crt")},
                      {"tls.key", FileIn(secrets.server, "next.key")}};
  }
  return secrets;
}

}  // namespace provider
