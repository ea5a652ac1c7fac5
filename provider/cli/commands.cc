#include "provider/cli/commands.h"

#include "absl/strings/str_cat.h"
#include "provider/cli/clean_up.h"
#include "provider/cli/pod_lookup.h"
#include "provider/cli/take_survey.h"
#include "provider/fleet/replacer.h"
#include "provider/fleet/short_lister.h"
#include "provider/inspect/check.h"
#include "provider/inspect/groups_report.h"
#include "provider/inspect/migrate_report.h"
#include "provider/inspect/plan_report.h"
#include "provider/inspect/prune_report.h"
#include "provider/inspect/read_manifests.h"
#include "provider/inspect/status_report.h"
#include "provider/inspect/template_report.h"
#include "provider/inspect/why_report.h"
#include "provider/monitoring/logging.h"

namespace provider {
namespace {

absl::StatusOr<std::string> ReadFileOrInput(const std::string& file) {
  return base::ReadTextFile(file == "-" ? "/dev/stdin" : file);
}

absl::StatusOr<Report> Why(const CommandLine& command) {
  std::string text;
  Manifests manifests;
  if (!command.file.empty()) {
    ASSIGN_OR_RETURN(text, ReadFileOrInput(command.file));
    RETURN_IF_ERROR(ReadManifests(manifests, text, command.file));
    if (manifests.pods.empty()) {
      return absl::InvalidArgumentError(
          command.file + " has no Pod, and no object with a pod template but DaemonSets");
    }
  }
  absl::Status lookup;
  const auto look_up = [&](Session& session) {
    const KubeAccess& access = session.cluster->access;
    // Again, now that it is known which namespace an object without one is in.
    manifests = {.default_namespace = access.default_namespace};
    lookup = command.file.empty() ? LookUpPod(access, *session.transport, command.pod, manifests)
                                  : ReadManifests(manifests, text, command.file);
    if (lookup.ok()) lookup = LookUpSurroundings(access, *session.transport, manifests);
  };
  const Survey survey = TakeSurvey(command, {}, [&](Session& session) {
    if (session.cluster) look_up(session);
    PublishMenu(session.fleet.Ladders(), session.fleet);
    return MembersToJudge(session.fleet.book().MenuBeside(session.fleet.snapshot().Groups()),
                          manifests);
  });
  RETURN_IF_ERROR(survey.start);
  RETURN_IF_ERROR(lookup);
  return WhyReport(survey, manifests, command.detail);
}

absl::StatusOr<Report> PlanCommand(const CommandLine& command) {
  absl::StatusOr<SearchInputs> inputs;
  const Survey survey = TakeSurvey(command, [&](Session& session) {
    session.cluster->pods.Step();
    for (const auto& step : session.cluster->WorkloadSteps()) step();
    PublishMenu(session.fleet.Ladders(), session.fleet);
    inputs = GatherSearchInputs(*session.config, *session.cluster, session.fleet);
  });
  RETURN_IF_ERROR(survey.start);
  if (survey.cluster) RETURN_IF_ERROR(survey.cluster->status());
  RETURN_IF_ERROR(inputs.status());
  // An empty plan would be a lie.
  for (const PoolStatus& pool : survey.fleet.pools) {
    if (!pool.view && pool.events.read_failure)
      return base::WithContext(pool.events.read_failure->outcome.status, pool.id.str());
  }
  return PlanReport(*std::move(inputs));
}

absl::StatusOr<Report> Cost(const CommandLine& command) {
  std::shared_ptr<const MatchedNodes> nodes;
  std::shared_ptr<const Objects<Pod>> pods;
  absl::Status read;
  const Survey survey = TakeSurvey(command, [&](Session& session) {
    if (!session.cluster) return;
    session.cluster->pods.Step();
    read = session.cluster->pods.status();
    pods = session.cluster->pods.objects();
    nodes = session.fleet.MatchNodes();
  });
  RETURN_IF_ERROR(survey.start);
  if (survey.cluster) RETURN_IF_ERROR(survey.cluster->status());
  RETURN_IF_ERROR(read);
  return CostReport(survey, nodes.get(), pods.get(), command.cost_by);
}

absl::StatusOr<Report> Status(const CommandLine& command) {
  const std::optional<ListenAddress>& address = command.settings.metrics_address;
  if (!address)
    return absl::InvalidArgumentError("--metrics-address is empty, so there is no status page");
  const bool anywhere =
      address->host.empty() || address->host == "0.0.0.0" || address->host == "[::]";
  const std::string url =
      absl::StrCat("http://", anywhere ? "127.0.0.1" : address->host, ":", address->port);
  ASSIGN_OR_RETURN(const http::Origin origin, http::Origin::Parse(url));
  const absl::StatusOr<http::Response> response =
      http::MakeTransport({})->Send({"GET", origin, "/status"}, absl::Seconds(10));
  return base::WithContext(!response.ok() ? response.status()
                           : response->status == 403
                               ? absl::PermissionDeniedError("it is served only on that host")
                               : StatusReport(response->body, command.filter, command.detail),
                           absl::StrCat("no provider's status at ", url,
                                        " (run this in its pod, with its --metrics-address)"));
}

absl::StatusOr<Report> Migrate(const CommandLine& command) {
  ASSIGN_OR_RETURN(const std::string text, ReadFileOrInput(command.file));
  ASSIGN_OR_RETURN(const Migration migration, MigrateInTree(text, command.file));
  return MigrateReport(migration);
}

absl::StatusOr<Report> PrunePools(const CommandLine& command, Session& session) {
  const FleetStatus fleet = session.fleet.Status();
  std::vector<PoolSummary> ours;
  std::set<PoolId> current;
  // Without its plan, all of a family's pools would look retired.
  for (const FamilyStatus& family : fleet.families) {
    RETURN_IF_ERROR(base::WithContext(
        family.outcome.value_or(absl::DeadlineExceededError("OCI did not answer in time")),
        "the family " + family.name));
    ours.push_back(family.base);
    current.insert(family.pools_in_doubt.begin(), family.pools_in_doubt.end());
  }
  for (const PoolStatus& pool : fleet.pools) {
    ours.push_back(pool.summary);
    if (!pool.retired) current.insert(pool.spec.id);
  }
  ASSIGN_OR_RETURN(const std::vector<Pruned> pruned, Prune(command.prune, command.settings, ours,
                                                           current, session.client, session.clock));
  return PruneReport(pruned, command.prune.confirmed);
}

absl::StatusOr<Report> PruneCommand(const CommandLine& command) {
  absl::StatusOr<Report> report;
  RETURN_IF_ERROR(
      TakeSurvey(command, [&](Session& session) { report = PrunePools(command, session); }).start);
  return report;
}

}  // namespace

absl::StatusOr<Report> RunCommand(const CommandLine& command) {
  SilenceLogging();
  const Subcommand subcommand = command.subcommand;
  if (subcommand == Subcommand::kWhy) return Why(command);
  if (subcommand == Subcommand::kPlan) return PlanCommand(command);
  if (subcommand == Subcommand::kCost) return Cost(command);
  if (subcommand == Subcommand::kStatus) return Status(command);
  if (subcommand == Subcommand::kMigrate) return Migrate(command);
  if (subcommand == Subcommand::kPrune) return PruneCommand(command);
  if (subcommand == Subcommand::kCleanUp) return CleanUp(command);
  // Only `policy` gets here without pools, and it then has no reason to sign in.
  const Survey survey = ValidatePools(command.settings).ok() ? TakeSurvey(command) : Survey();
  if (subcommand == Subcommand::kPolicy)
    return PolicyReport(survey, command.settings, command.policy);
  if (subcommand == Subcommand::kCheck) return CheckReport(survey, command.detail);
  RETURN_IF_ERROR(survey.start);
  if (subcommand == Subcommand::kGroups) return GroupsReport(survey, command.detail);
  return TemplateReport(survey, command.pool, command.explain);
}

}  // namespace provider
