#include "provider/families/desired_groups.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace provider {
namespace {

using MemberSpecs = std::vector<std::shared_ptr<const MemberSpec>>;

class Decider {
 public:
  Decider(const Settings& settings, const FleetFacts& facts) : settings_(settings), facts_(facts) {}

  Desired Run() {
    for (const auto& [id, spec] :
         ChoosePools(settings_, facts_.listed.listings(), desired_.warnings))
      desired_.groups[GroupIdOf(id)].spec = spec;
    for (const DiscoverySpec& spec : settings_.discovery)
      desired_.scopes.emplace(spec.kind, spec.compartment);
    FindTaggedPools();
    for (const FamilySpec& family : settings_.families) AddFamily(family);
    for (const PoolSummary& pool : tagged_) AddUnlessClaimed(pool);
    for (const auto& [id, group] : desired_.groups) {
      if (KindOf(group.spec.id) == PoolKind::kNodePool && group.spec.max > kLargestNodePool)
        desired_.warnings.insert(absl::StrCat("the maximum of ", id.str(), " is ", group.spec.max,
                                              ", and OKE allows a node pool ", kLargestNodePool,
                                              " nodes"));
    }
    return std::move(desired_);
  }

 private:
  void FindTaggedPools() {
    std::set<PoolId> seen;
    const auto consider = [&](const PoolSummary& pool) {
      if (!seen.insert(pool.id).second || pool.gone || !IsOfAFamily(pool) ||
          !facts_.clusters.contains(pool.cluster) || named_.contains(pool.id))
        return;
      if (facts_.deleted.contains(pool.id)) {
        desired_.deleted.insert(pool.id);
        return;
      }
      tagged_.push_back(pool);
      desired_.scopes.emplace(PoolKind::kNodePool, pool.compartment);
    };
    for (const auto& [scope, listing] : facts_.listed.listings()) {
      if (scope.first == PoolKind::kNodePool) std::ranges::for_each(listing, consider);
    }
    for (const auto& [id, expected] : facts_.listed.expected()) consider(expected.pool);
  }

  // Null unless a group of that id is a member, and may keep its pool.
  const FleetFacts::Group* Present(const std::string& id) const {
    const auto found = facts_.groups.find(GroupId(id));
    if (found == facts_.groups.end() || !found->second.member || found->second.broken)
      return nullptr;
    const PoolId& pool = found->second.pool;
    return facts_.deleted.contains(pool) || named_.contains(pool) ? nullptr : &found->second;
  }

  // A pool may change hands before a listing shows its last growth.
  FleetFacts::Group LastKnown(const PoolId& pool) const {
    FleetFacts::Group known;
    for (const auto& [id, group] : facts_.groups) {
      if (!pool.empty() && group.pool == pool) known = group;
    }
    if (const auto listed = std::ranges::find(tagged_, pool, &PoolSummary::id);
        listed != tagged_.end())
      known.target = std::max(known.target, listed->size);
    return known;
  }

