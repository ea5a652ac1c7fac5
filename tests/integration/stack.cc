#include "tests/integration/stack.h"

#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/client_unary_call.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/rpc_method.h>

#include <unistd.h>

#include <csignal>
#include <thread>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "absl/time/clock.h"

namespace testing_support {
namespace {

constexpr char kTenancy[] = R"(
settings: {bootTime: 200ms, terminateTime: 200ms, pageSize: 20}
shapes:
  - {shape: VM.Standard.E4.Flex, isFlexible: true, ocpus: 1, memoryInGBs: 16,
     quotaNames: [standard-e4-core-count, standard-e4-memory-count]}
instanceConfigurations:
  - id: ocid1.instanceconfiguration.oc1.iad.e4
    instanceDetails:
      launchDetails: {shape: VM.Standard.E4.Flex, shapeConfig: {ocpus: 4, memoryInGBs: 32}}
)";

std::string Program(const std::string& name) {
  return absl::StrCat(OtherBuild().value_or(BIN_DIR), "/", name);
}

template <typename Request>
Request About(const std::string& pool) {
  Request request;
  request.set_id(pool);
  return request;
}

}  // namespace

Node RealNode(const std::string& provider_id, const std::string& name) {
  Node node;
  node.set_providerid(provider_id);
  node.set_name(name);
  return node;
}

Node FakeNode(const std::string& id, const std::string& reason) {
  Node node = RealNode(id, id);
  (*node.mutable_annotations())["k8s.io/cluster-autoscaler/fake-node-reason"] = reason;
  return node;
}

Stack::Stack()
    : sim_({Program("oci-sim"), "--tenancy", scratch_.Write("tenancy.yaml", kTenancy),
            "--credentials", scratch_.Path("oci"), "--workload-identity-host", PodHost()},
           {}, scratch_.Path("sim.log")),
      sim_origin_{false, "127.0.0.1", sim_.AwaitPort()} {}

std::string Stack::PodHost() {
  const int pid = getpid();
  return absl::StrCat("127.", 1 + (pid >> 16), ".", pid >> 8 & 255, ".", pid & 255);
}

void Stack::TearDown() {
  EXPECT_EQ(SimState()["unnamedDeaths"].Count(), 0);
  if (!provider_) return;
  channel_.reset();
  EXPECT_EQ(provider_->Finish(SIGTERM), 0);
  if (HasFailure()) std::cerr << provider_->Log() << sim_.Log();
}

std::string Stack::AddPool(const std::string& name, const std::string& fields,
                           const std::string& kind) {
  std::string id = absl::StrCat("ocid1.", kind, ".oc1.iad.", name);
  // Of two equal keys the later counts, so `fields` overrides.
  Sim("tenancy",
      absl::Substitute(
          kind == "nodepool"
              ? R"({"nodePools":[{"id":"$0","name":"$1","nodeShape":"VM.Standard.E4.Flex",
                   "nodeShapeConfig":{"ocpus":4,"memoryInGBs":32},$2}]})"
              : R"({"instancePools":[{"id":"$0","displayName":"$1",
                   "instanceConfigurationId":"ocid1.instanceconfiguration.oc1.iad.e4",$2}]})",
          id, name, fields));
  return id;
}

void Stack::Start(int size, const std::string& limits) {
  pool_ = AddPool("main", absl::StrCat("\"size\":", size), GetParam());
  StartProvider({absl::StrCat("--nodes=", limits, ":", pool_)});
  ASSERT_TRUE(Eventually([&] { return Plain("Refresh") == "OK"; }));
}

void Stack::StartProvider(std::vector<std::string> flags) {
  flags_ = flags;
  flags.insert(flags.begin(),
               {Program("oci-autoscaler-provider"), "--address=127.0.0.1:0",
                "--metrics-address=127.0.0.1:0", "--oci-endpoint=" + sim_origin_.Url()});
  for (const std::string name : {"--read-lag=", "--list-interval=", "--shutdown-grace="}) {
    const auto given = [&](const std::string& flag) { return flag.starts_with(name); };
    if (std::ranges::none_of(flags, given)) flags.push_back(name + "2s");
  }
  flags.insert(flags.begin(), launcher_.begin(), launcher_.end());
  provider_.emplace(flags, environment_, scratch_.Path("provider.log"));
  port_ = provider_->AwaitPort();
  ConnectInPlaintext();
}

