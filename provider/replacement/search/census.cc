#include "provider/replacement/search/census.h"

#include "absl/strings/str_cat.h"
#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

// It asks OKE to reboot the node or to replace its boot volume.
constexpr char kNodeOperationLabel[] = "oke.oraclecloud.com/node_operation";

std::optional<double> PriceOf(const GroupMachine& match, const PriceList& prices) {
  const MachineView& machine = *match.machine;
  const absl::StatusOr<double> price = machine.type && match.group->IsUnlikeNewOnes(machine)
                                           ? HourlyPrice(*machine.type, prices)
                                           : match.group->profile->hourly_price;
  return price.ok() ? std::optional(*price) : std::nullopt;
}

// The cause is then likely to be elsewhere. One is always allowed.
bool IsOverAFifth(int some, const Scope& scope) { return some > 1 && some * 5 > scope.nodes; }

}  // namespace

Census::Census(const SearchInputs& inputs)
    : inputs_(inputs),
      simulation_(inputs.situation.nodes->Nodes(), inputs.workloads,
                  inputs.autoscaler.lowest_priority),
      drain_rules_(*inputs.workloads.budgets, inputs.autoscaler, inputs.situation.wall_now),
      totals_(inputs.situation) {
  for (const auto& group : inputs.situation.fleet.groups) {
    if (const auto& policy = inputs.PolicyOf(*group); policy && !group->gone)
      scopes_[ScopeOf(*group, *policy)].size += group->target;
  }
  const std::vector<MatchedNode>& nodes = inputs.situation.nodes->all;
  for (Simulation::NodeIndex host = 0; host < nodes.size(); ++host) Add(host, nodes[host]);
  for (const Replacement& replacement : inputs.replacements.under_way())
    NoteReplacement(replacement);
  for (const Candidate& candidate : candidates_) {
    // Where many show a fault, closing them all would stop every replacement.
    const bool faulty =
        !candidate.node->gpu_faults.empty() &&
        (!candidate.policy ||
         !IsOverAFifth(scopes_.at(candidate.scope).with_gpu_faults, scopes_.at(candidate.scope)));
    if (candidate.busy || faulty) simulation_.SetOpen(candidate.host, false);
  }
}

void Census::Add(Simulation::NodeIndex host, const MatchedNode& matched) {
  const auto& [node, match] = matched;
  const Situation& situation = inputs_.situation;
  const bool ours = match.machine != nullptr && !match.group->gone &&
                    situation.NodeOf(match.machine->id) == node.get();
  const bool passing =
      node->HasTaint(kDeletionTaint) ||
      (ours && (!match.machine->stays() || situation.arriving.contains(match.machine->id)));
  const int unready = !node->ready && !passing ? 1 : 0;
  ++cluster_.nodes;
  cluster_.unready += unready;
  if (!ours) return;
  by_machine_[match.machine->id.str()] = candidates_.size();
  Candidate& candidate =
      candidates_.emplace_back(Candidate{.host = host,
                                         .node = node.get(),
                                         .match = match,
                                         .policy = inputs_.PolicyOf(*match.group),
                                         .price = PriceOf(match, inputs_.prices),
                                         .pods = simulation_.CountMovableOn(host),
                                         .busy = passing});
  if (node->cordoned && node->labels.contains(kNodeOperationLabel))
    repaired_.insert(match.group->id);
  if (!candidate.policy) return;
  candidate.scope = ScopeOf(*match.group, *candidate.policy);
  Scope& scope = scopes_[candidate.scope];
  ++scope.nodes;
  scope.unready += unready;
  scope.with_gpu_faults += !node->gpu_faults.empty() && !passing ? 1 : 0;
  scope.pods += candidate.pods;
  scope.cost += candidate.price.value_or(1);
}

void Census::NoteReplacement(const Replacement& replacement) {
  const bool undoing = replacement.stage() == Replacement::Stage::kUndoing;
  const auto note = [&](const InstanceId& machine, bool goes) {
    if (!by_machine_.contains(machine.str())) return;
    Candidate& candidate = candidates_[by_machine_.at(machine.str())];
    candidate.busy = true;
    if (!goes || candidate.match.machine->leaving) return;
    NoteChange(candidate.group().id, -1);
    if (!replacement.is_yet_to_buy()) ++departures_[candidate.group().id];
  };
  for (const InstanceId& machine : replacement.fresh()) note(machine, undoing);
  if (undoing) return;
  for (const OldNode& old : replacement.remaining()) note(old.machine, true);
  for (const Purchase& purchase : replacement.proposal().purchases) {
    if (replacement.is_yet_to_buy()) NoteChange(purchase.group, purchase.count);
  }
}