  void AddFamily(const FamilySpec& family) {
    auto [resolved, outcome, compartment] = facts_.families.contains(family.name)
                                                ? facts_.families.at(family.name)
                                                : FleetFacts::Family();
    const bool failing = outcome && !outcome->ok();
    if (failing && resolved && resolved->base.id != family.base) resolved = nullptr;
    FamilyStatus& status = desired_.families.emplace_back(FamilyStatus{
        family.name, resolved ? resolved->base : PoolSummary{family.base}, family.max, 0, outcome});
    if (!resolved) {
      if (!compartment.empty()) desired_.scopes.emplace(PoolKind::kNodePool, compartment);
      (failing ? in_doubt_ : undecided_).insert(family.name);
      for (const auto& member : failing ? MembersByTheirPools(family) : MemberSpecs())
        AddMember(family, member);
      return;
    }
    if (!family.multi_arch) status.architecture = resolved->usual_architecture;
    desired_.warnings.insert(resolved->left_out.begin(), resolved->left_out.end());
    // Before its pools have been listed, an empty member might be a lie.
    if (!facts_.listed.listings().contains(
            *desired_.scopes.emplace(PoolKind::kNodePool, resolved->base.compartment).first)) {
      undecided_.insert(family.name);
      if (!failing) status.outcome.reset();
      return KeepMembers(family);
    }
    const absl::Status count =
        CheckMemberCount(members_ + resolved->members.size(), settings_.max_family_members);
    if (!failing) status.outcome = count;
    if (!count.ok())
      desired_.warnings.insert(
          absl::StrCat("the family ", family.name, " gets no new members: ", count.message()));
    std::vector<const MemberSpec*> others;
    bool running = false;
    for (const MemberSpec& member : resolved->members) {
      running |= Present(member.id()) != nullptr;
      if (count.ok() || Present(member.id()) != nullptr || !FindPoolOf(member, tagged_).empty()) {
        AddMember(family, {resolved, &member});
      } else {
        others.push_back(&member);
      }
    }
    // After a restart nothing says which members there were, and the family must be able to grow.
    for (const MemberSpec* member : others) {
      if (!running && std::cmp_less(members_, settings_.max_family_members))
        AddMember(family, {resolved, member});
    }
    if (resolved->maker) AddFromLadders(family, *resolved);
    FindDoubts(*resolved, status);
  }

  bool IsEmpty(const PoolId& pool) const {
    const FleetFacts::Group known = LastKnown(pool);
    return known.target == 0 && !known.has_machines;
  }

  void AddFromLadders(const FamilySpec& family, const ResolvedFamily& resolved) {
    // For each, whether it is wanted even without a pool that makes its nodes.
    std::map<std::string, bool> ids;
    for (const PoolSummary& pool : tagged_) {
      if (FamilyOf(pool) != family.name) continue;
      const std::string member = TagOf(pool, kMemberTag);
      if (!IsEmpty(pool.id)) {
        ids.emplace(member, false);
      } else if (!facts_.short_list.contains(GroupId(member))) {
        desired_.empty_pools.push_back(pool);
      }
    }
    for (const auto& [id, group] : facts_.groups) {
      if (group.member && (group.target > 0 || group.has_machines)) ids[id.str()] = true;
    }
    for (const GroupId& id : facts_.short_list) ids[id.str()] = true;
    // They do not count against the bound on members.
    const size_t counted = members_;
    for (const auto& [id, wanted] : ids) {
      if (!id.starts_with(family.name + ".") || desired_.groups.contains(GroupId(id))) continue;
      const std::shared_ptr<const MemberSpec> member = resolved.MakeMember(id);
      if (member && (wanted || !FindPoolOf(*member, tagged_).empty())) AddMember(family, member);
    }
    members_ = counted;
  }

  // So that what they owe passes to their successors. They do not grow meanwhile.
  void KeepMembers(const FamilySpec& family) {
    for (const auto& [id, group] : facts_.groups) {
      if (!group.member || FamilyOf(group.member->summary) != family.name) continue;
      const auto member = std::make_shared<MemberSpec>(*group.member);
      member->base_revision = {};
      AddMember(family, member);
    }
  }

  void FindDoubts(const ResolvedFamily& family, FamilyStatus& status) const {
    for (const PoolSummary& pool : tagged_) {
      if (FamilyOf(pool) != status.name) continue;
      const auto member =
          std::ranges::find(family.members, TagOf(pool, kMemberTag), &MemberSpec::id);
      // Making one takes a moment, and an empty pool is in nobody's way.
      const bool listed = member != family.members.end();
      if (!listed && family.maker && IsEmpty(pool.id)) continue;
      const auto made = listed ? nullptr : family.MakeMember(TagOf(pool, kMemberTag));
      const bool left_out = !listed && !made;
      if (left_out ? !family.incomplete : !(listed ? *member : *made).IsYetToCompare(pool))
        continue;
      status.pools_in_doubt.insert(pool.id);
      status.to_compare |= !left_out && pool.compartment == family.base.compartment;
    }
  }

