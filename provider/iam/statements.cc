#include "provider/iam/statements.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/status.h"

namespace provider {
namespace {

constexpr int kMostStatements = 50;

// The language has no escapes, so text from OCI loses whatever could end a value.
std::string AsValue(absl::string_view text) {
  return absl::StrReplaceAll(base::Printable(text), {{"'", "?"}, {" ", "?"}});
}

std::string ScopeOf(const Grant& grant, const ocisdk::CompartmentId& compartment) {
  if (grant.scope == Grant::Scope::kTenancy || ocisdk::OcidType(compartment.str()) == "tenancy")
    return "tenancy";
  return "compartment id " + (compartment.empty() ? kSomeCompartment : AsValue(compartment.str()));
}

}  // namespace

std::string StatementOf(const Grant& grant, const Use& use, const Identity& identity) {
  std::string principal = grant.principal;
  std::vector<std::string> conditions;
  if (principal.empty() && identity.auth == Auth::kWorkloadIdentity) {
    principal = "any-user";
    conditions = {
        "request.principal.type = 'workload'",
        absl::StrCat("request.principal.namespace = '", identity.service_account.in_namespace, "'"),
        absl::StrCat("request.principal.service_account = '", identity.service_account.name, "'"),
        absl::StrCat("request.principal.cluster_id = '", AsValue(identity.cluster.str()), "'")};
  } else if (principal.empty()) {
    principal = (identity.IsDynamicGroup() ? "dynamic-group " : "group ") + identity.group;
  }
  for (const std::string& condition : grant.conditions)
    conditions.push_back(absl::StrReplaceAll(condition, {{"$", AsValue(use.value)}}));
  const std::string all = absl::StrJoin(conditions, ", ");
  return absl::StrCat("Allow ", principal, " to ", grant.action, " in ",
                      ScopeOf(grant, use.compartment),
                      conditions.empty()       ? ""
                      : conditions.size() == 1 ? " where " + all
                                               : absl::StrCat(" where ALL {", all, "}"));
}

std::vector<std::vector<PolicySection>> SplitIntoPolicies(
    const std::vector<PolicySection>& sections) {
  std::vector<std::vector<PolicySection>> policies;
  int count = 0;
  for (const PolicySection& section : sections) {
    for (const std::string& statement : section.statements) {
      if (count++ % kMostStatements == 0) policies.emplace_back();
      std::vector<PolicySection>& policy = policies.back();
      if (policy.empty() || policy.back().need != section.need) policy.push_back({section.need});
      policy.back().statements.push_back(statement);
    }
  }
  return policies;
}

std::vector<PolicySection> StatementsFor(const std::set<Use>& uses, const Identity& identity,
                                         bool read_only) {
  std::vector<PolicySection> sections;
  std::set<std::string> given;
  for (const Grant& grant : Grants()) {
    if (read_only && grant.operations.empty()) continue;
    for (const Use& use : uses) {
      if (!Serves(grant, use)) continue;
      std::string statement = StatementOf(read_only ? grant.ForReading() : grant, use, identity);
      if (!given.insert(statement).second) continue;
      if (sections.empty() || sections.back().need != grant.need) sections.push_back({grant.need});
      sections.back().statements.push_back(std::move(statement));
    }
  }
  return sections;
}

}  // namespace provider
