#include "provider/inspect/check_permissions.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "provider/iam/statements.h"

namespace provider {
namespace {

// What is lost if the operation is refused. Null if a pool is, which its own finding says.
const char* LossWithout(const std::string& operation, std::optional<PoolKind> kind) {
  if (operation == "ListInstancePools" || operation == "ListNodePools")
    return "discovery, and other people's changes cost a read of each pool";
  if (operation == "ListWorkRequests") {
    return kind == PoolKind::kNodePool
               ? "the reasons for failed launches, and resizes of a pool that is updating"
               : "the reasons for failed launches";
  }
  if (operation == "GetNodePoolOptions") return "members that need another image than their base's";
  if (operation == "GetSubnet") return "members in other domains than their base's";
  if (operation == "GetImage") return "the image's OS and disk layout; Oracle Linux 8 is assumed";
  if (operation == "ListInstances")
    return "telling which machines were launched before their pool changed";
  if (operation == "ListVnicAttachments" || operation == "GetVnic")
    return "matching Nodes by address";
  if (operation == "ListLimitDefinitions" || operation == "GetResourceAvailability")
    return "the headroom that service limits and quotas leave";
  if (operation == "ListComputeCapacityReservations") return "the room in default reservations";
  if (operation == "GetComputeCapacityReservation") return "the room in that reservation";
  if (operation == "CreateComputeCapacityReport")
    return "knowing of a shortage before a launch fails";
  return nullptr;
}

// Null if the table has none for it.
const Grant* GrantFor(const ocisdk::RequestReport& request) {
  // Both services have an operation named ListWorkRequests.
  const std::optional<PoolKind> kind = KindOf(PoolId(request.resource));
  const auto found = std::ranges::find_if(Grants(), [&](const Grant& grant) {
    return grant.operations.contains(request.operation) &&
           (!kind || grant.kind.value_or(*kind) == kind);
  });
  return found == Grants().end() ? nullptr : &*found;
}

}  // namespace

std::set<Use> UsesOf(const Survey& survey, const Settings& settings) {
  std::set<Use> uses;
  std::set<PoolId> read;
  for (const PoolStatus& pool : survey.fleet.pools) {
    if (!pool.view) continue;
    read.insert(pool.spec.id);
    uses.merge(UsesOf(pool.kind, pool.view->compartment,
                      pool.description.ok() ? &*pool.description : nullptr,
                      pool.view->profile->check_capacity));
    uses.merge(UsesOf(pool.kind, pool.view->compartment, settings));
    for (const auto& [subnet, compartment] : survey.subnet_compartments) {
      if (!pool.description.ok() || !pool.description->links.subnets.contains(subnet)) continue;
      uses.insert({Need::kNetwork, pool.kind, compartment});
      if (pool.description->links.security_groups)
        uses.insert({Need::kSecurityGroups, pool.kind, compartment});
    }
  }
  const bool check_capacity =
      settings.check_capacity || std::ranges::any_of(settings.rules, [](const PoolRule& rule) {
        return rule.settings.check_capacity.value_or(false);
      });
  const auto add_unread = [&](PoolKind kind, const ocisdk::CompartmentId& compartment) {
    uses.merge(UsesOf(kind, compartment, nullptr, check_capacity));
    uses.merge(UsesOf(kind, compartment, settings));
  };
  for (const PoolSpec& pool : settings.pools) {
    if (!read.contains(pool.id)) add_unread(*KindOf(pool.id), settings.compartment);
  }
  for (const DiscoverySpec& spec : settings.discovery) add_unread(spec.kind, spec.compartment);
  for (const FamilyStatus& family : survey.fleet.families)
    add_unread(PoolKind::kNodePool,
               family.base.compartment.empty() ? settings.compartment : family.base.compartment);
  if (survey.fleet.families.empty() && !settings.families.empty())
    add_unread(PoolKind::kNodePool, settings.compartment);
  if (uses.empty()) {
    for (const PoolKind kind : {PoolKind::kNodePool, PoolKind::kInstancePool})
      add_unread(kind, settings.compartment);
  }
  return uses;
}

void CheckPermissions(const Survey& survey, Findings& findings) {
  std::set<std::string> allowed;
  std::set<std::string> reported;
  for (const ocisdk::RequestReport& request : survey.requests) {
    if (request.http_status / 100 == 2) allowed.insert(request.operation);
    const Grant* grant = GrantFor(request);
    if (grant == nullptr || (request.http_status != 403 && request.http_status != 404)) continue;
    const std::string statement =
        StatementOf(grant->ForReading(), {}, {.auth = survey.config->settings.auth});
    if (!reported.insert(request.operation + statement).second) continue;
    const char* loss = LossWithout(request.operation, grant->kind);
    findings.push_back({loss == nullptr ? Level::kError : Level::kWarning, "permissions",
                        absl::StrCat(request.operation, " is refused for ", request.resource,
                                     loss == nullptr ? ", or that does not exist"
                                                     : absl::StrCat("; this loses ", loss)),
                        statement});
  }
  if (allowed.empty()) return;
  findings.push_back({Level::kOk, "permissions",
                      absl::StrCat(absl::StrJoin(allowed, ", "), "; writes are not tried")});
}

std::vector<std::string> UntriedPermissions(const Survey& survey) {
  std::set<const Grant*> tried;
  for (const ocisdk::RequestReport& request : survey.requests) tried.insert(GrantFor(request));
  const std::set<Use> uses = UsesOf(survey, survey.config->settings);
  std::vector<std::string> untried;
  for (const Grant& grant : Grants()) {
    const bool needed =
        std::ranges::any_of(uses, [&](const Use& use) { return Serves(grant, use); });
    if (!needed || (grant.OnlyReads() && tried.contains(&grant))) continue;
    untried.push_back(grant.principal.empty()
                          ? grant.action
                          : absl::StrCat(grant.action, " (for ", grant.principal, ")"));
  }
  return untried;
}

}  // namespace provider
