// What a managed Node lacks, and the patch that supplies it. Pure functions.
//
// Each mark that we set comes with an annotation of our own. So after a restart we know what is
// ours to take back, and what someone else set is left alone.
#pragma once

#include <string>

#include "provider/model/group_view.h"
#include "provider/model/node.h"

namespace provider {

// JSON merge patches that hold only if the Node is unchanged. Empty if there is nothing to do.
std::string MarksPatch(const Node& node, const MachineView& machine, const GroupView& group);
// Gives it the annotation and the taint of a replacement, or takes them off if `mark` is empty.
std::string ReplacementPatch(const Node& node, const std::string& mark);
// Only takes our taint back, for a Node that is otherwise not ours to touch.
std::string UntaintPatch(const Node& node);
// Records the revision of a node pool's machine, of which OKE keeps only a part. Empty if it is
// unknown, or if the Node's labels contradict it.
std::string StampPatch(const Node& node, const MachineView& machine, const GroupView& group);
// For the status subresource. Until the Node has an inventory, the template's stands in: the
// autoscaler would buy another machine if it saw this one ready without totals.
absl::StatusOr<std::string> TotalsPatch(const Node& node, const GroupView& group);

// These two take back all that was set, but for what identifies the machine. The first is of the
// Node's status.
std::string TotalsRemovalPatch(const Node& node);
std::string MarksRemovalPatch(const Node& node);

}  // namespace provider
