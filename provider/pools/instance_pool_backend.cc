#include "provider/pools/instance_pool_backend.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "provider/pools/launch_failure.h"

namespace provider {
namespace {

PoolPhase InstancePoolPhase(const std::string& state) {
  if (state == "RUNNING") return PoolPhase::kSteady;
  if (state == "STOPPED" || state == "STOPPING") return PoolPhase::kStopped;
  if (state == "TERMINATING" || state == "TERMINATED") return PoolPhase::kGone;
  return PoolPhase::kMoving;
}

Machine ToMachine(const ocisdk::PoolMember& member) {
  Machine machine{.id = member.id,
                  .name = member.name,
                  .created = member.created,
                  .availability_domain = member.availability_domain,
                  .fault_domain = member.fault_domain};
  const std::string state = absl::AsciiStrToLower(member.state);
  if (state == "provisioning" || state == "starting") machine.state = MachineState::kBooting;
  if (state == "terminating") machine.state = MachineState::kTerminating;
  if (state == "terminated") machine.state = MachineState::kTerminated;
  return machine;
}

std::vector<ocisdk::LaunchDetails> WithOverrides(
    std::vector<ocisdk::LaunchDetails> options,
    const std::vector<ocisdk::LaunchOverride>& overrides) {
  for (const ocisdk::LaunchOverride& change : overrides) {
    ocisdk::LaunchDetails launch = options.front();
    if (!change.shape.empty()) launch.shape = change.shape;
    launch.shape_config = change.shape_config.value_or(launch.shape_config);
    options.push_back(std::move(launch));
  }
  return options;
}

// OCI may launch any option, so only what all of them have can be promised.
void KeepLeast(const PoolDescription& option, PoolDescription& least) {
  cache::MachineShape& shape = least.shape;
  least.several_shapes |= option.shape.name != shape.name;
  least.several_sizes |= option.shape.ocpus != shape.ocpus ||
                         option.shape.memory_gb != shape.memory_gb ||
                         option.shape_config.baseline != least.shape_config.baseline;
  shape.ocpus = std::min(shape.ocpus, option.shape.ocpus);
  shape.vcpus = std::min(shape.vcpus, option.shape.vcpus);
  shape.memory_gb = std::min(shape.memory_gb, option.shape.memory_gb);
  if (option.shape.max_vnics && (!shape.max_vnics || option.shape.max_vnics < shape.max_vnics))
    shape.max_vnics = option.shape.max_vnics;
  least.boot_volume_gb = std::min(least.boot_volume_gb, option.boot_volume_gb);
  for (const ocisdk::Placement& placement : option.placements) {
    if (std::ranges::count(least.placements, placement) == 0) least.placements.push_back(placement);
  }
}

class InstancePoolBackend final : public PoolBackend {
 public:
  InstancePoolBackend(PoolId id, const ocisdk::Client& client, cache::ShapeGetter& shapes)
      : id_(std::move(id)), client_(client), shapes_(shapes) {}

  absl::StatusOr<PoolReading> Read(ReadFor purpose, const ocisdk::CallOptions& options) override {
    // First, so that any change after the size was read also spoils this etag.
    std::optional<std::string> network_etag;
    if (!network_.empty() && (purpose == ReadFor::kGrowth || purpose == ReadFor::kShrink)) {
      ASSIGN_OR_RETURN(const auto network, client_.cluster_networks.Get(network_, options));
      network_etag = network.info.etag;
    }
    ASSIGN_OR_RETURN(const auto reply, client_.instance_pools.Get(id_, options));
    compartment_ = reply.value.compartment;
    const ocisdk::InstancePool& pool = reply.value;
    if (pool.of_clusters) {
      return absl::FailedPreconditionError(
          "its size counts GPU memory clusters rather than machines, so it cannot be scaled");
    }
    PoolReading reading{.observation = {.size = pool.size,
                                        .etag = network_etag.value_or(reply.info.etag),
                                        .phase = InstancePoolPhase(pool.state),
                                        .server_time = reply.info.server_time},
                        .summary = Summarize(pool)};
    RETURN_IF_ERROR(CheckPlausible(id_, reading));
    if (purpose == ReadFor::kGrowth || reading.summary.gone) return reading;

    ASSIGN_OR_RETURN(const auto members,
                     client_.instance_pools.ListMembers(id_, pool.compartment, options));
    std::vector<Machine>& machines = reading.observation.machines.emplace();
    for (const ocisdk::PoolMember& member : members) machines.push_back(ToMachine(member));
    if (purpose != ReadFor::kPoll) return reading;

    reading.description = Describe(pool, options);
    AddWorkRequestFailures(client_.core_work_requests, reading.summary, options,
                           reading.observation);
    return reading;
  }

