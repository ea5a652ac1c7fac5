#include "provider/iam/terraform.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace provider {
namespace {

// HCL's strings are JSON's, with templates in them.
std::string HclString(const std::string& text) {
  return absl::StrReplaceAll(base::JsonText(text).str(),
                             {{"${", "$${"},
                              {"%{", "%%{"},
                              {kSomeCompartment, "${var.compartment_ocid}"},
                              {kSomeCluster, "${var.cluster_ocid}"}});
}

std::string DynamicGroup(const Identity& identity,
                         const std::set<ocisdk::CompartmentId>& compartments) {
  std::vector<std::string> rules;
  rules.reserve(compartments.size());
  for (const ocisdk::CompartmentId& id : compartments) {
    rules.push_back(
        absl::StrCat("instance.compartment.id = '", id.empty() ? kSomeCompartment : id.str(), "'"));
  }
  const bool machines = identity.auth == Auth::kInstancePrincipal;
  return absl::StrFormat(R"(%sresource "oci_identity_dynamic_group" "autoscaler" {
  compartment_id = var.tenancy_ocid
  name           = %s
  description    = "Where oci-autoscaler-provider runs"
  matching_rule  = %s
}

)",
                         machines ? "# Every machine that matches gets the policy's rights. Narrow "
                                    "the rule to those that may run\n# the provider.\n"
                                  : "",
                         HclString(identity.group),
                         machines
                             ? HclString(absl::StrCat("ANY {", absl::StrJoin(rules, ", "), "}"))
                             : "var.matching_rule");
}

// `number` counts from 1, and the first is named without it.
std::string Policy(const std::vector<PolicySection>& sections, int number, bool with_group) {
  std::string statements;
  for (const PolicySection& section : sections) {
    absl::StrAppend(&statements, "    # ", PurposeOf(section.need), "\n");
    for (const std::string& statement : section.statements)
      absl::StrAppend(&statements, "    ", HclString(statement), ",\n");
  }
  return absl::StrFormat(
      R"(%3$sresource "oci_identity_policy" "autoscaler%1$s" {
  compartment_id = var.tenancy_ocid
  name           = "oci-autoscaler-provider%1$s"
  description    = "Lets oci-autoscaler-provider scale its pools"
  statements = [
%2$s  ]
%4$s}
)",
      number == 1 ? "" : absl::StrCat("-", number), statements, number == 1 ? "" : "\n",
      with_group ? "  depends_on = [oci_identity_dynamic_group.autoscaler]\n" : "");
}

}  // namespace

std::string AsTerraform(const std::vector<PolicySection>& sections, const Identity& identity,
                        const std::set<ocisdk::CompartmentId>& compartments) {
  // One of another identity domain is a resource of another kind, which its administrator makes.
  const bool with_group = identity.IsDynamicGroup() && !absl::StrContains(identity.group, '/');
  std::string resources = with_group ? DynamicGroup(identity, compartments) : "";
  for (int number = 0; const std::vector<PolicySection>& policy : SplitIntoPolicies(sections))
    resources += Policy(policy, ++number, with_group);
  std::string text = R"(terraform {
  required_providers {
    oci = { source = "oracle/oci" }
  }
}

)";
  for (const char* name : {"tenancy_ocid", "compartment_ocid", "cluster_ocid", "matching_rule"}) {
    if (absl::StrContains(resources, absl::StrCat("var.", name)))
      absl::StrAppend(&text, "variable \"", name, "\" {\n  type = string\n}\n\n");
  }
  return text + resources;
}

}  // namespace provider
