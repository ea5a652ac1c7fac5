#include "provider/config/families.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/status.h"
#include "provider/config/settings.h"
#include "provider/config/yaml.h"
#include "provider/model/kube/labels.h"

namespace provider {
namespace {

constexpr size_t kLongestFamilyName = 20;
// So that the combinations can be gone through, whatever the bound on members.
constexpr size_t kLongestChoice = 20;

void Require(const Yaml& place, bool holds, const std::string& complaint) {
  if (!holds) place.Check(absl::InvalidArgumentError(complaint));
}

std::string Word(const Yaml& yaml) {
  return std::string(absl::StripAsciiWhitespace(yaml.String()));
}

std::vector<Yaml> Choices(const Yaml& list) {
  std::vector<Yaml> items = list.Items();
  Require(list, items.size() <= kLongestChoice,
          absl::StrCat("at most ", kLongestChoice, " are allowed; make several families"));
  return items;
}

ocisdk::ShapeConfig ReadSize(const Yaml& yaml) {
  yaml.Only({"ocpus", "memoryInGBs"});
  const int ocpus = yaml["ocpus"].Count().value_or(0);
  const int gb = yaml["memoryInGBs"].Count().value_or(0);
  Require(yaml, ocpus > 0 && gb > 0, "expected a size such as {ocpus: 2, memoryInGBs: 16}");
  return {.ocpus = ocpus, .memory_gb = gb};
}

bool ReadIsPreemptible(const Yaml& yaml) {
  const std::string type =
      absl::StrReplaceAll(absl::AsciiStrToLower(Word(yaml)), {{"-", ""}, {"_", ""}, {" ", ""}});
  Require(yaml, type == "preemptible" || type == "ondemand", "expected on-demand or preemptible");
  return type == "preemptible";
}

bool IsOneDomain(const std::string& text) {
  return RE2::FullMatch(text, R"((?i)([\w:-]*AD-?)?[1-9])") &&
         !RE2::PartialMatch(text, R"((?i)\bAD-?\d.)");
}

FamilySpec ReadFamily(const Yaml& yaml) {
  yaml.Only(
      {"name", "base", "max", "shapes", "sizes", "domains", "capacity", "images", "multiArch"});
  for (const char* key : {"name", "base", "max"})
    Require(yaml, yaml[key].present(), absl::StrCat("a family needs its ", key));
  FamilySpec family{.name = absl::AsciiStrToLower(Word(yaml["name"])),
                    .base = ocisdk::PoolId(Word(yaml["base"])),
                    .max = yaml["max"].Count().value_or(0),
                    .multi_arch = yaml["multiArch"].Bool().value_or(false)};
  Require(yaml["name"],
          family.name.size() <= kLongestFamilyName &&
              RE2::FullMatch(family.name, "[a-z0-9]([a-z0-9-]*[a-z0-9])?"),
          absl::StrCat("expected at most ", kLongestFamilyName,
                       " letters and digits, with dashes between"));
  Require(yaml["base"], KindOf(family.base) != PoolKind::kInstancePool,
          "an instance pool cannot be a base, since only OKE node pools can be copied; list it in "
          "nodes instead");
  Require(yaml["base"], KindOf(family.base).has_value(), "expected a node pool's OCID");
  Require(yaml["max"], family.max <= kLargestPool, absl::StrCat("expected at most ", kLargestPool));
  for (const Yaml& shape : Choices(yaml["shapes"])) {
    Require(shape, RE2::FullMatch(Word(shape), "[A-Za-z0-9][A-Za-z0-9.-]{0,39}"),
            "expected one shape, such as VM.Standard.E4.Flex");
    family.shapes.push_back(Word(shape));
  }
  for (const Yaml& size : Choices(yaml["sizes"])) family.sizes.push_back(ReadSize(size));
  for (const Yaml& domains : Choices(yaml["domains"])) {
    const std::vector<std::string> listed = SplitList(domains.String());
    Require(domains,
            !listed.empty() && listed.size() <= kLongestChoice &&
                std::ranges::all_of(listed, IsOneDomain),
            "expected an availability domain, such as AD-1, or several with commas between");
    family.domains.insert(family.domains.end(), listed.begin(), listed.end());
  }
  for (const Yaml& type : Choices(yaml["capacity"]))
    family.preemptible.push_back(ReadIsPreemptible(type));
  for (const auto& [shape, image] : yaml["images"].Members()) {
    Require(image, ocisdk::OcidType(Word(image)) == "image", "expected an image's OCID");
    Require(image,
            std::ranges::any_of(family.shapes,
                                [&name = shape](const std::string& other) {
                                  return absl::EqualsIgnoreCase(name, other);
                                }),
            "that is not among the family's shapes");
    family.images[absl::AsciiStrToLower(shape)] = ocisdk::ImageId(Word(image));
  }
  return family;
}

MoveBackSpec ReadAlternatives(const Yaml& yaml) {
  yaml.Only({"family", "pools", "leastSavingPercent", "waitAfterShortage", "timeout"});
  MoveBackSpec spec{.family = absl::AsciiStrToLower(Word(yaml["family"]))};
  for (const Yaml& pool : yaml["pools"].Items()) spec.pools.push_back(Word(pool));
  Require(yaml, spec.family.empty() ? spec.pools.size() > 1 : spec.pools.empty(),
          "name either a family, or two or more pools");
  if (const Yaml saving = yaml["leastSavingPercent"]; saving.present()) {
    spec.least_saving = saving.Number().value_or(0) / 100;
    Require(saving, spec.least_saving >= 0.01 && spec.least_saving <= 1, "expected 1 to 100");
  }
  for (const auto& [key, duration] :
       {std::pair("waitAfterShortage", &spec.wait_after_shortage), {"timeout", &spec.timeout}}) {
    if (yaml[key].present()) *duration = yaml[key].Check(ParseInterval(yaml[key].String()));
  }
  return spec;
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
    Require(entry["name"], std::ranges::count(families, family.name, &FamilySpec::name) == 0,
            "another family has that name");
    families.push_back(std::move(family));
  }
  return families;
}

std::vector<MoveBackSpec> ReadMoveBack(const Yaml& list, const std::vector<FamilySpec>& families) {
  std::vector<MoveBackSpec> specs;
  for (const Yaml& entry : list.Items()) {
    const std::string& family = specs.emplace_back(ReadAlternatives(entry)).family;
    Require(entry["family"],
            family.empty() || std::ranges::count(families, family, &FamilySpec::name) > 0,
            "families has none of that name");
  }
  return specs;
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

std::vector<std::string> UnknownAlternatives(const std::vector<MoveBackSpec>& specs,
                                             const std::vector<PoolSummary>& pools) {
  std::vector<std::string> warnings;
  for (const MoveBackSpec& spec : specs) {
    for (const std::string& name : spec.pools) {
      if (std::ranges::none_of(pools, [&](const PoolSummary& pool) {
            return pool.id.str() == name || pool.name == name;
          }))
        warnings.push_back(absl::StrCat("moveBack names \"", base::Printable(name),
                                        "\", which is no managed pool"));
    }
  }
  return warnings;
}

}  // namespace provider
