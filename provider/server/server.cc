#include "provider/server/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/security/tls_certificate_provider.h>
#include <openssl/ssl.h>

#include "absl/strings/str_cat.h"
#include "provider/server/service.h"

namespace provider {
namespace {

constexpr unsigned kCertificateReloadSeconds = 10;
// One DeleteNodes may carry a whole pool's Nodes, with their annotations.
constexpr int kMaxRequestBytes = 32 << 20;

// gRPC starts happily on unusable files, and then nobody can connect.
absl::Status CheckTlsFiles(const TlsFiles& files) {
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> tls(SSL_CTX_new(TLS_server_method()),
                                                              SSL_CTX_free);
  SSL_CTX_set_default_passwd_cb(tls.get(), [](char*, int, int, void*) { return 0; });
  const auto unusable = [](const std::string& file, absl::string_view expected) {
    return absl::FailedPreconditionError(absl::StrCat(file, " is unreadable, or not ", expected));
  };
  if (SSL_CTX_use_certificate_chain_file(tls.get(), files.cert.c_str()) != 1) {
    return unusable(files.cert, "a PEM certificate");
  }
  if (SSL_CTX_use_PrivateKey_file(tls.get(), files.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(tls.get()) != 1) {
    return unusable(files.key, "the unencrypted PEM key of " + files.cert);
  }
  if (SSL_CTX_load_verify_locations(tls.get(), files.ca.c_str(), nullptr) != 1) {
    return unusable(files.ca, "a PEM certificate");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> Credentials(const TlsFiles& files) {
  if (files.cert.empty()) return grpc::InsecureServerCredentials();
  RETURN_IF_ERROR(CheckTlsFiles(files));
  namespace tls = grpc::experimental;
  tls::TlsServerCredentialsOptions options(std::make_shared<tls::FileWatcherCertificateProvider>(
      files.key, files.cert, files.ca, kCertificateReloadSeconds));
  options.watch_identity_key_cert_pairs();
  options.watch_root_certs();
  options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  return tls::TlsServerCredentials(options);
}

class GrpcServer final : public Server {
 public:
  explicit GrpcServer(std::unique_ptr<grpc::Service> service) : service_(std::move(service)) {}

  ~GrpcServer() override {
    if (!server_) return;
    server_->GetHealthCheckService()->Shutdown();
    server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(5));
  }

  absl::Status Listen(const Settings& settings) {
    ASSIGN_OR_RETURN(const auto credentials, Credentials(settings.tls));
    const std::string address = absl::StrCat(
        settings.address.host.empty() ? "[::]" : settings.address.host, ":", settings.address.port);
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    // Two providers sharing a port would each see half the calls.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
    builder.AddListeningPort(address, credentials, &port_);
    builder.RegisterService(service_.get());
    server_ = builder.BuildAndStart();
    if (server_) return absl::OkStatus();
    return absl::FailedPreconditionError(
        absl::StrCat("cannot listen on ", address, "; is the port taken, or the host not ours?"));
  }

  int port() const override { return port_; }

 private:
  const std::unique_ptr<grpc::Service> service_;
  std::unique_ptr<grpc::Server> server_;
  int port_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> StartServer(Fleet& fleet, const Policy& policy,
                                                    const NodeObserver& observer,
                                                    const ocisdk::Clock& clock) {
  auto server = std::make_unique<GrpcServer>(MakeService(fleet, policy, observer, clock));
  RETURN_IF_ERROR(server->Listen(policy.settings));
  return server;
}

}  // namespace provider
