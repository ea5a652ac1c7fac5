// A node group with the real snapshot and node registry around it, and no threads or OCI.
// Not thread-safe.
#pragma once

#include <map>
#include <string>

#include "provider/fleet/registry/node_registry.h"
#include "provider/groups/node_group.h"

namespace provider {

// Owns what a NodeRef borrows.
struct TestNode {
  static TestNode Unregistered(const std::string& id) {
    return {id, id, {{"k8s.io/cluster-autoscaler/fake-node-reason", "unregistered"}}};
  }
  NodeRef Ref() const {
    return {provider_id, name, [](const char*) { return nullptr; }, NodeRef::In(annotations)};
  }

  std::string provider_id;
  std::string name;
  std::map<std::string, std::string> annotations;
};

class LoneGroup : private Snapshot, private NodeRegistry, public NodeGroup {
 public:
  static constexpr char kPool[] = "ocid1.instancepool.oc1.iad.p";

  LoneGroup(const std::string& run, bool retry_tokens, SizeRange limits)
      : NodeRegistry(static_cast<const Snapshot&>(*this)),
        NodeGroup({GroupId(kPool),
                   run,
                   {},
                   retry_tokens,
                   LookupFor(GroupId(kPool), PoolKind::kInstancePool)},
                  limits) {}

  // As NodeGroupNodes answers.
  std::vector<InstanceView> Instances(absl::Time now) {
    return NodeRegistry::Instances(*Publish(now), now);
  }
  // As NodeGroupForNode does for each.
  void AskAbout(const std::vector<TestNode>& nodes, absl::Time now) {
    Publish(now);
    for (const TestNode& node : nodes) Identify(node.Ref(), now);
  }
  absl::StatusOr<std::vector<Deletion>> Resolve(const TestNode& node, absl::Time now) {
    Publish(now);
    return ToDeletions(GroupId(kPool), {node.Ref()}, now);
  }

 private:
  std::shared_ptr<const GroupView> Publish(absl::Time now) {
    Snapshot::Publish({.id = GroupId(kPool),
                       .pool = PoolId(kPool),
                       .slots = ListSlots(),
                       .machines = std::make_shared<std::vector<MachineView>>(Machines(now))});
    return Group(GroupId(kPool));
  }
};

}  // namespace provider
