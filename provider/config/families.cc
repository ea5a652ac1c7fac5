#include "provider/config/families.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/status.h"
#include "provider/config/limits.h"
#include "provider/config/settings.h"
#include "provider/config/yaml.h"
#include "provider/model/kube/labels.h"
#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

constexpr size_t kLongestFamilyName = 20;
// So that the combinations can be gone through, whatever the bound on members.
constexpr size_t kLongestChoice = 20;

std::vector<Yaml> Choices(const Yaml& list) {
  std::vector<Yaml> items = list.Items();
  list.Require(items.size() <= kLongestChoice,
               absl::StrCat("at most ", kLongestChoice, " are allowed; make several families"));
  return items;
}

ocisdk::ShapeConfig ReadSize(const Yaml& yaml) {
  for (const char* key : {"baseline", "baselineOcpuUtilization", "burstable"}) {
    yaml[key].Require(!yaml[key].present(),
                      "OKE's node pools cannot have burstable machines; use an instance pool");
  }
  yaml.Only({"ocpus", "memoryInGBs"});
  const int ocpus = yaml["ocpus"].Count().value_or(0);
  const int gb = yaml["memoryInGBs"].Count().value_or(0);
  yaml.Require(ocpus > 0 && gb > 0, "expected a size such as {ocpus: 2, memoryInGBs: 16}");
  return {.ocpus = ocpus, .memory_gb = gb};
}

bool ReadIsPreemptible(const Yaml& yaml) {
  const std::string type =
      absl::StrReplaceAll(absl::AsciiStrToLower(yaml.Word()), {{"-", ""}, {"_", ""}, {" ", ""}});
  yaml.Require(type == "preemptible" || type == "ondemand", "expected on-demand or preemptible");
  return type == "preemptible";
}

bool IsOneDomain(const std::string& text) {
  return RE2::FullMatch(text, R"((?i)([\w:-]*AD-?)?[1-9])") &&
         !RE2::PartialMatch(text, R"((?i)\bAD-?\d.)");
}

// A kubelet that is given another of Kubernetes' own labels does not start.
bool MayBeSetByKubelet(const std::string& key) {
  return !RE2::FullMatch(key, R"((.*\.)?(kubernetes|k8s)\.io/.*)") ||
         RE2::FullMatch(key, R"((.*\.)?(node|kubelet)\.kubernetes\.io/.*)");
}

void ReadLabelsAndTaints(const Yaml& yaml, FamilySpec& family) {
  for (const auto& [key, value] : yaml["labels"].Members()) {
    value.Check(CheckLabel(key, family.labels[key] = value.String()));
    value.Require(MayBeSetByKubelet(key) && key != kFamilyLabel && key != kInstanceTypeLabel,
                  "a node may not give itself that label; choose a key of your own");
  }
  for (const Yaml& taint : yaml["taints"].Items())
    Overlay(family.taints, taint.Check(ParseTaints(taint.String())));
}

