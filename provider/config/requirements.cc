#include "provider/config/requirements.h"

#include <re2/re2.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "provider/config/yaml.h"
#include "provider/model/kube/labels.h"

namespace provider {
namespace {

constexpr size_t kMostSeries = 10;

Requirements::Range ReadRange(const Yaml& yaml, Requirements::Range range, double least,
                              double most) {
  yaml.Only({"min", "max"});
  const std::optional<double> min = yaml["min"].Number();
  const std::optional<double> max = yaml["max"].Number();
  // A default gives way to the other end.
  range = {min.value_or(std::min(range.min, max.value_or(range.min))),
           max.value_or(std::max(range.max, min.value_or(range.max)))};
  yaml.Require(least <= range.min && range.min <= range.max && range.max <= most,
               absl::StrCat("expected ", least, " <= min <= max <= ", most));
  return range;
}

// Calls `use` with each entry, and with each part of one that has commas.
template <typename Use>
void ForEachWord(const Yaml& list, const Use& use) {
  for (const Yaml& entry : list.Items()) {
    for (const std::string& word : SplitList(entry.String())) use(entry, word);
  }
}

}  // namespace

Requirements ReadRequirements(const Yaml& yaml) {
  yaml.Only({"cpus", "memoryPerCpu", "architectures", "series"});
  Requirements wanted;
  wanted.cpus = ReadRange(yaml["cpus"], wanted.cpus, 1, 256);
  wanted.gb_per_cpu = ReadRange(yaml["memoryPerCpu"], wanted.gb_per_cpu, 0.5, 64);
  ForEachWord(yaml["architectures"], [&](const Yaml& entry, const std::string& word) {
    const bool arm = RE2::FullMatch(word, "(?i)arm64|aarch64");
    entry.Require(arm || RE2::FullMatch(word, "(?i)amd64|x86[_-]64"), "expected amd64 or arm64");
    wanted.architectures.insert(arm ? ocisdk::Architecture::kArm64 : ocisdk::Architecture::kAmd64);
  });
  ForEachWord(yaml["series"], [&](const Yaml& entry, const std::string& word) {
    std::string name;
    entry.Require(
        RE2::FullMatch(word, R"((?i)(?:VM\.)?(?:Standard\.)?([a-z]{1,12}\d(?:\.Ax)?)(?:\.Flex)?)",
                       &name),
        "expected a series of flexible shapes, such as E4, A1 or Standard3; list others under "
        "shapes");
    const bool short_name = name.size() > 1 && absl::ascii_isdigit(name[1]);
    wanted.shapes.push_back(absl::StrCat("VM.", short_name ? "Standard." : "", name, ".Flex"));
  });
  yaml["series"].Require(wanted.shapes.size() <= kMostSeries,
                         absl::StrCat("at most ", kMostSeries, " are allowed"));
  return wanted;
}

}  // namespace provider
