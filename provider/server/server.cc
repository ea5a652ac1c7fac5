#include "provider/server/server.h"

#include <glog/logging.h>
#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>

#include "absl/synchronization/mutex.h"
#include "base/status.h"
#include "protos/health.grpc.pb.h"
#include "provider/server/dispatcher.h"
#include "provider/server/listener.h"
#include "provider/server/tls_files.h"

namespace provider {
namespace {

// gRPC's own starts threads that poll our sockets, so that every call changes threads.
class Health final : public grpc::health::v1::Health::Service {
 public:
  explicit Health(std::function<bool()> ready) : ready_(std::move(ready)) {}

 private:
  grpc::Status Check(grpc::ServerContext* /*context*/,
                     const grpc::health::v1::HealthCheckRequest* request,
                     grpc::health::v1::HealthCheckResponse* response) override {
    if (!request->service().empty())
      return {grpc::StatusCode::NOT_FOUND, "ask about the server as a whole"};
    using Response = grpc::health::v1::HealthCheckResponse;
    response->set_status(ready_() ? Response::SERVING : Response::NOT_SERVING);
    return grpc::Status::OK;
  }

  const std::function<bool()> ready_;
};

class GrpcServer final : public Server {
 public:
  GrpcServer(const ListenAddress& address, const TlsFiles& tls, const Methods& methods,
             const CallObservers& observers, std::function<bool()> ready, const base::Clock& clock)
      : health_(std::move(ready)) {
    // Debian builds Abseil with this check on, and gRPC takes dozens of locks per call.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    // gRPC's own messages quote peers, so they must pass through our log too.
    gpr_set_log_function(
        [](gpr_log_func_args* line) { LOG(WARNING) << "gRPC: " << line->message; });
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    // Every call pays for gRPC's filters. Without them nothing is inflated, and the dispatcher
    // keeps the deadline and the limit on size.
    builder.AddChannelArgument(GRPC_ARG_MINIMAL_STACK, 1);
    builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
    Listen(builder, address, tls, port_);
    builder.RegisterService(&health_);
    dispatcher_ = MakeDispatcher(builder, methods, observers, clock);
    server_ = BuildAndStart(builder, address);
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
                                                    std::function<bool()> ready,
                                                    const base::Clock& clock) {
  RETURN_IF_ERROR(CheckTlsFiles(settings.tls, clock.WallNow()));
  auto server = std::make_unique<GrpcServer>(settings.address, settings.tls, methods, observers,
                                             std::move(ready), clock);
  if (server->listening()) return server;
  return CannotListen(settings.address);
}

}  // namespace provider
