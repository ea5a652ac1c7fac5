#include "provider/inspect/groups_report.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "provider/inspect/check.h"
#include "provider/inspect/folding.h"
#include "provider/inspect/render.h"

namespace provider {

namespace {

using base::JsonText;

std::string Money(std::optional<double> amount, int decimals) {
  return amount ? absl::StrFormat("%.*f", decimals, *amount) : "-";
}

std::optional<double> Monthly(std::optional<double> hourly) {
  return hourly ? std::optional(*hourly * kHoursPerMonth) : std::nullopt;
}

std::string NameToShow(const PoolStatus* pool) {
  return pool->view ? pool->view->name : base::Printable(pool->id.str());
}

void AddGroup(const PoolStatus& pool, const Survey& survey, std::vector<Row>& rows,
              std::vector<JsonText>& entries) {
  const char* kind = NameOf(pool.kind);
  GpuHardware gpus;
  std::set<std::string> domains;
  std::set<std::string> capacity;
  if (pool.description.ok()) {
    gpus = survey.config->catalog.GpusOf(pool.description->shape);
    for (const ocisdk::Placement& placement : pool.description->placements) {
      domains.insert(base::Printable(ZoneOf(placement.availability_domain)));
      capacity.insert(CapacityTypeOf(placement));
    }
  }
  const auto cell = [](const std::set<std::string>& all) {
    return all.empty() ? "-" : absl::StrJoin(all, ",");
  };
  const std::vector<std::string> problems = ProblemsOf(pool);
  const bool own_limits = pool.family.empty();
  rows.push_back({(own_limits ? "" : "  ") + NameToShow(&pool),
                  pool.retired           ? "retired"
                  : pool.spec.id.empty() ? "no pool yet"
                                         : kind,
                  pool.description.ok() ? pool.shape() : "-",
                  own_limits ? absl::StrCat(pool.spec.min) : "-",
                  own_limits ? absl::StrCat(pool.spec.max) : "-",
                  pool.view ? absl::StrCat(pool.view->target) : "-",
                  gpus.cards > 0 ? absl::StrCat(gpus.cards, " ", gpus.type) : "-",
                  Money(pool.hourly_price(), 3), Money(pool.hourly_cost(), 3),
                  Money(Monthly(pool.hourly_cost()), 2), cell(domains), cell(capacity),
                  absl::StrJoin(problems, " | ")});
  if (survey.config->settings.check_limits) {
    const std::optional<Headroom>& room = pool.offering.room.headroom;
    rows.back().insert(rows.back().end() - 1,
                       {room ? absl::StrCat(room->machines) : "-", room ? room->Describe() : "-"});
  }
  entries.push_back(JsonText::Object(
      {{"id", base::Printable(pool.id.str())},
       {"name", pool.view ? pool.view->name : JsonText()},
       {"kind", kind},
       {"family", own_limits ? JsonText() : pool.family},
       {"ocid", pool.spec.id.empty() ? JsonText() : base::Printable(pool.spec.id.str())},
       {"retired", pool.retired},
       {"shape", pool.description.ok() ? pool.shape() : JsonText()},
       {"min", pool.spec.min},
       {"max", pool.spec.max},
       {"size", pool.view ? pool.view->target : JsonText()},
       {"gpus", gpus.cards},
       {"gpuType", gpus.type.empty() ? JsonText() : gpus.type},
       {"hourlyPrice", pool.hourly_price()},
       {"hourlyCost", pool.hourly_cost()},
       {"monthlyCost", Monthly(pool.hourly_cost())},
       {"domains", std::vector(domains.begin(), domains.end())},
       {"capacityTypes", std::vector(capacity.begin(), capacity.end())},
       {"headroom", pool.HeadroomJson()},
       {"problems", problems}}));
}

Row FamilyRow(const std::string& name, const Survey& survey, size_t columns) {
  int size = 0;
  double cost = 0;
  for (const PoolStatus& pool : survey.fleet.pools) {
    if (pool.family != name || !pool.view) continue;
    size += pool.view->target;
    cost += pool.cost.hourly;
  }
  const auto family = std::ranges::find(survey.fleet.families, name, &FamilyStatus::name);
  Row row = {name,
             "family",
             "-",
             "0",
             absl::StrCat(family != survey.fleet.families.end() ? family->max : 0),
             absl::StrCat(size),
             "-",
             "-",
             Money(cost, 3),
             Money(Monthly(cost), 2)};
  row.resize(columns);
  return row;
}

bool IsEmpty(const PoolStatus& pool) {
  return pool.view && pool.view->target == 0 && pool.counts.machines() == 0;
}

Row EmptyMembersRow(const std::string& family, const Survey& survey, size_t columns) {
  int members = 0;
  std::set<double> prices;
  std::set<std::string> problems;
  for (const PoolStatus& pool : survey.fleet.pools) {
    if (pool.family != family || !IsEmpty(pool)) continue;
    ++members;
    if (const std::optional<double> price = pool.hourly_price()) prices.insert(*price);
    std::ranges::move(ProblemsOf(pool), std::inserter(problems, problems.end()));
  }
  Row row = {absl::StrCat("  ", members, " empty members"),
             "see --all",
             "-",
             "-",
             "-",
             "0",
             "-",
             prices.empty()
                 ? "-"
                 : absl::StrCat(Money(*prices.begin(), 3), "-", Money(*prices.rbegin(), 3))};
  row.resize(columns);
  row.back() = absl::StrJoin(problems, " | ");
  return row;
}

}  // namespace

Report GroupsReport(const Survey& survey, Detail detail) {
  std::vector<const PoolStatus*> pools;
  pools.reserve(survey.fleet.pools.size());
  for (const PoolStatus& pool : survey.fleet.pools) pools.push_back(&pool);
  std::ranges::sort(pools, {}, [](const PoolStatus* pool) {
    return std::tuple(pool->family, pool->retired, absl::AsciiStrToLower(NameToShow(pool)),
                      pool->id);
  });

  std::vector<Row> rows = {{"NAME", "KIND", "SHAPE", "MIN", "MAX", "SIZE", "GPUS", "PRICE/H",
                            "COST/H", "COST/MONTH", "DOMAINS", "CAPACITY", "PROBLEMS"}};
  if (survey.config->settings.check_limits)
    rows[0].insert(rows[0].end() - 1, {"HEADROOM", "BOUND BY"});
  std::vector<JsonText> entries;
  PoolCost total;
  int unread = 0;
  Folding folding(detail);
  for (const PoolStatus* pool : pools) {
    if (IsEmpty(*pool)) folding.Count(pool->family);
  }
  std::string family;
  for (const PoolStatus* pool : pools) {
    if (std::exchange(family, pool->family) != pool->family) {
      rows.push_back(FamilyRow(family, survey, rows[0].size()));
      if (folding.Folds(family)) rows.push_back(EmptyMembersRow(family, survey, rows[0].size()));
    }
    AddGroup(*pool, survey, rows, entries);
    if (IsEmpty(*pool) && folding.Folds(family)) rows.pop_back();
    total.hourly += pool->cost.hourly;
    total.unpriced_machines += pool->cost.unpriced_machines;
    unread += pool->view ? 0 : 1;
  }
  const std::vector<std::string> warnings = FleetWarnings(survey);
  const bool failed = warnings.size() > survey.fleet.warnings.size();
  std::string text = absl::StrCat(
      "Total: ", Money(total.hourly, 3), " an hour, ", Money(Monthly(total.hourly), 2), " a month",
      total.unpriced_machines > 0
          ? absl::StrCat(", without ", total.unpriced_machines, " unpriced machine(s)")
          : "",
      unread > 0 ? absl::StrCat(", without ", unread, " unreadable pool(s)") : "", "\n\n",
      Table(rows));
  for (const std::string& warning : warnings)
    absl::StrAppend(&text, "warning: ", base::Printable(warning, 2000), "\n");
  return {
      text,
      JsonText::Object({{"groups", entries},
                        {"total", JsonText::Object({{"hourlyCost", total.hourly},
                                                    {"monthlyCost", Monthly(total.hourly)},
                                                    {"unpricedMachines", total.unpriced_machines},
                                                    {"unreadablePools", unread}})},
                        {"warnings", warnings}}),
      failed};
}

}  // namespace provider
