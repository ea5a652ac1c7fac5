#include "provider/server/expander_server.h"

#include <grpcpp/grpcpp.h>
#include <grpcpp/resource_quota.h>
#include <malloc.h>

#include "base/status.h"
#include "protos/expander.grpc.pb.h"
#include "provider/server/expander_request.h"
#include "provider/server/listener.h"
#include "provider/server/self_signed.h"
#include "provider/server/tls_files.h"

namespace provider {
namespace {

// gRPC holds a request whole before it looks at its size. Only the quota, which is for all requests
// together, cuts a larger one short. It leaves the rest of the provider room in the chart's 512
// MiB.
constexpr int kMaxExpanderRequestBytes = 256 << 20;
constexpr size_t kMemoryQuota = size_t{288} << 20;

class GrpcExpander final : public ExpanderServer, grpcplugin::Expander::Service {
 public:
  GrpcExpander(const ExpanderSettings& settings, provider::Expander& expander,
               const PodRates& rates)
      : expander_(expander), rates_(rates) {
    grpc::ServerBuilder builder;
    Listen(builder, *settings.address, settings.tls, port_);
    builder.SetMaxReceiveMessageSize(kMaxExpanderRequestBytes);
    builder.SetResourceQuota(grpc::ResourceQuota("expander").Resize(kMemoryQuota));
    // As a stream of bytes, so that the handler hears of a request that is cut short.
    MarkMethodStreamed(
        0,
        new grpc::internal::StreamedUnaryHandler<grpc::ByteBuffer, grpcplugin::BestOptionsResponse>(
            [this](grpc::ServerContext*, Stream* stream) { return Answer(*stream); }));
    builder.RegisterService(this);
    // With this, the server starts no thread that polls. gRPC has one set of sockets for the whole
    // process, so such a thread would take the provider's calls and make each change threads. The
    // provider's dispatcher polls for both.
    unused_queue_ = builder.AddCompletionQueue();
    server_ = builder.BuildAndStart();
  }

  ~GrpcExpander() override {
    if (server_) server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));
    unused_queue_->Shutdown();
    void* tag = nullptr;
    for (bool ok = false; unused_queue_->Next(&tag, &ok);) {
    }
  }

  bool listening() const { return server_ != nullptr; }
  int port() const override { return port_; }

 private:
  using Stream = grpc::ServerUnaryStreamer<grpc::ByteBuffer, grpcplugin::BestOptionsResponse>;

  absl::StatusOr<std::vector<ScaleUpOption>> Read(Stream& stream) const {
    grpc::ByteBuffer request;
    if (stream.Read(&request)) return ReadOptions(request, rates_);
    return absl::ResourceExhaustedError("it is over 256 MiB, or was cut short");
  }

  grpc::Status Answer(Stream& stream) {
    absl::StatusOr<std::vector<ScaleUpOption>> options = Read(stream);
    // Or the next large request, which another thread may receive, would add to this one's memory.
    malloc_trim(0);
    if (!options.ok()) {
      expander_.OnRefusal(options.status());
      return {static_cast<grpc::StatusCode>(options.status().code()),
              std::string(options.status().message())};
    }
    // The autoscaler reads only the ids.
    grpcplugin::BestOptionsResponse response;
    for (const GroupId& id : expander_.Choose(*std::move(options)))
      response.add_options()->set_nodegroupid(id.str());
    stream.Write(response);
    return grpc::Status::OK;
  }

  provider::Expander& expander_;
  const PodRates rates_;
  int port_ = 0;
  std::unique_ptr<grpc::ServerCompletionQueue> unused_queue_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<ExpanderServer>> ExpanderServer::Start(
    const ExpanderSettings& settings, Expander& expander, const PodRates& rates,
    absl::Time wall_now) {
  if (settings.self_signed) RETURN_IF_ERROR(EnsureSelfSigned(settings.tls, wall_now));
  RETURN_IF_ERROR(CheckTlsFiles(settings.tls, wall_now));
  auto server = std::make_unique<GrpcExpander>(settings, expander, rates);
  if (server->listening()) return server;
  return CannotListen(*settings.address);
}

}  // namespace provider