void Stack::RestartProvider(int signal) {
  channel_.reset();
  provider_->Finish(signal);
  EXPECT_THAT(provider_->Log(), testing::Not(testing::ContainsRegex("Sanitizer|runtime error")));
  StartProvider(flags_);
}

Stack::Outcome Stack::Run(std::vector<std::string> arguments, const std::string& program) {
  arguments.insert(arguments.begin(), Program(program));
  arguments.insert(arguments.begin(), launcher_.begin(), launcher_.end());
  arguments.push_back("--oci-endpoint=" + SimUrl());
  Process process(arguments, environment_, scratch_.Path("run.log"));
  const int status = process.Finish(0);
  return {status, process.Log()};
}

http::Response Stack::Page(const std::string& path) {
  const http::Origin origin{false, "127.0.0.1", provider_->AwaitPort(" are at ")};
  return Must(transport_->Send({"GET", origin, path}, absl::Seconds(30)));
}

void Stack::ConnectInPlaintext() {
  channel_ =
      grpc::CreateChannel(absl::StrCat("127.0.0.1:", port_), grpc::InsecureChannelCredentials());
}

void Stack::ConnectWithTls(const std::string& ca, const std::string& certificate) {
  grpc::ChannelArguments arguments;
  arguments.SetSslTargetNameOverride("localhost");
  // Otherwise an earlier channel's connection would be used again.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  channel_ = grpc::CreateCustomChannel(
      absl::StrCat("127.0.0.1:", port_),
      grpc::SslCredentials({scratch_.Read(ca + ".crt"), scratch_.Read(certificate + ".key"),
                            scratch_.Read(certificate + ".crt")}),
      arguments);
}

std::string Stack::SimCall(const std::string& method, const std::string& path,
                           const std::string& json) {
  http::Request request{method, sim_origin_, "/sim/" + path, {}, json};
  if (!json.empty()) request.headers["content-type"] = "application/json";
  const http::Response response = Must(transport_->Send(request, absl::Seconds(30)));
  if (response.status != 200) throw std::runtime_error(path + ": " + response.body);
  return response.body;
}

void Stack::Sim(const std::string& path, const std::string& json) { SimCall("POST", path, json); }

base::Json Stack::SimState() { return Must(base::Json::Parse(SimCall("GET", "state", ""))); }

int Stack::SimSize(const std::string& pool) {
  return SimState()["pools"][Or(pool)]["size"].Count().value();
}

std::vector<std::string> Stack::Machines(const std::string& pool) {
  std::vector<std::string> ids;
  for (const base::Json& machine : SimState()["pools"][Or(pool)]["machines"].Items()) {
    if (!machine["state"].String().starts_with("terminat")) ids.push_back(machine["id"].String());
  }
  return ids;
}

int Stack::Requests(const std::string& operation) {
  int total = 0;
  for (const auto& [name, count] : SimState()["requests"].Members()) {
    if (operation.empty() || name == operation) total += count.Count().value();
  }
  return total;
}

