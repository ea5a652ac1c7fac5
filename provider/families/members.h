// A family's members and its base. A member is one combination of
// shape, size, domain and capacity type. Value types and pure functions.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "provider/templates/profile.h"

namespace provider {

// What OCI says.
struct FamilyFacts {
  ocisdk::WholeNodePool base;
  // By availability domain: the base's and the family's.
  std::map<std::string, std::vector<ocisdk::Shape>> shapes;
  // A placement of the base whose subnet serves every domain.
  std::optional<size_t> regional_placement;
  absl::StatusOr<std::vector<ocisdk::NodeImage>> oke_images = std::vector<ocisdk::NodeImage>();
  // OCI refused to tell some of the above.
  bool incomplete = false;
};

struct MemberSpec {
  // As its settings and its template are to see it. It has no OCID, and its name is the member's
  // id.
  PoolSummary summary;
  PoolDescription description;
  // For CreateNodePool. It holds user data: never log it.
  std::string request;
  ocisdk::PoolId base;
  Revision base_revision;
  // Of the request.
  Revision revision;
  // By a value of kCopyTag other than its own, whether a pool that carries it has this revision.
  std::map<std::string, bool> other_copies;
  // See NamedPools. Never null.
  std::shared_ptr<const std::set<ocisdk::PoolId>> named =
      std::make_shared<std::set<ocisdk::PoolId>>();

  const std::string& id() const { return summary.name; }
  // The value of its pool's kCopyTag.
  const std::string& copy() const { return summary.tags.at(kCopyTag); }
  bool Accepts(const std::string& tag) const {
    return tag == copy() || (other_copies.contains(tag) && other_copies.at(tag));
  }
  // Its own hash is enough, so a pool is found whatever has become of its other tag.
  bool IsTaggedOn(const PoolSummary& pool) const;
  // It is tagged as this member's, and only a read can tell whether it makes such nodes.
  bool IsYetToCompare(const PoolSummary& pool) const;
};

// Fails unless the pool can be copied.
absl::Status CheckBase(const ocisdk::NodePool& base);
PoolSummary SummaryOfBase(const ocisdk::NodePool& base);
std::string DigestOf(const std::string& text);
// The family's availability domains, as OCI spells them. The base must have passed CheckBase.
std::vector<std::string> DomainsOf(const FamilySpec& family, const ocisdk::NodePool& base);

// The one that makes such nodes, unless the settings name it. Of twins, it is the larger. Empty if
// there is none.
ocisdk::PoolId FindPoolOf(const MemberSpec& member, const std::vector<PoolSummary>& listing);

}  // namespace provider
