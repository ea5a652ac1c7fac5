#include "provider/cluster/node_patch.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "base/json_text.h"
#include "base/status.h"
#include "provider/gpu/inventory.h"
#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

using base::JsonText;

constexpr char kTerminationTaint[] =
    "ignore-taint.cluster-autoscaler.kubernetes.io/oke-impending-node-termination";
constexpr char kInstanceId[] = "oci.oraclecloud.com/instance-id";
constexpr char kDoNotDisrupt[] = "tensor-fusion.ai/do-not-disrupt";
constexpr char kOwnsTaint[] = "oci-autoscaler/set-termination-taint";
constexpr char kOwnsScaleDown[] = "oci-autoscaler/set-scale-down-disabled";
// Holds the totals that we last wrote.
constexpr char kOwnsTotals[] = "oci-autoscaler/set-hami-totals";

// Null removes a key.
using Fields = std::map<std::string, JsonText>;

std::string Patch(const Node& node, const Fields& labels, const Fields& annotations,
                  const char* section, const Fields& fields) {
  const Fields metadata = {
      {"resourceVersion", node.resource_version}, {"labels", labels}, {"annotations", annotations}};
  return JsonText::Object({{"metadata", metadata}, {section, fields}}).str();
}

void Identify(const Node& node, const MachineView& machine, const GroupView& group, Fields& labels,
              Fields& annotations) {
  annotations[kInstanceId] = machine.id.str();
  annotations["oci.oraclecloud.com/compartment-id"] = group.compartment.str();
  annotations[KindOf(group.pool) == PoolKind::kNodePool ? "oci.oraclecloud.com/node-pool-id"
                                                        : "oci.oraclecloud.com/instancepool-id"] =
      group.pool.str();

  Labels topology = {{kZoneLabel, ZoneOf(machine.availability_domain.str())},
                     {kFaultDomainLabel, machine.fault_domain.str()}};
  for (const char* key : {"topology.kubernetes.io/region", kInstanceTypeLabel}) {
    if (group.profile->node.ok() && group.profile->node->labels.contains(key))
      topology[key] = group.profile->node->labels.at(key);
  }
  for (const auto& [key, value] : topology) {
    if (!value.empty() && !node.labels.contains(key) && CheckLabel(key, value).ok())
      labels[key] = value;
  }
}

// An outdated machine may be in the pool's former one.
void LabelComputeCluster(const Node& node, const MachineView& machine, const GroupView& group,
                         Fields& labels) {
  const absl::StatusOr<NodeTemplate>& promised = group.profile->node;
  if (promised.ok() && promised->labels.contains(kComputeClusterLabel) &&
      !node.labels.contains(kComputeClusterLabel) && !group.IsUnlikeNewOnes(machine))
    labels[kComputeClusterLabel] = promised->labels.at(kComputeClusterLabel);
}

// A merge patch replaces the whole list.
std::vector<JsonText> TaintsWithout(const Node& node, std::initializer_list<const char*> keys) {
  std::vector<JsonText> taints;
  for (const Node::Taint& taint : node.taints) {
    if (std::ranges::count(keys, taint.key) == 0) taints.push_back(JsonText::Raw(taint.json));
  }
  return taints;
}

void MarkTermination(const Node& node, bool leaving, Fields& annotations, Fields& spec) {
  if (leaving == node.annotations.contains(kOwnsTaint)) return;
  std::vector<JsonText> taints = TaintsWithout(node, {kTerminationTaint});
  if (leaving)
    taints.push_back(JsonText::Object({{"key", kTerminationTaint}, {"effect", "NoSchedule"}}));
  spec["taints"] = taints;
  annotations[kOwnsTaint] = leaving ? JsonText("true") : JsonText();
}

// What to set both scale-down annotations to, if they should change.
std::optional<JsonText> ScaleDownChange(const NodeRef& node) {
  const std::string* do_not_disrupt = node.label(kDoNotDisrupt);
  if (do_not_disrupt != nullptr && *do_not_disrupt == "true") {
    if (node.annotation(kScaleDownDisabled) == nullptr) return JsonText("true");
  } else if (node.annotation(kOwnsScaleDown) != nullptr) {
    return JsonText();
  }
  return std::nullopt;
}

// A Node can outlive its machine, and pass to one that registers under the same name.
bool LacksIdentity(const NodeRef& node, const MachineView& machine) {
  if (!MayBeAnyMachine(KindOfId(node.provider_id))) return false;
  const std::string* marked = node.annotation(kInstanceId);
  return node.provider_id.empty() || marked == nullptr || *marked != machine.id.str();
}

}  // namespace

std::string StampPatch(const Node& node, const MachineView& machine, const GroupView& group) {
  // What was inferred can be inferred again, so a Node from before the start is left alone for now.
  if (KindOf(group.pool) != PoolKind::kNodePool || machine.leaving ||
      StampOn(node.Ref(), machine.id).known() ||
      (machine.revision_inferred && !group.IsUnlikeNewOnes(machine)))
    return "";
  const std::string revision = machine.revision.Format();
  return revision.empty()
             ? ""
             : Patch(node, {}, {{kRevisionStamp, revision + " " + machine.id.str()}}, "spec", {});
}

