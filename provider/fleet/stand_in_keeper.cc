#include "provider/fleet/stand_in_keeper.h"

#include <glog/logging.h>

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "provider/plan/stand_ins.h"

namespace provider {
namespace {

// Someone else may delete a stand-in, or label a Node.
constexpr absl::Duration kListInterval = absl::Seconds(15);

}  // namespace

GroupViews DraGroups(const Fleet& fleet) {
  GroupViews groups = fleet.snapshot().Groups();
  std::erase_if(groups,
                [](const auto& group) { return group->gone || group->profile->drivers.empty(); });
  return groups;
}

void StandInKeeper::Step() {
  if (!std::exchange(cleaned_, true)) Report(CleanUp());
  const int64_t loop = fleet_.planner().loops();
  if (std::exchange(last_loop_, loop) == loop) return;
  Report(Publish(fleet_.planner().Current()->stand_ins));
}

void StandInKeeper::Probe() {
  if (!DraGroups(fleet_).empty()) Report(List());
}

void StandInKeeper::Report(const absl::Status& status) {
  if (absl::IsCancelled(status)) return;
  fleet_.warnings().Set(
      "stand-ins",
      status.ok() || DraGroups(fleet_).empty()
          ? ""
          : absl::StrCat("a resource claim cannot wake a pool from zero: ", status.message()));
}

absl::Status StandInKeeper::List() {
  const absl::StatusOr<std::set<std::string>> listed = slices_.ListStandIns();
  if (absl::IsNotFound(listed.status()))
    return absl::NotFoundError(
        "the cluster does not serve resource.k8s.io/v1, which came with Kubernetes 1.34");
  ASSIGN_OR_RETURN(existing_, listed);
  list_due_ = clock_.Now() + kListInterval;
  return absl::OkStatus();
}

absl::Status StandInKeeper::CleanUp() {
  const GroupViews groups = DraGroups(fleet_);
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

absl::Status StandInKeeper::Publish(const std::vector<StandIn>& stand_ins) {
  if (existing_.empty() && DraGroups(fleet_).empty()) return absl::OkStatus();
  if (clock_.Now() >= list_due_) RETURN_IF_ERROR(List());
  const std::shared_ptr<const Objects<Node>> nodes = cluster_.nodes.objects();
  if (!nodes) return absl::UnavailableError("the Nodes cannot be read");
  std::string labelled_node;
  for (const auto& node : *nodes) {
    if (node->labels.contains(kStandInLabel)) labelled_node = node->name;
  }
  std::map<std::string, StandIn> wanted;
  for (const StandIn& stand_in : stand_ins) {
    if (labelled_node.empty()) wanted[stand_in.name] = stand_in;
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
    absl::Status created = slices_.Create(stand_in, owner_);
    if (absl::IsInvalidArgument(created) && !stand_in.dra.catalogued.empty()) {
      LOG(WARNING) << stand_in.group
                   << ": its stand-in has the catalogue's devices, since those that were learnt "
                      "are refused: "
                   << created.message();
      StandIn plain = stand_in;
      plain.dra.devices = stand_in.dra.catalogued;
      created = slices_.Create(plain, owner_);
    }
    if (created.ok()) existing_.insert(name);
    status.Update(created);
  }
  if (!status.ok()) list_due_ = absl::InfinitePast();
  if (labelled_node.empty()) return status;
  return absl::FailedPreconditionError(
      absl::StrCat("the Node ", labelled_node, " has the label ", kStandInLabel,
                   ", and could be given devices that do not exist; take the label off"));
}

}  // namespace provider
