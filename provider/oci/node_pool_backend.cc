#include "provider/oci/node_pool_backend.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "provider/oci/launch_history.h"
#include "provider/oci/launches.h"
#include "provider/oci/outcome_of.h"

namespace provider {
namespace {

constexpr absl::Duration kNoNodesBelievedAfter = absl::Minutes(5);

PoolPhase NodePoolPhase(const ocisdk::NodePool& pool) {
  if (pool.state == "CREATING" || pool.state == "UPDATING") return PoolPhase::kMoving;
  return Summarize(pool).gone ? PoolPhase::kGone : PoolPhase::kSteady;
}

MachineState StateOf(const ocisdk::Node& node) {
  if (node.state == "DELETING") return MachineState::kTerminating;
  if (node.state == "DELETED") return MachineState::kTerminated;
  if (node.state == "CREATING" || node.state == "UPDATING" ||
      (node.state == "FAILING" && node.error)) {
    return MachineState::kBooting;
  }
  return MachineState::kRunning;
}

Observation Observe(const ocisdk::Reply<ocisdk::NodePool>& reply) {
  Observation observation{.size = reply.value.size.value_or(0),
                          .etag = reply.info.etag,
                          .phase = NodePoolPhase(reply.value),
                          .server_time = reply.info.server_time,
                          .machines = std::vector<Machine>()};
  for (const ocisdk::Node& node : reply.value.nodes) {
    Machine machine{.id = node.id,
                    .name = node.name,
                    .state = StateOf(node),
                    .availability_domain = DomainName(node.availability_domain)};
    if (node.error) {
      LaunchError error = MakeLaunchError(node.error->code, node.error->message);
      error.availability_domain = node.availability_domain;
      machine.error = std::move(error);
    }
    if (!node.id.empty()) {
      observation.machines->push_back(std::move(machine));
    } else if (node.error && IsLive(machine.state)) {
      observation.launches.failures.push_back(
          {.id = absl::StrCat(node.name, " ", node.error->request_id),
           .error = *machine.error,
           .ongoing = true,
           .request_id = base::Printable(node.error->request_id)});
    } else if (machine.state == MachineState::kBooting) {
      observation.launches.landing_until = absl::InfiniteFuture();
    }
  }
  observation.cycling =
      observation.phase == PoolPhase::kMoving &&
      (reply.value.cycles_nodes ||
       std::ranges::count_if(*observation.machines, IsLive, &Machine::state) > observation.size);
  return observation;
}

class NodePoolBackend final : public PoolBackend {
 public:
  NodePoolBackend(PoolId id, const ocisdk::Client& client, Getters& getters)
      : id_(std::move(id)), client_(client), getters_(getters) {}

  absl::StatusOr<PoolReading> Read(ReadFor purpose, const ocisdk::CallOptions& options) override {
    ASSIGN_OR_RETURN(auto reply, client_.node_pools.Get(id_, options));
    const bool moving = NodePoolPhase(reply.value) == PoolPhase::kMoving;
    Launches launches;
    if (purpose == ReadFor::kShrink) {
      ASSIGN_OR_RETURN(launches, LaunchesOf(reply.value, options));
    }
    bool update_queued = false;
    if (purpose == ReadFor::kShrink || (IsForResize(purpose) && moving)) {
      // OKE may queue updates and show the old size meanwhile. A size computed from that would
      // undo the queued one, and so could delete nodes.
      if (moving) {
        ASSIGN_OR_RETURN(update_queued, HasQueuedUpdate(reply.value, options));
      }
      const std::string etag = reply.info.etag;
      ASSIGN_OR_RETURN(reply, client_.node_pools.Get(id_, options));
      update_queued |= reply.info.etag != etag;
    } else if (size_sent_ && size_sent_ != reply.value.size) {
      update_queued = HasQueuedUpdate(reply.value, options).value_or(false);
    }
    if (!update_queued) size_sent_.reset();
    const ocisdk::NodePool& pool = reply.value;
    PoolReading reading{.observation = Observe(reply), .summary = Summarize(pool)};
    reading.observation.update_queued = update_queued;
    RETURN_IF_ERROR(CheckPlausible(id_, reading));
    scaling_ = reading.observation.phase == PoolPhase::kMoving;
    if (reading.summary.gone) return reading;
    if (!pool.size) {
      return absl::FailedPreconditionError(absl::StrCat(
          id_.str(), " has no nodeConfigDetails.size; a pool sized per subnet cannot be scaled"));
    }
    // OKE leaves out an empty list. But if that is a glitch, a shrink would pass machines that
    // exist.
    const absl::Time now = reading.observation.server_time;
    if (!pool.lists_nodes && *pool.size > 0 && had_machines_) {
      unlisted_since_ = std::min(unlisted_since_, now);
      if (now - unlisted_since_ < kNoNodesBelievedAfter)
        return absl::DataLossError("OCI's reply leaves out the pool's nodes");
    }
    unlisted_since_ = absl::InfiniteFuture();
    had_machines_ = std::ranges::any_of(*reading.observation.machines, IsLive, &Machine::state);
    if (purpose == ReadFor::kPoll) {
      reading.description = Describe(pool, options);
      if (reading.observation.HasEmptyPlaces())
        launches = LaunchesOf(pool, options).value_or(launches);
    }
    if (reading.description && reading.description->ok()) {
      std::vector<std::string> versions;
      for (const ocisdk::Node& node : pool.nodes) {
        if (!node.id.empty()) versions.push_back(node.kubernetes_version);
      }
      LaunchHistory::Evidence evidence = EvidenceIn(pool.compartment, getters_, options);
      evidence.other_version = [&](size_t index) {
        const bool same =
            pool.kubernetes_version.empty() || absl::StripPrefix(versions[index], "v") ==
                                                   absl::StripPrefix(pool.kubernetes_version, "v");
        return same ? "" : versions[index];
      };
      reading.awaits_instances =
          !history_.OnPoll(**reading.description, reading.observation, evidence);
    }
    history_.Stamp(reading.observation);
    Launches& all = reading.observation.launches;
    std::ranges::move(launches.failures, std::back_inserter(all.failures));
    all.landing_until = std::max(all.landing_until, launches.landing_until);
    return reading;
  }

