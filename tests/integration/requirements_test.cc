// Families with requirements, limits, and what the commands print of them, without Kubernetes.
#include <csignal>
#include <thread>

#include "tests/integration/family_stack.h"

namespace testing_support {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Requirements : public FamilyStack {
 protected:
  static constexpr char kSmall[] = "f.e4-1x8-ad1";

  std::string ManyMembers() {
    std::string sizes;
    for (int ocpus = 1; ocpus <= 16; ++ocpus)
      absl::StrAppend(&sizes, "{ocpus: ", ocpus, ", memoryInGBs: 32}, ");
    return Config("max: 9, domains: [1, 2, 3], capacity: [preemptible, on-demand], sizes: [" +
                  sizes + "]");
  }
  std::string Pod(const char* cpus) {
    return scratch_.Write(
        "pod.yaml",
        absl::StrCat(
            "{kind: Pod, metadata: {name: p}, spec: {containers: [{resources: {requests: {cpu: ",
            cpus, "}}}]}}"));
  }
  static int64_t LinesOf(const std::string& text) { return std::ranges::count(text, '\n'); }
};
INSTANTIATE_TEST_SUITE_P(Kinds, Requirements, testing::Values("nodepool"),
                         [](const auto& kind) { return kind.param; });

TEST_P(Requirements, APoolOutlivesARestartAndIsDeletedOnceItHasBeenEmpty) {
  // A size that does not stand.
  StartWith(Config("max: 9"));
  EXPECT_EQ(Increase(1), "OK");
  const std::string pool = AwaitSize(1);
  Config("max: 9, requirements: {}, pruneAfter: 1s");
  RestartProvider(SIGKILL);
  ASSERT_TRUE(Eventually([&] { return IsOffered(kSmall) && IsOffered(kFirst); }));
  EXPECT_EQ(AwaitSize(1), pool);
  EXPECT_LE(Groups().size(), 41);
  EXPECT_EQ(Requests("DeleteNodePool"), 0);

  EXPECT_EQ(Delete({RealNode(Machines(pool).at(0))}), "OK");
  EXPECT_TRUE(Eventually(
      [&] { return Plain("Refresh") == "OK" && PoolsOf().empty() && !IsOffered(kFirst); }));
  EXPECT_EQ(SimState()["pools"][base_]["deleted"].Bool(), false);
}

TEST_P(Requirements, AMoneyLimitHoldsWhileMembersGrowAtOnceAndFollowsTheSettings) {
  // Each costs 0.148 an hour.
  StartWith(Config("max: 50, domains: [1, 2], limits: {pricePerHour: 0.75}"));
  std::vector<std::thread> callers;
  callers.reserve(8);
  for (int one = 0; one < 8; ++one)
    callers.emplace_back([&, one] { Increase(1, one % 2 == 0 ? kFirst : kSecond); });
  for (std::thread& caller : callers) caller.join();
  for (int more = 0; more < 8; ++more) Increase(1);
  EXPECT_EQ(Target(kFirst) + Target(kSecond), 5);
  EXPECT_THAT(Increase(1),
              HasSubstr("the limit pricePerHour: 0.75 of the family f leaves room for 0"));
  EXPECT_EQ(GroupNamed(kFirst).maxsize(), Target(kFirst));
  AwaitSize(Target(kFirst));
  EXPECT_THAT(Page("/metrics").body, HasSubstr(R"(name="f.e4-4x32-ad1",family="f"})"));

  Config("max: 50, domains: [1, 2]", "limits: {cpu: 48}");
  EXPECT_TRUE(Eventually([&] { return GroupNamed(kFirst).maxsize() == Target(kFirst) + 1; }));
  EXPECT_THAT(Run({"why", "-f", Pod("1"), Config("max: 50", "limits: {cpu: 4}")}).output,
              HasSubstr("the limit cpu: 4 on all pools leaves no room"));
}

TEST_P(Requirements, WhyNamesTheSizeAndTheAutoscalersOwnCaps) {
  const std::string config = Config("max: 9, requirements: {}, domains: [1, 2]");
  EXPECT_THAT(Run({"why", "-f", Pod("7"), config}).output,
              StartsWith("Pod default/p can wake f.e4-4x8-ad1 and "));
  const std::string capped =
      Run({"why", "-f", Pod("7"), config, "--autoscaler-arg=--cores-total=0:6"}).output;
  EXPECT_THAT(capped, StartsWith("Pod default/p can wake no pool"));
  EXPECT_THAT(capped, HasSubstr("would pass the autoscaler's --cores-total"));
  EXPECT_THAT(Run({"template", "f.e4-7x42-ad2", config}).output, HasSubstr(R"(cpu: "14")"));
}

TEST_P(Requirements, NinetySixMembersAreFoldedUnlessAllAreAskedFor) {
  const std::string config = ManyMembers();
  StartWith(config);
  const std::vector<std::vector<std::string>> commands = {
      {"check", config},
      {"groups", config},
      {"why", "-f", Pod("20"), config},
      {"why", "-f", Pod("200"), config},
      {"status", absl::StrCat("--metrics-address=:", provider_->AwaitPort(" are at "))}};
  for (std::vector<std::string> command : commands) {
    const std::string folded = Run(command).output;
    EXPECT_LT(LinesOf(folded), 40) << folded;
    command.emplace_back("--all");
    EXPECT_GT(LinesOf(Run(command).output), 96) << command[0];
    command.back() = "--output=json";
    EXPECT_THAT(Run(command).output, HasSubstr("f.e4-9x32-ad3-preemptible")) << command[0];
  }
  EXPECT_THAT(Run({"check", config}).output, StartsWith("No errors."));
  EXPECT_THAT(Run({"groups", config}).output, ContainsRegex("96 empty members .* 0.03[67]-0.448"));
}

TEST_P(Requirements, TheCommandsTakeTheChartsValues) {
  const std::string values =
      "--values=" + scratch_.Write("values.yaml", absl::StrCat(R"(
image: {repository: example.com/provider}
oci: {auth: workload-identity}
pools: [{ocid: )",
                                                               base_, R"(, max: 3}]
families: [{name: f, base: )",
                                                               base_, R"(, max: 9}]
catalog: {prices: {Standard.E4: {ocpu: 1}}}
config: {pools: [{name: base, hourlyPrice: 7}]}
autoscaler: {extraArgs: [--cores-total=0:4]})"));
  EXPECT_THAT(Run({"groups", values}).output,
              testing::AllOf(ContainsRegex("base +node-pool +[^ ]+ +0 +3 +0 +- +7.000"),
                             ContainsRegex("f.e4-4x32-ad1 .* 4.000")));
  EXPECT_THAT(Run({"why", "-f", Pod("1"), values}).output,
              HasSubstr("the autoscaler's --cores-total"));
  EXPECT_THAT(
      Run({"policy", values}).output,
      testing::AllOf(HasSubstr("request.principal.type"), HasSubstr("compute-capacity-reports")));
  EXPECT_EQ(Run({"check", values}).status, 0);
  EXPECT_THAT(Run({"cost", values}).output, StartsWith("The machines cost 0.000 an hour"));
  EXPECT_THAT(Run({"check", "--config=" + values.substr(values.find('=') + 1)}).output,
              HasSubstr("give such a file as --values"));
}

TEST_P(Requirements, ATaintThatTheBaseWouldNotApplyIsRefused) {
  const auto check = Run({"check", Config("max: 9, taints: ['team=shop:NoSchedule']")});
  EXPECT_EQ(check.status, 1);
  EXPECT_THAT(check.output, testing::AllOf(HasSubstr("not known to apply the family's taints"),
                                           Not(HasSubstr(kFirst))));
}

TEST_P(Requirements, NothingGrowsUnderALimitWhileAPoolIsYetToBeRead) {
  const std::string other = AddPool("other", R"("size":2)", "instancepool");
  Sim("faults", R"([{"operation":"GetInstancePool","status":500,"code":"InternalError"}])");
  StartWith(Config("max: 9", "limits: {cpu: 400}\nnodes: ['0:5:" + other + "']"));
  EXPECT_THAT(Increase(1), HasSubstr("while " + other + " cannot be read"));
  Sim("faults", "[]");
  EXPECT_TRUE(Eventually([&] { return Increase(1) == "OK"; }));
}

}  // namespace
}  // namespace testing_support
