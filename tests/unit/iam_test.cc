// The statements are those of Oracle's "Common Policies" and of its policy pages for OKE.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/files.h"
#include "provider/iam/terraform.h"
#include "tests/support/status.h"

namespace provider {
namespace {

using testing::HasSubstr;
using testing::IsSupersetOf;

std::vector<std::string> Statements(PoolKind kind, const Identity& identity,
                                    bool read_only = false) {
  const PoolDescription pool{.placements = {{.reservation = ocisdk::ReservationId("r")}},
                             .links = {{"ops"}, {"KEY"}, {}, {"cluster"}, false, true, true, true}};
  std::vector<std::string> all;
  for (const PolicySection& section :
       StatementsFor(UsesOf(kind, ocisdk::CompartmentId("C"), &pool, false), identity, read_only))
    all.insert(all.end(), section.statements.begin(), section.statements.end());
  return all;
}

TEST(IamPolicy, CoversWhatAnInstancePoolUses) {
  EXPECT_THAT(
      Statements(PoolKind::kInstancePool, {.group = "G"}),
      IsSupersetOf(
          {"Allow group G to manage instance-pools in compartment id C",
           "Allow group G to use tag-namespaces in tenancy where target.tag-namespace.name = "
           "'oracle-tags'",
           "Allow group G to use tag-namespaces in tenancy where target.tag-namespace.name = 'ops'",
           "Allow service compute_management to use compute-capacity-reservations in tenancy",
           "Allow service compute, blockstorage, compute_management to use key-family in "
           "compartment id C",
           "Allow group G to use cluster-placement-groups in compartment id C",
           "Allow group G to use dedicated-vm-hosts in compartment id C",
           "Allow group G to read app-catalog-listing in tenancy"}));
}

TEST(IamPolicy, CoversANodePoolsOwnPrincipal) {
  const std::vector<std::string> all =
      Statements(PoolKind::kNodePool, {Auth::kInstancePrincipal, "G"});
  EXPECT_THAT(
      all,
      IsSupersetOf(std::vector<std::string>{
          ("Allow dynamic-group G to read keys in compartment id C where target.key.id = 'KEY'"),
          ("Allow service oke to use key-delegates in compartment id C where target.key.id = "
           "'KEY'"),
          ("Allow service blockstorage to use keys in compartment id C where target.key.id = "
           "'KEY'"),
          ("Allow any-user to use key-delegates in compartment id C where ALL "
           "{request.principal.type = 'nodepool', target.key.id = 'KEY'}"),
          ("Allow any-user to use tag-namespaces in tenancy where ALL {request.principal.type = "
           "'cluster', target.tag-namespace.name = 'ops'}"),
          ("Allow service oke to use compute-capacity-reservations in compartment id C"),
          ("Allow any-user to use compute-capacity-reservations in tenancy where "
           "request.principal.type = 'nodepool'"),
          ("Allow any-user to {COMPUTE_CLUSTER_LAUNCH_INSTANCE} in compartment id C where "
           "request.principal.type = 'nodepool'"),
          ("Allow any-user to {HOST_GROUP_LAUNCH_INSTANCE} in compartment id C where "
           "request.principal.type = 'nodepool'")}));
  EXPECT_THAT(all, testing::Each(testing::Not(HasSubstr("instance-pools"))));
}

TEST(IamPolicy, NeverGrantsToAnyUserWithoutNamingThePrincipal) {
  for (const PoolKind kind : {PoolKind::kNodePool, PoolKind::kInstancePool}) {
    EXPECT_THAT(
        Statements(kind, {Auth::kWorkloadIdentity, "", {"n", "s"}, ocisdk::ClusterId("K")}),
        testing::Each(testing::AnyOf(
            testing::StartsWith("Allow service "), HasSubstr("request.principal.type = 'nodepool'"),
            HasSubstr(
                "use tag-namespaces in tenancy where ALL {request.principal.type = 'cluster'"),
            HasSubstr("where ALL {request.principal.type = 'workload', request.principal.namespace "
                      "= 'n', request.principal.service_account = 's', "
                      "request.principal.cluster_id = 'K'"))));
  }
}

TEST(IamPolicy, ForATrialOnlyReads) {
  EXPECT_THAT(Statements(PoolKind::kNodePool, {.group = "G"}, true),
              testing::AllOf(testing::Each(testing::StartsWith("Allow group G to read ")),
                             testing::Contains(HasSubstr("cluster-node-pools"))));
}

TEST(IamPolicy, AsTerraformKeepsTextAsText) {
  const Identity identity{Auth::kInstancePrincipal, "G"};
  const std::string text =
      AsTerraform(StatementsFor({{Need::kDefinedTags, PoolKind::kNodePool, {}, "${x}\"'"},
                                 {Need::kScaling, PoolKind::kNodePool}},
                                identity, false),
                  identity, {{}});
  EXPECT_THAT(text, HasSubstr(R"(name = '$${x}\"?'",)"));
  EXPECT_THAT(text, HasSubstr("variable \"compartment_ocid\""));
  EXPECT_THAT(
      text,
      HasSubstr("matching_rule  = \"ANY {instance.compartment.id = '${var.compartment_ocid}'}\""));
}

TEST(IamPolicy, AsTerraformMakesNoGroupOfAnotherDomain) {
  const Identity identity{Auth::kInstancePrincipal, "'D'/'G'"};
  EXPECT_THAT(AsTerraform(StatementsFor({{Need::kScaling, PoolKind::kNodePool}}, identity, false),
                          identity, {{}}),
              testing::AllOf(HasSubstr("Allow dynamic-group 'D'/'G' to"),
                             testing::Not(HasSubstr("oci_identity_dynamic_group"))));
}

TEST(IamPolicy, IsTheTableInTheManual) {
  std::string table = "| For | Pools | Who | May | In | Where |\n|---|---|---|---|---|---|\n";
  std::optional<Need> last;
  for (const Grant& grant : Grants()) {
    const char* pools = !grant.kind                         ? "Both"
                        : grant.kind == PoolKind::kNodePool ? "Node"
                                                            : "Instance";
    absl::StrAppend(
        &table, "| ", std::exchange(last, grant.need) == grant.need ? "" : PurposeOf(grant.need),
        " | ", pools, " | ", grant.principal.empty() ? "The provider" : "`" + grant.principal + "`",
        " | `", grant.action, "` | ",
        grant.scope == Grant::Scope::kTenancy ? "Tenancy" : "Compartment", " | ",
        grant.conditions.empty() ? "" : "`" + absl::StrJoin(grant.conditions, "`, `") + "`",
        " |\n");
  }
  EXPECT_TRUE(testing::Value(
      testing_support::Must(base::ReadTextFile(SOURCE_DIR "/docs/authentication.md")),
      HasSubstr(table + "\n")))
      << "docs/authentication.md should have:\n"
      << table;
}

TEST(IamPolicy, HasAtMostFiftyStatements) {
  const std::vector<PolicySection> sections = {{Need::kScaling, std::vector<std::string>(45, "a")},
                                               {Need::kNetwork, std::vector<std::string>(17, "b")}};
  const auto policies = SplitIntoPolicies(sections);
  ASSERT_EQ(policies.size(), 2);
  EXPECT_EQ(policies[0].at(1).statements.size(), 5);
  EXPECT_EQ(policies[1].at(0).statements.size(), 12);
  EXPECT_THAT(AsTerraform(sections, {}, {}), HasSubstr(R"("oci_identity_policy" "autoscaler-2")"));
}

}  // namespace
}  // namespace provider
