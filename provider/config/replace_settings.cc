#include "provider/config/replace_settings.h"

#include <re2/re2.h>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "provider/config/settings.h"
#include "provider/config/yaml.h"

namespace provider {
namespace {

bool IsNever(const std::string& text) { return RE2::FullMatch(text, "(?i)never|false|off|no"); }

// Ages are usually thought of in days, which Go's durations lack.
absl::Duration ReadDuration(const Yaml& yaml, absl::Duration otherwise) {
  if (!yaml.present()) return otherwise;
  const std::string text = absl::AsciiStrToLower(yaml.Word());
  int days = 0;
  const bool in_days = RE2::FullMatch(text, R"((\d{1,3})d)", &days) && days > 0;
  return yaml.Check(ParseInterval(in_days ? absl::StrCat(24 * days, "h") : text));
}

absl::Duration ReadDurationOrNever(const Yaml& yaml, absl::Duration otherwise) {
  return IsNever(yaml.Word()) ? absl::InfiniteDuration() : ReadDuration(yaml, otherwise);
}

ReplaceBudget ReadBudget(const Yaml& yaml) {
  ReplaceBudget budget;
  if (!yaml.present()) return budget;
  std::string sign;
  const bool read = RE2::FullMatch(yaml.Word(), R"((\d{1,5}) ?(%?))", &budget.amount, &sign);
  budget.percent = !sign.empty();
  yaml.Require(read && budget.amount > 0 && (!budget.percent || budget.amount <= 100),
               "expected a number of nodes from 1, or a share from 1% to 100%; to replace "
               "nothing, set replace: false");
  return budget;
}

std::set<absl::Weekday> ReadDays(const Yaml& yaml) {
  // In the order of absl::Weekday.
  constexpr std::array kNames = {"monday", "tuesday",  "wednesday", "thursday",
                                 "friday", "saturday", "sunday"};
  std::set<absl::Weekday> days;
  if (!yaml.present()) return days;
  for (const Yaml& entry : yaml.is_list() ? yaml.Items() : std::vector{yaml}) {
    for (const std::string& text : SplitList(entry.String())) {
      const auto day = std::ranges::find_if(kNames, [&](const char* name) {
        return text.size() >= 3 && absl::StartsWithIgnoreCase(name, text);
      });
      entry.Require(day != kNames.end(),
                    "expected days of the week one by one, such as [Sat, Sun]");
      if (day != kNames.end()) days.insert(static_cast<absl::Weekday>(day - kNames.begin()));
    }
  }
  yaml.Require(!days.empty(), "name a day, or leave this out for every day");
  return days;
}

absl::Duration ReadTimeOfDay(const Yaml& yaml, absl::Duration otherwise) {
  if (!yaml.present()) return otherwise;
  int hours = 0;
  int minutes = 0;
  const bool read = RE2::FullMatch(yaml.Word(), R"((\d\d?):([0-5]\d))", &hours, &minutes);
  const absl::Duration time = absl::Hours(hours) + absl::Minutes(minutes);
  yaml.Require(read && time <= absl::Hours(24), R"(expected a time in quotes, such as "01:30")");
  return time;
}

Window ReadWindow(const Yaml& yaml) {
  yaml.Only({"days", "from", "to", "zone"});
  Window window{.days = ReadDays(yaml["days"])};
  window.from = ReadTimeOfDay(yaml["from"], window.from);
  window.to = ReadTimeOfDay(yaml["to"], window.to);
  yaml.Require(window.from != window.to,
               "from and to are the same; leave both out for a whole day");
  if (const std::string zone = yaml["zone"].Word();
      !zone.empty() && !absl::EqualsIgnoreCase(zone, "UTC")) {
    yaml["zone"].Require(
        RE2::FullMatch(zone, R"([A-Z][\w+-]*(/[\w+-]+)*)") &&
            absl::LoadTimeZone(zone, &window.zone),
        "expected a time zone as the tz database spells it, such as Europe/Berlin");
  }
  return window;
}

MoveBackSpec ReadAlternatives(const Yaml& yaml) {
  yaml.Only({"family", "pools", "leastSavingPercent", "waitAfterShortage", "timeout"});
  MoveBackSpec spec{.family = absl::AsciiStrToLower(yaml["family"].Word())};
  for (const Yaml& pool : yaml["pools"].Items()) spec.pools.push_back(pool.Word());
  yaml.Require(spec.family.empty() ? spec.pools.size() > 1 : spec.pools.empty(),
               "name either a family, or two or more pools");
  if (const Yaml saving = yaml["leastSavingPercent"]; saving.present()) {
    spec.least_saving = saving.Number().value_or(0) / 100;
    saving.Require(spec.least_saving >= 0.01 && spec.least_saving <= 1, "expected 1 to 100");
  }
  spec.wait_after_shortage = ReadDuration(yaml["waitAfterShortage"], spec.wait_after_shortage);
  spec.timeout = ReadDuration(yaml["timeout"], spec.timeout);
  return spec;
}

bool Names(const MoveBackSpec& spec, const PoolSummary& pool) {
  if (!spec.family.empty()) return FamilyOf(pool) == spec.family;
  return std::ranges::any_of(spec.pools, [&](const std::string& name) {
    return !name.empty() &&
           (name == pool.id.str() || name == pool.name || name == TagOf(pool, kMemberTag));
  });
}

}  // namespace

std::shared_ptr<const ReplacePolicy> ReadReplace(const Yaml& yaml) {
  const auto policy = std::make_shared<ReplacePolicy>();
  if (!yaml.is_map()) return yaml.Bool().value_or(false) ? policy : nullptr;
  yaml.Only({"outdated", "cheaper", "unhealthyFor", "olderThan", "budget", "settleFor",
             "waitAfterShortage", "timeout", "windows"});
  policy->outdated = yaml["outdated"].Bool().value_or(policy->outdated);
  policy->cheaper = yaml["cheaper"].Bool().value_or(policy->cheaper);
  policy->unhealthy_for = ReadDurationOrNever(yaml["unhealthyFor"], policy->unhealthy_for);
  policy->older_than = ReadDurationOrNever(yaml["olderThan"], policy->older_than);
  policy->budget = ReadBudget(yaml["budget"]);
  policy->settle_for = ReadDuration(yaml["settleFor"], policy->settle_for);
  policy->wait_after_shortage =
      ReadDuration(yaml["waitAfterShortage"], policy->wait_after_shortage);
  policy->timeout = ReadDuration(yaml["timeout"], policy->timeout);
  for (const Yaml& window : yaml["windows"].Items()) policy->windows.push_back(ReadWindow(window));
  return policy;
}

std::vector<MoveBackSpec> ReadMoveBack(const Yaml& list, const std::vector<FamilySpec>& families) {
  std::vector<MoveBackSpec> specs;
  for (const Yaml& entry : list.Items()) {
    const std::string& family = specs.emplace_back(ReadAlternatives(entry)).family;
    entry["family"].Require(
        family.empty() || std::ranges::count(families, family, &FamilySpec::name) > 0,
        "families has none of that name");
  }
  return specs;
}

std::shared_ptr<const ReplacePolicy> WithMoveBack(std::shared_ptr<const ReplacePolicy> own,
                                                  const PoolSummary& pool,
                                                  const std::vector<MoveBackSpec>& specs) {
  for (size_t at = 0; at < specs.size(); ++at) {
    const MoveBackSpec& spec = specs[at];
    if (!Names(spec, pool)) continue;
    ReplacePolicy policy = own ? *own
                               : ReplacePolicy{.outdated = false,
                                               .unhealthy_for = absl::InfiniteDuration(),
                                               .budget = {1, false},
                                               .settle_for = spec.wait_after_shortage,
                                               .wait_after_shortage = spec.wait_after_shortage,
                                               .timeout = spec.timeout,
                                               .least_saving = spec.least_saving,
                                               .only_moves_back = true};
    policy.move_back.insert(static_cast<int>(at));
    own = std::make_shared<const ReplacePolicy>(std::move(policy));
  }
  return own;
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
