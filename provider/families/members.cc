#include "provider/families/members.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/digest.h"
#include "base/status.h"
#include "ocisdk/values/node_pool_copy.h"
#include "provider/families/images.h"
#include "provider/families/inheritance.h"
#include "provider/families/launchable.h"
#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

// Stored in each pool's tag. A pool whose hash is the member's need not be read to be compared.
constexpr char kCopyVersion[] = "v1:";
constexpr size_t kLongestPoolName = 32;

struct Combination {
  std::string shape;
  // Empty for the base's.
  ocisdk::ShapeConfig size;
  std::string domain;
  bool preemptible = false;
};

template <typename... Parts>
absl::Status Impossible(const Parts&... parts) {
  return absl::FailedPreconditionError(absl::StrCat(parts...));
}

// Such as "general.e4-2x16-ad1-preemptible".
std::string IdOf(const std::string& family, const ocisdk::MachineShape& shape,
                 const Combination& what) {
  const std::string lower = absl::AsciiStrToLower(shape.name);
  const absl::string_view series =
      absl::StripSuffix(absl::StripPrefix(absl::StripPrefix(lower, "vm."), "standard."), ".flex");
  return absl::StrCat(family, ".", series,
                      shape.flexible ? absl::StrCat("-", shape.ocpus, "x", shape.memory_gb) : "",
                      "-ad", what.domain.substr(what.domain.size() - 1),
                      what.preemptible ? "-preemptible" : "");
}

std::string PoolNameOf(const std::string& id) {
  std::string name = absl::StrReplaceAll(id, {{".", "-"}});
  if (name.size() <= kLongestPoolName) return name;
  return absl::StrCat(name.substr(0, kLongestPoolName - 5), "-", DigestOf(id).substr(0, 4));
}

ImageKind ImageKindOf(const ocisdk::MachineShape& shape) {
  return {shape.architecture == ocisdk::Architecture::kArm64, shape.gpus > 0};
}

class Resolver {
 public:
  Resolver(const FamilySpec& family, const FamilyFacts& facts, const Config& config,
           ocisdk::MachineShape base_shape)
      : family_(family),
        facts_(facts),
        base_(facts.base.pool),
        config_(config),
        base_shape_(std::move(base_shape)) {}

  ResolvedFamily Run() {
    for (const std::string& shape :
         family_.shapes.empty() ? std::vector{base_.shape} : family_.shapes) {
      for (const ocisdk::ShapeConfig& size :
           family_.sizes.empty() ? std::vector<ocisdk::ShapeConfig>(1) : family_.sizes) {
        for (const std::string& domain : DomainsOf(family_, base_)) {
          for (const bool preemptible : CapacityTypesIn(domain))
            Add({shape, size, domain, preemptible});
        }
      }
    }
    plan_.incomplete = facts_.incomplete && !plan_.left_out.empty();
    const auto is_arm = [](const MemberSpec& member) {
      return ImageKindOf(member.description.shape).arm;
    };
    plan_.usual_architecture =
        ImageKindOf(base_shape_).arm && std::ranges::all_of(plan_.members, is_arm) ? "arm64"
                                                                                   : "amd64";
    return std::move(plan_);
  }

 private:
  std::optional<size_t> PlacementIn(const std::string& domain) const {
    const auto own =
        std::ranges::find(base_.placements, domain, &ocisdk::Placement::availability_domain);
    if (own == base_.placements.end()) return facts_.regional_placement;
    return static_cast<size_t>(own - base_.placements.begin());
  }

  std::vector<bool> CapacityTypesIn(const std::string& domain) const {
    if (!family_.preemptible.empty()) return family_.preemptible;
    return {base_.placements.at(PlacementIn(domain).value_or(0)).preemptible};
  }

  void Add(const Combination& what) {
    absl::StatusOr<MemberSpec> member = Plan(what);
    if (!member.ok()) {
      plan_.left_out.insert(base::Printable(
          absl::StrCat("the family ", family_.name, " leaves out ", member.status().message()),
          2000));
    } else if (ids_.insert(member->id()).second) {
      // A fixed shape gives the same member for every size.
      plan_.members.push_back(*std::move(member));
    }
  }

