#include "provider/server/server.h"

#include <glog/logging.h>
#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/security/tls_certificate_provider.h>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "protos/health.grpc.pb.h"
#include "provider/server/dispatcher.h"
#include "provider/server/tls_files.h"

namespace provider {
namespace {

constexpr unsigned kCertificateReloadSeconds = 5;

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

// gRPC's own starts threads that poll our sockets, so that every call changes threads.
class Health final : public grpc::health::v1::Health::Service {
  grpc::Status Check(grpc::ServerContext* /*context*/,
                     const grpc::health::v1::HealthCheckRequest* request,
                     grpc::health::v1::HealthCheckResponse* response) override {
    if (!request->service().empty())
      return {grpc::StatusCode::NOT_FOUND, "ask about the server as a whole"};
    response->set_status(grpc::health::v1::HealthCheckResponse::SERVING);
    return grpc::Status::OK;
  }
};

class GrpcServer final : public Server {
 public:
  GrpcServer(const std::string& address, const TlsFiles& tls, const Methods& methods,
             const CallObservers& observers, const ocisdk::Clock& clock) {
    // Debian builds Abseil with this check on, and gRPC takes dozens of locks per call.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    // gRPC's own messages quote peers, so they must pass through our log too.
    gpr_set_log_function(
        [](gpr_log_func_args* line) { LOG(WARNING) << "gRPC: " << line->message; });
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    // Two providers sharing a port would each see half the calls.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    // Every call pays for gRPC's filters. Without them nothing is inflated, and the dispatcher
    // keeps the deadline and the limit on size.
    builder.AddChannelArgument(GRPC_ARG_MINIMAL_STACK, 1);
    builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
    builder.AddListeningPort(address, Credentials(tls), &port_);
    builder.RegisterService(&health_);
    dispatcher_ = MakeDispatcher(builder, methods, observers, clock);
    server_ = builder.BuildAndStart();
    if (server_) dispatcher_->Start();
  }

  ~GrpcServer() override { Stop(); }

  void Stop() override {
    if (!server_) return;
    server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(5));
  }

  bool listening() const { return server_ != nullptr; }
  int port() const override { return port_; }
  absl::Time busy_since() const override { return dispatcher_->busy_since(); }

 private:
  Health health_;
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
