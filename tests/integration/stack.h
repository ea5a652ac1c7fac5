// The real provider and the real simulator on loopback, and an autoscaler's calls to them.
// The calls are thread-safe; starting and stopping are not.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "http/transport.h"
#include "protos/externalgrpc.pb.h"
#include "tests/integration/process.h"
#include "tests/support/scratch.h"
#include "tests/support/status.h"

namespace grpc {
class Channel;
}

namespace testing_support {

// The variable BIN_DIR may name a folder with other programs than this build's.
inline std::optional<std::string> OtherBuild() {
  const char* folder = std::getenv("BIN_DIR");  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return folder != nullptr ? std::optional<std::string>(folder) : std::nullopt;
}

namespace pb = clusterautoscaler::cloudprovider::v1::externalgrpc;
using Node = pb::ExternalGrpcNode;

Node RealNode(const std::string& provider_id, const std::string& name = "node");
// As the autoscaler makes one up for an instance that has no Node.
Node FakeNode(const std::string& id, const std::string& reason);

// Its parameter is the pool kind: "instancepool" or "nodepool".
class Stack : public testing::TestWithParam<std::string> {
 protected:
  Stack();
  // Fails the test if a machine died unnamed, or the provider does not stop cleanly.
  void TearDown() override;

  // A pool of 4-OCPU, 32 GB machines. `fields` is JSON members, such as "size":3.
  std::string AddPool(const std::string& name, const std::string& fields, const std::string& kind);
  // Service limits that the pools are far from.
  void AddAmpleLimits();
  // Adds the pool that the calls below refer to by default, and starts the provider.
  void Start(int size, const std::string& limits = "0:60");
  void StartProvider(std::vector<std::string> flags);
  void RestartProvider(int signal);
  // Client files by name in the scratch folder; an empty `certificate` presents none.
  void ConnectWithTls(const std::string& ca, const std::string& certificate);
  void ConnectInPlaintext();

  void Sim(const std::string& path, const std::string& json);
  void ChangePool(const std::string& json) { Sim("pools/" + pool_, json); }
  base::Json SimState();
  int SimSize(const std::string& pool = "");
  // Those that are not terminating or terminated, oldest first.
  std::vector<std::string> Machines(const std::string& pool = "");
  // Of all operations if none is named.
  int Requests(const std::string& operation = "");

  absl::Status Call(const std::string& method, const google::protobuf::Message& request,
                    google::protobuf::Message& response);
  template <typename Response>
  absl::StatusOr<Response> Ask(const std::string& method,
                               const google::protobuf::Message& request) {
    Response response;
    if (absl::Status status = Call(method, request, response); !status.ok()) return status;
    return response;
  }

  // These return Text() of the status.
  std::string Plain(const std::string& method);
  std::string Increase(int delta, const std::string& pool = "");
  std::string Decrease(int delta, const std::string& pool = "");
  std::string Delete(const std::vector<Node>& nodes, const std::string& pool = "");

  std::string Health();
  std::vector<std::string> Groups();
  std::string GroupOf(const Node& node);
  int Target(const std::string& pool = "");
  // By id: "running", "creating" or "deleting", then any error's class, code and message.
  std::map<std::string, std::string> Instances(const std::string& pool = "");
  // As the fake nodes that the autoscaler would delete.
  std::vector<Node> FailedSlots(const std::string& pool = "");
  // Until OCI and the provider both have exactly `size` machines, all running, outdated or not.
  bool Settles(int size, const std::string& pool = "");
  absl::StatusOr<pb::NodeGroupTemplateNodeInfoResponse> Template(const std::string& pool = "");

  // From the provider's monitoring port.
  http::Response Page(const std::string& path);
  base::Json Status() { return Must(base::Json::Parse(Page("/status").body)); }

  struct Outcome {
    int status;
    std::string output;
  };
  // Runs a program against the simulator until it ends by itself.
  Outcome Run(std::vector<std::string> arguments,
              const std::string& program = "oci-autoscaler-provider");

  std::string SimUrl() const { return sim_origin_.Url(); }
  // Workload identity has a fixed port, so each test process has a loopback address of its own.
  static std::string PodHost();

  const Scratch scratch_;
  std::string pool_;
  // The provider's, as NAME=value.
  std::vector<std::string> environment_ = {"OCI_CONFIG_FILE=" + scratch_.Path("oci/config")};
  // A command that runs the provider, such as prlimit.
  std::vector<std::string> launcher_;
  std::optional<Process> provider_;
  int port_ = 0;
  // Of each call. This is the autoscaler's default.
  absl::Duration timeout_ = absl::Seconds(5);
  // If set, each call is given up after this long, without a word to the provider before.
  std::optional<absl::Duration> hang_up_after_;

 private:
  std::string Or(const std::string& pool) const { return pool.empty() ? pool_ : pool; }
  std::string SimCall(const std::string& method, const std::string& path, const std::string& json);

  Process sim_;
  http::Origin sim_origin_;
  const std::unique_ptr<http::Transport> transport_ = http::MakeTransport({});
  std::vector<std::string> flags_;
  std::shared_ptr<grpc::Channel> channel_;
};

#define FOR_BOTH_KINDS(Suite)                                                         \
  INSTANTIATE_TEST_SUITE_P(Kinds, Suite, testing::Values("instancepool", "nodepool"), \
                           [](const auto& kind) { return kind.param; })

}  // namespace testing_support