std::string ReplacementPatch(const Node& node, const std::string& mark) {
  if (node.annotations.Get(kReplacementMark) == mark &&
      node.HasTaint(kReplacementMark) != mark.empty())
    return "";
  std::vector<JsonText> taints = TaintsWithout(node, {kReplacementMark});
  // With NoSchedule a pod would stay pending beside free room, and have a node bought.
  if (!mark.empty())
    taints.push_back(JsonText::Object({{"key", kReplacementMark}, {"effect", "PreferNoSchedule"}}));
  return Patch(node, {}, {{kReplacementMark, mark.empty() ? JsonText() : mark}}, "spec",
               {{"taints", taints}});
}

std::string UntaintPatch(const Node& node) {
  Fields annotations;
  Fields spec;
  MarkTermination(node, false, annotations, spec);
  return annotations.empty() ? "" : Patch(node, {}, annotations, "spec", spec);
}

std::string MarksPatch(const Node& node, const MachineView& machine, const GroupView& group) {
  Fields labels;
  Fields annotations;
  Fields spec;
  if (LacksIdentity(node.Ref(), machine)) Identify(node, machine, group, labels, annotations);
  if (node.provider_id.empty()) spec["providerID"] = "oci://" + machine.id.str();
  // A Node that is Ready after its machine's end may have passed to one that is yet to be matched.
  const bool taken_over = node.ready && machine.state == MachineState::kTerminated &&
                          MayBeAnyMachine(KindOfId(node.provider_id));
  MarkTermination(node, machine.leaving && !taken_over, annotations, spec);
  if (const std::optional<JsonText> value = ScaleDownChange(node.Ref())) {
    annotations[kScaleDownDisabled] = annotations[kOwnsScaleDown] = *value;
  }
  LabelComputeCluster(node, machine, group, labels);
  return annotations.empty() && labels.empty() ? ""
                                               : Patch(node, labels, annotations, "spec", spec);
}

std::string MarksRemovalPatch(const Node& node) {
  Fields annotations;
  Fields spec;
  MarkTermination(node, false, annotations, spec);
  if (node.annotations.contains(kReplacementMark) || node.HasTaint(kReplacementMark)) {
    annotations[kReplacementMark] = {};
    spec["taints"] = TaintsWithout(node, {kReplacementMark, spec.empty() ? "" : kTerminationTaint});
  }
  if (node.annotations.contains(kOwnsScaleDown))
    annotations[kScaleDownDisabled] = annotations[kOwnsScaleDown] = {};
  if (node.annotations.contains(kRevisionStamp)) annotations[kRevisionStamp] = {};
  return annotations.empty() ? "" : Patch(node, {}, annotations, "spec", spec);
}

std::string TotalsRemovalPatch(const Node& node) {
  if (!node.annotations.contains(kOwnsTotals)) return "";
  const Resources capacity = ParseAmounts(node.capacity);
  Fields totals;
  for (const auto& [name, written] :
       ParseAmounts(ParsePairs(node.annotations.Get(kOwnsTotals)).value_or(Labels()))) {
    if (AmountOf(capacity, name) == written) totals[name] = {};
  }
  return Patch(node, {}, {{kOwnsTotals, {}}}, "status",
               {{"capacity", totals}, {"allocatable", totals}});
}

absl::StatusOr<std::string> TotalsPatch(const Node& node, const GroupView& group) {
  const std::optional<int> memory_factor = group.profile->hami_totals;
  if (!memory_factor) return "";
  std::map<std::string, std::string> known =
      group.profile->node.value_or(NodeTemplate()).annotations;
  Overlay(known, node.annotations.ToPlain());
  if (!known.contains(kNvidiaInventory)) return "";
  ASSIGN_OR_RETURN(const auto cards, ParseInventory(known.at(kNvidiaInventory)));
  Labels written;
  if (node.annotations.contains(kOwnsTotals))
    written = ParsePairs(node.annotations.Get(kOwnsTotals)).value_or(Labels());
  const Resources capacity = ParseAmounts(node.capacity);
  const Resources ours = ParseAmounts(written);
  Fields totals;
  for (const auto& [name, total] : InventoryTotals(cards, *memory_factor)) {
    // An amount that we did not write is the mock device plugin's. A kubelet that registers again
    // zeroes ours.
    const Quantity current = AmountOf(capacity, name);
    if (current == total || (current != Quantity() && current != AmountOf(ours, name))) continue;
    totals[name] = written[name] = total.Format(name);
  }
  if (totals.empty()) return "";
  return Patch(node, {}, {{kOwnsTotals, absl::StrJoin(written, ",", absl::PairFormatter("="))}},
               "status", {{"capacity", totals}, {"allocatable", totals}});
}

}  // namespace provider
