// Which groups the families give, from their plans and the listings. Each member is one. So is each
// retired pool that still has machines: one that carries a member's tag and is not its pool,
// because the base has changed, the member has left the settings, or it is a twin. Not thread-safe.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>

#include "provider/config/discovery.h"
#include "provider/families/family_size.h"
#include "provider/oci/family_member.h"

namespace provider {

// What a group is to be.
struct Assignment {
  // A member's has no OCID until it has a pool.
  PoolSpec spec;
  // Null unless it is a member, or a retired pool.
  std::shared_ptr<FamilySize> family;
  std::shared_ptr<FamilyMember> member;
  // Counts for the family until the pool has been read.
  int listed_size = 0;
  // The member has a new plan or pool.
  bool changed = false;

  std::string group() const { return member ? member->plan()->id() : spec.id.str(); }
};

struct FamilyStatus {
  std::string name;
  // Only its OCID is known until it has been read.
  PoolSummary base;
  int max = 0;
  int size = 0;
  // Of the last attempt to plan it. Empty until that has ended and its pools have been listed.
  std::optional<absl::Status> outcome;
};

class FamilyRoll {
 public:
  void Configure(const Settings& settings);
  // After a failure the last plan stays.
  void OnPlan(const std::string& family,
              const absl::StatusOr<std::shared_ptr<const ResolvedFamily>>& plan);
  // The member starts again without one.
  void OnPoolDeleted(const std::string& member);
  // Retired pools are looked for only in the clusters of our bases, and in those given here.
  void AddCluster(const ocisdk::ClusterId& cluster) { clusters_.insert(cluster); }

  // `busy` are pools that may have machines whatever their size.
  std::vector<Assignment> Assign(const Listings& listings, const std::set<ocisdk::PoolId>& busy);

  // These are as of the last Assign.
  const std::set<ListScope>& places() const { return places_; }
  std::vector<FamilyStatus> Status() const;
  std::set<std::string> Warnings() const;

 private:
  struct Family {
    FamilySpec spec;
    std::shared_ptr<const ResolvedFamily> plan;
    std::optional<absl::Status> outcome;
    // Of there being too many members.
    absl::Status refusal;
    bool listed = false;
  };

  const std::shared_ptr<FamilySize>& SizeOf(const std::string& family);
  Assignment AssignMember(const Family& family, const MemberSpec& plan,
                          const std::vector<PoolSummary>& listing);
  // Its family has yet to be read, and may claim it.
  bool IsUndecided(const PoolSummary& pool) const;

  // In the order of the settings.
  std::vector<Family> families_;
  int most_members_ = 0;
  std::map<std::string, std::shared_ptr<FamilySize>> sizes_;
  std::map<std::string, std::shared_ptr<FamilyMember>> members_;
  // A listing may go on showing these.
  std::set<ocisdk::PoolId> deleted_;
  std::set<ocisdk::ClusterId> clusters_;
  std::set<ListScope> places_;
};

}  // namespace provider
