#include "provider/fleet/template_learner.h"

#include "provider/cluster/resource_slices.h"

namespace provider {
namespace {

constexpr size_t kSampledPerPool = 5;
constexpr absl::Duration kStoreInterval = absl::Minutes(1);
constexpr absl::Duration kStoreRetry = absl::Seconds(10);

}  // namespace

TemplateLearner::TemplateLearner(const Cluster& cluster, const TemplateStore& store, Fleet& fleet,
                                 const base::Clock& clock)
    : cluster_(cluster), store_(store), fleet_(fleet), clock_(clock) {
  samples_.Restore(*fleet.learnt());
}

void TemplateLearner::Learn(const std::shared_ptr<const MatchedNodes>& nodes) {
  if (nodes == last_nodes_.lock() && clock_.Now() < next_look_) return;
  last_nodes_ = nodes;
  next_look_ = absl::InfiniteFuture();
  std::map<GroupId, std::vector<Candidate>> pools;
  for (const auto& [id, sampled] : sampled_) pools[id];
  for (const auto& [node, match] : nodes->all) {
    if (match.machine != nullptr && !match.machine->leaving && !match.group->gone &&
        Compare(match.machine->revision, match.group->profile->revision) == Likeness::kSame)
      pools[match.group->id].push_back({node.get(), match});
  }
  for (auto& [id, candidates] : pools) {
    std::ranges::sort(candidates, std::greater(), [](const Candidate& one) {
      return std::tie(one.node->created, one.node->name);
    });
    std::vector<Sampled>& sampled = sampled_[id];
    Choose(candidates, sampled);
    for (const Candidate& one : candidates) {
      const auto found = std::ranges::find(sampled, one.match.machine->id, &Sampled::machine);
      if (found != sampled.end()) Look(one, *found);
    }
    for (const Sampled& one : sampled) next_look_ = std::min(next_look_, one.next_look);
  }
  std::erase_if(sampled_, [](const auto& entry) { return entry.second.empty(); });
  // Soon, and yet many changes at the start make few writes.
  if (Publish() && !store_failing_)
    store_due_ = std::min(store_due_, clock_.Now() + absl::Seconds(1));
}

void TemplateLearner::Choose(const std::vector<Candidate>& candidates,
                             std::vector<Sampled>& sampled) {
  const auto retire = [&](std::vector<Sampled>::iterator one) {
    samples_.Retire(one->machine, clock_.WallNow());
    return sampled.erase(one);
  };
  const auto machine_of = [](const Candidate& one) -> const InstanceId& {
    return one.match.machine->id;
  };
  for (auto one = sampled.begin(); one != sampled.end();)
    one =
        std::ranges::count(candidates, one->machine, machine_of) > 0 ? std::next(one) : retire(one);
  for (const Candidate& one : candidates) {
    if (std::ranges::count(sampled, machine_of(one), &Sampled::machine) > 0) continue;
    if (sampled.size() >= kSampledPerPool) {
      // Each is followed until it has settled.
      const auto oldest = std::ranges::min_element(sampled, {}, &Sampled::born);
      if (one.node->created <= oldest->born + NodeSamples::kFreshFor) return;
      retire(oldest);
    }
    sampled.push_back({machine_of(one), one.node->created});
  }
}

void TemplateLearner::Look(const Candidate& candidate, Sampled& sampled) {
  const Node& node = *candidate.node;
  const auto& [group, machine] = candidate.match;
  if (node.resource_version == sampled.resource_version && clock_.Now() < sampled.next_look) return;
  const absl::StatusOr<PoolStatus> pool = fleet_.StatusOf(group->id);
  if (!pool.ok() || !pool->description.ok() || RevisionOf(*pool->description) != machine->revision)
    return;
  sampled.resource_version = node.resource_version;
  // Its devices come, and it settles, without a change to the Node.
  sampled.next_look = clock_.Now() + std::clamp((clock_.WallNow() - node.created) / 4,
                                                absl::Seconds(2), absl::Minutes(10));
  std::vector<std::string> devices;
  // Whoever publishes the stand-ins reports a failure.
  if (const std::vector<DraDevices>& drivers = group->profile->drivers;
      !drivers.empty() && drivers[0].driver != kComputeDomainDriver)
    devices = ResourceSlices(cluster_.access, cluster_.transport)
                  .OfNode(node.name, drivers[0].driver)
                  .value_or(devices);
  samples_.Add(pool->summary, *pool->description, machine->id, node, clock_.WallNow(), devices);
}

bool TemplateLearner::Publish() {
  if (samples_.templates() == *fleet_.learnt()) return false;
  fleet_.SetLearnt(std::make_shared<const LearntTemplates>(samples_.templates()));
  return true;
}

absl::Status TemplateLearner::Store() {
  const absl::StatusOr<LearntTemplates> stored = store_.Load();
  if (!stored.ok() && !absl::IsDataLoss(stored.status())) return stored.status();
  LOG_IF(WARNING, !stored.ok() && !store_failing_) << stored.status().message();
  if (stored.ok()) samples_.Restore(*stored);
  for (const auto& group : fleet_.snapshot().Groups()) {
    if (group->target != 0) continue;
    const absl::StatusOr<PoolStatus> pool = fleet_.StatusOf(group->id);
    if (pool.ok() && pool->description.ok())
      samples_.ForgetFaulty(pool->summary, *pool->description, clock_.WallNow());
  }
  if (stored.ok() && FormatTemplates(*stored) == FormatTemplates(samples_.templates()))
    return absl::OkStatus();
  return store_.Save(samples_.templates());
}

void TemplateLearner::Synchronise() {
  if (clock_.Now() < store_due_) return;
  const absl::Status status = Store();
  LOG_IF(WARNING, !status.ok() && !store_failing_ && !absl::IsCancelled(status))
      << "what is learnt will be lost at a restart: " << status.message();
  store_failing_ = !status.ok();
  store_due_ = clock_.Now() + (store_failing_ ? kStoreRetry : kStoreInterval);
  Publish();
}

}  // namespace provider
