#include "provider/fleet/fleet.h"

#include <glog/logging.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "provider/model/kube/well_known.h"
#include "provider/oci/capacity_check.h"
#include "provider/replacement/outdated.h"

namespace provider {
namespace {

// The price expander never picks an option whose price is an error. It multiplies a GPU node's
// price by 1,000, and compares a thousand nodes with one.
constexpr double kDearerThanAny = 1e9;

// To each group that owes OCI a write.
template <typename Change>
void ApplyWhereOwing(const Membership& membership, const Change& change) {
  for (const auto workers = membership.workers(); const auto& [id, worker] : *workers) {
    if (worker->group().OwesWrites()) worker->group().Apply(change);
  }
}

DrainCheck DrainCheckIn(const Cluster* cluster) {
  return [cluster](const InstanceId& machine, const std::string& node) {
    return cluster != nullptr ? cluster->CheckDrained(machine, node) : absl::OkStatus();
  };
}

}  // namespace

Fleet::Fleet(std::shared_ptr<const Config> config, Cloud& cloud, const base::Clock& clock,
             Options options)
    : cluster_(options.cluster),
      index_(std::bind_front(&Fleet::Identify, this), snapshot_, clock),
      book_(clock, std::max(config->settings.refresh_interval, absl::Seconds(20))),
      planner_(config->settings, snapshot_, book_, events_, clock,
               std::bind_front(&Fleet::Look, this), [this] { queue_.Wake(); }),
      admission_(snapshot_, book_, config->settings.check_limits),
      queue_(clock),
      boots_(clock),
      context_{cloud,         clock,   snapshot_,        nodes_,
               queue_,        events_, options.families, DrainCheckIn(cluster_),
               family_mutex_, boots_},
      first_sync_(std::make_shared<FirstSync>(clock, std::move(options.first_sync_extras))),
      membership_(context_, *first_sync_, book_,
                  std::make_shared<const LearntTemplates>(std::move(options.learnt))) {
  queue_.Add(first_sync_);
  SetConfig(std::move(config));
  queue_.Start();
}

void Fleet::SetConfig(std::shared_ptr<const Config> config) {
  UserLimits limits{.overall = config->settings.limits, .prices = config->catalog.prices};
  for (const FamilySpec& family : config->settings.families) {
    if (family.limits != kUnboundedUsage) limits.by_family[family.name] = family.limits;
  }
  book_.SetLimits(std::move(limits));
  membership_.SetConfig(std::move(config));
}

bool Fleet::AwaitOwedWrites(absl::Time deadline, base::Clock& clock) const {
  const auto owes = [](const auto& entry) { return entry.second->group().OwesWrites(); };
  while (std::ranges::any_of(*membership_.workers(), owes)) {
    if (clock.Now() >= deadline || !clock.SleepFor(absl::Milliseconds(50))) return false;
  }
  return true;
}

absl::StatusOr<std::shared_ptr<PoolWorker>> Fleet::Find(const GroupId& id) const {
  const auto workers = membership_.workers();
  const auto found = workers->find(id);
  if (found == workers->end() || !snapshot_.Group(id)) return NoSuchGroup(id);
  return found->second;
}

absl::Status Fleet::NoSuchGroup(const GroupId& id) const {
  return absl::NotFoundError(absl::StrCat(
      "node group \"", base::Printable(id.str()), "\" ",
      membership_.workers()->contains(id) ? "could not be read from OCI yet; see the provider's log"
                                          : "is not one of this provider's pools"));
}

absl::StatusOr<PoolStatus> Fleet::StatusOf(const GroupId& id) const {
  ASSIGN_OR_RETURN(const auto worker, Find(id));
  return worker->Status();
}

FleetStatus Fleet::Status() {
  FleetStatus status = membership_.Status();
  const std::shared_ptr<const Plan> plan = planner_.Current();
  for (PoolStatus& pool : status.pools) {
    if (pool.view) pool.bounds = plan->BoundsOf(pool.view);
    if (plan->health.contains(pool.id)) pool.health = plan->health.at(pool.id);
    if (plan->groups.contains(pool.id)) pool.asked_for_by = plan->groups.at(pool.id).asked_for_by;
    if (const Offering* offering = FindOffering(plan->offerings, pool.id))
      pool.offering = *offering;
  }
  for (FamilyStatus& family : status.families) {
    if (plan->families.contains(family.name)) family.size = plan->families.at(family.name).size;
  }
  status.replacements = planner_.WithReplacements([](const Replacements& all) { return all; });
  status.now = context_.clock.Now();
  warnings_.AppendTo(status.warnings);
  status.warnings.insert(status.warnings.end(), plan->warnings.begin(), plan->warnings.end());
  return status;
}

void Fleet::SetRequestedPods(Objects<Pod> pods) {
  const base::MutexLock lock(requested_mutex_);
  requested_ = std::move(pods);
}

void Fleet::Look(Loop& loop, absl::Duration patience) {
  if (cluster_ != nullptr) {
    cluster_->nodes.CatchUp(patience);
    loop.nodes = MatchNodes();
    loop.published = cluster_->Published();
    if (const auto pods = cluster_->pods.objects()) {
      const base::MutexLock lock(requested_mutex_);
      loop.pending = PendingPods::Among(*pods, requested_);
      loop.sees_pods = true;
    }
  }
  for (const GroupMachine& one : nodes_.MachinesWithoutNode(context_.clock.Now()))
    loop.without_node.insert(one.machine->id);
}

absl::StatusOr<std::shared_ptr<const GroupView>> Fleet::Group(const GroupId& id) {
  const std::shared_ptr<const Plan> plan = planner_.Current();
  if (const auto shown = plan->groups.find(id); shown != plan->groups.end())
    return shown->second.view;
  // A loop that is under way may ask about one that has gone, or whose last machine has.
  if (const std::optional<Holding> holding = HoldingOf(id))
    return std::make_shared<const GroupView>(HoldingGroup(*holding));
  auto whole = snapshot_.Group(WholeGroupOf(id));
  if (whole && whole->id == id) return whole;
  if (!whole || !whole->profile->split_outdated) return NoSuchGroup(id);
  return std::make_shared<const GroupView>(OutdatedPart(*whole, {}));
}

std::vector<InstanceView> Fleet::Instances(const GroupView& group) const {
  return nodes_.Instances(group, context_.clock.Now());
}

NodeMatch Fleet::Identify(const NodeRef& node) {
  NodeMatch match = nodes_.Identify(node, context_.clock.Now());
  for (const GroupId& id : match.suspects) {
    if (const auto worker = Find(id); worker.ok()) (*worker)->RequestPoll();
  }
  if (!match.group && synced() && !node.oversized() && node.label(kFamilyLabel) != nullptr)
    membership_.Seek(ClaimedPool(node), node.provider_id);
  if (match.corrects_revision) {
    // Published at once, so that the autoscaler never takes the Node for a current one.
    if (const auto worker = Find(match.group->id); worker.ok())
      (*worker)->group().Apply([](NodeGroup&, absl::Time) {});
    match = nodes_.Match(node);
  }
  if (match.machine != nullptr && IsReal(node)) inventories_.Compare(node, *match.group);
  return match;
}

std::shared_ptr<const GroupView> Fleet::GroupForNode(const NodeRef& node) {
  const NodeMatch match = Identify(node);
  if (!match.group || match.group->gone) return nullptr;
  auto group = planner_.Current()->GroupOf(match);
  if (IsReal(node)) return group;
  // The autoscaler must be able to delete a machine that has no Node, so that is never held. It
  // crashes if it is then given a group that it has not listed.
  if (group && planner_.WasListed(group->id)) return group;
  return planner_.WasListed(match.group->id) ? Group(match.group->id).value_or(nullptr) : nullptr;
}

absl::StatusOr<double> Fleet::HourlyPrice(const NodeRef& node) const {
  auto group = nodes_.Match(node).group;
  // A template's name is the prefix, the group's id, and whatever the autoscaler appends with
  // dashes.
  absl::string_view name = node.name.substr(0, 512);
  if (absl::ConsumePrefix(&name, kTemplateNamePrefix)) {
    for (size_t end = name.size(); !group && end != absl::string_view::npos;
         end = name.rfind('-')) {
      name = name.substr(0, end);
      group = snapshot_.Group(GroupId(name));
    }
  }
  if (!group) {
    return absl::NotFoundError(absl::StrCat("node \"", base::Printable(node.name),
                                            "\" is in no group, so it has no price"));
  }
  return group->profile->hourly_price.value_or(kDearerThanAny);
}

absl::Status Fleet::Increase(const GroupId& id, int delta, absl::Time deadline) {
  ASSIGN_OR_RETURN(const auto view, Group(id));
  if (id != WholeGroupOf(id) || HoldingOf(id))
    return absl::FailedPreconditionError(id.str() +
                                         " holds outdated machines, and can only shrink");
  ASSIGN_OR_RETURN(const auto worker, Find(id));
  if (!planner_.KeepsToOneNetwork(*view)) {
    planner_.OnGrowthRefused(id);
    return worker->group().RefuseIncrease(
        delta, absl::FailedPreconditionError(
                   "another compute cluster has just been grown for the same pods, and a job must "
                   "not be split between two"));
  }
  const bool surge = planner_.Current()->For(view).max.reason == Reason::kSurge;
  if (const int coming = delta > 0 ? planner_.Claim(id) : 0; coming > 0) {
    LOG(INFO) << id << ": asked for " << delta << " more by an autoscaler that does not know of "
              << coming << " on their way";
    if (delta <= coming) return absl::OkStatus();
    delta -= coming;
  }
  absl::Status grown = Grow(*worker, *view, delta, surge ? 1 : 0, deadline);
  if (!grown.ok()) planner_.OnGrowthRefused(id);
  return grown;
}

absl::Status Fleet::Grow(PoolWorker& worker, const GroupView& view, int delta, int surge,
                         absl::Time deadline) {
  SharedGroup& group = worker.group();
  if (!view.profile->useless.empty())
    return group.RefuseIncrease(delta, absl::FailedPreconditionError(view.profile->useless));
  if (const absl::Status own = group.CheckIncrease(delta, surge); !own.ok())
    return group.RefuseIncrease(delta, own);
  const absl::StatusOr<Admission::Reservation> reservation = admission_.Reserve(view.id, delta);
  absl::Status room = reservation.status();
  if (room.ok() && view.profile->check_capacity) {
    if (const absl::StatusOr<PoolDescription> pool = worker.description(); pool.ok())
      room = CheckCapacity(context_.cloud, worker.pool(), *pool, context_.clock.Now(), deadline);
  }
  return room.ok() ? group.Increase(delta, deadline) : group.RefuseIncrease(delta, room);
}

absl::Status Fleet::Order(const Replacement::Order& order, absl::Time deadline) {
  ASSIGN_OR_RETURN(const auto worker, Find(order.group));
  if (order.count == 0) {
    std::vector<Deletion> slots;
    slots.reserve(order.slots.size());
    for (const std::string& slot : order.slots)
      slots.push_back({slot, DeleteReason::kUnregistered});
    return worker->group().Delete(slots, deadline);
  }
  const std::shared_ptr<const GroupView> view = snapshot_.Group(order.group);
  if (!view || !view->profile->replace)
    return absl::FailedPreconditionError("its nodes are no longer to be replaced");
  return Grow(*worker, *view, order.count, view->profile->replace->budget.Of(view->target),
              deadline);
}

absl::Status Fleet::DecreaseTarget(const GroupId& id, int delta, absl::Time deadline) {
  // A decrease takes only slots, and such groups have none.
  if (id != WholeGroupOf(id) || HoldingOf(id)) return Group(id).status();
  ASSIGN_OR_RETURN(const auto worker, Find(id));
  return worker->group().DecreaseTarget(delta, deadline);
}

absl::StatusOr<std::function<void()>> Fleet::Delete(const GroupId& id,
                                                    const std::vector<NodeRef>& nodes,
                                                    absl::Time deadline) {
  RETURN_IF_ERROR(Group(id).status());
  RETURN_IF_ERROR(CheckInheritedDrains(nodes));
  // Any id under which a machine may be shown will do, since it can pass between them while its
  // Node is drained.
  std::map<GroupId, std::vector<NodeRef>> by_pool;
  const std::shared_ptr<const Plan> plan = planner_.Current();
  if (!HoldingOf(id) && nodes.empty()) by_pool[WholeGroupOf(id)] = nodes;
  for (const NodeRef& node : nodes) {
    const NodeMatch match = nodes_.Match(node);
    if (match.machine == nullptr && HoldingOf(id))
      return absl::NotFoundError(
          absl::StrCat("node \"", base::Printable(node.name), "\" is no machine of ours"));
    const auto shown =
        match.machine != nullptr ? plan->draining.find(match.machine->id) : plan->draining.end();
    const bool elsewhere = HoldingOf(id) || (shown != plan->draining.end() && shown->second == id);
    by_pool[elsewhere ? match.group->id : WholeGroupOf(id)].push_back(node);
  }
  // By machine, since an earlier call's removal of the same one must not go ahead either.
  std::set<InstanceId> machines;
  for (const auto& [pool, own] : by_pool) {
    if (absl::Status deleted = DeleteFrom(pool, own, deadline, machines); !deleted.ok()) {
      Withdraw(machines, "another node of the same call could not be deleted");
      return deleted;
    }
  }
  return [this, machines = std::move(machines)] {
    Withdraw(machines, "the autoscaler missed the answer");
  };
}

absl::Status Fleet::CheckInheritedDrains(const std::vector<NodeRef>& nodes) {
  absl::Status status;
  if (cluster_ == nullptr || absl::IsPermissionDenied(cluster_->nodes.status())) return status;
  const std::shared_ptr<const MatchedNodes> watched = MatchNodes();
  for (const NodeRef& node : nodes) {
    const NodeMatch match = nodes_.Match(node);
    if (match.machine == nullptr || !IsReal(node) ||
        !planner_.RefusesDeletion(match.machine->id, watched.get()))
      continue;
    status.Update(absl::AbortedError(
        absl::StrCat("the drain of node \"", base::Printable(node.name),
                     "\" may have begun before the provider restarted, so it must begin anew; the "
                     "autoscaler does that by itself")));
  }
  return status;
}

absl::Status Fleet::DeleteFrom(const GroupId& pool, const std::vector<NodeRef>& nodes,
                               absl::Time deadline, std::set<InstanceId>& deleted) {
  ASSIGN_OR_RETURN(const auto worker, Find(pool));
  ASSIGN_OR_RETURN(const std::vector<Deletion> deletions,
                   nodes_.ToDeletions(pool, nodes, context_.clock.Now()));
  std::set<InstanceId> machines;
  for (const Deletion& deletion : deletions) {
    if (const auto* machine = std::get_if<InstanceId>(&deletion.what)) machines.insert(*machine);
  }
  // First, or a loop might find the machine gone, and not know why.
  planner_.WithReplacements([&](Replacements& all) {
    for (const InstanceId& machine : machines) all.OnDeletion(machine);
  });
  RETURN_IF_ERROR(worker->group().Delete(deletions, deadline));
  deleted.merge(machines);
  return absl::OkStatus();
}

void Fleet::Withdraw(const std::set<InstanceId>& machines, absl::string_view why) {
  // Another group may have taken the pool over by now.
  ApplyWhereOwing(membership_, [&](NodeGroup& group, absl::Time now) {
    group.WithdrawRemovals(
        machines, absl::AbortedError(absl::StrCat("its deletion was withdrawn, since ", why)), now);
  });
}

void Fleet::OnNewAutoscaler() {
  WithdrawRemovals();
  planner_.OnNewAutoscaler();
  for (const auto& group : snapshot_.Groups()) {
    if (const auto worker = Find(group->id); worker.ok() && group->profile->all_or_nothing)
      (*worker)->group().Apply([](NodeGroup& own, absl::Time) { own.AdoptGrowth(); });
  }
}

void Fleet::WithdrawRemovals() {
  ApplyWhereOwing(membership_,
                  [](NodeGroup& group, absl::Time now) { group.WithdrawRemovals(now); });
}

}  // namespace provider
