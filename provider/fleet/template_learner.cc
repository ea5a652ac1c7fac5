#include "provider/fleet/template_learner.h"

#include <glog/logging.h>

#include <algorithm>

#include "provider/cluster/resource_slices.h"

namespace provider {
namespace {

constexpr absl::Duration kPauseBetweenTurns = absl::Milliseconds(100);
// A standby replica is asked about no Node, and learns by reading the store this often.
constexpr absl::Duration kStoreInterval = absl::Minutes(1);
constexpr absl::Duration kStoreRetry = absl::Seconds(10);
constexpr absl::Duration kForgottenAfter = absl::Minutes(3);

}  // namespace

void Sample(const Fleet& fleet, const Node& node, absl::Time wall_now, NodeSamples& samples,
            std::vector<std::string> devices) {
  const GroupMachine match = fleet.Match(node.Ref());
  if (match.machine == nullptr || match.machine->leaving) return;
  const absl::StatusOr<PoolStatus> pool = fleet.StatusOf(match.group->id);
  if (pool.ok() && pool->description.ok() &&
      LaunchKeyOf(*pool->description) == match.machine->launch)
    samples.Add(pool->summary, *pool->description, match.machine->id, node, wall_now,
                std::move(devices));
}

TemplateLearner::TemplateLearner(KubeAccess access, http::Transport& transport,
                                 const TemplateStore& store, Fleet& fleet, const base::Clock& clock)
    : access_(std::move(access)),
      transport_(transport),
      store_(store),
      fleet_(fleet),
      clock_(clock) {
  samples_.Restore(*fleet.learnt());
}

void TemplateLearner::Observe(const NodeRef& node, const GroupMachine& match) {
  const MachineView* machine = match.machine;
  if (machine == nullptr || machine->leaving || machine->launch == LaunchKey::kUnknown ||
      machine->launch != match.group->profile->launch) {
    return;
  }
  {
    const base::MutexLock lock(mutex_);
    std::vector<Watched>& pool = watched_[match.group->id];
    if (const auto known = std::ranges::find(pool, machine->id, &Watched::machine);
        known != pool.end()) {
      known->last_asked_about = clock_.Now();
      return;
    }
    if (pool.size() >= kWatchedPerPool) {
      const auto oldest = std::ranges::min_element(pool, {}, &Watched::born);
      if (machine->born <= oldest->born + NodeSamples::kFreshFor) return;
      retired_.push_back(oldest->machine);
      pool.erase(oldest);
    }
    pool.push_back({machine->id, std::string(node.name), machine->born, clock_.Now()});
    look_due_ = absl::InfinitePast();
  }
  fleet_.queue().Wake();
}

base::Job::Due TemplateLearner::NextDue() const {
  const base::MutexLock lock(mutex_);
  return {.routine = std::max(not_before_, std::min(look_due_, store_due_))};
}

std::optional<TemplateLearner::Watched> TemplateLearner::Choose(absl::Time now) {
  const base::MutexLock lock(mutex_);
  std::optional<Watched> chosen;
  look_due_ = absl::InfiniteFuture();
  for (auto& [group, pool] : watched_) {
    std::erase_if(pool, [&](const Watched& one) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
      const std::vector<GroupMachine> listed = fleet_.snapshot().MachinesWithId(one.machine.str());
      const bool gone = listed.empty() || listed[0].machine->leaving ||
                        listed[0].group->IsOutdated(*listed[0].machine) ||
                        now - one.last_asked_about > kForgottenAfter;
      if (gone) retired_.push_back(one.machine);
      return gone;
    });
    for (const Watched& one : pool) {
      look_due_ = std::min(look_due_, one.next_look);
      // The newest first, since it may soon be gone.
      if (one.next_look <= now && (!chosen || one.born > chosen->born)) chosen = one;
    }
  }
  std::erase_if(watched_, [](const auto& entry) { return entry.second.empty(); });
  for (const InstanceId& machine : std::exchange(retired_, {}))
    samples_.Retire(machine, clock_.WallNow());
  return chosen;
}

std::vector<std::string> TemplateLearner::DevicesOf(const Node& node) const {
  const auto group = fleet_.Match(node.Ref()).group;
  const std::optional<DraDevices> dra = group ? group->profile->dra : std::nullopt;
  if (!dra) return {};
  // Whoever publishes the stand-ins reports a failure.
  return ResourceSlices(access_, transport_)
      .OfNode(node.name, dra->driver)
      .value_or(NodeDevices())
      .copies;
}

absl::Duration TemplateLearner::Look(const Watched& watched) {
  const absl::StatusOr<Node> node = access_.GetNode(transport_, watched.node);
  const bool failed =
      !node.ok() && !absl::IsNotFound(node.status()) && !absl::IsCancelled(node.status());
  LOG_IF(WARNING, failed && !look_failing_)
      << "nothing is learnt from node " << base::Printable(watched.node) << ": "
      << node.status().message();
  look_failing_ = failed;
  if (!node.ok()) return absl::Seconds(30);
  Sample(fleet_, *node, clock_.WallNow(), samples_, DevicesOf(*node));
  // A Node changes fastest while it starts.
  return std::clamp((clock_.WallNow() - node->created) / 4, absl::Seconds(2), absl::Minutes(10));
}

absl::Status TemplateLearner::Synchronise() {
  const absl::StatusOr<LearntTemplates> stored = store_.Load();
  if (!stored.ok() && !absl::IsDataLoss(stored.status())) return stored.status();
  LOG_IF(WARNING, !stored.ok() && !store_failing_) << stored.status().message();
  if (stored.ok()) samples_.Restore(*stored);
  if (stored.ok() && FormatTemplates(*stored) == FormatTemplates(samples_.templates()))
    return absl::OkStatus();
  return store_.Save(samples_.templates());
}

void TemplateLearner::RunTurn() {
  if (const std::optional<Watched> chosen = Choose(clock_.Now())) {
    const absl::Duration pause = Look(*chosen);
    const base::MutexLock lock(mutex_);
    for (auto& [group, pool] : watched_) {
      const auto found = std::ranges::find(pool, chosen->machine, &Watched::machine);
      if (found != pool.end()) found->next_look = clock_.Now() + pause;
    }
  }
  const auto publish = [&] {
    if (samples_.templates() == *fleet_.learnt()) return false;
    fleet_.SetLearnt(std::make_shared<const LearntTemplates>(samples_.templates()));
    return true;
  };
  // Soon, and yet many changes at the start make few writes.
  if (publish() && !store_failing_)
    store_due_ = std::min(store_due_, clock_.Now() + absl::Seconds(1));
  if (clock_.Now() >= store_due_) {
    const absl::Status status = Synchronise();
    LOG_IF(WARNING, !status.ok() && !store_failing_ && !absl::IsCancelled(status))
        << "what is learnt will be lost at a restart: " << status.message();
    store_failing_ = !status.ok();
    store_due_ = clock_.Now() + (store_failing_ ? kStoreRetry : kStoreInterval);
    publish();
  }
  not_before_ = clock_.Now() + kPauseBetweenTurns;
}

}  // namespace provider
