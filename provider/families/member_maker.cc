#include "provider/families/member_maker.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/status.h"
#include "ocisdk/values/node_pool_copy.h"
#include "provider/families/images.h"
#include "provider/families/inheritance.h"
#include "provider/families/launchable.h"
#include "provider/families/taints.h"
#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

// Stored in each pool's tag. A pool whose hash is the member's need not be read to be compared.
constexpr char kCopyVersion[] = "v1:";
constexpr size_t kLongestPoolName = 32;

template <typename... Parts>
absl::Status Impossible(const Parts&... parts) {
  return absl::FailedPreconditionError(absl::StrCat(parts...));
}

std::string PoolNameOf(const std::string& id) {
  std::string name = absl::StrReplaceAll(id, {{".", "-"}});
  if (name.size() <= kLongestPoolName) return name;
  return absl::StrCat(name.substr(0, kLongestPoolName - 5), "-", DigestOf(id).substr(0, 4));
}

ImageKind ImageKindOf(const ocisdk::MachineShape& shape) {
  return {shape.architecture == ocisdk::Architecture::kArm64, shape.gpus > 0};
}

absl::StatusOr<ocisdk::MachineShape> ShapeOfBase(const FamilySpec& family, const FamilyFacts& facts,
                                                 const Config& config) {
  const ocisdk::NodePool& base = facts.base.pool;
  for (const auto& [domain, shapes] : facts.shapes) {
    const auto listed = std::ranges::find(shapes, base.shape, &ocisdk::Shape::name);
    if (listed == shapes.end()) continue;
    return ocisdk::ResolveShape({base.shape, base.shape_config}, *listed,
                                config.catalog.processors);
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
  return shape;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const MemberMaker>> MemberMaker::For(const FamilySpec& family,
                                                                    const FamilyFacts& facts,
                                                                    const Config& config) {
  ASSIGN_OR_RETURN(ocisdk::MachineShape shape, ShapeOfBase(family, facts, config));
  ASSIGN_OR_RETURN(auto metadata, MetadataForTaints(facts.base.pool.metadata, family.taints));
  return std::make_shared<const MemberMaker>(family, facts, config, std::move(shape),
                                             std::move(metadata));
}

MemberMaker::MemberMaker(FamilySpec family, FamilyFacts facts, Config config,
                         ocisdk::MachineShape base_shape,
                         std::map<std::string, std::string> metadata)
    : family_(std::move(family)),
      facts_(std::move(facts)),
      config_(std::move(config)),
      base_shape_(std::move(base_shape)),
      metadata_(std::move(metadata)) {}

std::string MemberMaker::IdOf(const ocisdk::MachineShape& shape, const Combination& what) const {
  const std::string lower = absl::AsciiStrToLower(shape.name);
  const absl::string_view series =
      absl::StripSuffix(absl::StripPrefix(absl::StripPrefix(lower, "vm."), "standard."), ".flex");
  return absl::StrCat(family_.name, ".", series,
                      shape.flexible ? absl::StrCat("-", shape.ocpus, "x", shape.memory_gb) : "",
                      "-ad", what.domain.substr(what.domain.size() - 1),
                      what.preemptible ? "-preemptible" : "");
}

std::optional<size_t> MemberMaker::PlacementIn(const std::string& domain) const {
  const auto own =
      std::ranges::find(base_.placements, domain, &ocisdk::Placement::availability_domain);
  if (own == base_.placements.end()) return facts_.regional_placement;
  return static_cast<size_t>(own - base_.placements.begin());
}

std::vector<bool> MemberMaker::CapacityTypesIn(const std::string& domain) const {
  if (!family_.preemptible.empty()) return family_.preemptible;
  return {base_.placements.at(PlacementIn(domain).value_or(0)).preemptible};
}

bool MemberMaker::IsTheBases(const ocisdk::MachineShape& shape) const {
  return shape.name == base_shape_.name && shape.ocpus == base_shape_.ocpus &&
         shape.memory_gb == base_shape_.memory_gb;
}

std::optional<int> MemberMaker::MostPodsOn(const ocisdk::MachineShape& shape) const {
  if (!shape.max_vnics || IsTheBases(shape) || !base_.secondary_vnics.empty()) return std::nullopt;
  return std::max(1, *shape.max_vnics - 1) * kPodsPerVnic;
}

absl::StatusOr<ocisdk::MachineShape> MemberMaker::ShapeOf(const Combination& what) const {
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
  const std::string subject = absl::StrCat(listed->name, " with ", ocpus, " OCPUs and ", gb, " GB");
  for (const auto& [range, value, unit] :
       {std::tuple(listed->ocpu_range, ocpus, "OCPUs"),
        {listed->gb_range, gb, "GB"},
        {listed->gb_per_ocpu_range, gb / ocpus, "GB per OCPU"}}) {
    if (listed->flexible && !range.Contains(value))
      return Impossible(subject, ": it takes ", range.min.value_or(0), " to ",
                        range.max.value_or(value), " ", unit);
  }
  ASSIGN_OR_RETURN(ocisdk::MachineShape shape,
                   ocisdk::ResolveShape({listed->name, {.ocpus = ocpus, .memory_gb = gb}}, *listed,
                                        config_.catalog.processors));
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
ocisdk::ImageId MemberMaker::StatedImage(const ocisdk::MachineShape& shape) const {
  const auto named = family_.images.find(absl::AsciiStrToLower(shape.name));
  return named != family_.images.end() ? named->second : base_.image;
}

absl::StatusOr<ocisdk::NodeImage> MemberMaker::ImageFor(const ocisdk::MachineShape& shape) const {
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

absl::StatusOr<MemberSpec> MemberMaker::Make(const Combination& what) const {
  const std::optional<size_t> placement = PlacementIn(what.domain);
  if (!placement)
    return Impossible(ZoneOf(what.domain),
                      ": the base has no subnet there, and none that is known to be regional");
  ASSIGN_OR_RETURN(const ocisdk::MachineShape shape, ShapeOf(what));
  ASSIGN_OR_RETURN(const ocisdk::NodeImage image, ImageFor(shape));
  const bool same_machine = IsTheBases(shape);
  ocisdk::CopyChanges changes{
      .shape = shape.name,
      .image = StatedImage(shape),
      .labels = InheritedLabels(base_, shape, config_),
      .placement = *placement,
      .availability_domain = what.domain,
      .preemptible = what.preemptible,
      .same_hosts = same_machine && !what.preemptible &&
                    base_.placements[*placement].availability_domain == what.domain};
  if (!base_.links.compute_clusters.empty() && !changes.same_hosts)
    return Impossible(IdOf(shape, what),
                      ": it would be outside the base's compute cluster, which takes only the "
                      "base's own shape and domain, on demand");
  Overlay(changes.labels, family_.labels);
  changes.metadata = metadata_;
  changes.labels[kFamilyLabel] = family_.name;
  if (shape.flexible) changes.size = {.ocpus = shape.ocpus, .memory_gb = shape.memory_gb};
  changes.most_pods = MostPodsOn(shape);

  // Before the rest is filled in, so that neither a tag nor Oracle's next image retires a pool.
  ASSIGN_OR_RETURN(const std::string nodes,
                   ocisdk::CreateRequestFor(facts_.base.copied_fields, changes));
  const std::string id = IdOf(shape, what);
  const ocisdk::Tags ours = {{kMemberTag, id}, {kCopyTag, kCopyVersion + DigestOf(nodes)}};
  changes.name = PoolNameOf(id);
  changes.image = image.id;
  changes.tags = InheritedTags(base_summary_, config_.settings);
  Overlay(changes.tags, ours);

  MemberSpec member;
  member.summary = {.compartment = base_.compartment,
                    .cluster = base_.cluster,
                    .name = id,
                    .tags = DescribingTags(base_summary_, same_machine, config_.settings)};
  member.base = base_.id;
  member.base_revision = base_revision_;
  member.named = named_;
  Overlay(member.summary.tags, ours);
  ASSIGN_OR_RETURN(member.request, ocisdk::CreateRequestFor(facts_.base.copied_fields, changes));
  ASSIGN_OR_RETURN(const ocisdk::NodePool pool, ocisdk::NodePoolFrom(member.request));
  ASSIGN_OR_RETURN(const std::string fields, base::ReadJson(member.request, ocisdk::NodeFieldsOf));
  member.revision = Revision::Of(fields);
  member.description = DescriptionOf(pool);
  member.description.shape = shape;
  member.description.image.name = image.name;
  return member;
}

}  // namespace provider