  absl::StatusOr<ocisdk::ReplyInfo> Resize(int size, const std::string& etag,
                                           const std::string& retry_token,
                                           const ocisdk::CallOptions& options) override {
    if (!network_.empty()) {
      return client_.cluster_networks.ResizePool(network_, id_, size, etag, retry_token, options);
    }
    auto reply = client_.instance_pools.Resize(id_, size, etag, retry_token, options);
    if (reply.ok() || !FindOwningNetwork(reply.status(), options)) return reply;
    // As for a stale etag, the caller reads again and then repeats the resize.
    return ocisdk::ToStatus({412, "NoEtagMatch", "the pool is resized through " + network_.str()});
  }

  absl::StatusOr<ocisdk::ReplyInfo> Remove(const InstanceId& instance,
                                           const std::string& retry_token,
                                           const ocisdk::CallOptions& options) override {
    return client_.instance_pools.DetachAndTerminate(id_, instance, retry_token, options);
  }

  bool HonoursRetryTokens() const override { return true; }

 private:
  // Whether OCI lets a cluster network's pool be resized directly is not documented.
  bool FindOwningNetwork(const absl::Status& refusal, const ocisdk::CallOptions& options) {
    if (ocisdk::IsPassing(refusal)) return false;
    const auto networks = client_.cluster_networks.List(compartment_, options);
    for (const ocisdk::ClusterNetwork& network :
         networks.value_or(std::vector<ocisdk::ClusterNetwork>())) {
      if (std::ranges::count(network.pools, id_) > 0) network_ = network.id;
    }
    return !network_.empty();
  }

  absl::StatusOr<PoolDescription> Describe(const ocisdk::InstancePool& pool,
                                           const ocisdk::CallOptions& options) {
    // A configuration cannot be edited, only replaced.
    if (pool.configuration != configuration_id_) {
      ASSIGN_OR_RETURN(configuration_,
                       client_.instance_pools.GetConfiguration(pool.configuration, options));
      configuration_id_ = pool.configuration;
    }
    std::optional<PoolDescription> least;
    for (const ocisdk::LaunchDetails& launch :
         WithOverrides(configuration_.options, pool.overrides)) {
      ASSIGN_OR_RETURN(PoolDescription option, DescribeOption(pool, launch, options));
      if (!least) {
        least = std::move(option);
        continue;
      }
      const cache::MachineShape& shape = least->shape;
      if (option.shape.architecture != shape.architecture || option.shape.gpus != shape.gpus ||
          (shape.gpus > 0 && option.shape.name != shape.name) ||
          option.metadata != least->metadata) {
        return absl::FailedPreconditionError(
            absl::StrCat(configuration_id_.str(),
                         " mixes architectures, GPUs or metadata; give each a pool of its own"));
      }
      KeepLeast(option, *least);
    }
    least->overridden = !pool.overrides.empty();
    return *std::move(least);
  }

  absl::StatusOr<PoolDescription> DescribeOption(const ocisdk::InstancePool& pool,
                                                 const ocisdk::LaunchDetails& launch,
                                                 const ocisdk::CallOptions& options) {
    if (launch.shape.empty()) {
      return absl::FailedPreconditionError(
          absl::StrCat(configuration_id_.str(), " names no shape; use a configuration that does"));
    }
    PoolDescription description{.kind = PoolKind::kInstancePool,
                                .shape_config = launch.shape_config,
                                .placements = pool.placements,
                                .boot_volume_gb = launch.boot_volume_gb,
                                .metadata = launch.metadata};
    for (ocisdk::Placement& placement : description.placements) {
      placement.preemptible = launch.preemptible;
      placement.reserved = launch.reserved;
    }
    const cache::ShapeRequest request{launch.shape, launch.shape_config, launch.multithreading,
                                      launch.percentage_of_cores};
    ASSIGN_OR_RETURN(description.shape, shapes_.Get(pool.compartment, request, options));
    return description;
  }

  const PoolId id_;
  const ocisdk::Client& client_;
  cache::ShapeGetter& shapes_;
  ocisdk::CompartmentId compartment_;
  ocisdk::ClusterNetworkId network_;
  ocisdk::InstanceConfigurationId configuration_id_;
  ocisdk::InstanceConfiguration configuration_;
};

}  // namespace

PoolSummary Summarize(const ocisdk::InstancePool& pool) {
  return {.id = pool.id,
          .compartment = pool.compartment,
          .name = pool.name,
          .tags = pool.tags,
          .gone = InstancePoolPhase(pool.state) == PoolPhase::kGone,
          .fingerprint = absl::StrCat(pool.size, " ", pool.state, " ", pool.configuration.str())};
}

std::unique_ptr<PoolBackend> MakeInstancePoolBackend(PoolId id, const ocisdk::Client& client,
                                                     cache::ShapeGetter& shapes) {
  return std::make_unique<InstancePoolBackend>(std::move(id), client, shapes);
}

}  // namespace provider