absl::Status Stack::Call(const std::string& method, const google::protobuf::Message& request,
                         google::protobuf::Message& response) {
  const std::string path =
      method.starts_with("/")
          ? method
          : "/clusterautoscaler.cloudprovider.v1.externalgrpc.CloudProvider/" + method;
  grpc::ClientContext context;
  context.set_deadline(absl::ToChronoTime(absl::Now() + timeout_));
  std::jthread hang_up;
  if (hang_up_after_) {
    hang_up = std::jthread([&] {
      absl::SleepFor(*hang_up_after_);
      context.TryCancel();
    });
  }
  const grpc::Status status = grpc::internal::BlockingUnaryCall(
      channel_.get(), {path.c_str(), grpc::internal::RpcMethod::NORMAL_RPC}, &context, request,
      &response);
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

std::string Stack::Plain(const std::string& method) {
  return Text(Ask<pb::RefreshResponse>(method, pb::RefreshRequest()));
}

std::string Stack::Increase(int delta, const std::string& pool) {
  auto request = About<pb::NodeGroupIncreaseSizeRequest>(Or(pool));
  request.set_delta(delta);
  return Text(Ask<pb::NodeGroupIncreaseSizeResponse>("NodeGroupIncreaseSize", request));
}

std::string Stack::Decrease(int delta, const std::string& pool) {
  auto request = About<pb::NodeGroupDecreaseTargetSizeRequest>(Or(pool));
  request.set_delta(delta);
  return Text(Ask<pb::NodeGroupDecreaseTargetSizeResponse>("NodeGroupDecreaseTargetSize", request));
}

std::string Stack::Delete(const std::vector<Node>& nodes, const std::string& pool) {
  auto request = About<pb::NodeGroupDeleteNodesRequest>(Or(pool));
  request.mutable_nodes()->Add(nodes.begin(), nodes.end());
  return Text(Ask<pb::NodeGroupDeleteNodesResponse>("NodeGroupDeleteNodes", request));
}

std::string Stack::Health() {
  // gRPC's health reply has the layout of this message: one number.
  constexpr std::array kStates = {"UNKNOWN", "SERVING", "NOT_SERVING"};
  return kStates.at(Must(Ask<pb::NodeGroupTargetSizeResponse>("/grpc.health.v1.Health/Check",
                                                              pb::RefreshRequest()))
                        .targetsize());
}

std::vector<std::string> Stack::Groups() {
  std::vector<std::string> ids;
  const auto response = Must(Ask<pb::NodeGroupsResponse>("NodeGroups", pb::NodeGroupsRequest()));
  for (const pb::NodeGroup& group : response.nodegroups()) ids.push_back(group.id());
  return ids;
}

std::string Stack::GroupOf(const Node& node) {
  pb::NodeGroupForNodeRequest request;
  *request.mutable_node() = node;
  return Must(Ask<pb::NodeGroupForNodeResponse>("NodeGroupForNode", request)).nodegroup().id();
}

int Stack::Target(const std::string& pool) {
  return Must(Ask<pb::NodeGroupTargetSizeResponse>("NodeGroupTargetSize",
                                                   About<pb::NodeGroupTargetSizeRequest>(Or(pool))))
      .targetsize();
}

std::map<std::string, std::string> Stack::Instances(const std::string& pool) {
  constexpr std::array kStates = {"unspecified", "running", "creating", "deleting"};
  const auto response = Must(Ask<pb::NodeGroupNodesResponse>(
      "NodeGroupNodes", About<pb::NodeGroupNodesRequest>(Or(pool))));
  std::map<std::string, std::string> instances;
  for (const pb::Instance& instance : response.instances()) {
    std::string& text = instances[instance.id()] = kStates.at(instance.status().instancestate());
    if (!instance.status().has_errorinfo()) continue;
    const pb::InstanceErrorInfo& error = instance.status().errorinfo();
    absl::StrAppend(&text, " class ", error.instanceerrorclass(), " ", error.errorcode(), ": ",
                    error.errormessage());
  }
  return instances;
}

std::vector<Node> Stack::FailedSlots(const std::string& pool) {
  std::vector<Node> slots;
  for (const auto& [id, text] : Instances(pool)) {
    if (text.starts_with("creating class")) slots.push_back(FakeNode(id, "create-error"));
  }
  return slots;
}

void Stack::AddAmpleLimits() {
  Sim("tenancy",
      R"({"limits":[{"name":"standard-e4-memory-count","counts":"memoryInGBs","value":9999},
      {"name":"standard-e4-core-count","counts":"ocpus","value":400}]})");
}

bool Stack::Settles(int size, const std::string& pool) {
  return Eventually([&] {
    auto instances = Instances(pool);
    int target = Target(pool);
    const std::string part = Or(pool) + "-outdated";
    if (const auto outdated = Ask<pb::NodeGroupTargetSizeResponse>(
            "NodeGroupTargetSize", About<pb::NodeGroupTargetSizeRequest>(part));
        outdated.ok()) {
      instances.merge(Instances(part));
      target += outdated->targetsize();
    }
    return SimSize(pool) == size && target == size && std::ssize(Machines(pool)) == size &&
           std::ssize(instances) == size && std::ranges::all_of(instances, [](const auto& entry) {
             return entry.second == "running";
           });
  });
}

absl::StatusOr<pb::NodeGroupTemplateNodeInfoResponse> Stack::Template(const std::string& pool) {
  return Ask<pb::NodeGroupTemplateNodeInfoResponse>(
      "NodeGroupTemplateNodeInfo", About<pb::NodeGroupTemplateNodeInfoRequest>(Or(pool)));
}

}  // namespace testing_support
