#include "provider/server/self_signed.h"

#include <filesystem>

#include "base/files.h"
#include "base/status.h"
#include "provider/server/certificates.h"

namespace provider {

absl::Status EnsureSelfSigned(const TlsFiles& files, absl::Time wall_now) {
  std::error_code ignored;
  if (std::filesystem::exists(files.cert, ignored)) return absl::OkStatus();
  CertificateRequest request{"oci-autoscaler-provider expander",
                             "IP:127.0.0.1,IP:::1,DNS:localhost"};
  // Never overwrite a key, which may be the user's own. One without a certificate is signed again.
  const bool has_key = std::filesystem::exists(files.key, ignored);
  if (has_key) request.key = base::ReadTextFile(files.key).value_or("");
  const absl::StatusOr<KeyPair> made = MakeCertificate(request, nullptr, wall_now);
  if (!made.ok() || (has_key && request.key.empty())) {
    return absl::FailedPreconditionError("cannot sign a certificate with " + files.key +
                                         "; name a file that does not exist");
  }
  if (!has_key) RETURN_IF_ERROR(base::WriteFile(files.key, made->key, 0600));
  return base::WriteFile(files.cert, made->certificate, 0644);
}

}  // namespace provider
