// Which groups there should be. Each pool that the settings name or discover is one, and so is each
// member of a family: with requirements, each that is standing, in use or on the short list. So is
// each retired pool that still has machines: one that carries a member's tag and is not its pool,
// because the base has changed, the member has left the settings, or it is a twin. Value types and
// a pure function.
#pragma once

#include "provider/families/listed_pools.h"
#include "provider/families/resolved_family.h"
#include "provider/model/group_id.h"

namespace provider {

struct FamilyStatus {
  std::string name;
  // Only its OCID is known until it has been read.
  PoolSummary base;
  int max = 0;
  int size = 0;
  // Of the last attempt to resolve it. Empty until that has ended and its pools have been listed.
  std::optional<absl::Status> outcome;
  // No member has them, and yet they are not known to be outdated.
  std::set<PoolId> pools_in_doubt;
  // Resolving it again would settle some of those.
  bool to_compare = false;
  // See FamilySize.
  std::string architecture;
};

struct FleetFacts {
  struct Family {
    // The last that could be resolved, if any.
    std::shared_ptr<const ResolvedFamily> resolved;
    std::optional<absl::Status> outcome;
    // The base's. Empty until that has been read.
    ocisdk::CompartmentId compartment;
  };
  struct Group {
    // Null unless it is a member.
    std::shared_ptr<const MemberSpec> member;
    PoolId pool;
    int target = 0;
    bool has_machines = false;
    // See PoolSummary. Unlike a deleted pool, it may recover.
    bool broken = false;
  };

  ListedPools listed;
  // By name.
  std::map<std::string, Family> families;
  // Those that there are now.
  std::map<GroupId, Group> groups;
  // Families' pools are looked for only in these.
  std::set<ocisdk::ClusterId> clusters;
  // Members of families with requirements that are wanted, though they may not be in use.
  std::set<GroupId> short_list;
  // Members' pools that are gone, though a listing may go on showing them.
  std::set<PoolId> deleted;
};

struct DesiredGroup {
  // A member's has no OCID until it has a pool.
  PoolSpec spec;
  // Empty unless a family made its pool, or is to.
  std::string family;
  bool retired = false;
  // Null unless it is a member.
  std::shared_ptr<const MemberSpec> member;
  // It is the member that has its id now, and not a successor with another pool.
  bool continues = false;
  // Counts for the family until the pool has been read.
  int listed_size = 0;
};

struct Desired {
  std::map<GroupId, DesiredGroup> groups;
  // In the order of the settings, and without their sizes.
  std::vector<FamilyStatus> families;
  // What must be listed for discovery and for the families.
  std::set<ListScope> scopes;
  // Those of the deleted pools that are still listed. Another may only have been too new to be
  // read.
  std::set<PoolId> deleted;
  // Those of families with requirements that nothing is about to grow.
  std::vector<PoolSummary> empty_pools;
  std::set<std::string> warnings;
};

Desired DesiredGroups(const Settings& settings, const FleetFacts& facts);

}  // namespace provider
