// The settings of pool families and of moving back, and the tags that mark a member's pool. Value
// types and pure functions.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "provider/model/description.h"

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

  bool operator==(const FamilySpec&) const = default;
};

// Pools among which a node may be replaced by a cheaper one.
struct MoveBackSpec {
  // Either this, or the pools' OCIDs and names.
  std::string family;
  std::vector<std::string> pools;
  // As a share of the dearer node's price.
  double least_saving = 0.1;
  absl::Duration wait_after_shortage = absl::Minutes(30);
  absl::Duration timeout = absl::Minutes(45);
};

// Mistakes are recorded in the file's status.
std::vector<FamilySpec> ReadFamilies(const Yaml& list);
std::vector<MoveBackSpec> ReadMoveBack(const Yaml& list, const std::vector<FamilySpec>& families);

// The fewest that it can have, before OCI has said which of its combinations exist.
size_t CombinationsOf(const FamilySpec& family);
absl::Status CheckMemberCount(size_t members, int bound);
// A warning for each pool under moveBack that is none of these.
std::vector<std::string> UnknownAlternatives(const std::vector<MoveBackSpec>& specs,
                                             const std::vector<PoolSummary>& pools);
}  // namespace provider
