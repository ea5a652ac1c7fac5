#include "provider/inspect/check.h"

#include <algorithm>
#include <array>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "provider/inspect/render.h"

namespace provider {
namespace {

using ocisdk::JsonText;

// An error means that the provider would not work.
enum class Level { kOk, kWarning, kError };

struct Finding {
  Level level;
  std::string subject;
  std::string message;
  std::string fix;
};
using Findings = std::vector<Finding>;

struct Permission {
  const char* operation;
  const char* statement;
  // What is lost without it. Null if a pool is, which its own finding says.
  const char* loss;
};

constexpr char kLateChanges[] = "discovery, and other people's changes cost a read of each pool";
constexpr char kAddresses[] = "matching Nodes by address";
constexpr Permission kPermissions[] = {
    {"GetInstancePool", "read instance-pools", nullptr},
    {"ListInstancePoolInstances", "read instance-pools", nullptr},
    {"GetInstanceConfiguration", "read instance-configurations", nullptr},
    {"GetNodePool", "read cluster-node-pools", nullptr},
    {"ListShapes", "read instance-family", nullptr},
    {"ListInstancePools", "read instance-pools", kLateChanges},
    {"ListNodePools", "read cluster-node-pools", kLateChanges},
    {"ListWorkRequests", "read work-requests", "the reasons for failed launches"},
    {"ListVnicAttachments", "read instance-family", kAddresses},
    {"GetVnic", "read virtual-network-family", kAddresses}};

// Both services have an operation of this name.
constexpr Permission kOkeWorkRequests = {
    "ListWorkRequests", "read cluster-work-requests",
    "the reasons for failed launches, and the guard against overwriting a queued resize"};

std::string Statement(const Survey& survey, const Permission& permission) {
  const Auth auth = survey.policy->settings.auth;
  const bool workload = auth == Auth::kWorkloadIdentity;
  const bool user = auth == Auth::kApiKey || auth == Auth::kSecurityToken;
  return absl::StrCat("Allow ",
                      workload ? "any-user"
                      : user   ? "group <group>"
                               : "dynamic-group <group>",
                      " to ", permission.statement, " in compartment <compartment>",
                      workload ? " where ALL {request.principal.type='workload', ...}" : "");
}

void CheckPermissions(const Survey& survey, Findings& findings) {
  std::set<std::string> allowed;
  std::set<std::string> reported;
  for (const ocisdk::RequestReport& request : survey.requests) {
    if (request.http_status / 100 == 2) allowed.insert(request.operation);
    const auto* permission =
        std::ranges::find(kPermissions, request.operation, &Permission::operation);
    if (permission == std::end(kPermissions) ||
        (request.http_status != 403 && request.http_status != 404))
      continue;
    if (request.operation == kOkeWorkRequests.operation &&
        KindOf(PoolId(request.resource)) == PoolKind::kNodePool)
      permission = &kOkeWorkRequests;
    const std::string statement = Statement(survey, *permission);
    if (!reported.insert(request.operation + statement).second) continue;
    findings.push_back({permission->loss == nullptr ? Level::kError : Level::kWarning,
                        "permissions",
                        absl::StrCat(request.operation, " is refused for ", request.resource,
                                     permission->loss == nullptr
                                         ? ", or that does not exist"
                                         : absl::StrCat("; this loses ", permission->loss)),
                        statement});
  }
  if (allowed.empty()) return;
  findings.push_back({Level::kOk, "permissions",
                      absl::StrCat(absl::StrJoin(allowed, ", "), "; writes are not tried")});
}

void CheckSignIn(const Survey& survey, Findings& findings) {
  if (!survey.start.ok()) {
    findings.push_back({Level::kError, "start-up", std::string(survey.start.message())});
    return;
  }
  std::optional<absl::Duration> skew;
  bool accepted = false;
  for (const ocisdk::RequestReport& request : survey.requests) {
    if (request.clock_skew) skew = absl::AbsDuration(*request.clock_skew);
    accepted |= request.http_status != 401 && request.http_status != 0 && request.http_status < 500;
  }
  if (accepted) {
    findings.push_back({Level::kOk, "credentials", "accepted in " + survey.policy->region});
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

Findings TroubleWith(const PoolStatus& pool) {
  const std::string subject = pool.view ? pool.view->name : pool.spec.id.str();
  if (!pool.view) {
    return {{Level::kError, subject,
             pool.read_trouble ? std::string(pool.read_trouble->error.message())
                               : "OCI did not answer in time"}};
  }
  if (pool.view->gone)
    return {{Level::kError, subject, "has been deleted in OCI", "stop naming it"}};

  Findings findings;
  const PoolProfile& profile = *pool.view->profile;
  for (const std::string& warning : profile.warnings) {
    const bool fatal =
        warning.starts_with(kDangerWarning) || warning.starts_with(kNoTemplateWarning);
    findings.insert(fatal ? findings.begin() : findings.end(),
                    {fatal ? Level::kError : Level::kWarning, subject, warning});
  }
  const auto failed = std::ranges::find_if(pool.view->instances, [](const InstanceView& instance) {
    return instance.error && instance.state == InstanceView::State::kCreating;
  });
  if (failed != pool.view->instances.end()) {
    findings.push_back(
        {Level::kWarning, subject,
         absl::StrCat("launches fail: ", failed->error->code, ": ", failed->error->message)});
  }
  if (pool.view->target < pool.spec.min || pool.view->target > pool.spec.max) {
    findings.push_back({Level::kWarning, subject, "its size is outside its limits"});
  }
  if (profile.node.ok() && !profile.hourly_price.ok()) {
    findings.push_back(
        {Level::kWarning, subject, std::string(profile.hourly_price.status().message())});
  }
  if (profile.paused) findings.push_back({Level::kWarning, subject, "is paused"});
  return findings;
}

void CheckPools(const Survey& survey, Findings& findings) {
  for (const DiscoverySpec& spec : survey.policy->settings.discovery) {
    const absl::Status listing =
        survey.fleet.listings.at({spec.kind, spec.compartment})
            .value_or(absl::DeadlineExceededError("OCI did not answer in time"));
    if (!listing.ok())
      findings.push_back({Level::kError, "discovery", std::string(listing.message())});
  }
  for (const std::string& warning : survey.fleet.warnings)
    findings.push_back({Level::kWarning, "settings", warning});
  if (survey.fleet.pools.empty())
    findings.push_back({Level::kError, "discovery", "there is no pool to manage"});
  for (const PoolStatus& pool : survey.fleet.pools) {
    const Findings trouble = TroubleWith(pool);
    if (trouble.empty() || trouble.front().level != Level::kError) {
      findings.push_back(
          {Level::kOk, pool.view->name,
           absl::StrCat(NameOf(*KindOf(pool.spec.id)), " of ", pool.shape(), ", size ",
                        pool.view->target, ", limits ", pool.spec.min, " to ", pool.spec.max)});
    }
    findings.insert(findings.end(), trouble.begin(), trouble.end());
  }
}

void CheckCluster(const absl::StatusOr<ClusterSurvey>& cluster, Findings& findings) {
  if (!cluster.ok()) {
    findings.push_back({Level::kError, "kubernetes", std::string(cluster.status().message()),
                        "allow get, list and patch on nodes"});
    return;
  }
  for (const MachineKeys& machine : cluster->machines_without_node) {
    findings.push_back({Level::kWarning, "kubernetes",
                        absl::StrCat("machine ", machine.name, " (", machine.instance.str(),
                                     ") of ", machine.pool.str(), " matches no Node"),
                        "unless it is still booting, give its Node the provider id oci://" +
                            machine.instance.str()});
  }
  if (cluster->machines_without_node.empty())
    findings.push_back({Level::kOk, "kubernetes", "every machine has its Node"});
}

}  // namespace

std::vector<std::string> ProblemsOf(const PoolStatus& pool) {
  std::vector<std::string> problems;
  for (Finding& finding : TroubleWith(pool)) problems.push_back(std::move(finding.message));
  return problems;
}

Report CheckReport(const Survey& survey) {
  Findings findings;
  CheckSignIn(survey, findings);
  if (!survey.security.ok())
    findings.push_back({Level::kError, "mutual TLS", std::string(survey.security.message())});
  if (survey.start.ok()) {
    CheckPermissions(survey, findings);
    CheckPools(survey, findings);
  }
  if (survey.cluster) CheckCluster(*survey.cluster, findings);

  constexpr std::array kLevels = {"ok", "warning", "error"};
  std::vector<Row> rows;
  std::vector<JsonText> entries;
  for (const Finding& finding : findings) {
    const char* level = kLevels.at(static_cast<size_t>(finding.level));
    rows.push_back({level, finding.subject, finding.message});
    if (!finding.fix.empty()) rows.push_back({"", "", "fix: " + finding.fix});
    entries.push_back(JsonText::Object(
        {{"level", level},
         {"subject", ocisdk::Printable(finding.subject)},
         {"message", ocisdk::Printable(finding.message, 2000)},
         {"fix", finding.fix.empty() ? JsonText() : ocisdk::Printable(finding.fix)}}));
  }
  const bool failed = std::ranges::count(findings, Level::kError, &Finding::level) > 0;
  return {Table(rows) + (failed ? "\nFix the errors above.\n" : "\nNo errors.\n"),
          JsonText::Object({{"ok", !failed}, {"findings", entries}}), failed};
}

}  // namespace provider
