#include "provider/server/listener.h"

#include <grpcpp/grpcpp.h>
#include <grpcpp/security/tls_certificate_provider.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "provider/config/socket_address.h"

namespace provider {
namespace {

constexpr unsigned kCertificateReloadSeconds = 5;

std::shared_ptr<grpc::ServerCredentials> Credentials(const TlsFiles& files) {
  if (files.cert.empty()) return grpc::InsecureServerCredentials();
  namespace tls = grpc::experimental;
  tls::TlsServerCredentialsOptions options(std::make_shared<tls::FileWatcherCertificateProvider>(
      files.key, files.cert, files.ca, kCertificateReloadSeconds));
  options.watch_identity_key_cert_pairs();
  if (!files.ca.empty()) {
    options.watch_root_certs();
    options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return tls::TlsServerCredentials(options);
}

bool IsBeingServed(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (probe < 0) return false;
  const bool answers =
      connect(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  close(probe);
  return answers;
}

}  // namespace

std::string TextOf(const ListenAddress& address) {
  if (!SocketPathOf(address).empty()) return address.host;
  return absl::StrCat(address.host.empty() ? "[::]" : address.host, ":", address.port);
}

std::unique_ptr<grpc::Server> BuildAndStart(grpc::ServerBuilder& builder,
                                            const ListenAddress& address) {
  const std::string path = SocketPathOf(address);
  if (path.empty()) return builder.BuildAndStart();
  // gRPC replaces any socket that it finds, stale or not.
  if (IsBeingServed(path)) return nullptr;
  // A chmod alone would leave a moment in which anyone could connect. The mask spares the owner's
  // rights, since a credential plugin that another thread starts meanwhile inherits it.
  const mode_t before = umask(0077);
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  umask(before);
  if (server) chmod(path.c_str(), 0600);
  return server;
}

void Listen(grpc::ServerBuilder& builder, const ListenAddress& address, const TlsFiles& tls,
            int& port) {
  // Two providers sharing a port would each see half the calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddListeningPort(TextOf(address), Credentials(tls), &port);
}

absl::Status CannotListen(const ListenAddress& address) {
  return absl::FailedPreconditionError(
      absl::StrCat("cannot listen on ", TextOf(address),
                   SocketPathOf(address).empty()
                       ? "; is the port taken, or the host not ours?"
                       : "; does another process serve it, or is its folder missing or not ours?"));
}

}  // namespace provider
