#include "provider/model/node_ref.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "provider/model/node_template.h"

namespace provider {

IdKind KindOfId(absl::string_view provider_id) {
  if (!OcidIn(provider_id).empty()) return IdKind::kOcid;
  const auto has = [&](const char* scheme) { return absl::StartsWith(provider_id, scheme); };
  if (provider_id.empty() || has("k3s://") || has("rke2://")) return IdKind::kHostName;
  return has("aws://") || has("azure://") || has("gce://") ? IdKind::kOtherCloud : IdKind::kUnknown;
}

absl::string_view OcidIn(absl::string_view provider_id) {
  const absl::string_view ocid = absl::StripPrefix(provider_id, "oci://");
  return absl::StartsWith(ocid, "ocid1.") ? ocid : "";
}

std::string HostNameOf(const NodeRef& node) {
  const absl::string_view id = node.provider_id;
  return absl::AsciiStrToLower(
      !id.empty() && KindOfId(id) == IdKind::kHostName ? id.substr(id.find("//") + 2) : node.name);
}

DeleteReason ReasonFor(const NodeRef& node) {
  const std::string* reason = node.annotation("k8s.io/cluster-autoscaler/fake-node-reason");
  if (reason == nullptr) return DeleteReason::kScaleDown;
  return reason->empty() ? DeleteReason::kWholeGroup : DeleteReason::kUnregistered;
}

bool IsPlaceholder(const NodeRef& node) { return absl::StartsWith(node.name, kTemplateNamePrefix); }

bool IsReal(const NodeRef& node) {
  return !node.oversized() && !IsPlaceholder(node) && ReasonFor(node) == DeleteReason::kScaleDown;
}

bool LacksAnyOf(const NodeRef& node, const Labels& labels) {
  const auto lacks = [&](const auto& label) {
    const std::string* value = node.label(label.first.c_str());
    return value == nullptr || *value != label.second;
  };
  return std::ranges::any_of(labels, lacks) && node.label("kubernetes.io/hostname") != nullptr;
}

Revision StampOn(const NodeRef& node, const InstanceId& machine) {
  const std::string* stamp = node.annotation(kRevisionStamp);
  if (stamp == nullptr) return {};
  const std::pair<absl::string_view, absl::string_view> parts = absl::StrSplit(*stamp, ' ');
  return parts.second == machine.str() ? Revision::Parse(parts.first) : Revision();
}

}  // namespace provider
