// Which of our machines or slots a Node stands for. Thread-safe.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "provider/groups/snapshot.h"

namespace provider {

// Four times what Kubernetes allows a name. A Node with a longer name or provider id is none of
// ours.
inline constexpr size_t kLongestNodeId = 1024;

// A Node as the autoscaler presents it. It borrows from the request.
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

  absl::string_view provider_id;
  absl::string_view name;
  Lookup label;
  Lookup annotation;
};

// kScaleDown for a real Node; otherwise why the autoscaler made this one up.
Victim::Reason ReasonFor(const NodeRef& node);

// The provider id is empty, or holds only a host name.
bool MayBeSelfManaged(absl::string_view provider_id);

struct NodeMatch {
  // Empty if the Node is none of ours, or might be more than one.
  PoolId pool;
  // Its instance is empty for a slot.
  MachineKeys machine;
  // For a Node that did not match: pools in which its machine may nevertheless be.
  std::vector<PoolId> suspects;
};

NodeMatch MatchNode(const NodeRef& node, const Snapshot& snapshot);

}  // namespace provider
