// Answers every call with an empty message, as fast as gRPC's C++ library can.
#include <grpcpp/grpcpp.h>

#include "absl/synchronization/mutex.h"
#include "protos/externalgrpc.grpc.pb.h"

namespace {

namespace pb = clusterautoscaler::cloudprovider::v1::externalgrpc;

struct RawService final : pb::CloudProvider::AsyncService {
  using grpc::Service::RequestAsyncUnary;
};

struct Call {
  int method;
  grpc::ServerContext context;
  grpc::ByteBuffer request;
  grpc::ServerAsyncResponseWriter<grpc::ByteBuffer> writer{&context};
  bool answered = false;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  RawService service;
  grpc::ServerBuilder builder;
  builder.AddChannelArgument(GRPC_ARG_MINIMAL_STACK, 1);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  builder.AddListeningPort(argv[1], grpc::InsecureServerCredentials()).RegisterService(&service);
  const auto queue = builder.AddCompletionQueue();
  const auto server = builder.BuildAndStart();
  const auto expect = [&](int method) {
    auto* call = new Call{method};
    service.RequestAsyncUnary(method, &call->context, &call->request, &call->writer, queue.get(),
                              queue.get(), call);
  };
  for (int i = 0; i < pb::RefreshRequest::descriptor()->file()->service(0)->method_count(); ++i)
    expect(i);

  const grpc::Slice empty;
  const grpc::ByteBuffer reply(&empty, 1);
  void* tag = nullptr;
  for (bool ok = false; queue->Next(&tag, &ok);) {
    auto* call = static_cast<Call*>(tag);
    if (!ok || std::exchange(call->answered, true)) {
      delete call;
      continue;
    }
    call->writer.Finish(reply, grpc::Status::OK, call);
    expect(call->method);
  }
}
