#include "provider/fleet/node_keeper.h"

#include <glog/logging.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "http/status.h"

namespace provider {
namespace {

// Five Nodes a second.
constexpr absl::Duration kPause = absl::Milliseconds(200);
// For a patch of ours to reach the autoscaler, which sends the old Node until then.
constexpr absl::Duration kEchoTime = absl::Seconds(2);
constexpr absl::Duration kRestAfterRefusal = absl::Seconds(30);
constexpr int kAttempts = 3;
constexpr size_t kMaxNodes = 50'000;

}  // namespace

NodeKeeper::NodeKeeper(KubeAccess access, absl::Duration interval, http::Transport& transport,
                       Cloud& cloud, Fleet& fleet, const base::Clock& clock)
    : access_(std::move(access)),
      interval_(interval),
      transport_(transport),
      cloud_(cloud),
      fleet_(fleet),
      clock_(clock) {}

void NodeKeeper::Observe(const NodeRef& node, const GroupMachine& match) {
  const auto& [group, machine] = match;
  // A pause is also for a trial run, in which nothing may be touched.
  const bool ours = group && !group->limits.paused && machine != nullptr;
  const bool untaint = !ours && (machine == nullptr || !machine->leaving) && HasOurTaint(node);
  const bool lacks = ours ? LacksMarks(node, *machine) : untaint;
  const bool periodic = ours ? group->profile->hami_totals.has_value()
                             : !group && MayBeAnyMachine(KindOfId(node.provider_id));
  if (!lacks && !periodic) return;
  {
    const base::MutexLock lock(mutex_);
    const absl::Time now = clock_.Now();
    if (visits_.size() >= kMaxNodes) return;
    Visit& visit = visits_[std::string(node.name)];
    if (now - visit.time < (lacks ? kEchoTime : interval_)) return;
    visit.time = absl::InfiniteFuture();
    // One that keeps failing must not take every turn.
    queue_.insert(
        lacks && !visit.failed ? queue_.begin() : queue_.end(),
        {std::string(node.name), machine != nullptr ? machine->id : InstanceId(), untaint});
  }
  fleet_.queue().Wake();
}

base::Job::Due NodeKeeper::NextDue() const {
  const base::MutexLock lock(mutex_);
  return {.routine =
              queue_.empty() ? absl::InfiniteFuture() : std::max(not_before_, backoff_.until())};
}

void NodeKeeper::RunTurn() {
  mutex_.Lock();
  const Task task = queue_.front();
  queue_.pop_front();
  mutex_.Unlock();

  absl::Status status = Reconcile(task);
  for (int attempt = 1; attempt < kAttempts && absl::IsAborted(status); ++attempt)
    status = Reconcile(task);
  const absl::Time now = clock_.Now();
  not_before_ = now + kPause;
  // The Node may simply have gone.
  const bool failed = !status.ok() && !absl::IsNotFound(status) && !absl::IsCancelled(status);
  const bool server_down = failed && http::IsTransient(status);

  const base::MutexLock lock(mutex_);
  Visit& visit = visits_[task.node];
  LOG_IF(WARNING, failed && !visit.failed && !(server_down && backoff_.failing()))
      << "node " << base::Printable(task.node) << " could not be patched: " << status.message();
  server_down ? backoff_.Failed(now) : backoff_.Reset();
  const bool refused = failed && !server_down && !absl::IsAborted(status);
  visit = {refused ? now + kRestAfterRefusal : now, failed};
  std::erase_if(visits_, [&](const auto& entry) {
    return now - entry.second.time > 2 * std::max(interval_, kRestAfterRefusal);
  });
}

absl::Status NodeKeeper::Reconcile(const Task& task) {
  const bool by_address = task.instance.empty();
  std::vector<GroupMachine> machines =
      by_address ? Candidates() : fleet_.snapshot().MachinesWithId(task.instance.str());
  if (machines.empty() && !task.only_untaint) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Node node, access_.GetNode(transport_, task.node));
  if (task.only_untaint) return Send(task.node, false, UntaintPatch(node));
  if (by_address) {
    // A dead machine's Node may hold an address that a new machine now has.
    if (!node.ready || !MayBeAnyMachine(KindOfId(node.provider_id))) return absl::OkStatus();
    ASSIGN_OR_RETURN(machines, AtAddressOf(node, std::move(machines)));
  } else if (absl::StrContains(node.provider_id, "ocid1.") &&
             !absl::EndsWith(node.provider_id, task.instance.str())) {
    // The name has passed to another machine.
    return absl::OkStatus();
  }
  const auto group = machines.size() == 1 ? machines[0].group : nullptr;
  if (!group || group->limits.paused) return absl::OkStatus();

  // Both patches carry the same resourceVersion, so the totals wait for the next look.
  std::string patch = MarksPatch(node, *machines[0].machine, *group);
  const bool status = patch.empty();
  if (status) {
    ASSIGN_OR_RETURN(patch, TotalsPatch(node, *group));
  }
  return Send(task.node, status, patch);
}

absl::Status NodeKeeper::Send(const std::string& node, bool status, const std::string& patch) {
  if (patch.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(access_.PatchNode(transport_, node, status, patch));
  LOG(INFO) << "patched node " << base::Printable(node) << ": " << base::Printable(patch);
  return absl::OkStatus();
}

std::vector<GroupMachine> NodeKeeper::Candidates() const {
  std::vector<GroupMachine> machines = fleet_.MachinesWithoutNode();
  std::erase_if(machines, [](const GroupMachine& machine) {
    return KindOf(machine.group->pool) != PoolKind::kInstancePool;
  });
  return machines;
}

absl::StatusOr<std::vector<GroupMachine>> NodeKeeper::AtAddressOf(
    const Node& node, std::vector<GroupMachine> candidates) {
  std::erase_if(addresses_, [&](const auto& entry) {
    return std::ranges::none_of(candidates,
                                [&](const auto& one) { return one.machine->id == entry.first; });
  });
  for (const auto& [group, machine] : candidates) {
    // It has none until its VNIC is attached.
    if (!addresses_[machine->id].empty()) continue;
    const auto addresses =
        cloud_.AddressesOf(group->compartment, machine->id, {clock_.Now() + absl::Seconds(30)});
    // Without every candidate's addresses, no match is surely the only one.
    if (!addresses.ok()) return absl::FailedPreconditionError(addresses.status().message());
    addresses_[machine->id] = *addresses;
  }
  std::erase_if(candidates, [&](const GroupMachine& one) {
    return std::ranges::find_first_of(node.addresses, addresses_[one.machine->id]) ==
           node.addresses.end();
  });
  return candidates;
}

}  // namespace provider
