// A Node as the autoscaler sends it. It borrows from the request, and is not thread-safe. The
// functions are pure.
#pragma once

#include <functional>
#include <string>

#include "absl/strings/string_view.h"
#include "provider/model/action.h"
#include "provider/model/kube/labels.h"

namespace provider {

// Four times what Kubernetes allows a name. A Node with a longer name or provider id is none of
// ours.
inline constexpr size_t kLongestNodeId = 1024;

// An annotation of ours: the machine's revision, a space, and its OCID, since a Node can pass to
// another machine.
inline constexpr char kRevisionStamp[] = "oci-autoscaler/revision";

struct NodeRef {
  // Null if the key is absent.
  using Lookup = std::function<const std::string*(const char* key)>;

  template <typename Map>
  static Lookup In(const Map& map) {
    return [&map](const char* key) {
      const auto found = map.find(key);
      return found == map.end() ? nullptr : &found->second;
    };
  }

  bool oversized() const {
    return provider_id.size() > kLongestNodeId || name.size() > kLongestNodeId;
  }

  absl::string_view provider_id;
  absl::string_view name;
  Lookup label;
  Lookup annotation;
};

// kScaleDown for a real Node; otherwise why the autoscaler made this one up.
DeleteReason ReasonFor(const NodeRef& node);

// The autoscaler's copy of a template, for a node that is still to come. It may have the provider
// id of the Node that it was copied from.
bool IsPlaceholder(const NodeRef& node);
// It exists in the cluster.
bool IsReal(const NodeRef& node);

// What a provider id holds. An empty one stands for the Node's host name.
enum class IdKind { kOcid, kHostName, kOtherCloud, kUnknown };
IdKind KindOfId(absl::string_view provider_id);
// Such an id does not rule out any machine.
inline bool MayBeAnyMachine(IdKind kind) {
  return kind == IdKind::kHostName || kind == IdKind::kUnknown;
}
// Empty if the provider id holds none.
absl::string_view OcidIn(absl::string_view provider_id);
// In lower case: the one in the provider id, or else the Node's name.
std::string HostNameOf(const NodeRef& node);

// False for a Node without even a kubelet's labels, which shows nothing.
bool LacksAnyOf(const NodeRef& node, const Labels& labels);
// Unknown unless the stamp is about that machine.
Revision StampOn(const NodeRef& node, const InstanceId& machine);

}  // namespace provider
