#include "provider/fleet/registry/node_registry.h"

#include "absl/hash/hash.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "provider/groups/slots.h"

namespace provider {
namespace {

// Bounds what is kept of Nodes that are none of ours.
constexpr size_t kMaxForeignNodes = 50'000;

}  // namespace

NodeMatch NodeRegistry::Match(const NodeRef& node) const {
  InstanceId last_match;
  if (OcidIn(node.provider_id).empty() && !node.oversized()) {
    const base::MutexLock lock(mutex_);
    const auto found = by_provider_id_.find(std::string(node.provider_id));
    if (found != by_provider_id_.end()) last_match = found->second;
    if (const auto at = by_address_.find(std::string(node.name)); at != by_address_.end())
      last_match = at->second;
  }
  return MatchNode(node, last_match, snapshot_);
}

NodeMatch NodeRegistry::Identify(const NodeRef& node, absl::Time now) {
  NodeMatch match = Match(node);
  if (!IsReal(node)) {
    match.suspects.clear();
    return match;
  }
  const base::MutexLock lock(mutex_);
  if (match.machine != nullptr) {
    // The name may have passed to the machine's successor, which is yet to be listed.
    if (match.proof == Proof::kName) {
      if (const std::string marked = MarkedMachine(node);
          !marked.empty() && snapshot_.MachinesWithId(marked).empty())
        Record(InstanceId(marked), node, Proof::kMark, now);
    }
    if (Record(match.machine->id, node, match.proof, now)) {
      match.corrects_revision = Examine(node, match);
    } else {
      match = {};
    }
  } else if (const absl::string_view ocid = OcidIn(node.provider_id);
             !ocid.empty() && (sightings_.size() < kMaxForeignNodes || sightings_.contains(ocid))) {
    // A Node can register before the machine list shows its machine.
    Record(InstanceId(ocid), node, Proof::kProviderId, now);
  }
  if (!match.group && !OcidIn(node.provider_id).empty()) {
    if (const auto pool = cluster_of_.find(ClaimedPool(node)); pool != cluster_of_.end())
      clusters_.insert(pool->second);
  }
  NoteDoubts(node, match, now);
  Sweep(now);
  return match;
}

bool NodeRegistry::Record(const InstanceId& machine, const NodeRef& node, Proof proof,
                          absl::Time now) {
  const absl::string_view provider_id = node.provider_id;
  auto& [id, last] = *sightings_.try_emplace(machine).first;
  // Two Nodes without a provider id may well be different Nodes.
  if (last.provider_id.str() != provider_id || provider_id.empty()) {
    if (Timing::NodeIsRecent(last.time, now) && last.proof > proof) return false;
    last.provider_id = provider_id == id.str() ? id : InstanceId(provider_id);
  }
  if (last.node_name != node.name) last.node_name = std::string(node.name);
  last.proof = proof;
  last.time = now;
  if (proof != Proof::kProviderId && !provider_id.empty())
    by_provider_id_[last.provider_id.str()] = machine;
  return true;
}

bool NodeRegistry::Examine(const NodeRef& node, const GroupMachine& match) {
  const MachineView& machine = *match.machine;
  // OKE's Nodes name their OCID. One that only has a machine's address may be on another network.
  if (KindOfId(node.provider_id) != IdKind::kUnknown ||
      KindOf(match.group->pool) != PoolKind::kNodePool) {
    joined_[match.group->id].insert(machine.revision);
    if (!match.group->cluster.empty()) clusters_.insert(match.group->cluster);
  }
  Sighting& sighting = sightings_.at(machine.id);
  if (sighting.examined && sighting.examined_with == machine.revision) return false;
  sighting.examined = true;
  sighting.examined_with = machine.revision;
  sighting.stamp = StampOn(node, machine.id);
  // OCI's record of a machine has no labels.
  if (machine.revision_inferred && !match.group->IsUnlikeNewOnes(machine) &&
      LacksAnyOf(node, match.group->profile->initial_labels))
    sighting.ruled_out = machine.revision;
  return sighting.Correct(machine.revision) != machine.revision;
}

void NodeRegistry::NoteListing(const std::vector<PoolSummary>& pools) {
  const base::MutexLock lock(mutex_);
  for (const PoolSummary& pool : pools) {
    if (!pool.cluster.empty()) cluster_of_[pool.id] = pool.cluster;
  }
}

bool NodeRegistry::IsAnotherClusters(const GroupView& group) const {
  const base::MutexLock lock(mutex_);
  return Joins(group.id, {}) == NodeEvidence::Joins::kAnotherCluster;
}

void NodeRegistry::SetAddressMatches(std::map<std::string, InstanceId> matches) {
  const base::MutexLock lock(mutex_);
  by_address_ = std::move(matches);
}

std::vector<MachineView> NodeRegistry::WithRevisions(std::vector<MachineView> machines) const {
  const base::MutexLock lock(mutex_);
  for (MachineView& machine : machines) {
    const auto found = sightings_.find(machine.id);
    if (found == sightings_.end()) continue;
    const Revision shown = found->second.Correct(machine.revision);
    // Then the pool has changed in something that OCI's record of the machine does not show.
    if (machine.revision_inferred && shown != machine.revision) machine.same_sizing = false;
    machine.revision = shown;
  }
  return machines;
}

void NodeRegistry::NoteDoubts(const NodeRef& node, NodeMatch& match, absl::Time now) {
  const std::string host = HostNameOf(node);
  unmatched_.NoteHostName(host, now);
  // OKE names its Nodes by their addresses.
  if (const size_t dot = host.find('.'); dot != std::string::npos && !absl::ascii_isdigit(host[0]))
    unmatched_.NoteHostName(absl::string_view(host).substr(0, dot), now);

  if (const IdKind kind = KindOfId(node.provider_id); MayBeAnyMachine(kind)) {
    match.group ? unmatched_.NoteMatched(node.name)
                : unmatched_.NoteUnmatched(node.name, kind == IdKind::kHostName, now);
  }
  if (match.suspects.empty()) return;
  // A Node that names an OCID is suspected only of being on a machine that is yet to be listed.
  if (OcidIn(node.provider_id).empty()) {
    for (const GroupId& group : match.suspects) unmatched_.NoteSuspected(group, now);
  }
  if (reported_.size() >= kMaxForeignNodes) reported_.clear();
  if (!reported_.insert(absl::HashOf(node.provider_id, node.name)).second) match.suspects.clear();
}

void NodeRegistry::Sweep(absl::Time now) {
  if (Timing::NodeIsRecent(swept_, now)) return;
  swept_ = now;
  unmatched_.Sweep(now);
  // A machine keeps its Node's spelling for as long as it is listed.
  std::erase_if(sightings_, [&](const auto& entry) {
    return !Timing::NodeIsRecent(entry.second.time, now) &&
           snapshot_.MachinesWithId(entry.first.str()).empty();
  });
  for (auto at = by_provider_id_.begin(); at != by_provider_id_.end();) {
    const auto sighting = sightings_.find(at->second);
    const bool current =
        sighting != sightings_.end() && sighting->second.provider_id.str() == at->first;
    at = current ? std::next(at) : by_provider_id_.erase(at);
  }
}

absl::StatusOr<std::vector<Deletion>> NodeRegistry::ToDeletions(const GroupId& group,
                                                                const std::vector<NodeRef>& nodes,
                                                                absl::Time now) {
  std::vector<Deletion> deletions;
  for (const NodeRef& node : nodes) {
    const NodeMatch match = IsPlaceholder(node) ? NodeMatch() : Identify(node, now);
    const GroupId found =
        match.group ? match.group->id : GroupOfSlot(node.provider_id).value_or(GroupId());
    if (found != group) {
      const std::string which = absl::StrCat("node \"", base::Printable(node.name), "\" (",
                                             base::Printable(node.provider_id), ")");
      return found.empty()
                 ? absl::NotFoundError(absl::StrCat(which, " is no machine of ", group.str()))
                 : absl::InvalidArgumentError(absl::StrCat(
                       which, " is in ", base::Printable(found.str()), ", not in ", group.str()));
    }
    Deletion& deletion = deletions.emplace_back(Deletion{InstanceId(), ReasonFor(node)});
    if (match.machine != nullptr) {
      deletion.what = match.machine->id;
    } else {
      deletion.what = std::string(node.provider_id);
    }
  }
  return deletions;
}

bool NodeRegistry::HasNode(const InstanceId& machine, absl::Time now) const {
  const auto found = sightings_.find(machine);
  return found != sightings_.end() && Timing::NodeIsRecent(found->second.time, now);
}

InstanceView NodeRegistry::InstanceOf(const MachineView& machine, absl::Time now) const {
  InstanceView instance{machine.id.str()};
  const auto sighting = sightings_.find(machine.id);
  const bool anonymous = sighting != sightings_.end() && sighting->second.provider_id.empty();
  if (sighting != sightings_.end() && !anonymous) {
    // Unless its Node has passed to another machine.
    const auto holder = by_provider_id_.find(sighting->second.provider_id.str());
    if (holder == by_provider_id_.end() || holder->second == machine.id)
      instance.id = sighting->second.provider_id.str();
  }
  const bool has_node = HasNode(machine.id, now);
  if (machine.leaving) {
    instance.state = InstanceView::State::kDeleting;
  } else if (anonymous && has_node) {
    // No id can equal its Node's. The autoscaler spares a running instance that has an error.
    instance.error = {"NoProviderID", "its Node has no provider id; it is exempt from clean-up"};
  } else if (machine.error && !has_node && now >= machine.error_from) {
    instance.state = InstanceView::State::kCreating;
    instance.error = *machine.error;
  } else if (machine.state == MachineState::kBooting) {
    instance.state = InstanceView::State::kCreating;
  }
  return instance;
}

std::vector<InstanceView> NodeRegistry::Instances(const GroupView& group, absl::Time now) const {
  std::vector<InstanceView> instances;
  instances.reserve(group.machines->size() + group.slots.size());
  for (const Slot& slot : group.slots)
    instances.push_back({slot.id, InstanceView::State::kCreating, slot.error});
  const base::MutexLock lock(mutex_);
  for (const MachineView& machine : *group.machines) {
    if (machine.state != MachineState::kTerminated) instances.push_back(InstanceOf(machine, now));
  }
  std::ranges::rotate(instances, instances.begin() + std::ssize(group.slots));
  return instances;
}

NodeEvidence::Joins NodeRegistry::Joins(const GroupId& group, const Machine& machine) const {
  using enum NodeEvidence::Joins;
  // A node pool never leaves its cluster.
  if (const auto view = snapshot_.Group(group);
      view && !view->cluster.empty() && !clusters_.empty())
    return clusters_.contains(view->cluster) ? kThisCluster : kAnotherCluster;
  // An instance pool's next configuration may join another.
  const auto joined = joined_.find(group);
  if (joined == joined_.end()) return kUnknown;
  const bool alike = machine.revision == Revision() || joined->second.contains(Revision()) ||
                     joined->second.contains(machine.revision);
  return alike ? kThisCluster : kUnknown;
}

NodeLookup NodeRegistry::LookupFor(const GroupId& group, PoolKind kind) const {
  return [this, group, kind](const TrackedMachine& tracked, absl::Time now) {
    const base::MutexLock lock(mutex_);
    // OKE's Nodes always name their OCID, so a self-managed one is on none of its machines.
    const bool may_be_unmatched =
        unmatched_.AnyAppearedAfter(tracked.born, kind == PoolKind::kInstancePool, now);
    const bool has_node = HasNode(tracked.machine.id, now);
    return NodeEvidence{
        .has_node = has_node,
        .by_mark = has_node && sightings_.at(tracked.machine.id).proof == Proof::kMark,
        .may_have_node = may_be_unmatched || unmatched_.IsSuspected(group, now),
        .name_in_use = unmatched_.HasHostName(absl::AsciiStrToLower(tracked.machine.name), now),
        .joins = Joins(group, tracked.machine)};
  };
}

std::string NodeRegistry::NodeNameOf(const InstanceId& machine) const {
  const base::MutexLock lock(mutex_);
  const auto found = sightings_.find(machine);
  return found == sightings_.end() ? "" : base::Printable(found->second.node_name);
}

std::vector<GroupMachine> NodeRegistry::MachinesWithoutNode(absl::Time now) const {
  std::vector<GroupMachine> machines;
  const base::MutexLock lock(mutex_);
  for (const auto& group : snapshot_.Groups()) {
    for (const MachineView& machine : *group->machines) {
      if (!machine.leaving && !HasNode(machine.id, now)) machines.push_back({group, &machine});
    }
  }
  return machines;
}

}  // namespace provider
