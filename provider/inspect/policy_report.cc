#include "provider/inspect/policy_report.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "provider/iam/terraform.h"
#include "provider/inspect/check_permissions.h"
#include "provider/inspect/render.h"

namespace provider {
namespace {

// Empty if every pool was read.
std::string WhyUnread(const Survey& survey, const Settings& settings) {
  if (!ValidatePools(settings).ok()) return "no pool was named";
  if (!survey.start.ok()) return std::string(survey.start.message());
  for (const PoolStatus& pool : survey.fleet.pools) {
    if (pool.events.read_failure && !pool.view)
      return std::string(pool.events.read_failure->outcome.status.message());
    if (!pool.description.ok()) return std::string(pool.description.status().message());
  }
  for (const FamilyStatus& family : survey.fleet.families) {
    if (family.outcome && !family.outcome->ok()) return std::string(family.outcome->message());
  }
  for (const auto& [place, outcome] : survey.fleet.listings) {
    if (!settings.discovery.empty() && outcome && !outcome->ok())
      return std::string(outcome->message());
  }
  return survey.fleet.pools.empty() ? "no pool was found" : "";
}

// The one that the node pools are in, if they tell.
std::optional<ocisdk::ClusterId> ClusterOf(const Survey& survey, const Settings& settings) {
  std::set<ocisdk::ClusterId> clusters;
  for (const PoolStatus& pool : survey.fleet.pools) clusters.insert(pool.summary.cluster);
  for (const DiscoverySpec& spec : settings.discovery) clusters.insert(spec.cluster);
  clusters.erase(ocisdk::ClusterId());
  return clusters.size() == 1 ? std::optional(*clusters.begin()) : std::nullopt;
}

std::vector<std::string> NotesOn(const std::string& unread,
                                 const std::vector<PolicySection>& possible) {
  std::vector<std::string> notes = {
      "Keys, reservations, hosts and images in another compartment need their statements there.",
      "So do subnets, if they could not be read.",
      "An image in another tenancy needs more; see docs/authentication.md."};
  if (unread.empty() || possible.empty()) return notes;
  notes.insert(notes.end(), {"", "Not every pool could be read: " + unread,
                             "Run this again once they can, or add what they use:"});
  for (const PolicySection& section : possible) {
    notes.emplace_back(PurposeOf(section.need));
    for (const std::string& statement : section.statements) notes.push_back("  " + statement);
  }
  return notes;
}

}  // namespace

Report PolicyReport(const Survey& survey, const Settings& settings, PolicyRequest request) {
  using base::JsonText;
  Identity& identity = request.identity;
  if (identity.cluster.str() == kSomeCluster)
    identity.cluster = ClusterOf(survey, settings).value_or(identity.cluster);
  const std::set<Use> uses = UsesOf(survey, settings);
  const std::string unread = WhyUnread(survey, settings);
  std::set<ocisdk::CompartmentId> compartments;
  std::set<Use> possible_uses;
  for (const Use& use : uses) {
    if (use.need != Need::kScaling) continue;
    compartments.insert(use.compartment);
    if (!unread.empty()) possible_uses.merge(PossibleUsesOf(use.kind, use.compartment));
  }
  const std::vector<PolicySection> sections = StatementsFor(uses, identity, request.read_only);
  const std::vector<PolicySection> possible =
      StatementsFor(possible_uses, identity, request.read_only);

  std::string text;
  const auto policies = SplitIntoPolicies(sections);
  for (size_t i = 0; i < policies.size(); ++i) {
    if (policies.size() > 1)
      absl::StrAppend(&text, i == 0 ? "" : "\n", "# Policy ", i + 1, " of ", policies.size(),
                      ", since each may have 50 statements\n");
    for (const PolicySection& section : policies[i])
      absl::StrAppend(&text, "# ", PurposeOf(section.need), "\n",
                      absl::StrJoin(section.statements, "\n"), "\n");
  }
  if (request.terraform) text = AsTerraform(sections, identity, compartments);
  const auto flat = [](const std::vector<PolicySection>& all) {
    std::vector<JsonText> statements;
    for (const PolicySection& section : all) {
      for (const std::string& statement : section.statements)
        statements.push_back(
            JsonText::Object({{"purpose", PurposeOf(section.need)}, {"statement", statement}}));
    }
    return statements;
  };
  return {absl::StrCat(text, "\n", AsComments(NotesOn(unread, possible))),
          JsonText::Object({{"statements", flat(sections)},
                            {"unread", unread.empty() ? JsonText() : base::Printable(unread, 2000)},
                            {"possible", flat(possible)}})};
}

}  // namespace provider