  // Without its base nobody can tell that a pool is outdated, so each member that has any keeps the
  // one that it had, or else the largest. It cannot grow.
  MemberSpecs MembersByTheirPools(const FamilySpec& family) const {
    std::map<std::string, const PoolSummary*> chosen;
    for (const PoolSummary& pool : tagged_) {
      if (!TagOf(pool, kMemberTag).starts_with(family.name + ".") || FamilyOf(pool) != family.name)
        continue;
      const FleetFacts::Group* present = Present(TagOf(pool, kMemberTag));
      const auto rank = [&](const PoolSummary& one) {
        return std::tuple(present != nullptr && present->pool == one.id, one.size, one.id);
      };
      const PoolSummary*& best = chosen[TagOf(pool, kMemberTag)];
      if (best == nullptr || rank(pool) > rank(*best)) best = &pool;
    }
    MemberSpecs members;
    for (const auto& [id, pool] : chosen) {
      MemberSpec member;
      member.summary = {{}, pool->compartment, pool->cluster, id, pool->tags};
      member.base = family.base;
      member.summary.tags.try_emplace(kCopyTag);
      members.push_back(std::make_shared<const MemberSpec>(std::move(member)));
    }
    return members;
  }

  // A pool's tags may be edited to name a second member.
  std::vector<PoolSummary> Unclaimed(const MemberSpec& member) const {
    std::vector<PoolSummary> pools;
    for (const PoolSummary& pool : tagged_) {
      if (member.IsTaggedOn(pool) && !claimed_.contains(pool.id) &&
          std::ranges::none_of(facts_.groups, [&](const auto& other) {
            return other.second.member && other.second.pool == pool.id &&
                   other.first.str() != member.id();
          }))
        pools.push_back(pool);
    }
    return pools;
  }

  void AddMember(const FamilySpec& family, const std::shared_ptr<const MemberSpec>& member) {
    const FleetFacts::Group* present = Present(member->id());
    DesiredGroup& group = desired_.groups[GroupId(member->id())];
    group.spec.max = std::min(family.max, kLargestNodePool);
    group.family = family.name;
    group.member = member;
    group.continues = present != nullptr &&
                      (!member->revision.known() || member->revision == present->member->revision ||
                       member->Accepts(present->member->copy()));
    group.spec.id = group.continues && !present->pool.empty()
                        ? present->pool
                        : FindPoolOf(*member, Unclaimed(*member));
    // Without its tags, a member's pool may be discovered too.
    desired_.groups.erase(GroupIdOf(group.spec.id));
    group.listed_size = LastKnown(group.spec.id).target;
    claimed_.insert(group.spec.id);
    ++members_;
  }

  void AddUnlessClaimed(const PoolSummary& pool) {
    const std::string family = FamilyOf(pool);
    if (claimed_.contains(pool.id) || undecided_.contains(family)) return;
    const FleetFacts::Group known = LastKnown(pool.id);
    if (known.target == 0 && !known.has_machines) return;
    const auto status = std::ranges::find(desired_.families, family, &FamilyStatus::name);
    const bool in_doubt = in_doubt_.contains(family) || (status != desired_.families.end() &&
                                                         status->pools_in_doubt.contains(pool.id));
    DesiredGroup& group = desired_.groups[GroupIdOf(pool.id)] = DesiredGroup();
    group.spec.id = pool.id;
    group.family = family.empty() ? "(unknown)" : base::Printable(family);
    group.retired = !in_doubt;
    group.listed_size = known.target;
  }

  const Settings& settings_;
  const FleetFacts& facts_;
  const std::set<PoolId> named_ = NamedPools(settings_);
  Desired desired_;
  std::vector<PoolSummary> tagged_;
  std::set<PoolId> claimed_;
  size_t members_ = 0;
  // Families that have yet to be read, and those that cannot be.
  std::set<std::string> undecided_;
  std::set<std::string> in_doubt_;
};

}  // namespace

Desired DesiredGroups(const Settings& settings, const FleetFacts& facts) {
  return Decider(settings, facts).Run();
}

}  // namespace provider
