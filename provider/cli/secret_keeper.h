// Keeps the Secrets that --tls-secrets names: it makes and renews their certificates, and copies
// the server's to the files that are served. Not safe for two processes on the same Secrets.
#pragma once

#include "provider/cluster/cluster.h"
#include "provider/config/settings.h"

namespace provider {

// `role` is "server" or "client".
ObjectName SecretOf(const ObjectName& service, const char* role);

absl::Status KeepTlsSecrets(const Cluster& cluster, const ObjectName& service,
                            const TlsFiles& files, absl::Time wall_now);

}  // namespace provider
