#include "provider/inspect/status_report.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/json.h"
#include "base/status.h"
#include "provider/inspect/folding.h"
#include "provider/inspect/plan_report.h"
#include "provider/inspect/render.h"

namespace provider {
namespace {

using base::Json;

std::string Cell(const Json& value) {
  return !value.present() ? "-" : value.is_string() ? value.String() : value.Serialize();
}

std::string AutoscalerLine(const Json& autoscaler) {
  const std::optional<int> silence = autoscaler["secondsSinceLastCall"].Count();
  const std::string last = silence ? absl::StrCat("last ", *silence, " s ago") : "never";
  if (autoscaler["calling"].Bool().value_or(false)) return "is calling this replica (" + last + ")";
  return "is NOT calling this replica (" + last +
         "). If another leads, ask that one: here its changes show as someone else's";
}

std::string Overview(const Json& page) {
  std::vector<Row> rows = {
      {"provider",
       absl::StrCat(page["version"].Required().String(), ", started ", Cell(page["started"]),
                    page["ready"].Bool().value_or(false) ? ", ready" : ", NOT ready")},
      {"autoscaler", AutoscalerLine(page["autoscaler"])}};
  if (const Json expander = page["expander"]; expander.present()) {
    const std::vector<Json> decisions = expander["decisions"].Items();
    rows.push_back({"expander", expander["bypassed"].Bool().value_or(false)
                                    ? "was NOT asked before the last growth; the autoscaler cannot "
                                      "reach it, or is not told to"
                                : decisions.empty()
                                    ? "has NOT been asked since the start"
                                    : "was last asked at " + Cell(decisions.back()["time"])});
  }
  if (page["configError"].present())
    rows.push_back({"settings refused", page["configError"].String()});
  for (const Json& family : page["families"].Items()) {
    rows.push_back({"family", absl::StrCat(Cell(family["name"]), " has ", Cell(family["size"]),
                                           " of at most ", Cell(family["max"]), " nodes",
                                           family["error"].present() ? ", and cannot grow: " : "",
                                           family["error"].String())});
  }
  for (const std::string& warning : page["warnings"].Strings())
    rows.push_back({"warning", warning});
  return Table(rows);
}

bool IsEmpty(const Json& pool) {
  return pool["target"].Count() == 0 &&
         std::ranges::all_of(pool["machines"].Members(),
                             [](const auto& state) { return state.second.Count() == 0; });
}

std::string PoolTable(const Json& page, Detail detail) {
  Folding folding(detail);
  for (const Json& pool : page["pools"].Items()) {
    if (IsEmpty(pool)) folding.Count(pool["family"].String());
  }
  // By family, how many are folded, and how many of those have each problem.
  std::map<std::string, std::pair<int, std::map<std::string, int>>> folded;
  std::vector<Row> rows;
  for (const Json& pool : page["pools"].Items()) {
    std::vector<std::string> problems;
    if (pool["paused"].Bool().value_or(false)) problems.emplace_back("paused");
    for (const char* key : {"lastReadError", "lastWriteError"}) {
      if (pool[key]["lasting"].Bool().value_or(false))
        problems.push_back(pool[key]["message"].String());
    }
    if (pool["retired"].Bool().value_or(false))
      problems.emplace_back("retired, and still has nodes");
    for (const std::string& problem : pool["problems"].Strings()) problems.push_back(problem);
    if (pool["shortage"].present()) problems.push_back(pool["shortage"].String());
    for (const char* side : {"min", "max"}) {
      const Json bound = pool["bounds"][side];
      if (bound.present() && bound["value"].Count() != pool[side].Count() &&
          bound["reason"].String() != "paused" && bound["reason"].String() != "architecture")
        problems.push_back(absl::StrCat(side, " is ", Cell(bound["value"]), " for now (",
                                        Cell(bound["reason"]), ")"));
    }
    if (const std::string family = pool["family"].String();
        IsEmpty(pool) && folding.Folds(family)) {
      ++folded[family].first;
      for (const std::string& problem : problems) ++folded[family].second[problem];
      continue;
    }
    const Json machines = pool["machines"];
    rows.push_back({Cell(pool[pool["name"].present() ? "name" : "id"]), Cell(pool["min"]),
                    Cell(pool["max"]), Cell(pool["target"]), Cell(machines["running"]),
                    Cell(machines["booting"]), Cell(machines["leaving"]),
                    absl::StrJoin(problems, " | ")});
  }
  for (const auto& [family, members] : folded) {
    std::string problems;
    for (const auto& [problem, count] : members.second)
      absl::StrAppend(&problems, problems.empty() ? "" : " | ", count, " x ", problem);
    rows.push_back({absl::StrCat(family, ": ", members.first, " empty members (--all)"), "-", "-",
                    "0", "0", "0", "0", problems});
  }
  std::ranges::sort(rows);
  rows.insert(rows.begin(),
              {"POOL", "MIN", "MAX", "TARGET", "RUNNING", "BOOTING", "LEAVING", "PROBLEMS"});
  return Table(rows);
}

std::vector<Json> HistoryMentioning(const Json& page, const std::string& filter) {
  const std::string wanted = absl::AsciiStrToLower(filter);
  std::vector<Json> entries = page["history"].Items();
  std::erase_if(entries, [&](const Json& entry) {
    return std::ranges::none_of(entry.Members(), [&](const auto& field) {
      return field.second.present() &&
             absl::StrContains(absl::AsciiStrToLower(Cell(field.second)), wanted);
    });
  });
  return entries;
}

base::JsonText WithHistory(const Json& page, const std::vector<Json>& history) {
  std::vector<base::JsonText> entries;
  entries.reserve(history.size());
  for (const Json& entry : history) entries.push_back(base::JsonText::Raw(entry.Serialize()));
  std::map<std::string, base::JsonText> members;
  for (const auto& [key, value] : page.Members())
    members[key] = value.present() ? base::JsonText::Raw(value.Serialize()) : base::JsonText();
  members["history"] = entries;
  return members;
}

std::string HistoryTable(const std::vector<Json>& history, const std::string& filter) {
  std::vector<Row> rows = {{"TIME", "EVENT", "POOL", "NODE", "WHAT HAPPENED"}};
  for (const Json& entry : history) {
    std::string message = entry["message"].String();
    if (const std::string id = entry["requestId"].String(); !absl::StrContains(message, id))
      absl::StrAppend(&message, " [request ", id, "]");
    rows.push_back({Cell(entry["time"]), Cell(entry["event"]),
                    Cell(entry[entry["poolName"].present() ? "poolName" : "pool"]),
                    Cell(entry["node"]), message});
  }
  if (rows.size() > 1) return Table(rows);
  return filter.empty() ? "The history is empty.\n"
                        : "Nothing in the history mentions \"" + base::Printable(filter) + "\".\n";
}

}  // namespace

absl::StatusOr<Report> StatusReport(const std::string& page, const std::string& filter,
                                    Detail detail) {
  return base::ReadJson(page, [&](const Json& json) {
    const std::vector<Json> history = HistoryMentioning(json, filter);
    return Report{
        absl::StrCat(Overview(json), "\n", PoolTable(json, detail), "\n",
                     ReplacementTables(json["replacements"]), HistoryTable(history, filter)),
        filter.empty() ? base::JsonText::Raw(std::string(absl::StripAsciiWhitespace(page)))
                       : WithHistory(json, history)};
  });
}

}  // namespace provider
