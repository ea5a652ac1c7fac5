#include "provider/nodes/node_patch.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "provider/gpu/inventory.h"
#include "provider/templates/node_labels.h"

namespace provider {
namespace {

using ocisdk::JsonQuote;

constexpr char kTerminationTaint[] =
    "ignore-taint.cluster-autoscaler.kubernetes.io/oke-impending-node-termination";
constexpr char kInstanceId[] = "oci.oraclecloud.com/instance-id";
constexpr char kDoNotDisrupt[] = "tensor-fusion.ai/do-not-disrupt";
constexpr char kScaleDownDisabled[] = "cluster-autoscaler.kubernetes.io/scale-down-disabled";
constexpr char kOwnsTaint[] = "oci-autoscaler/set-termination-taint";
constexpr char kOwnsScaleDown[] = "oci-autoscaler/set-scale-down-disabled";
// Holds the totals that we last wrote.
constexpr char kOwnsTotals[] = "oci-autoscaler/set-hami-totals";

// Values are JSON text; "null" removes a key.
using Fields = std::map<std::string, std::string>;

std::string Object(const Fields& fields) {
  const auto member = [](std::string* out, const auto& field) {
    absl::StrAppend(out, JsonQuote(field.first), ":", field.second);
  };
  return absl::StrCat("{", absl::StrJoin(fields, ",", member), "}");
}

std::string Patch(const KubeNode& node, const Fields& labels, const Fields& annotations,
                  const char* section, const Fields& fields) {
  const Fields metadata = {{"resourceVersion", JsonQuote(node.resource_version)},
                           {"labels", Object(labels)},
                           {"annotations", Object(annotations)}};
  return Object({{"metadata", Object(metadata)}, {section, Object(fields)}});
}

void Identify(const KubeNode& node, const MachineKeys& machine, const GroupView& group,
              Fields& labels, Fields& annotations) {
  annotations[kInstanceId] = JsonQuote(machine.instance.str());
  annotations["oci.oraclecloud.com/compartment-id"] = JsonQuote(group.compartment.str());
  annotations[KindOf(group.id) == PoolKind::kNodePool ? "oci.oraclecloud.com/node-pool-id"
                                                      : "oci.oraclecloud.com/instancepool-id"] =
      JsonQuote(group.id.str());

  Labels topology = {{"topology.kubernetes.io/zone", ZoneOf(machine.availability_domain)},
                     {"oci.oraclecloud.com/fault-domain", machine.fault_domain}};
  for (const char* key : {"topology.kubernetes.io/region", "node.kubernetes.io/instance-type"}) {
    if (group.profile->node.ok() && group.profile->node->labels.contains(key))
      topology[key] = group.profile->node->labels.at(key);
  }
  for (const auto& [key, value] : topology) {
    if (!value.empty() && !node.labels.contains(key) && CheckLabel(key, value).ok())
      labels[key] = JsonQuote(value);
  }
}

void MarkTermination(const KubeNode& node, bool leaving, Fields& annotations, Fields& spec) {
  if (leaving == node.annotations.contains(kOwnsTaint)) return;
  std::vector<std::string> taints;
  for (const auto& [key, json] : node.taints) {
    if (key != kTerminationTaint) taints.push_back(json);
  }
  if (leaving)
    taints.push_back(
        Object({{"key", JsonQuote(kTerminationTaint)}, {"effect", JsonQuote("NoSchedule")}}));
  spec["taints"] = absl::StrCat("[", absl::StrJoin(taints, ","), "]");
  annotations[kOwnsTaint] = leaving ? JsonQuote("true") : "null";
}

// What to set both scale-down annotations to, or null to leave them.
const char* ScaleDownChange(const std::string* do_not_disrupt, bool annotated, bool ours) {
  if (do_not_disrupt != nullptr && *do_not_disrupt == "true")
    return annotated ? nullptr : R"("true")";
  return ours ? "null" : nullptr;
}

}  // namespace

KubeNode KubeNode::From(const ocisdk::Json& json) {
  KubeNode node{.resource_version = json["metadata"]["resourceVersion"].Required().String(),
                .provider_id = json["spec"]["providerID"].String(),
                .labels = json["metadata"]["labels"].StringMap(),
                .annotations = json["metadata"]["annotations"].StringMap(),
                .capacity = json["status"]["capacity"].StringMap()};
  for (const ocisdk::Json& taint : json["spec"]["taints"].Items())
    node.taints.emplace_back(taint["key"].String(), taint.Serialize());
  for (const ocisdk::Json& address : json["status"]["addresses"].Items())
    node.addresses.push_back(address["address"].String());
  for (const ocisdk::Json& condition : json["status"]["conditions"].Items()) {
    node.ready |= condition["type"].String() == "Ready" && condition["status"].String() == "True";
  }
  return node;
}

bool LacksMarks(const NodeRef& node, const MachineKeys& machine) {
  const auto has = [&](const char* key) { return node.annotation(key) != nullptr; };
  return node.provider_id.empty() || (MayBeSelfManaged(node.provider_id) && !has(kInstanceId)) ||
         machine.leaving != has(kOwnsTaint) ||
         ScaleDownChange(node.label(kDoNotDisrupt), has(kScaleDownDisabled), has(kOwnsScaleDown)) !=
             nullptr;
}

bool HasOurTaint(const NodeRef& node) { return node.annotation(kOwnsTaint) != nullptr; }

std::string UntaintPatch(const KubeNode& node) {
  Fields annotations;
  Fields spec;
  MarkTermination(node, false, annotations, spec);
  return annotations.empty() ? "" : Patch(node, {}, annotations, "spec", spec);
}

std::string MarksPatch(const KubeNode& node, const MachineKeys& machine, const GroupView& group) {
  Fields labels;
  Fields annotations;
  Fields spec;
  if (node.provider_id.empty() ||
      (MayBeSelfManaged(node.provider_id) && !node.annotations.contains(kInstanceId)))
    Identify(node, machine, group, labels, annotations);
  if (node.provider_id.empty()) spec["providerID"] = JsonQuote("oci://" + machine.instance.str());
  MarkTermination(node, machine.leaving, annotations, spec);
  const std::string* label =
      node.labels.contains(kDoNotDisrupt) ? &node.labels.at(kDoNotDisrupt) : nullptr;
  if (const char* value = ScaleDownChange(label, node.annotations.contains(kScaleDownDisabled),
                                          node.annotations.contains(kOwnsScaleDown))) {
    annotations[kScaleDownDisabled] = annotations[kOwnsScaleDown] = value;
  }
  return annotations.empty() ? "" : Patch(node, labels, annotations, "spec", spec);
}

absl::StatusOr<std::string> TotalsPatch(const KubeNode& node, const GroupView& group) {
  const GpuSettings& gpu = group.profile->gpu;
  std::map<std::string, std::string> known =
      group.profile->node.value_or(NodeTemplate()).annotations;
  Overlay(known, node.annotations);
  if (!gpu.Flag("publish") || !known.contains(kNvidiaInventory)) return "";
  ASSIGN_OR_RETURN(const auto cards, ParseInventory(known.at(kNvidiaInventory)));
  Labels written;
  if (node.annotations.contains(kOwnsTotals))
    written = ParsePairs(node.annotations.at(kOwnsTotals)).value_or(Labels());
  const auto amount_in = [](const Labels& amounts, const std::string& name) {
    return Quantity::Parse(amounts.contains(name) ? amounts.at(name) : "0").value_or(Quantity());
  };
  Fields totals;
  for (const auto& [name, total] : InventoryTotals(cards, gpu.Count("memoryFactor", 1))) {
    // An amount that we did not write is the mock device plugin's. A kubelet that registers again
    // zeroes ours.
    const Quantity current = amount_in(node.capacity, name);
    if (current == total || (current != Quantity() && current != amount_in(written, name)))
      continue;
    totals[name] = JsonQuote(written[name] = total.Format(name));
  }
  if (totals.empty()) return "";
  return Patch(node, {},
               {{kOwnsTotals, JsonQuote(absl::StrJoin(written, ",", absl::PairFormatter("=")))}},
               "status", {{"capacity", Object(totals)}, {"allocatable", Object(totals)}});
}

}  // namespace provider