  Outcome Resize(int size, const std::string& etag, const std::string& /*retry_token*/,
                 const ocisdk::CallOptions& options) override {
    size_sent_ = size;
    return OutcomeOfResize(client_.node_pools.Resize(id_, size, etag, options), scaling_);
  }

  Outcome Remove(const InstanceId& instance, const std::string& /*retry_token*/,
                 const ocisdk::CallOptions& options) override {
    return OutcomeOfWrite(client_.node_pools.DeleteNode(id_, instance, options));
  }

  bool HonoursRetryTokens() const override { return false; }

 private:
  absl::StatusOr<Launches> LaunchesOf(const ocisdk::NodePool& pool,
                                      const ocisdk::CallOptions& options) const {
    return ReadLaunches(client_.oke_work_requests, Summarize(pool), options);
  }

  absl::StatusOr<bool> HasQueuedUpdate(const ocisdk::NodePool& pool,
                                       const ocisdk::CallOptions& options) const {
    const auto requests = client_.oke_work_requests.List(pool.compartment, id_, options);
    // Without the permission, an update may be queued for as long as the pool is updating. But a
    // pool whose launches fail can be so for a day, and a growth of it would fail too.
    if (absl::IsNotFound(requests.status()) || absl::IsPermissionDenied(requests.status()))
      return NodePoolPhase(pool) == PoolPhase::kMoving &&
             std::ranges::none_of(pool.nodes, [](const ocisdk::Node& node) {
               return node.error && IsLive(StateOf(node));
             });
    if (!requests.ok()) return requests.status();
    return std::ranges::any_of(*requests, [](const ocisdk::WorkRequest& request) {
      return request.operation == "NODEPOOLUPDATE" && request.status == "ACCEPTED";
    });
  }

  absl::StatusOr<PoolDescription> Describe(const ocisdk::NodePool& pool,
                                           const ocisdk::CallOptions& options) {
    PoolDescription description = DescriptionOf(pool);
    description.image = getters_.images.Get(pool.image).value_or(description.image);
    ASSIGN_OR_RETURN(
        description.shape,
        getters_.shapes.Get(pool.compartment, {pool.shape, pool.shape_config}, options));
    return description;
  }

  const PoolId id_;
  const ocisdk::Client& client_;
  Getters& getters_;
  LaunchHistory history_;
  // At the last read.
  bool scaling_ = false;
  // Until a read shows it, or shows nothing queued.
  std::optional<int> size_sent_;
  bool had_machines_ = false;
  absl::Time unlisted_since_ = absl::InfiniteFuture();
};

}  // namespace

std::unique_ptr<PoolBackend> MakeNodePoolBackend(PoolId id, const ocisdk::Client& client,
                                                 Getters& getters) {
  return std::make_unique<NodePoolBackend>(std::move(id), client, getters);
}

}  // namespace provider
