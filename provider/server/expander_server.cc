#include "provider/server/expander_server.h"

#include <grpcpp/grpcpp.h>

#include <unordered_map>

#include "absl/hash/hash.h"
#include "base/status.h"
#include "protos/expander.grpc.pb.h"
#include "provider/server/listener.h"
#include "provider/server/self_signed.h"
#include "provider/server/tls_files.h"
#include "provider/server/wire.h"

namespace provider {
namespace {

// A request repeats whole pods for each option. This is also the most that the autoscaler takes.
constexpr int kMaxExpanderRequestBytes = 128 << 20;

std::vector<ScaleUpOption> OptionsOf(const grpcplugin::BestOptionsRequest& request,
                                     const PodRates& rates) {
  // Most options hold the same pods.
  std::unordered_map<absl::string_view, std::pair<double, Selections>,
                     absl::Hash<absl::string_view>>
      read;
  std::vector<ScaleUpOption> options;
  for (const grpcplugin::Option& sent : request.options()) {
    // Some releases fill both fields.
    const auto& pods = sent.podbytes().empty() ? sent.pod() : sent.podbytes();
    ScaleUpOption option{GroupId(sent.nodegroupid()), sent.nodecount(), pods.size()};
    for (const std::string& pod : pods) {
      const auto [known, is_new] = read.try_emplace(pod);
      // One that cannot be read is worth nothing, which is no reason to give no answer.
      if (is_new) {
        k8s::Pod decoded;
        if (decoded.ParseFromString(pod))
          known->second = {HourlyPrice(RequestsOf(decoded).value_or(PodRequests()), rates),
                           SelectionsOf(decoded)};
      }
      option.work += known->second.first;
      option.selections.insert(known->second.second);
    }
    options.push_back(std::move(option));
  }
  return options;
}

class GrpcExpander final : public ExpanderServer, grpcplugin::Expander::Service {
 public:
  GrpcExpander(const ExpanderSettings& settings, provider::Expander& expander,
               const PodRates& rates)
      : expander_(expander), rates_(rates) {
    grpc::ServerBuilder builder;
    Listen(builder, *settings.address, settings.tls, port_);
    builder.SetMaxReceiveMessageSize(kMaxExpanderRequestBytes);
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
  grpc::Status BestOptions(grpc::ServerContext* /*context*/,
                           const grpcplugin::BestOptionsRequest* request,
                           grpcplugin::BestOptionsResponse* response) override {
    // The autoscaler reads only the ids.
    for (const GroupId& id : expander_.Choose(OptionsOf(*request, rates_)))
      response->add_options()->set_nodegroupid(id.str());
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
