// libFuzzer's targets, one for each kind of outside input. FUZZ_TARGET chooses. Beyond not
// crashing, a template must stay one that Kubernetes would accept.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "absl/strings/str_split.h"
#include "ocisdk/auth/renewing_credentials.h"
#include "ocisdk/values/node_pool_copy.h"
#include "protos/expander.pb.h"
#include "provider/cluster/node_patch.h"
#include "provider/cluster/resource_slices.h"
#include "provider/config/layers.h"
#include "provider/families/members.h"
#include "provider/families/resolved_family.h"
#include "provider/gpu/inventory.h"
#include "provider/inspect/read_manifests.h"
#include "provider/migration/in_tree.h"
#include "provider/model/cluster_state.h"
#include "provider/model/pod_reader.h"
#include "provider/model/provisioning_request.h"
#include "provider/model/workloads.h"
#include "provider/oci/backend.h"
#include "provider/replacement/mark.h"
#include "provider/scheduling/manifests.h"
#include "provider/server/expander_request.h"
#include "provider/server/wire.h"
#include "tests/fuzz/targets.h"
#include "tests/support/fake_oci.h"
#include "tests/support/lone_group.h"

namespace provider {
namespace {

using testing_support::Must;

void Require(bool holds) {
  if (!holds) std::abort();
}

const Config& BuiltInConfig() {
  static const Config config{{}, Must(LoadCatalog("")), "us-ashburn-1"};
  return config;
}

PoolDescription GpuPool() {
  return {
      .kind = PoolKind::kNodePool,
      .shape = {.name = "BM.GPU.H100.8", .ocpus = 112, .vcpus = 224, .memory_gb = 2048, .gpus = 8},
      .boot_volume_gb = 500};
}

void CheckProfile(const PoolSummary& summary, const absl::StatusOr<PoolDescription>& description,
                  const Config& config = BuiltInConfig()) {
  const PoolProfile profile = BuildProfile(summary, description, config);
  if (!profile.node.ok()) return;
  for (const auto& [key, value] : profile.node->labels) Require(CheckLabel(key, value).ok());
  for (const auto& [key, value] : profile.node->taints) Require(CheckLabel(key.first, value).ok());
  for (const auto& [name, amount] : profile.node->capacity) {
    Require(profile.node->allocatable.at(name) >= Quantity() &&
            profile.node->allocatable.at(name) <= amount);
  }
}

std::string AsFile(const std::string& text) {
  static const int file = memfd_create("input", 0);
  Require(ftruncate(file, 0) == 0 && pwrite(file, text.data(), text.size(), 0) == std::ssize(text));
  return "/proc/self/fd/" + std::to_string(file);
}

void FuzzUserData(const std::string& text) {
  PoolDescription pool = GpuPool();
  pool.metadata = {{"user_data", text}, {"kubelet-extra-args", text}, {"oke-max-pods", text}};
  CheckProfile({}, pool);
}

// Each line is a key, a space and a value.
// Protobuf's own parser is the reference.
void FuzzExpanderRequest(const std::string& input) {
  grpc::Slice slice(input);
  grpc::ByteBuffer buffer(&slice, 1);
  const auto options = ReadOptions(buffer, BuiltInConfig().catalog.prices.pods);
  grpcplugin::BestOptionsRequest request;
  if (!options.ok() || !request.ParseFromString(input)) return;
  Require(std::ssize(*options) == request.options_size());
  for (size_t i = 0; const grpcplugin::Option& sent : request.options()) {
    const ScaleUpOption& read = options->at(i++);
    Require(read.nodes == sent.nodecount() &&
            read.pods == (sent.podbytes().empty() ? sent.pod_size() : sent.podbytes_size()));
  }
}

void FuzzTags(const std::string& text) {
  PoolSummary summary;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    const std::pair<std::string, std::string> tag = absl::StrSplit(line, absl::MaxSplits(' ', 1));
    summary.tags["cluster-autoscaler/node-" + tag.first] = tag.second;
  }
  CheckProfile(summary, GpuPool());
}

void FuzzFiles(const std::string& text) {
  const std::string file = AsFile(text);
  if (const auto settings = LoadSettings({.yaml_file = file}); settings.ok()) {
    CheckProfile({.name = "gpu"}, GpuPool(), {*settings, BuiltInConfig().catalog});
  }
  LoadSettings({.ini_file = file}).IgnoreError();
}

void FuzzManifests(const std::string& text) {
  Manifests manifests;
  ReadManifests(manifests, text, "f").IgnoreError();
  if (const auto migration = MigrateInTree(text, "f"); migration.ok())
    Require(base::Json::Parse(migration->values.str()).ok());
  if (const auto slice = base::Json::Parse(text); slice.ok()) DevicesIn({*slice});
}

void FuzzFamilyBase(const std::string& text) {
  const auto pool = ocisdk::NodePoolFrom(text);
  const auto fields = base::ReadJson(text, ocisdk::CopiedFieldsOf);
  base::ReadJson(text, ocisdk::NodeFieldsOf).IgnoreError();
  if (!pool.ok() || !fields.ok() || !CheckBase(*pool).ok()) return;
  const FamilySpec family{.name = "f", .domains = {"1", "2"}, .preemptible = {true, false}};
  FamilyFacts facts{.base = {*pool, {}, *fields}, .regional_placement = 0};
  for (const std::string& domain : DomainsOf(family, *pool))
    facts.shapes[domain] = {{.name = pool->shape, .flexible = true}};
  const ResolvedFamily plan =
      ResolveFamily(family, facts, BuiltInConfig()).value_or(ResolvedFamily());
  for (const MemberSpec& member : plan.members) CheckProfile(member.summary, member.description);
}

void FuzzCatalog(const std::string& text) {
  if (const auto catalog = LoadCatalog(AsFile(text)); catalog.ok()) {
    CheckProfile({.tags = {{"cluster-autoscaler/node-template/gpu",
                            "stack=mig-mixed,profile=1g.10gb,discovery=true"}}},
                 GpuPool(), {{}, *catalog});
  }
}

void FuzzValues(const std::string& text) {
  static testing_support::FakeClock clock;
  static const auto key = Must(ocisdk::PrivateKey::Generate());
  ParsePoolSpecs(text).IgnoreError();
  ParseDiscoverySpec(text).IgnoreError();
  ParseListenAddress(text).IgnoreError();
  Require(base::Json::Parse(base::JsonText(base::Printable(text)).str()).ok());
  ocisdk::LeaseForToken(text, key, clock.Now()).IgnoreError();
  if (const auto origin = http::Origin::Parse(text); origin.ok())
    Require(Must(http::Origin::Parse(origin->Url())).Url() == origin->Url());
  Require(http::Target("").Segment(text).str().find_first_of("/?#& \r\n", 1) == std::string::npos);
  const auto proxy =
      http::Proxy::FromEnvironment(base::Environment({{"HTTPS_PROXY", text}, {"NO_PROXY", text}}));
  if (proxy.ok() && *proxy) (*proxy)->AppliesTo({true, "192.0.2.1"});
  const http::Proxy exceptions{.exceptions = {text}};
  exceptions.AppliesTo({true, "192.0.2.1"});
  if (const auto cards = ParseInventory(text); cards.ok()) InventoryTotals(*cards, 1);
}

// Every call gets the same reply: the text, or a list of it.
void FuzzOciReply(const std::string& text) {
  static std::string body;
  static testing_support::FakeClock clock;
  static testing_support::FakeOci oci(clock, [](const http::Request& request) {
    const bool list =
        request.target.find('?') != std::string::npos || request.target.ends_with("/errors");
    return http::Response{200, {{"etag", "1"}}, list ? "[" + body + "]" : body};
  });
  body = text;
  const auto cloud = MakeCloud(oci.client, BuiltInConfig().catalog.processors, clock);
  const PoolId id(text.find("nodepool") == std::string::npos ? "ocid1.instancepool.oc1.iad.a"
                                                             : "ocid1.nodepool.oc1.iad.a");
  const auto reading = cloud->Open(id)->Read(ReadFor::kPoll, {absl::InfiniteFuture(), true});
  if (!reading.ok()) return;
  LoneGroup group("run", true, {0, 10});
  group.Next(clock.Now());
  group.OnRead(reading->observation, clock.Now());
  Require(std::ssize(group.Instances(clock.Now())) >= group.Target());
  if (reading->description) CheckProfile(reading->summary, *reading->description);
}

void FuzzKubeNode(const std::string& text) {
  static const GroupView group{
      .profile = std::make_shared<PoolProfile>(BuildProfile(
          {.tags = {{"cluster-autoscaler/node-template/gpu", "stack=hami,publish=true"}}},
          GpuPool(), BuiltInConfig()))};
  base::ReadJson(text, PodReader()).IgnoreError();
  base::ReadJson(text, DaemonSet::From).IgnoreError();
  base::ReadJson(text, DisruptionBudget::From).IgnoreError();
  base::ReadJson(text, PersistentVolume::From).IgnoreError();
  base::ReadJson(text, PodTemplate::From).IgnoreError();
  if (const auto request = base::ReadJson(text, ProvisioningRequest::From); request.ok())
    Require(request->CountPods() >= 0);
  Mark::Parse(text);
  const auto node = base::ReadJson(text, Node::From);
  if (!node.ok()) return;
  for (const std::string& patch : {MarksPatch(*node, {.leaving = true}, group), UntaintPatch(*node),
                                   TotalsPatch(*node, group).value_or("")}) {
    Require(patch.empty() || Must(base::Json::Parse(patch)).Members().size() == 2);
  }
}

void FuzzRequest(const std::string& text) {
  static const google::protobuf::LogSilencer quiet;
  if (pb::PricingPodPriceRequest request; request.ParseFromString(text)) {
    HoursOf(request).IgnoreError();
    if (const auto pod = PodOf(request); pod.ok())
      Require(HourlyPrice(*pod, BuiltInConfig().catalog.prices.pods) >= 0);
  }
  pb::NodeGroupForNodeRequest whole;
  LazyNodeRequest lazy;
  const bool lazy_parsed = lazy.ParseFromArray(text.data(), static_cast<int>(text.size()));
  if (lazy_parsed) MatchNode(lazy.node(), {}, Snapshot());
  if (!whole.ParseFromString(text)) return;
  Require(lazy_parsed && lazy.node().provider_id == whole.node().providerid());
  for (const auto& [key, value] : whole.node().annotations()) {
    if (key.find('\0') == std::string::npos) Require(*lazy.node().annotation(key.c_str()) == value);
  }
}

}  // namespace
}  // namespace provider

const std::map<std::string, FuzzTarget>& FuzzTargets() {
  static const std::map<std::string, FuzzTarget> targets = {
      {"family-base", provider::FuzzFamilyBase},
      {"manifests", provider::FuzzManifests},
      {"catalog", provider::FuzzCatalog},
      {"files", provider::FuzzFiles},
      {"kube-node", provider::FuzzKubeNode},
      {"oci-reply", provider::FuzzOciReply},
      {"expander-request", provider::FuzzExpanderRequest},
      {"request", provider::FuzzRequest},
      {"tags", provider::FuzzTags},
      {"user-data", provider::FuzzUserData},
      {"values", provider::FuzzValues}};
  return targets;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const FuzzTarget target =
      FuzzTargets().at(base::Environment::OfProcess().Get("FUZZ_TARGET"));
  target({data, size});
  return 0;
}
