#include "provider/families/roll.h"

#include <algorithm>
#include <utility>

#include "provider/model/observation.h"
#include "provider/oci/outcome_of.h"

namespace provider {

const std::shared_ptr<FamilySize>& FamilyRoll::SizeOf(const std::string& family) {
  std::shared_ptr<FamilySize>& size = sizes_[family];
  if (!size) size = std::make_shared<FamilySize>(base::Printable(family));
  return size;
}

void FamilyRoll::Configure(const Settings& settings) {
  most_members_ = settings.max_family_members;
  std::vector<Family> before = std::exchange(families_, {});
  for (const FamilySpec& spec : settings.families) {
    const auto kept =
        std::ranges::find_if(before, [&](const Family& old) { return old.spec.name == spec.name; });
    families_.push_back(kept != before.end() ? *kept : Family());
    families_.back().spec = spec;
    SizeOf(spec.name)->SetMax(spec.max);
  }
}

void FamilyRoll::OnPlan(const std::string& family,
                        const absl::StatusOr<std::shared_ptr<const ResolvedFamily>>& plan) {
  for (Family& one : families_) {
    if (one.spec.name != family) continue;
    one.outcome = plan.status();
    // But not the plan of a base that the settings no longer name.
    if (plan.ok() || (one.plan && one.plan->base.id != one.spec.base))
      one.plan = plan.value_or(nullptr);
  }
}

void FamilyRoll::OnPoolDeleted(const std::string& member) {
  if (const auto old = members_.extract(member)) deleted_.insert(old.mapped()->pool());
}

Assignment FamilyRoll::AssignMember(const Family& family, const MemberSpec& plan,
                                    const std::vector<PoolSummary>& listing) {
  const std::shared_ptr<const MemberSpec> shared(family.plan, &plan);
  std::shared_ptr<FamilyMember>& member = members_[plan.id()];
  if (!member || member->plan()->copy() != plan.copy())
    member = std::make_shared<FamilyMember>(shared);
  Assignment assignment{
      .spec = {.max = family.spec.max}, .family = SizeOf(family.spec.name), .member = member};
  if (const auto last = member->plan(); last != shared) {
    assignment.changed = *last != plan;
    member->SetPlan(shared);
  }
  if (member->pool().empty()) {
    const PoolId found = FindPoolOf(plan, listing);
    member->Adopt(found);
    assignment.changed |= !found.empty();
  }
  assignment.spec.id = member->pool();
  const auto listed = std::ranges::find(listing, assignment.spec.id, &PoolSummary::id);
  if (listed != listing.end()) assignment.listed_size = listed->size;
  return assignment;
}

bool FamilyRoll::IsUndecided(const PoolSummary& pool) const {
  return std::ranges::any_of(families_, [&](const Family& family) {
    if (family.spec.name != FamilyOf(pool)) return false;
    return family.plan ? !family.listed : !family.outcome || OutcomeOf(*family.outcome).transient();
  });
}

std::vector<Assignment> FamilyRoll::Assign(const Listings& listings, const std::set<PoolId>& busy) {
  places_.clear();
  for (const Family& family : families_) {
    if (family.plan) clusters_.insert(family.plan->base.cluster);
  }
  std::vector<PoolSummary> tagged;
  const std::set<PoolId> deleted = std::exchange(deleted_, {});
  for (const auto& [place, listing] : listings) {
    for (const PoolSummary& pool : listing) {
      if (place.first != PoolKind::kNodePool || pool.gone || !pool.tags.contains(kMemberTag) ||
          !clusters_.contains(pool.cluster))
        continue;
      // Once no listing shows it, it is forgotten: it may only have been too new to be read.
      if (deleted.contains(pool.id)) {
        deleted_.insert(pool.id);
        continue;
      }
      tagged.push_back(pool);
      places_.insert(place);
    }
  }

  std::vector<Assignment> assignments;
  std::set<std::string> ids;
  for (Family& family : families_) {
    if (!family.plan) continue;
    // Before its pools have been listed, an empty member might be a lie.
    family.listed = listings.contains(
        *places_.emplace(PoolKind::kNodePool, family.plan->base.compartment).first);
    family.refusal = CheckMemberCount(ids.size() + family.plan->members.size(), most_members_);
    if (!family.listed || !family.refusal.ok()) continue;
    for (const MemberSpec& plan : family.plan->members) {
      assignments.push_back(AssignMember(family, plan, tagged));
      ids.insert(plan.id());
    }
  }
  std::erase_if(members_, [&](const auto& member) { return !ids.contains(member.first); });

  for (const PoolSummary& pool : tagged) {
    const auto member = members_.find(pool.tags.at(kMemberTag));
    if ((member != members_.end() && member->second->pool() == pool.id) || IsUndecided(pool))
      continue;
    if (pool.size == 0 && !busy.contains(pool.id)) continue;
    Assignment& retired = assignments.emplace_back();
    retired.spec.id = pool.id;
    retired.family = SizeOf(FamilyOf(pool));
    retired.listed_size = pool.size;
  }
  return assignments;
}

std::vector<FamilyStatus> FamilyRoll::Status() const {
  std::vector<FamilyStatus> all;
  for (const Family& family : families_) {
    FamilyStatus status{family.spec.name,
                        family.plan ? family.plan->base : PoolSummary{family.spec.base},
                        family.spec.max, sizes_.at(family.spec.name)->size(), family.outcome};
    if (status.outcome && status.outcome->ok())
      status.outcome = family.listed ? std::optional(family.refusal) : std::nullopt;
    all.push_back(std::move(status));
  }
  return all;
}

std::set<std::string> FamilyRoll::Warnings() const {
  std::set<std::string> warnings;
  for (const Family& family : families_) {
    if (family.plan) warnings.insert(family.plan->left_out.begin(), family.plan->left_out.end());
  }
  return warnings;
}

}  // namespace provider