  absl::StatusOr<ocisdk::MachineShape> ShapeOf(const Combination& what) const {
    const std::vector<ocisdk::Shape>& offered = facts_.shapes.at(what.domain);
    if (offered.empty())
      return Impossible(ZoneOf(what.domain),
                        ": OCI lists no shapes there; does the region have that domain?");
    const auto listed = std::ranges::find_if(offered, [&](const ocisdk::Shape& shape) {
      return absl::EqualsIgnoreCase(shape.name, what.shape);
    });
    if (listed == offered.end())
      return Impossible(what.shape, " in ", ZoneOf(what.domain),
                        ": OCI does not offer it there; check its spelling and its service limit");
    const double ocpus = what.size.ocpus.value_or(base_shape_.ocpus);
    const double gb = what.size.memory_gb.value_or(base_shape_.memory_gb);
    if (listed->flexible && ocpus == 0)
      return Impossible(listed->name,
                        ": OCI no longer lists the base's shape, so give the family sizes");
    const std::string subject =
        absl::StrCat(listed->name, " with ", ocpus, " OCPUs and ", gb, " GB");
    for (const auto& [range, value, unit] :
         {std::tuple(listed->ocpu_range, ocpus, "OCPUs"),
          {listed->gb_range, gb, "GB"},
          {listed->gb_per_ocpu_range, gb / ocpus, "GB per OCPU"}}) {
      if (listed->flexible && !range.Contains(value))
        return Impossible(subject, ": it takes ", range.min.value_or(0), " to ",
                          range.max.value_or(value), " ", unit);
    }
    ASSIGN_OR_RETURN(ocisdk::MachineShape shape,
                     ocisdk::ResolveShape({listed->name, {.ocpus = ocpus, .memory_gb = gb}},
                                          *listed, config_.catalog.processors));
    if (what.preemptible && !CanBePreemptible(shape.name))
      return Impossible("preemptible ", shape.name, ": OCI has no such machines");
    RETURN_IF_ERROR(
        base::WithContext(CheckLaunchable(shape, what.preemptible, base_.encrypts_in_transit),
                          shape.flexible ? subject : shape.name));
    if (shape.max_vnics && std::ssize(base_.secondary_vnics) >= *shape.max_vnics)
      return Impossible(shape.flexible ? subject : shape.name,
                        ": it has too few VNICs for the base's secondary ones");
    return shape;
  }

  // The one that the user named, or else the base's.
  ocisdk::ImageId StatedImage(const ocisdk::MachineShape& shape) const {
    const auto named = family_.images.find(absl::AsciiStrToLower(shape.name));
    return named != family_.images.end() ? named->second : base_.image;
  }

  absl::StatusOr<ocisdk::NodeImage> ImageFor(const ocisdk::MachineShape& shape) const {
    if (family_.images.contains(absl::AsciiStrToLower(shape.name)))
      return ocisdk::NodeImage{StatedImage(shape)};
    const auto is_amd = [&](const ocisdk::MachineShape& one) {
      return one.gpus > 0 && config_.catalog.GpusOf(one).model.vendor == GpuVendor::kAmd;
    };
    if (ImageKindOf(shape) == ImageKindOf(base_shape_) && is_amd(shape) == is_amd(base_shape_))
      return ocisdk::NodeImage{base_.image, base_.image_name};
    absl::StatusOr<ocisdk::NodeImage> image =
        is_amd(shape)            ? Impossible("OKE's GPU images have only NVIDIA's driver")
        : facts_.oke_images.ok() ? MatchingImage(base_, ImageKindOf(shape), *facts_.oke_images)
                                 : facts_.oke_images.status();
    if (image.ok()) return image;
    return Impossible(shape.name, ": ", image.status().message(),
                      "; name an image for it under images");
  }

