// The settings of pool families, and the tags that mark a member's pool. Value types and pure
// functions.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "provider/config/requirements.h"
#include "provider/model/description.h"
#include "provider/model/kube/labels.h"
#include "provider/model/usage.h"

namespace provider {

class Yaml;

// Its value is the member's id: the family's name, a dot, and more.
inline constexpr char kMemberTag[] = "oci-autoscaler-member";
// Its value is a version, a colon, and a hash of all that the pool's nodes were to be.
inline constexpr char kCopyTag[] = "oci-autoscaler-copy";

// Someone may have edited or removed one of the two.
inline bool IsOfAFamily(const PoolSummary& pool) {
  return pool.tags.contains(kMemberTag) || pool.tags.contains(kCopyTag);
}

// Of the families with requirements, the autoscaler is shown at most this many members that are not
// in use. Some of those stand on the list for good, and the rest are chosen for the pods.
inline constexpr size_t kMostListedMembers = 40;
inline constexpr size_t kMostStandingMembers = 24;

// Empty for a pool that no family made.
std::string FamilyOf(const PoolSummary& pool);

// An empty list stands for what the base has.
struct FamilySpec {
  std::string name;
  ocisdk::PoolId base;
  // Nodes, over all members.
  int max = 0;
  std::vector<std::string> shapes;
  std::vector<ocisdk::ShapeConfig> sizes;
  // As the user wrote them.
  std::vector<std::string> domains;
  // For each capacity type.
  std::vector<bool> preemptible;
  // By shape, in lower case.
  std::map<std::string, ocisdk::ImageId> images;
  // A pod that names no architecture can run on any of its members.
  bool multi_arch = false;
  // In the place of shapes and sizes.
  std::optional<Requirements> requirements;
  // Only with those.
  absl::Duration prune_after = absl::Hours(1);
  Labels labels;
  Taints taints;
  Usage limits = kUnboundedUsage;

  bool operator==(const FamilySpec&) const = default;
};

// Mistakes are recorded in the file's status.
std::vector<FamilySpec> ReadFamilies(const Yaml& list);

// The fewest that it can have, before OCI has said which of its combinations exist.
size_t CombinationsOf(const FamilySpec& family);
absl::Status CheckMemberCount(size_t members, int bound);

}  // namespace provider
