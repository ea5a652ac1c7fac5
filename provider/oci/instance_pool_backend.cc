#include "provider/oci/instance_pool_backend.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "provider/oci/launch_history.h"
#include "provider/oci/launches.h"
#include "provider/oci/outcome_of.h"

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
                  .availability_domain = DomainName(member.availability_domain),
                  .fault_domain = DomainName(member.fault_domain)};
  const std::string& state = member.state;
  if (state == "PROVISIONING" || state == "STARTING") machine.state = MachineState::kBooting;
  if (state == "TERMINATING") machine.state = MachineState::kTerminating;
  if (state == "TERMINATED") machine.state = MachineState::kTerminated;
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
  ocisdk::MachineShape& shape = least.shape;
  least.several_shapes |= option.shape.name != shape.name;
  least.several_sizes |= option.shape.ocpus != shape.ocpus ||
                         option.shape.memory_gb != shape.memory_gb ||
                         option.shape_config.baseline != least.shape_config.baseline;
  shape.ocpus = std::min(shape.ocpus, option.shape.ocpus);
  shape.vcpus = std::min(shape.vcpus, option.shape.vcpus);
  shape.memory_gb = std::min(shape.memory_gb, option.shape.memory_gb);
  if (option.shape.max_vnics && (!shape.max_vnics || option.shape.max_vnics < shape.max_vnics))
    shape.max_vnics = option.shape.max_vnics;
  if (option.image != least.image) least.image = {};
  if (option.image_id != least.image_id) least.image_id = {};
  least.boot_volume_gb = std::min(least.boot_volume_gb, option.boot_volume_gb);
  for (const ocisdk::Placement& placement : option.placements) {
    if (std::ranges::count(least.placements, placement) == 0) least.placements.push_back(placement);
  }
}

class InstancePoolBackend final : public PoolBackend {
 public:
  InstancePoolBackend(PoolId id, const ocisdk::Client& client, Getters& getters)
      : id_(std::move(id)), client_(client), getters_(getters) {}

  absl::StatusOr<PoolReading> Read(ReadFor purpose, const ocisdk::CallOptions& options) override {
    ASSIGN_OR_RETURN(const auto reply, client_.instance_pools.Get(id_, options));
    const ocisdk::InstancePool& pool = reply.value;
    if (pool.of_clusters) {
      return absl::FailedPreconditionError(
          "its size counts GPU memory clusters rather than machines, so it cannot be scaled");
    }
    PoolReading reading{.observation = {.size = pool.size,
                                        .etag = reply.info.etag,
                                        .phase = InstancePoolPhase(pool.state),
                                        .server_time = reply.info.server_time},
                        .summary = Summarize(pool)};
    RETURN_IF_ERROR(CheckPlausible(id_, reading));
    scaling_ = reading.observation.phase == PoolPhase::kMoving;
    if (purpose == ReadFor::kGrowth || reading.summary.gone) return reading;

    const auto read_launches = [&] {
      return ReadLaunches(client_.core_work_requests, reading.summary, options);
    };
    Launches& launches = reading.observation.launches;
    if (purpose == ReadFor::kShrink) {
      ASSIGN_OR_RETURN(launches, read_launches());
    }
    ASSIGN_OR_RETURN(const auto members,
                     client_.instance_pools.ListMembers(id_, pool.compartment, options));
    std::vector<Machine>& machines = reading.observation.machines.emplace();
    for (const ocisdk::PoolMember& member : members) machines.push_back(ToMachine(member));
    if (purpose == ReadFor::kPoll) {
      reading.description = Describe(pool, options);
      if (reading.observation.HasEmptyPlaces()) launches = read_launches().value_or(launches);
    }
    if (reading.description && reading.description->ok()) {
      const auto has_present = [&](size_t index) {
        const ocisdk::InstanceConfigurationId& own = members[index].configuration;
        return own.empty() ? std::nullopt : std::optional(own == pool.configuration);
      };
      LaunchHistory::Evidence evidence = EvidenceIn(pool.compartment, getters_, options);
      evidence.has_present_configuration = has_present;
      reading.awaits_instances =
          !history_.OnPoll(**reading.description, reading.observation, evidence);
    }
    history_.Stamp(reading.observation);
    return reading;
  }

  Outcome Resize(int size, const std::string& etag, const std::string& retry_token,
                 const ocisdk::CallOptions& options) override {
    return OutcomeOfResize(client_.instance_pools.Resize(id_, size, etag, retry_token, options),
                           scaling_);
  }

  Outcome Remove(const InstanceId& instance, const std::string& retry_token,
                 const ocisdk::CallOptions& options) override {
    return OutcomeOfWrite(
        client_.instance_pools.DetachAndTerminate(id_, instance, retry_token, options));
  }

  bool HonoursRetryTokens() const override { return true; }

 private:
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
      const ocisdk::MachineShape& shape = least->shape;
      if (option.shape.architecture != shape.architecture || option.shape.gpus != shape.gpus ||
          (shape.gpus > 0 && option.shape.name != shape.name) ||
          option.metadata != least->metadata) {
        return absl::FailedPreconditionError(
            absl::StrCat(configuration_id_.str(),
                         " mixes architectures, GPUs or metadata; give each a pool of its own"));
      }
      KeepLeast(option, *least);
    }
    least->links = pool.links;
    least->links.Add(configuration_.links);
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
    PoolDescription description{
        .kind = PoolKind::kInstancePool,
        .shape_config = launch.shape_config,
        .placements = pool.placements,
        .image_id = launch.image,
        .image = getters_.images.Get(launch.image).value_or(ocisdk::Image()),
        .boot_volume_gb = launch.boot_volume_gb,
        .metadata = launch.metadata};
    for (ocisdk::Placement& placement : description.placements) {
      placement.preemptible = launch.preemptible;
      placement.reservation = launch.reservation;
      placement.constrained |= launch.constrained;
    }
    const ocisdk::ShapeRequest request{launch.shape, launch.shape_config, launch.multithreading,
                                       launch.percentage_of_cores};
    ASSIGN_OR_RETURN(description.shape, getters_.shapes.Get(pool.compartment, request, options));
    return description;
  }

  const PoolId id_;
  const ocisdk::Client& client_;
  Getters& getters_;
  LaunchHistory history_;
  // At the last read.
  bool scaling_ = false;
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
                                                     Getters& getters) {
  return std::make_unique<InstancePoolBackend>(std::move(id), client, getters);
}

}  // namespace provider
