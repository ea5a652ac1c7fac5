#include "provider/fleet/node_keeper.h"

#include <span>

#include "http/status.h"
#include "provider/cluster/node_patch.h"

namespace provider {
namespace {

constexpr size_t kPatchesPerStep = 5;
constexpr absl::Duration kRestAfterRefusal = absl::Seconds(30);

struct NodePatch {
  const Node* node;
  // Empty if there is nothing to do.
  absl::StatusOr<std::string> text;
  bool status = false;
  bool urgent = true;
};

// Each carries the Node's resourceVersion, so there is one at a time.
NodePatch PatchFor(const Node& node, const GroupMachine& match,
                   const NodeKeeper::Marks& replacements) {
  const auto& [group, machine] = match;
  if (replacements && (machine == nullptr || !machine->leaving)) {
    const bool marked = machine != nullptr && replacements->contains(machine->id);
    if (std::string patch = ReplacementPatch(node, marked ? replacements->at(machine->id) : "");
        !patch.empty())
      return {&node, std::move(patch)};
  }
  // A pause is also for a trial run, in which nothing may be touched.
  if (machine == nullptr || group->limits.paused)
    return {&node, machine != nullptr && machine->leaving ? "" : UntaintPatch(node)};
  if (std::string marks = MarksPatch(node, *machine, *group); !marks.empty())
    return {&node, std::move(marks)};
  if (auto totals = TotalsPatch(node, *group); !totals.ok() || !totals->empty())
    return {&node, std::move(totals), true};
  return {&node, StampPatch(node, *machine, *group), false, false};
}

}  // namespace

void NodeKeeper::Step(const std::shared_ptr<const MatchedNodes>& nodes, const Marks& marks) {
  const absl::Time now = clock_.Now();
  if (now < outage_.until() ||
      (attempts_.empty() && nodes == last_nodes_.lock() && marks == last_marks_))
    return;
  last_nodes_ = nodes;
  last_marks_ = marks;
  std::map<std::string, Attempt> before = std::exchange(attempts_, {});
  std::vector<NodePatch> due;
  for (const auto& [node, match] : nodes->all) {
    NodePatch patch = PatchFor(*node, match, marks);
    if (patch.text.ok() && patch.text->empty()) continue;
    const Attempt& last = attempts_[node->name] = before[node->name];
    if (last.spent_version != node->resource_version &&
        (!last.failed || now - last.time >= kRestAfterRefusal))
      due.push_back(std::move(patch));
  }
  // One that keeps failing must not take every turn.
  std::ranges::sort(due, {}, [&](const NodePatch& patch) {
    return std::tuple(!patch.urgent, attempts_.at(patch.node->name).time, patch.node->name);
  });

  for (const NodePatch& patch : std::span(due).first(std::min(due.size(), kPatchesPerStep))) {
    const std::string& name = patch.node->name;
    const absl::Status status =
        patch.text.ok()
            ? cluster_.access.PatchNode(cluster_.transport, name, patch.status, *patch.text)
            : patch.text.status();
    if (absl::IsCancelled(status)) return;
    // Otherwise the Node has changed or gone, which the watch will show.
    const bool failed = !status.ok() && !absl::IsAborted(status) && !absl::IsNotFound(status);
    const bool server_down = failed && http::IsTransient(status);
    Attempt& attempt = attempts_.at(name);
    LOG_IF(INFO, status.ok()) << "patched node " << base::Printable(name) << ": "
                              << base::Printable(*patch.text);
    LOG_IF(WARNING, failed && !attempt.failed && !(server_down && outage_.failing()))
        << "node " << base::Printable(name) << " could not be patched: " << status.message();
    attempt = {failed ? "" : patch.node->resource_version, now, failed};
    if (server_down) return outage_.Failed(now);
    outage_.Reset();
  }
}

}  // namespace provider
