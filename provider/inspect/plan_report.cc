#include "provider/inspect/plan_report.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "provider/inspect/render.h"
#include "provider/monitoring/replacement_json.h"
#include "provider/replacement/search/search.h"

namespace provider {
namespace {

// Of each table. The rest is in the JSON.
constexpr size_t kRowsShown = 25;

std::string Money(const std::optional<double>& amount) {
  return amount ? absl::StrFormat("%.3f", std::abs(*amount) < 0.0005 ? 0 : *amount) : "-";
}

Row CommonCells(const base::Json& entry, bool worked_out) {
  std::vector<std::string> purchases;
  for (const base::Json& buy : entry["buy"].Items())
    purchases.push_back(
        absl::StrCat(buy["count"].Count().value_or(0), " x ", buy["poolName"].String()));
  return {absl::StrJoin(entry["nodes"].Strings(), ","), entry["poolName"].String(),
          entry["reason"].String(),
          !purchases.empty() ? absl::StrJoin(purchases, ", ")
          : worked_out       ? "other nodes"
                             : "-",
          Money(entry["hourlySaving"].Number())};
}

std::string Section(const char* title, const char* last_column, const base::Json& entries,
                    const std::function<Row(const base::Json&)>& row_of) {
  const std::vector<base::Json> items = entries.Items();
  if (items.empty()) return "";
  std::vector<Row> rows = {
      {"NODES", "POOL", "REASON", "REPLACED BY", "SAVES AN HOUR", last_column}};
  for (size_t at = 0; at < std::min(items.size(), kRowsShown); ++at)
    rows.push_back(row_of(items[at]));
  return absl::StrCat(title, "\n", Table(rows),
                      items.size() > kRowsShown
                          ? absl::StrCat("and ", items.size() - kRowsShown, " more; see -o json\n")
                          : "",
                      "\n");
}

Row With(Row row, std::string last) {
  row.push_back(std::move(last));
  return row;
}

std::string Summary(const std::vector<Proposal>& proposals) {
  size_t nodes = 0;
  size_t blocked = 0;
  double saving = 0;
  for (const Proposal& one : proposals) {
    (one.obstacle.empty() ? nodes : blocked) += one.old.size();
    if (one.obstacle.empty()) saving += one.hourly_saving.value_or(0);
  }
  return absl::StrCat(
      nodes == 0 ? "No node would be replaced" : absl::StrCat(nodes, " node(s) would be replaced"),
      std::abs(saving) < 0.0005 ? ""
                                : absl::StrCat(", which ", saving > 0 ? "saves " : "adds ",
                                               Money(std::abs(saving)), " an hour"),
      ".", blocked == 0 ? "" : absl::StrCat(" ", blocked, " cannot be."), "\n\n");
}

}  // namespace

std::string ReplacementTables(const base::Json& replacements) {
  return absl::StrCat(
      Section("Being replaced:", "STAGE", replacements["underWay"],
              [](const base::Json& one) {
                return With(
                    CommonCells(one, true),
                    absl::StrCat(one["stage"].String(), one["obstacle"].present() ? ": " : "",
                                 one["obstacle"].String()));
              }),
      Section("To be replaced:", "WAITS FOR", replacements["proposed"],
              [](const base::Json& one) {
                return With(CommonCells(one, one["pods"].present()),
                            one["waitsFor"].present() ? one["waitsFor"].String() : "-");
              }),
      Section("Cannot be replaced:", "BECAUSE", replacements["blocked"], [](const base::Json& one) {
        return With(CommonCells(one, one["hourlySaving"].present()), one["obstacle"].String());
      }));
}

absl::StatusOr<Report> PlanReport(SearchInputs inputs) {
  inputs.preview = std::make_shared<const ReplacePolicy>();
  inputs.replacements.SetSearchResult(Search(inputs, true));
  std::set<std::string> off;
  for (const Proposal& one : inputs.replacements.proposals()) {
    const GroupView* group = inputs.situation.Group(one.group);
    if (one.policy == inputs.preview && group != nullptr)
      off.insert(group->family.empty() ? group->name : group->family);
  }
  const base::JsonText json = ReplacementsJson(inputs.replacements, std::nullopt);
  return base::ReadJson(json.str(), [&](const base::Json& page) {
    std::map<std::string, base::JsonText> members = {
        {"replaceIsOffFor", std::vector(off.begin(), off.end())}};
    for (const auto& [key, value] : page.Members())
      members[key] = base::JsonText::Raw(value.Serialize());
    return Report{
        absl::StrCat(Summary(inputs.replacements.proposals()), ReplacementTables(page),
                     off.empty() ? ""
                                 : absl::StrCat("This is what replace: true would do for ",
                                                absl::StrJoin(off, ", "), ", where it is off.\n"),
                     "Nothing was changed.\n"),
        members};
  });
}

}  // namespace provider