FamilySpec ReadFamily(const Yaml& yaml) {
  yaml.Only({"name", "base", "max", "shapes", "sizes", "domains", "capacity", "images", "multiArch",
             "replace", "allOrNothing", "requirements", "pruneAfter", "labels", "taints",
             "limits"});
  for (const char* key : {"name", "base", "max"})
    yaml.Require(yaml[key].present(), absl::StrCat("a family needs its ", key));
  FamilySpec family{.name = absl::AsciiStrToLower(yaml["name"].Word()),
                    .base = ocisdk::PoolId(yaml["base"].Word()),
                    .max = yaml["max"].Count().value_or(0),
                    .multi_arch = yaml["multiArch"].Bool().value_or(false)};
  yaml["name"].Require(family.name.size() <= kLongestFamilyName &&
                           RE2::FullMatch(family.name, "[a-z0-9]([a-z0-9-]*[a-z0-9])?"),
                       absl::StrCat("expected at most ", kLongestFamilyName,
                                    " letters and digits, with dashes between"));
  yaml["base"].Require(
      KindOf(family.base) != PoolKind::kInstancePool,
      "an instance pool cannot be a base, since only OKE node pools can be copied; list it in "
      "nodes instead");
  yaml["base"].Require(KindOf(family.base).has_value(), "expected a node pool's OCID");
  yaml["max"].Require(family.max <= kLargestPool, absl::StrCat("expected at most ", kLargestPool));
  for (const Yaml& shape : Choices(yaml["shapes"])) {
    shape.Require(RE2::FullMatch(shape.Word(), "[A-Za-z0-9][A-Za-z0-9.-]{0,39}"),
                  "expected one shape, such as VM.Standard.E4.Flex");
    family.shapes.push_back(shape.Word());
  }
  for (const Yaml& size : Choices(yaml["sizes"])) family.sizes.push_back(ReadSize(size));
  for (const Yaml& domains : Choices(yaml["domains"])) {
    const std::vector<std::string> listed = SplitList(domains.String());
    domains.Require(
        !listed.empty() && listed.size() <= kLongestChoice &&
            std::ranges::all_of(listed, IsOneDomain),
        "expected an availability domain, such as AD-1, or several with commas between");
    family.domains.insert(family.domains.end(), listed.begin(), listed.end());
  }
  for (const Yaml& type : Choices(yaml["capacity"]))
    family.preemptible.push_back(ReadIsPreemptible(type));
  // A key with nothing after it asks for the defaults too.
  if (yaml.Members().contains("requirements")) {
    family.requirements = ReadRequirements(yaml["requirements"]);
    yaml.Require(family.shapes.empty() && family.sizes.empty(),
                 "give either requirements, or shapes and sizes");
  }
  if (const Yaml after = yaml["pruneAfter"]; after.present()) {
    after.Require(family.requirements.has_value(), "only a family with requirements has that");
    family.prune_after = absl::EqualsIgnoreCase(after.Word(), "never")
                             ? absl::InfiniteDuration()
                             : after.Check(ParseInterval(after.Word()));
  }
  ReadLabelsAndTaints(yaml, family);
  family.limits = ReadLimits(yaml["limits"]);
  for (const auto& [shape, image] : yaml["images"].Members()) {
    image.Require(ocisdk::OcidType(image.Word()) == "image", "expected an image's OCID");
    image.Require(
        family.requirements || std::ranges::any_of(family.shapes,
                                                   [&name = shape](const std::string& other) {
                                                     return absl::EqualsIgnoreCase(name, other);
                                                   }),
        "that is not among the family's shapes");
    family.images[absl::AsciiStrToLower(shape)] = ocisdk::ImageId(image.Word());
  }
  return family;
}

}  // namespace

std::string FamilyOf(const PoolSummary& pool) {
  if (IsOfAFamily(pool) && !pool.family_label.empty()) return pool.family_label;
  const auto tag = pool.tags.find(kMemberTag);
  return tag == pool.tags.end() ? "" : tag->second.substr(0, tag->second.find('.'));
}

std::vector<FamilySpec> ReadFamilies(const Yaml& list) {
  std::vector<FamilySpec> families;
  for (const Yaml& entry : list.Items()) {
    FamilySpec family = ReadFamily(entry);
    entry["name"].Require(std::ranges::count(families, family.name, &FamilySpec::name) == 0,
                          "another family has that name");
    families.push_back(std::move(family));
  }
  return families;
}

size_t CombinationsOf(const FamilySpec& family) {
  const auto count = [](const auto& choices) { return std::max<size_t>(1, choices.size()); };
  size_t machines = family.shapes.empty() ? 1 : 0;
  for (const std::string& shape : family.shapes)
    machines += absl::EndsWithIgnoreCase(shape, ".Flex") ? count(family.sizes) : 1;
  return machines * count(family.domains) * count(family.preemptible);
}

absl::Status CheckMemberCount(size_t members, int bound) {
  if (std::cmp_less_equal(members, bound)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the families come to ", members, " members, over the bound of ", bound,
                   ". The autoscaler simulates each one at every scale-up, so drop some shapes, "
                   "sizes or domains, or raise maxFamilyMembers"));
}

}  // namespace provider
