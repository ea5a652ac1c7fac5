#include "provider/inspect/check.h"

#include <algorithm>
#include <array>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "provider/inspect/check_permissions.h"
#include "provider/inspect/folding.h"
#include "provider/inspect/render.h"

namespace provider {
namespace {

using base::JsonText;

void CheckSignIn(const Survey& survey, Findings& findings) {
  if (!survey.start.ok()) {
    findings.push_back({Level::kError, "start-up", std::string(survey.start.message())});
    return;
  }
  std::optional<absl::Duration> skew;
  bool accepted = false;
  for (const ocisdk::RequestReport& request : survey.requests) {
    if (request.clock_skew) {
      skew = std::max(skew.value_or(absl::ZeroDuration()),
                      absl::Ceil(absl::AbsDuration(*request.clock_skew), absl::Seconds(1)));
    }
    accepted |= request.http_status != 401 && request.http_status != 0 && request.http_status < 500;
  }
  if (accepted) {
    findings.push_back({Level::kOk, "credentials", "accepted in " + survey.config->region});
  } else {
    findings.push_back(
        {Level::kError, "credentials", "OCI has accepted no request; the errors below say why"});
  }
  if (!skew) return;
  // OCI refuses requests from five minutes on.
  const Level level = *skew >= absl::Minutes(5)   ? Level::kError
                      : *skew >= absl::Minutes(1) ? Level::kWarning
                                                  : Level::kOk;
  findings.push_back({level, "clock", absl::StrCat(absl::ToInt64Seconds(*skew), " s off OCI's"),
                      level == Level::kOk ? "" : "synchronise this machine's clock"});
}

Findings FindingsOn(const PoolStatus& pool) {
  const std::string subject = pool.view ? pool.view->name : pool.id.str();
  if (!pool.view) {
    return {{Level::kError, subject,
             pool.events.read_failure
                 ? std::string(pool.events.read_failure->outcome.status.message())
                 : "OCI did not answer in time"}};
  }
  if (pool.view->gone)
    return {{Level::kError, subject, "has been deleted in OCI", "stop naming it"}};

  Findings findings;
  const PoolProfile& profile = *pool.view->profile;
  for (const std::string& error : profile.errors)
    findings.push_back({Level::kError, subject, error});
  for (const std::string& warning : profile.warnings)
    findings.push_back({Level::kWarning, subject, warning});
  const auto failed = std::ranges::find_if(pool.view->slots,
                                           [](const Slot& slot) { return slot.error.has_value(); });
  if (failed != pool.view->slots.end()) {
    findings.push_back(
        {Level::kWarning, subject,
         absl::StrCat("launches fail: ", failed->error->code, ": ", failed->error->message)});
  }
  if (pool.retired) {
    findings.push_back(
        {Level::kWarning, subject,
         absl::StrCat("is retired from the family ", pool.family,
                      ", and can only shrink; it still has ", pool.view->target, " node(s)"),
         "drain them"});
  } else if (pool.view->target < pool.spec.min || pool.view->target > pool.spec.max) {
    findings.push_back({Level::kWarning, subject, "its size is outside its limits"});
  }
  if (profile.node.ok() && !profile.hourly_price.ok()) {
    findings.push_back(
        {Level::kWarning, subject, std::string(profile.hourly_price.status().message())});
  }
  if (const int outdated = pool.view->CountOutdated(); outdated > 0) {
    findings.push_back(
        {Level::kWarning, subject,
         absl::StrCat(
             outdated, " machine(s) were launched before the pool last changed",
             profile.split_outdated ? "" : ", and the autoscaler sizes new nodes by copying them"),
         profile.split_outdated ? "" : "replace them, or leave --split-outdated on"});
  }
  for (const std::string& difference : profile.differences.value_or(std::vector<std::string>()))
    findings.push_back(
        {Level::kWarning, subject, difference, "correct the pool's tags or --config"});
  for (const std::string& problem : pool.health.Describe())
    findings.push_back({Level::kWarning, subject, problem});
  if (profile.paused) findings.push_back({Level::kWarning, subject, "is paused"});
  return findings;
}

// Empty if there is none.
std::string ProblemOf(const FamilyStatus& family) {
  return family.outcome ? std::string(family.outcome->message()) : "OCI did not answer in time";
}

void CheckPools(const Survey& survey, Findings& findings) {
  for (const DiscoverySpec& spec : survey.config->settings.discovery) {
    const absl::Status listing =
        survey.fleet.listings.at({spec.kind, spec.compartment})
            .value_or(absl::DeadlineExceededError("OCI did not answer in time"));
    if (!listing.ok())
      findings.push_back({Level::kError, "discovery", std::string(listing.message())});
  }
  for (const FamilyStatus& family : survey.fleet.families) {
    if (const std::string problem = ProblemOf(family); !problem.empty())
      findings.push_back({Level::kError, family.name, problem});
  }
  for (const std::string& warning : survey.fleet.warnings)
    findings.push_back({Level::kWarning, "settings", warning});
  if (survey.fleet.pools.empty())
    findings.push_back({Level::kError, "discovery", "there is no pool to manage"});
  for (const PoolStatus& pool : survey.fleet.pools) {
    const Findings found = FindingsOn(pool);
    if (found.empty() || found.front().level != Level::kError) {
      findings.push_back(
          {Level::kOk, pool.view->name,
           absl::StrCat(NameOf(pool.kind), " of ", pool.shape(), ", size ", pool.view->target,
                        ", limits ", pool.spec.min, " to ", pool.spec.max)});
    }
    findings.insert(findings.end(), found.begin(), found.end());
  }
}

void CheckCluster(const absl::StatusOr<ClusterSurvey>& cluster, Findings& findings) {
  if (!cluster.ok()) {
    findings.push_back(
        {Level::kError, "kubernetes", std::string(cluster.status().message()),
         "allow get, list and watch on nodes, and patch unless --patch-nodes=false"});
    return;
  }
  for (const auto& [group, machine] : cluster->machines_without_node) {
    findings.push_back(
        {Level::kWarning, "kubernetes",
         absl::StrCat("machine ", machine->name, " (", machine->id.str(), ") of ",
                      group->pool.str(), " matches no Node"),
         "unless it is still booting, give its Node the provider id oci://" + machine->id.str()});
  }
  if (cluster->machines_without_node.empty())
    findings.push_back({Level::kOk, "kubernetes", "every machine has its Node"});
}

// Of "v1.34.2" or "1.34". 0 if it has none.
int MinorOf(const std::string& version) {
  const std::vector<absl::string_view> parts = absl::StrSplit(version, absl::ByAnyChar(".-+"));
  int minor = 0;
  return parts.size() > 1 && absl::SimpleAtoi(parts[1], &minor) ? minor : 0;
}

void CheckVersions(const Survey& survey, Findings& findings) {
  const std::string& autoscaler = survey.config->settings.autoscaler_version;
  std::string cluster = survey.kubernetes_version;
  // A node pool is never ahead of its cluster, and seldom behind for long.
  for (const PoolStatus& pool : survey.fleet.pools) {
    if (survey.kubernetes_version.empty() && pool.description.ok() &&
        MinorOf(pool.description->kubernetes_version) > MinorOf(cluster))
      cluster = pool.description->kubernetes_version;
  }
  if (MinorOf(autoscaler) == 0 || MinorOf(cluster) == 0) return;
  const bool same = MinorOf(autoscaler) == MinorOf(cluster);
  findings.push_back(
      {same ? Level::kOk : Level::kWarning, "versions",
       absl::StrCat("the autoscaler is ", autoscaler, ", and the ",
                    survey.kubernetes_version.empty() ? "newest node pool" : "cluster", " is ",
                    cluster),
       same ? ""
            : absl::StrCat(
                  "their minor versions must be equal: render the chart with --kube-version=1.",
                  MinorOf(cluster), ", or set autoscaler.image.tag")});
}

Finding FindingOnStore(const absl::Status& store) {
  if (store.ok()) return {Level::kOk, "learning", "its ConfigMap can be read and written"};
  return {Level::kWarning, "learning", std::string(store.message()),
          absl::IsDataLoss(store) ? "" : "allow get, create and patch on that ConfigMap"};
}

const char* NameOf(Level level) {
  constexpr std::array kNames = {"ok", "warning", "error"};
  return kNames.at(static_cast<size_t>(level));
}

// What several members of a large family have in common is said once.
Findings Folded(const Findings& findings, const FleetStatus& fleet, Detail detail) {
  Folding folding(detail);
  std::map<std::string, std::string> families;
  for (const PoolStatus& pool : fleet.pools) {
    folding.Count(pool.family);
    if (pool.view) families[pool.view->name] = pool.family;
  }
  Findings shown;
  // The place of each among those, and how many members share it.
  std::map<std::tuple<std::string, Level, std::string>, std::pair<size_t, int>> shared;
  for (const Finding& finding : findings) {
    const std::string& family = families[finding.subject];
    if (!folding.Folds(family)) {
      shown.push_back(finding);
      continue;
    }
    const std::string message =
        finding.level == Level::kOk ? "no errors; --all shows each" : finding.message;
    auto& [place, members] =
        shared.try_emplace({family, finding.level, message}, shown.size(), 0).first->second;
    if (++members == 1) {
      shown.push_back(finding);
    } else {
      shown[place].subject = absl::StrCat(family, ": ", members, " members");
      shown[place].message = message;
    }
  }
  return shown;
}

}  // namespace

std::vector<std::string> ProblemsOf(const PoolStatus& pool) {
  std::vector<std::string> problems;
  for (Finding& finding : FindingsOn(pool)) problems.push_back(std::move(finding.message));
  return problems;
}

std::vector<std::string> FleetWarnings(const Survey& survey) {
  std::vector<std::string> warnings = survey.fleet.warnings;
  for (const DiscoverySpec& spec : survey.config->settings.discovery) {
    const std::optional<absl::Status>& listing =
        survey.fleet.listings.at({spec.kind, spec.compartment});
    if (listing && listing->ok()) continue;
    warnings.push_back(absl::StrCat("discovery failed: ",
                                    listing ? listing->message() : "OCI did not answer in time"));
  }
  for (const FamilyStatus& family : survey.fleet.families) {
    if (const std::string problem = ProblemOf(family); !problem.empty())
      warnings.push_back(absl::StrCat("the family ", family.name, " cannot grow: ", problem));
  }
  return warnings;
}

Report CheckReport(const Survey& survey, Detail detail) {
  Findings findings;
  CheckSignIn(survey, findings);
  if (!survey.security.ok())
    findings.push_back({Level::kError, "mutual TLS", std::string(survey.security.message())});
  if (survey.start.ok()) {
    CheckPermissions(survey, findings);
    CheckPools(survey, findings);
    CheckVersions(survey, findings);
  }
  if (survey.cluster) CheckCluster(*survey.cluster, findings);
  if (survey.workloads) {
    findings.push_back(
        survey.workloads->ok()
            ? Finding{Level::kOk, "replacing",
                      "pods, DaemonSets, disruption budgets and volumes can be read"}
            : Finding{Level::kError, "replacing", std::string(survey.workloads->message()),
                      "allow list and watch on pods, daemonsets, poddisruptionbudgets, "
                      "persistentvolumeclaims and persistentvolumes"});
  }
  if (survey.store) findings.push_back(FindingOnStore(*survey.store));

  std::vector<Row> rows;
  std::vector<JsonText> entries;
  for (const Finding& finding : findings) {
    const char* level = NameOf(finding.level);
    entries.push_back(JsonText::Object(
        {{"level", level},
         {"subject", base::Printable(finding.subject)},
         {"message", base::Printable(finding.message, 2000)},
         {"fix", finding.fix.empty() ? JsonText() : base::Printable(finding.fix)}}));
  }
  const Findings shown = Folded(findings, survey.fleet, detail);
  for (const Finding& finding : shown) {
    rows.push_back({NameOf(finding.level), finding.subject, finding.message});
    if (!finding.fix.empty()) rows.push_back({"", "", "fix: " + finding.fix});
  }
  const auto errors = std::ranges::count(shown, Level::kError, &Finding::level);
  const bool failed = errors > 0;
  const std::vector<std::string> untried =
      survey.start.ok() ? UntriedPermissions(survey) : std::vector<std::string>();
  std::string text =
      absl::StrCat(failed ? absl::StrCat("Fix the ", errors, " error(s) below.")
                          : "No errors. Whether OCI lets the pools grow and shrink was not tried.",
                   "\n\n", Table(rows));
  if (!untried.empty()) {
    absl::StrAppend(&text,
                    "\nNot tried, since check only reads: resizing a pool, deleting a machine, and "
                    "all that a launch\n"
                    "needs. The policy command prints the statements for these permissions:\n  ",
                    absl::StrJoin(untried, "\n  "), "\n");
  }
  if (survey.start.ok() && !survey.cluster) {
    text +=
        "\nKubernetes was not looked at, since neither --kubeconfig nor --in-cluster was given. A\n"
        "provider that runs so still scales. But it learns no templates, checks no Node before a\n"
        "deletion, and may buy a second machine for a late driver or a missing label.\n";
  }
  return {text, JsonText::Object({{"ok", !failed}, {"findings", entries}, {"untried", untried}}),
          failed};
}

}  // namespace provider