  absl::StatusOr<MemberSpec> Plan(const Combination& what) const {
    const std::optional<size_t> placement = PlacementIn(what.domain);
    if (!placement)
      return Impossible(ZoneOf(what.domain),
                        ": the base has no subnet there, and none that is known to be regional");
    ASSIGN_OR_RETURN(const ocisdk::MachineShape shape, ShapeOf(what));
    ASSIGN_OR_RETURN(const ocisdk::NodeImage image, ImageFor(shape));
    const bool same_machine = shape.name == base_shape_.name && shape.ocpus == base_shape_.ocpus &&
                              shape.memory_gb == base_shape_.memory_gb;
    ocisdk::CopyChanges changes{
        .shape = shape.name,
        .image = StatedImage(shape),
        .labels = InheritedLabels(base_, shape, config_),
        .placement = *placement,
        .availability_domain = what.domain,
        .preemptible = what.preemptible,
        .same_hosts = same_machine && !what.preemptible &&
                      base_.placements[*placement].availability_domain == what.domain};
    changes.labels[kFamilyLabel] = family_.name;
    if (shape.flexible) changes.size = {.ocpus = shape.ocpus, .memory_gb = shape.memory_gb};
    if (shape.max_vnics && !same_machine && base_.secondary_vnics.empty())
      changes.most_pods = std::max(1, *shape.max_vnics - 1) * kPodsPerVnic;

    // Before the rest is filled in, so that neither a tag nor Oracle's next image retires a pool.
    ASSIGN_OR_RETURN(const std::string nodes,
                     ocisdk::CreateRequestFor(facts_.base.copied_fields, changes));
    const std::string id = IdOf(family_.name, shape, what);
    const ocisdk::Tags ours = {{kMemberTag, id}, {kCopyTag, kCopyVersion + DigestOf(nodes)}};
    changes.name = PoolNameOf(id);
    changes.image = image.id;
    changes.tags = InheritedTags(plan_.base, config_.settings);
    Overlay(changes.tags, ours);

    MemberSpec member;
    member.summary = {.compartment = base_.compartment,
                      .cluster = base_.cluster,
                      .name = id,
                      .tags = DescribingTags(plan_.base, same_machine, config_.settings)};
    member.base = base_.id;
    member.base_revision = plan_.base_revision;
    member.named = named_;
    Overlay(member.summary.tags, ours);
    ASSIGN_OR_RETURN(member.request, ocisdk::CreateRequestFor(facts_.base.copied_fields, changes));
    ASSIGN_OR_RETURN(const ocisdk::NodePool pool, ocisdk::NodePoolFrom(member.request));
    ASSIGN_OR_RETURN(const std::string fields,
                     base::ReadJson(member.request, ocisdk::NodeFieldsOf));
    member.revision = Revision::Of(fields);
    member.description = DescriptionOf(pool);
    member.description.shape = shape;
    member.description.image.name = image.name;
    return member;
  }

  const FamilySpec& family_;
  const FamilyFacts& facts_;
  const ocisdk::NodePool& base_;
  const Config& config_;
  const ocisdk::MachineShape base_shape_;
  ResolvedFamily plan_{SummaryOfBase(base_), Revision::Of(facts_.base.node_fields)};
  const std::shared_ptr<const std::set<ocisdk::PoolId>> named_ =
      std::make_shared<std::set<ocisdk::PoolId>>(NamedPools(config_.settings));
  std::set<std::string> ids_;
};

}  // namespace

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
  if (Summarize(base).gone) return Impossible("the base ", base.id.str(), " has been deleted");
  if (base.placements.empty() || base.image.empty())
    return Impossible("the base ", base.id.str(),
                      " names no placement or no image's OCID, so it cannot be copied");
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

absl::StatusOr<ResolvedFamily> ResolveFamily(const FamilySpec& family, const FamilyFacts& facts,
                                             const Config& config) {
  const ocisdk::NodePool& base = facts.base.pool;
  for (const auto& [domain, shapes] : facts.shapes) {
    const auto listed = std::ranges::find(shapes, base.shape, &ocisdk::Shape::name);
    if (listed == shapes.end()) continue;
    ASSIGN_OR_RETURN(
        ocisdk::MachineShape shape,
        ocisdk::ResolveShape({base.shape, base.shape_config}, *listed, config.catalog.processors));
    return Resolver(family, facts, config, std::move(shape)).Run();
  }
  // Of a shape that it no longer lists, only the name and the size are needed.
  ASSIGN_OR_RETURN(ocisdk::MachineShape shape,
                   ocisdk::ResolveShape({base.shape, base.shape_config},
                                        {.name = base.shape,
                                         .flexible = true,
                                         .ocpus = 1,
                                         .memory_gb = 16,
                                         .gpus = absl::StrContains(base.shape, ".GPU") ? 1 : 0},
                                        config.catalog.processors));
  if (!base.shape_config.ocpus && family.sizes.empty()) shape.ocpus = shape.memory_gb = 0;
  return Resolver(family, facts, config, std::move(shape)).Run();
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
