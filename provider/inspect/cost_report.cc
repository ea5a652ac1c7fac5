#include "provider/inspect/cost_report.h"

#include <re2/re2.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "provider/inspect/check.h"
#include "provider/inspect/render.h"

namespace provider {
namespace {

using base::JsonText;

struct Share {
  double hourly = 0;
  // The part of that which pods have requested.
  double requested = 0;
};

struct Bill {
  std::map<std::string, Share> shares;
  Share total;
  int unpriced_machines = 0;
};

const std::string& OwnerOf(const GroupView& pool) {
  return pool.family.empty() ? pool.name : pool.family;
}

std::string OwnerOf(const Pod& pod, const CostKey& key) {
  if (key.kind == CostKey::Kind::kNamespace) return pod.rules->in_namespace;
  return pod.labels->contains(key.label) ? pod.labels->at(key.label) : "(none)";
}

// A pod pays the share of its node's price that its requests are of what the node offers, with
// CPUs, memory and GPUs weighed by the catalogue's podPrices.
void ChargePods(const Survey& survey, const MatchedNodes& nodes, const Objects<Pod>& pods,
                const CostKey& key, Bill& bill) {
  const PriceList& prices = survey.config->catalog.prices;
  std::map<absl::string_view, std::vector<const Pod*>> by_node;
  for (const auto& pod : pods) by_node[pod->node].push_back(pod.get());
  std::map<GroupId, std::optional<MachineType>> present;
  for (const PoolStatus& pool : survey.fleet.pools)
    present[pool.id] = pool.description.ok() ? pool.description->Type() : std::nullopt;
  for (const auto& [node, match] : nodes.all) {
    if (match.machine == nullptr || match.machine->state == MachineState::kTerminated ||
        !present.contains(match.group->id))
      continue;
    const double price =
        PriceOf(*match.machine, *match.group, present.at(match.group->id), prices).value_or(0);
    const auto worth = [&](const Resources& amounts) {
      return UsageOf(amounts, prices.pods).hourly_price;
    };
    double requested = 0;
    for (const Pod* pod : by_node[node->name]) requested += worth(pod->rules->requests);
    const double offered = std::max(requested, worth(ParseAmounts(node->allocatable)));
    for (const Pod* pod : by_node[node->name]) {
      const double charge = offered > 0 ? price * worth(pod->rules->requests) / offered : 0;
      const bool by_family = key.kind == CostKey::Kind::kFamily;
      Share& share = bill.shares[by_family ? OwnerOf(*match.group) : OwnerOf(*pod, key)];
      share.requested += charge;
      share.hourly += by_family ? 0 : charge;
      bill.total.requested += charge;
    }
  }
}

std::string Money(double amount, int digits) { return absl::StrFormat("%.*f", digits, amount); }
std::string Percent(double part, double whole) {
  return absl::StrFormat("%.0f%%", whole > 0 ? 100 * part / whole : 0);
}
double IdleOf(const Share& share) { return std::max(0.0, share.hourly - share.requested); }

}  // namespace

absl::StatusOr<CostKey> ParseCostKey(const std::string& text) {
  const std::string word = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text));
  if (word == "family") return CostKey();
  if (word == "namespace") return CostKey{CostKey::Kind::kNamespace};
  if (std::string label;
      RE2::FullMatch(text, R"(\s*(?i:label)\s*[:=]\s*(\S+)\s*)", &label) && CheckName(label).ok())
    return CostKey{CostKey::Kind::kLabel, label};
  return absl::InvalidArgumentError("expected family, namespace or label:KEY, such as label:team");
}

Report CostReport(const Survey& survey, const MatchedNodes* nodes, const Objects<Pod>* pods,
                  const CostKey& key) {
  const bool by_family = key.kind == CostKey::Kind::kFamily;
  const bool sees_pods = nodes != nullptr && pods != nullptr;
  Bill bill;
  std::vector<std::string> warnings = FleetWarnings(survey);
  bool failed = warnings.size() > survey.fleet.warnings.size();
  for (const PoolStatus& pool : survey.fleet.pools) {
    failed |= !pool.view;
    if (!pool.view) warnings.push_back(pool.id.str() + " is left out: " + ProblemsOf(pool).at(0));
    if (!pool.view || pool.view->gone) continue;
    bill.total.hourly += pool.cost.hourly;
    bill.unpriced_machines += pool.cost.unpriced_machines;
    if (by_family) bill.shares[OwnerOf(*pool.view)].hourly += pool.cost.hourly;
  }
  if (sees_pods) ChargePods(survey, *nodes, *pods, key, bill);
  if (bill.unpriced_machines > 0)
    warnings.push_back(
        absl::StrCat(bill.unpriced_machines, " machine(s) have no price, and are left out"));

  std::vector<std::pair<std::string, Share>> shares(bill.shares.begin(), bill.shares.end());
  std::ranges::stable_sort(shares, std::greater(),
                           [](const auto& one) { return one.second.hourly; });
  std::vector<Row> rows = {{by_family           ? "FAMILY OR POOL"
                            : key.label.empty() ? "NAMESPACE"
                                                : "LABEL " + key.label,
                            "COST/H", "COST/MONTH", "SHARE"}};
  const auto add_row = [&](const std::string& name, double hourly) {
    rows.push_back({name, Money(hourly, 3), Money(hourly * kHoursPerMonth, 2),
                    Percent(hourly, bill.total.hourly)});
  };
  const auto idle = [&](const Share& share) { return sees_pods ? IdleOf(share) : JsonText(); };
  if (by_family && sees_pods) rows[0].emplace_back("IDLE");
  std::vector<JsonText> entries;
  for (const auto& [name, share] : shares) {
    add_row(name, share.hourly);
    if (by_family && sees_pods) rows.back().push_back(Percent(IdleOf(share), share.hourly));
    entries.push_back(JsonText::Object({{"name", base::Printable(name)},
                                        {"hourlyCost", share.hourly},
                                        {"monthlyCost", share.hourly * kHoursPerMonth},
                                        {"hourlyIdle", by_family ? idle(share) : JsonText()}}));
  }
  if (!by_family) add_row("(idle)", IdleOf(bill.total));
  std::string text = absl::StrCat(
      "The machines cost ", Money(bill.total.hourly, 3), " an hour, or ",
      Money(bill.total.hourly * kHoursPerMonth, 2), " a month. ",
      sees_pods ? absl::StrCat("No pod has requested ",
                               Percent(IdleOf(bill.total), bill.total.hourly), " of that.")
                : "To see what is idle, give --kubeconfig or --in-cluster.",
      "\n\n", Table(rows));
  for (const std::string& warning : warnings)
    absl::StrAppend(&text, "warning: ", base::Printable(warning, 2000), "\n");
  return {text,
          JsonText::Object(
              {{"entries", entries},
               {"total", JsonText::Object({{"hourlyCost", bill.total.hourly},
                                           {"monthlyCost", bill.total.hourly * kHoursPerMonth},
                                           {"hourlyIdle", idle(bill.total)},
                                           {"unpricedMachines", bill.unpriced_machines}})},
               {"warnings", warnings}}),
          failed};
}

}  // namespace provider
