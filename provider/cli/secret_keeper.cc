#include "provider/cli/secret_keeper.h"

#include <glog/logging.h>

#include "absl/strings/str_cat.h"
#include "provider/server/tls_secrets.h"

namespace provider {

ObjectName SecretOf(const ObjectName& service, const char* role) {
  return {service.in_namespace, absl::StrCat(service.name, "-", role, "-tls")};
}

absl::Status KeepTlsSecrets(const Cluster& cluster, const ObjectName& service,
                            const TlsFiles& files, absl::Time wall_now) {
  constexpr std::pair<const char*, TlsSecrets::Files TlsSecrets::*> kRoles[] = {
      {"server", &TlsSecrets::server}, {"client", &TlsSecrets::client}};
  const auto about = [&](const char* role) { return "the Secret " + SecretOf(service, role).name; };
  TlsSecrets stored;
  for (const auto& [role, secret] : kRoles) {
    const auto read = cluster.access.GetSecret(cluster.transport, SecretOf(service, role));
    if (absl::IsNotFound(read.status())) continue;
    ASSIGN_OR_RETURN(stored.*secret, base::WithContext(read, about(role)));
  }
  ASSIGN_OR_RETURN(
      TlsSecrets due,
      Renew(stored, absl::StrCat(service.name, ".", service.in_namespace, ".svc"), wall_now));
  for (const auto& [role, secret] : kRoles) {
    if (due.*secret == stored.*secret) continue;
    RETURN_IF_ERROR(base::WithContext(
        cluster.access.ApplyTlsSecret(cluster.transport, SecretOf(service, role), due.*secret),
        about(role)));
    LOG(INFO) << "wrote new certificates to " << about(role);
  }
  RETURN_IF_ERROR(base::WriteFile(files.ca, due.server["ca.crt"], 0644));
  RETURN_IF_ERROR(base::WriteFile(files.key, due.server["tls.key"], 0600));
  return base::WriteFile(files.cert, due.server["tls.crt"], 0644);
}

}  // namespace provider
