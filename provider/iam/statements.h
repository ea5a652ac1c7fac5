// Grants as statements of OCI's policy language. Value types and pure functions.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "provider/iam/grants.h"

namespace provider {

// In the place of what is not known.
inline constexpr char kSomeCompartment[] = "<compartment-ocid>";
inline constexpr char kSomeCluster[] = "<cluster-ocid>";

// Who the provider is to OCI.
struct Identity {
  Auth auth = Auth::kApiKey;
  // A group, or a dynamic group.
  std::string group = "<group>";
  // These two are for workload identity.
  ObjectName service_account{"<namespace>", "<service-account>"};
  ocisdk::ClusterId cluster{kSomeCluster};

  bool IsDynamicGroup() const {
    return auth == Auth::kInstancePrincipal || auth == Auth::kResourcePrincipal;
  }
};

std::string StatementOf(const Grant& grant, const Use& use, const Identity& identity);

struct PolicySection {
  Need need;
  std::vector<std::string> statements;
};

// OCI allows a policy 50 statements.
std::vector<std::vector<PolicySection>> SplitIntoPolicies(
    const std::vector<PolicySection>& sections);

// Each statement once, in the table's order. `read_only` gives what a paused provider needs.
std::vector<PolicySection> StatementsFor(const std::set<Use>& uses, const Identity& identity,
                                         bool read_only);

}  // namespace provider
