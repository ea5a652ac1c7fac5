// Makes the calls that an autoscaler would, and tells the story. Usage: play-autoscaler HOST:PORT
#include <grpcpp/grpcpp.h>

#include <iostream>
#include <map>
#include <stdexcept>

#include "absl/time/clock.h"
#include "protos/externalgrpc.grpc.pb.h"

namespace {

namespace pb = clusterautoscaler::cloudprovider::v1::externalgrpc;
using Stub = pb::CloudProvider::Stub;

class Autoscaler {
 public:
  explicit Autoscaler(const std::string& address)
      : stub_(grpc::CreateChannel(address, grpc::InsecureChannelCredentials())) {}

  void Play() {
    std::cout << "The autoscaler asks for the node groups:\n";
    const auto groups = Call(&Stub::NodeGroups, {}).nodegroups();
    if (groups.empty()) throw std::runtime_error("the provider offers no groups");
    for (const pb::NodeGroup& group : groups) {
      std::cout << "  " << group.debug() << ": size " << Target(group) << ", limits "
                << group.minsize() << " to " << group.maxsize() << " (" << group.id() << ")\n";
    }
    for (const pb::NodeGroup& group : groups) ShowGpuTemplate(group);
    std::cout << "\nPods are pending, so it grows each group from zero:\n";
    for (const pb::NodeGroup& group : groups) Grow(group);
    for (const pb::NodeGroup& group : groups) AwaitRunning(group, 2);
    std::cout << "\nA node falls idle, so it deletes that one:\n";
    RemoveOne(groups[0]);
  }

 private:
  template <typename Request, typename Response>
  Response Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                const Request& request) {
    grpc::ClientContext context;
    context.set_deadline(absl::ToChronoTime(absl::Now() + absl::Seconds(5)));
    Response response;
    const grpc::Status status = (stub_.*method)(&context, request, &response);
    if (!status.ok()) throw std::runtime_error(status.error_message());
    return response;
  }

  template <typename Request>
  static Request For(const pb::NodeGroup& group) {
    Request request;
    request.set_id(group.id());
    return request;
  }

  int Target(const pb::NodeGroup& group) {
    return Call(&Stub::NodeGroupTargetSize, For<pb::NodeGroupTargetSizeRequest>(group))
        .targetsize();
  }

  void ShowGpuTemplate(const pb::NodeGroup& group) {
    const k8s::Node node =
        Call(&Stub::NodeGroupTemplateNodeInfo, For<pb::NodeGroupTemplateNodeInfoRequest>(group))
            .nodeinfo();
    const auto& allocatable = node.status().allocatable();
    if (!allocatable.contains("nvidia.com/gpu")) return;
    const auto& labels = node.metadata().labels();
    std::cout << "\nA new node of \"" << group.debug() << "\" would be a "
              << labels.at("node.kubernetes.io/instance-type") << " ("
              << labels.at("kubernetes.io/arch") << ") with room for:\n";
    for (const auto& [name, amount] : std::map(allocatable.begin(), allocatable.end())) {
      std::cout << "  " << name << ": " << amount.string() << '\n';
    }
  }

  void Grow(const pb::NodeGroup& group) {
    auto request = For<pb::NodeGroupIncreaseSizeRequest>(group);
    request.set_delta(2);
    const absl::Time start = absl::Now();
    Call(&Stub::NodeGroupIncreaseSize, request);
    std::cout << "  " << group.debug() << ": +2 accepted in "
              << absl::ToInt64Milliseconds(absl::Now() - start) << " ms, target " << Target(group)
              << '\n';
  }

  // Returns the id of one of them.
  std::string AwaitRunning(const pb::NodeGroup& group, int count) {
    for (int attempt = 0; attempt < 300; ++attempt) {
      const auto instances =
          Call(&Stub::NodeGroupNodes, For<pb::NodeGroupNodesRequest>(group)).instances();
      if (instances.size() == count &&
          std::all_of(instances.begin(), instances.end(), [](const pb::Instance& instance) {
            return instance.status().instancestate() == pb::InstanceStatus::instanceRunning;
          })) {
        std::cout << "  " << group.debug() << ": " << count << " running\n";
        return last_running_[group.id()] = instances.rbegin()->id();
      }
      absl::SleepFor(absl::Milliseconds(100));
    }
    throw std::runtime_error(group.debug() + " did not reach its target in 30 s");
  }

  void RemoveOne(const pb::NodeGroup& group) {
    auto request = For<pb::NodeGroupDeleteNodesRequest>(group);
    const std::string victim = last_running_[group.id()];
    request.add_nodes()->set_providerid(victim);
    Call(&Stub::NodeGroupDeleteNodes, request);
    std::cout << "  " << group.debug() << ": " << victim << " is deleting, target " << Target(group)
              << '\n';
    if (AwaitRunning(group, 1) == victim) throw std::runtime_error("the wrong machine was deleted");
  }

  Stub stub_;
  std::map<std::string, std::string> last_running_;
};

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 2 || argv[1][0] == '-')
      throw std::runtime_error("usage: play-autoscaler HOST:PORT");
    Autoscaler(argv[1]).Play();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "play-autoscaler: " << error.what() << '\n';
    return 1;
  }
}
