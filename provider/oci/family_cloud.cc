#include "provider/oci/family_cloud.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "provider/oci/outcome_of.h"

namespace provider {
namespace {

constexpr absl::Duration kFactsKeptFor = absl::Hours(1);

// A refusal leaves some combinations out. Any other failure says nothing about them.
absl::Status UnlessRefused(const absl::Status& status, FamilyFacts& facts) {
  facts.incomplete |= !status.ok();
  return OutcomeOf(status).transient() ? status : absl::OkStatus();
}

}  // namespace

absl::Status FamilyCloud::ReadDomains(const FamilySpec& family, FamilyFacts& facts) {
  const ocisdk::NodePool& base = facts.base.pool;
  const auto read = [&](const std::string& domain) {
    const auto shapes = shapes_.Get({base.compartment, domain}, kFactsKeptFor, [&] {
      return client_.compute.ListShapesIn(base.compartment, domain, Options());
    });
    facts.shapes[domain] = shapes.ok() ? **shapes : std::vector<ocisdk::Shape>();
    return shapes.status();
  };
  for (const ocisdk::Placement& placement : base.placements)
    RETURN_IF_ERROR(read(placement.availability_domain));
  for (const std::string& domain : DomainsOf(family, base)) {
    if (facts.shapes.contains(domain)) continue;
    RETURN_IF_ERROR(UnlessRefused(read(domain), facts));
    RETURN_IF_ERROR(FindRegionalSubnet(facts));
  }
  return absl::OkStatus();
}

absl::Status FamilyCloud::FindRegionalSubnet(FamilyFacts& facts) {
  for (size_t i = 0; i < facts.base.subnets.size() && !facts.regional_placement; ++i) {
    const ocisdk::SubnetId& subnet = facts.base.subnets[i];
    const auto read = subnets_.Get(subnet, absl::InfiniteDuration(),
                                   [&] { return client_.network.GetSubnet(subnet, Options()); });
    RETURN_IF_ERROR(UnlessRefused(read.status(), facts));
    if (read.ok() && (*read)->regional) facts.regional_placement = i;
  }
  return absl::OkStatus();
}

absl::Status FamilyCloud::ReadImages(FamilyFacts& facts) {
  const ocisdk::NodePool& base = facts.base.pool;
  // By the base's image too, since an upgrade may be to one that is newer than the list.
  const auto images = oke_images_.Get({base.cluster, base.image}, kFactsKeptFor, [&] {
    return client_.node_pools.ListImages(base.cluster, Options());
  });
  if (images.ok()) {
    facts.oke_images = **images;
  } else {
    facts.oke_images = images.status();
  }
  return UnlessRefused(images.status(), facts);
}

absl::StatusOr<std::shared_ptr<const ResolvedFamily>> FamilyCloud::Resolve(
    const FamilySpec& family, const Config& config, std::shared_ptr<const ResolvedFamily> last,
    PoolSummary* summary) {
  FamilyFacts facts;
  ASSIGN_OR_RETURN(facts.base, client_.node_pools.GetWhole(family.base, Options()));
  ocisdk::NodePool& base = facts.base.pool;
  if (summary != nullptr) *summary = SummaryOfBase(base);
  RETURN_IF_ERROR(CheckBase(base));
  if (last && last->base == SummaryOfBase(base) &&
      Compare(last->base_revision, Revision::Of(facts.base.node_fields)) == Likeness::kSame)
    return last;

  if (base.image_name.empty()) {
    const std::optional<ocisdk::Image> image = images_.Get(base.image);
    facts.incomplete |= !image;
    if (image) base.image_name = image->name;
  }
  RETURN_IF_ERROR(ReadDomains(family, facts));
  // Only a member of another kind than the base needs an image of its own.
  const std::optional<Requirements>& wanted = family.requirements;
  if (!family.shapes.empty() ||
      (wanted && (!wanted->shapes.empty() || !wanted->architectures.empty() ||
                  absl::StrContains(base.shape, ".GPU"))))
    RETURN_IF_ERROR(ReadImages(facts));
  ASSIGN_OR_RETURN(ResolvedFamily plan, ResolveFamily(family, facts, config));
  ASSIGN_OR_RETURN(const auto listing,
                   cloud_.List(PoolKind::kNodePool, base.compartment, Options()));
  const auto describe_image = [&](PoolDescription& pool) {
    pool.image = images_.Get(pool.image_id).value_or(pool.image);
  };
  for (MemberSpec& member : plan.members) {
    describe_image(member.description);
    RETURN_IF_ERROR(CompareCopies(member, listing, client_, Options()));
  }
  for (Ladder& ladder : plan.ladders) describe_image(ladder.smallest.description);
  for (const PoolSummary& pool : listing) {
    const std::string id = TagOf(pool, kMemberTag);
    if (plan.other_copies.contains(id) || std::ranges::count(plan.members, id, &MemberSpec::id) > 0)
      continue;
    const std::shared_ptr<const MemberSpec> made = plan.MakeMember(id);
    if (!made) continue;
    MemberSpec member = *made;
    RETURN_IF_ERROR(CompareCopies(member, listing, client_, Options()));
    plan.other_copies[id] = std::move(member.other_copies);
  }
  return std::make_shared<const ResolvedFamily>(std::move(plan));
}

}  // namespace provider