const Candidate* Census::Find(const InstanceId& machine) const {
  const auto found = by_machine_.find(machine.str());
  return found == by_machine_.end() ? nullptr : &candidates_[found->second];
}

int Census::SettledSizeOf(const GroupView& group) const {
  const auto change = changes_.find(group.id);
  return group.target + (change == changes_.end() ? 0 : change->second);
}

int Census::SureSizeOf(const GroupView& group) const {
  const auto departures = departures_.find(group.id);
  return static_cast<int>(std::ranges::count_if(*group.machines, &MachineView::stays)) -
         (departures == departures_.end() ? 0 : departures->second);
}

std::string Census::ObstacleToDeadNode(const Candidate& candidate) const {
  const Scope& scope = candidate.policy ? scopes_.at(candidate.scope) : cluster_;
  if (IsOverAFifth(cluster_.unready, cluster_) || IsOverAFifth(scope.unready, scope))
    return "over a fifth of the nodes are not ready, so the cause is likely to be elsewhere";
  if (!inputs_.autoscaler.scales_down_unready)
    return "the autoscaler has --scale-down-unready-enabled=false";
  for (const Simulation::PodIndex index : simulation_.hosts()[candidate.host].pods) {
    const Pod& pod = simulation_.pod(index);
    if (pod.rules->stays_on_dead_node && !pod.terminating && pod.rules->controller != "DaemonSet" &&
        !pod.rules->requests.empty())
      return absl::StrCat("the pod ", pod.key(), " tolerates a dead node for ever; delete it");
  }
  return "";
}

std::string Census::ObstacleToFaultyNode(const Candidate& candidate) const {
  if (KindOf(candidate.group().pool) == PoolKind::kNodePool &&
      candidate.node->gpu_faults.contains(kOkeGpuFault))
    return "OKE has found the fault itself, and repairs the nodes that a NodeRepairConfig selects";
  const Scope& scope = candidate.policy ? scopes_.at(candidate.scope) : cluster_;
  return IsOverAFifth(scope.with_gpu_faults, scope)
             ? "over a fifth of the nodes show GPU faults, so the cause is likely to be elsewhere"
             : "";
}

std::string Census::ObstacleTo(const Candidate& candidate, Cause cause) const {
  const Node& node = *candidate.node;
  if (candidate.group().limits.paused) return "its pool is paused";
  if (candidate.group().profile->options.zero_or_max.value_or(false))
    return "its pool comes and goes only whole";
  if (!inputs_.autoscaler.scales_down) return "the autoscaler has --scale-down-enabled=false";
  if (node.cordoned) return "it is cordoned";
  if (node.annotations.Get(kScaleDownDisabled) == "true")
    return "it is annotated scale-down-disabled";
  if (cause == Cause::kUnhealthy) return ObstacleToDeadNode(candidate);
  // Its pods would never finish, and the drain would hold up all others.
  if (!node.ready) return "it is not ready, so it cannot be drained";
  if (cause == Cause::kUnhealthyGpu) {
    if (std::string obstacle = ObstacleToFaultyNode(candidate); !obstacle.empty()) return obstacle;
  }
  for (const Simulation::PodIndex index : simulation_.MovablePodsOn(candidate.host)) {
    const Pod& pod = simulation_.pod(index);
    if (std::string obstacle = drain_rules_.ObstacleIn(pod); !obstacle.empty()) return obstacle;
  }
  return UncheckedOn(candidate);
}

std::string Census::UncheckedOn(const Candidate& candidate) const {
  for (const Simulation::PodIndex index : simulation_.MovablePodsOn(candidate.host)) {
    const Pod& pod = simulation_.pod(index);
    const std::string claim = simulation_.UnboundClaimOf(pod);
    if (!claim.empty() || !pod.rules->unchecked.empty())
      return absl::StrCat("where else the pod ", pod.key(), " can run is not known, since it has ",
                          claim.empty() ? pod.rules->unchecked : "the unbound claim " + claim);
  }
  return "";
}

Simulation::DrainOptions Census::DrainOptionsFor(const Candidate& candidate) const {
  const FamilySizes& families = inputs_.situation.fleet.families;
  const auto family = families.find(candidate.group().family);
  return {.any_architecture = family != families.end() && family->second.multi_arch};
}

}  // namespace provider
