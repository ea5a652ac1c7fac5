#include "provider/fleet/stand_in_keeper.h"

#include <glog/logging.h>

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace provider {
namespace {

// Someone else may delete a stand-in, or label a Node.
constexpr absl::Duration kListInterval = absl::Seconds(15);
constexpr int kNodesTriedPerPool = 10;

}  // namespace

void StandInKeeper::Step(const Wakes::Groups& groups) {
  {
    const base::MutexLock lock(mutex_);
    wakes_.Step(groups, clock_.Now());
    stepped_ = true;
  }
  fleet_.queue().Wake();
}

SizeRange StandInKeeper::Restrain(const GroupView& group, const SizeRange& limits) const {
  if (!group.profile->dra) return limits;
  const base::MutexLock lock(mutex_);
  return blind_ ? limits : wakes_.Restrain(group, limits);
}

Labels StandInKeeper::TemplateLabelsOf(const GroupView& group) {
  const std::optional<StandIn> stand_in = StandInFor(group);
  return stand_in ? Labels{{kStandInLabel, stand_in->name}} : Labels();
}

Wakes::Groups StandInKeeper::DraGroups() const {
  Wakes::Groups groups = fleet_.Groups();
  std::erase_if(groups, [](const auto& group) { return !group->profile->dra; });
  return groups;
}

void StandInKeeper::Probe() {
  if (!DraGroups().empty()) Report(List());
}

std::vector<std::string> StandInKeeper::Warnings() const {
  const base::MutexLock lock(mutex_);
  std::vector<std::string> warnings;
  if (!status_.ok()) warnings.emplace_back(status_.message());
  if (const std::vector<std::string> overdue = wakes_.Overdue(); !overdue.empty() && !blind_)
    warnings.push_back("no DRA driver has published devices for any Node of " +
                       absl::StrJoin(overdue, ", ") + ", which is therefore not grown for a while");
  return warnings;
}

void StandInKeeper::Report(const absl::Status& status) {
  if (absl::IsCancelled(status)) return;
  const std::string warning =
      base::Printable(absl::StrCat("a resource claim cannot wake a pool with stack=dra from zero: ",
                                   status.message()),
                      2000);
  const base::MutexLock lock(mutex_);
  LOG_IF(WARNING, !status.ok() && status_.ok()) << warning;
  status_ = status.ok() ? status : absl::Status(status.code(), warning);
}

absl::Status StandInKeeper::List() {
  const absl::StatusOr<std::set<std::string>> listed = slices_.ListStandIns();
  if (listed.ok() || absl::IsNotFound(listed.status()) ||
      absl::IsPermissionDenied(listed.status())) {
    const base::MutexLock lock(mutex_);
    blind_ = !listed.ok();
  }
  if (absl::IsNotFound(listed.status()))
    return absl::NotFoundError(
        "the cluster does not serve resource.k8s.io/v1, which came with Kubernetes 1.34");
  ASSIGN_OR_RETURN(existing_, listed);
  ASSIGN_OR_RETURN(labelled_node_, slices_.FindLabelledNode());
  list_due_ = clock_.Now() + kListInterval;
  return absl::OkStatus();
}

absl::Status StandInKeeper::CleanUp() {
  const Wakes::Groups groups = DraGroups();
  // Without either, we may well have no right to look.
  if (groups.empty() && owner_.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(List());
  for (const std::string& name : std::set(existing_)) {
    if (std::ranges::any_of(groups, [&](const auto& group) {
          return name.starts_with(StandInPrefixOf(group->id));
        }))
      continue;
    RETURN_IF_ERROR(slices_.Delete(name));
    existing_.erase(name);
  }
  return absl::OkStatus();
}

absl::Status StandInKeeper::Publish(const Wakes::Groups& groups) {
  if (groups.empty() && existing_.empty()) return absl::OkStatus();
  if (clock_.Now() >= list_due_) RETURN_IF_ERROR(List());
  std::map<std::string, StandIn> wanted;
  for (const auto& group : groups) {
    if (const std::optional<StandIn> stand_in = StandInFor(*group);
        stand_in && labelled_node_.empty())
      wanted[stand_in->name] = *stand_in;
  }
  absl::Status status;
  for (const std::string& name : std::set(existing_)) {
    if (wanted.contains(name)) continue;
    const absl::Status deleted = slices_.Delete(name);
    if (deleted.ok()) existing_.erase(name);
    status.Update(deleted);
  }
  for (const auto& [name, stand_in] : wanted) {
    if (existing_.contains(name)) continue;
    const absl::Status created = slices_.Create(stand_in, owner_);
    if (created.ok()) existing_.insert(name);
    status.Update(created);
  }
  if (!status.ok()) list_due_ = absl::InfinitePast();
  if (labelled_node_.empty()) return status;
  return absl::FailedPreconditionError(
      absl::StrCat("the Node ", labelled_node_, " has the label ", kStandInLabel,
                   ", and could be given devices that do not exist; take the label off"));
}

void StandInKeeper::LookForDevices(const GroupView& group) {
  const std::optional<DraDevices>& dra = group.profile->dra;
  int tried = 0;
  for (const MachineView& machine : *group.machines) {
    const std::string node = fleet_.NodeNameOf(machine.id);
    if (!dra || machine.leaving || node.empty()) continue;
    if (++tried > kNodesTriedPerPool) return;
    if (!slices_.OfNode(node, dra->driver).value_or(NodeDevices()).published) continue;
    const base::MutexLock lock(mutex_);
    return wakes_.OnPublished(machine.id);
  }
}

base::Job::Due StandInKeeper::NextDue() const {
  const base::MutexLock lock(mutex_);
  return {.routine = stepped_ || !cleaned_ ? not_before_ : absl::InfiniteFuture()};
}

void StandInKeeper::RunTurn() {
  not_before_ = clock_.Now() + absl::Milliseconds(500);
  if (!fleet_.synced()) return;
  if (!std::exchange(cleaned_, true)) return Report(CleanUp());
  Wakes::Groups awaited;
  {
    const base::MutexLock lock(mutex_);
    stepped_ = false;
    if (!blind_) awaited = wakes_.Awaited();
  }
  Report(Publish(DraGroups()));
  for (const auto& group : awaited) LookForDevices(*group);
}

}  // namespace provider
