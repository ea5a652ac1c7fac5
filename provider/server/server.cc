#include "provider/server/server.h"

#include <glog/logging.h>
#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/tls_certificate_provider.h>

#include "absl/strings/str_cat.h"
#include "provider/server/dispatcher.h"
#include "provider/server/tls_files.h"

namespace provider {
namespace {

constexpr unsigned kCertificateReloadSeconds = 5;
// One DeleteNodes may carry a whole pool's Nodes, with their annotations.
constexpr int kMaxRequestBytes = 32 << 20;

std::shared_ptr<grpc::ServerCredentials> Credentials(const TlsFiles& files) {
  if (files.cert.empty()) return grpc::InsecureServerCredentials();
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
  GrpcServer(const std::string& address, const TlsFiles& tls, const Methods& methods,
             const CallObservers& observers, const ocisdk::Clock& clock) {
    // gRPC's own messages quote peers, so they must pass through our log too.
    gpr_set_log_function(
        [](gpr_log_func_args* line) { LOG(WARNING) << "gRPC: " << line->message; });
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    // Two providers sharing a port would each see half the calls.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
    // gRPC inflates a message whole before it checks the size. The autoscaler compresses nothing.
    builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
    builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
    builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
    builder.AddListeningPort(address, Credentials(tls), &port_);
    dispatcher_ = MakeDispatcher(builder, methods, observers, clock);
    server_ = builder.BuildAndStart();
    if (server_) dispatcher_->Start();
  }

  ~GrpcServer() override { Stop(); }

  void Stop() override {
    if (!server_) return;
    server_->GetHealthCheckService()->Shutdown();
    server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(5));
  }

  bool listening() const { return server_ != nullptr; }
  int port() const override { return port_; }
  absl::Time busy_since() const override { return dispatcher_->busy_since(); }

 private:
  std::unique_ptr<grpc::Server> server_;
  // Destroyed first: its last calls still refer to the server.
  std::unique_ptr<Dispatcher> dispatcher_;
  int port_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> StartServer(const Settings& settings,
                                                    const Methods& methods,
                                                    const CallObservers& observers,
                                                    const ocisdk::Clock& clock) {
  RETURN_IF_ERROR(CheckTlsFiles(settings.tls, clock.WallNow()));
  const std::string address = absl::StrCat(
      settings.address.host.empty() ? "[::]" : settings.address.host, ":", settings.address.port);
  auto server = std::make_unique<GrpcServer>(address, settings.tls, methods, observers, clock);
  if (server->listening()) return server;
  return absl::FailedPreconditionError(
      absl::StrCat("cannot listen on ", address, "; is the port taken, or the host not ours?"));
}

}  // namespace provider
