#include "provider/families/members.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/digest.h"

namespace provider {

bool MemberSpec::IsTaggedOn(const PoolSummary& pool) const {
  const std::string tag = TagOf(pool, kCopyTag);
  return !pool.gone && pool.cluster == summary.cluster && !named->contains(pool.id) &&
         ((!tag.empty() && tag == copy()) || (TagOf(pool, kMemberTag) == id() && Accepts(tag)));
}

bool MemberSpec::IsYetToCompare(const PoolSummary& pool) const {
  const std::string tag = TagOf(pool, kCopyTag);
  return TagOf(pool, kMemberTag) == id() && !pool.gone && pool.cluster == summary.cluster &&
         !tag.empty() && tag != copy() && !other_copies.contains(tag) && !named->contains(pool.id);
}

absl::Status CheckBase(const ocisdk::NodePool& base) {
  if (Summarize(base).gone)
    return absl::FailedPreconditionError(
        absl::StrCat("the base ", base.id.str(), " has been deleted"));
  if (base.placements.empty() || base.image.empty())
    return absl::FailedPreconditionError(
        absl::StrCat("the base ", base.id.str(),
                     " names no placement or no image's OCID, so it cannot be copied"));
  return absl::OkStatus();
}

PoolSummary SummaryOfBase(const ocisdk::NodePool& base) {
  return {base.id, base.compartment, base.cluster, base.name, base.tags};
}

std::string DigestOf(const std::string& text) {
  return absl::BytesToHexString(base::Sha256(text).substr(0, 12));
}

std::vector<std::string> DomainsOf(const FamilySpec& family, const ocisdk::NodePool& base) {
  std::vector<std::string> domains;
  // A region's domains differ only in their last digit.
  for (const std::string& wanted : family.domains)
    domains.emplace_back(base.placements[0].availability_domain).back() = wanted.back();
  if (!domains.empty()) return domains;
  for (const ocisdk::Placement& placement : base.placements)
    domains.push_back(placement.availability_domain);
  return domains;
}

ocisdk::PoolId FindPoolOf(const MemberSpec& member, const std::vector<PoolSummary>& listing) {
  const PoolSummary* best = nullptr;
  for (const PoolSummary& pool : listing) {
    if (pool.broken || !member.IsTaggedOn(pool)) continue;
    if (best == nullptr || std::tie(pool.size, pool.id) > std::tie(best->size, best->id))
      best = &pool;
  }
  return best != nullptr ? best->id : ocisdk::PoolId();
}

}  // namespace provider
