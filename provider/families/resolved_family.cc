#include "provider/families/resolved_family.h"

#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace provider {
namespace {

std::vector<Combination> ListedCombinations(const MemberMaker& maker) {
  const FamilySpec& family = maker.family();
  const ocisdk::NodePool& base = maker.facts().base.pool;
  std::vector<Combination> all;
  for (const std::string& shape : family.shapes.empty() ? std::vector{base.shape} : family.shapes) {
    for (const ocisdk::ShapeConfig& size :
         family.sizes.empty() ? std::vector<ocisdk::ShapeConfig>(1) : family.sizes) {
      for (const std::string& domain : DomainsOf(family, base)) {
        for (const bool preemptible : maker.CapacityTypesIn(domain))
          all.push_back({shape, size, domain, preemptible});
      }
    }
  }
  return all;
}

size_t StandingMembersEach(const Settings& settings) {
  const auto sharing = std::ranges::count_if(
      settings.families, [](const FamilySpec& one) { return one.requirements.has_value(); });
  return kMostStandingMembers / std::max<size_t>(1, static_cast<size_t>(sharing));
}

bool IsArm(const ocisdk::MachineShape& shape) {
  return shape.architecture == ocisdk::Architecture::kArm64;
}

}  // namespace

std::shared_ptr<const MemberSpec> ResolvedFamily::MakeMember(const std::string& id) const {
  for (const Ladder& ladder : ladders) {
    const auto rung = std::ranges::find(ladder.rungs, id, &Ladder::Rung::id);
    if (rung == ladder.rungs.end()) continue;
    absl::StatusOr<MemberSpec> member = maker->Make(ladder.CombinationOf(*rung));
    if (!member.ok()) return nullptr;
    member->description.image = ladder.smallest.description.image;
    if (other_copies.contains(id)) member->other_copies = other_copies.at(id);
    return std::make_shared<const MemberSpec>(*std::move(member));
  }
  return nullptr;
}

absl::StatusOr<ResolvedFamily> ResolveFamily(const FamilySpec& family, const FamilyFacts& facts,
                                             const Config& config) {
  ASSIGN_OR_RETURN(const auto maker, MemberMaker::For(family, facts, config));
  ResolvedFamily resolved{SummaryOfBase(facts.base.pool), Revision::Of(facts.base.node_fields)};
  std::vector<absl::Status> left_out;
  if (family.requirements) {
    resolved.maker = maker;
    resolved.ladders = LaddersOf(*maker, *family.requirements, left_out);
  }
  std::set<std::string> ids;
  for (const Combination& what :
       family.requirements ? StandingMembers(resolved.ladders, StandingMembersEach(config.settings))
                           : ListedCombinations(*maker)) {
    absl::StatusOr<MemberSpec> member = maker->Make(what);
    if (!member.ok()) {
      left_out.push_back(member.status());
    } else if (ids.insert(member->id()).second) {
      // A fixed shape gives the same member for every size.
      resolved.members.push_back(*std::move(member));
    }
  }
  for (const absl::Status& why : left_out)
    resolved.left_out.insert(base::Printable(
        absl::StrCat("the family ", family.name, " leaves out ", why.message()), 2000));
  resolved.incomplete = facts.incomplete && !left_out.empty();
  const auto is_arm = [](const MemberSpec& member) { return IsArm(member.description.shape); };
  resolved.usual_architecture =
      IsArm(maker->base_shape()) && std::ranges::all_of(resolved.members, is_arm) ? "arm64"
                                                                                  : "amd64";
  return resolved;
}

}  // namespace provider
