// The metrics, the probes, the status page and the log.
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tests/integration/stack.h"

namespace testing_support {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class Monitoring : public Stack {
 protected:
  // Of the one series with that name whose labels hold `labels`; -1 if there is none.
  double Metric(const std::string& name, const std::string& labels = "") {
    const std::string page = Page("/metrics").body;
    for (absl::string_view line : absl::StrSplit(page, '\n')) {
      double value = 0;
      if (absl::ConsumePrefix(&line, "oci_autoscaler_" + name) &&
          (line[0] == '{' || line[0] == ' ') && absl::StrContains(line, labels) &&
          absl::SimpleAtod(line.substr(line.rfind(' ')), &value)) {
        return value;
      }
    }
    return -1;
  }
};
FOR_BOTH_KINDS(Monitoring);

TEST_P(Monitoring, ShowsFailedSlotsOwedWritesAndErrors) {
  Start(3, "1:9");
  const std::string victim = Machines()[0];
  const std::string removal =
      GetParam() == "nodepool" ? "DeleteNode" : "DetachInstancePoolInstance";
  Sim("faults", R"([{"operation":")" + removal + R"(","status":409,"code":"IncorrectState"}])");
  ASSERT_EQ(Delete({RealNode(victim)}), "OK");
  EXPECT_EQ(Metric("pool_owed_requests", "delete"), 1);
  EXPECT_EQ(Metric("pool_machines", "leaving"), 1);
  EXPECT_GE(Metric("oci_requests_total", removal + R"(",status="409")"), 1);
  base::Json pool = Status()["pools"].Items().at(0);
  EXPECT_THAT(pool["owed"]["delete"].Strings(), ElementsAre(victim));
  EXPECT_THAT(pool["lastWriteError"]["requestId"].String(), StartsWith("sim-"));
  Sim("faults", "[]");
  ASSERT_TRUE(Settles(2));

  ChangePool(R"({"launchBudget":1})");
  ASSERT_EQ(Increase(3), "OK");
  ASSERT_NE(Increase(0), "OK");
  ASSERT_TRUE(Eventually([&] {
    return Metric("pool_slots", "failed") == 2 && Metric("pool_machines", "running") == 3;
  }));
  EXPECT_EQ(Metric("pool_target_size"), 5);
  EXPECT_EQ(Metric("pool_min_size"), 1);
  EXPECT_EQ(Metric("pool_max_size"), 9);
  EXPECT_EQ(Metric("pool_starvations_total"), 1);
  EXPECT_EQ(Metric("pool_outside_resizes_total"), 0);
  // Oracle's list price for 4 OCPUs and 32 GB of E4.
  EXPECT_NEAR(Metric("pool_hourly_cost"), 3 * 0.148, 1e-9);
  EXPECT_EQ(Metric("rpc_calls_total", R"(INVALID_ARGUMENT",method="NodeGroupIncreaseSize)"), 1);
  EXPECT_EQ(Metric("rpc_duration_seconds_count", "NodeGroupIncreaseSize"), 2);
  pool = Status()["pools"].Items().at(0);
  ASSERT_EQ(pool["slots"].Items().size(), 2);
  EXPECT_THAT(pool["slots"].Items()[0]["error"]["message"].String(),
              HasSubstr("Out of host capacity"));
  EXPECT_EQ(pool["lastWriteError"]["lasting"].Bool(), false);
}

TEST_P(Monitoring, CountsSomeoneElsesResizeAndIsOtherwiseSilent) {
  Start(1);
  ChangePool(R"({"size":2})");
  ASSERT_TRUE(Settles(2));
  EXPECT_EQ(Metric("pool_outside_resizes_total"), 1);
  const std::string log = provider_->Log();
  const int requests = Requests();
  ASSERT_TRUE(Eventually(
      [&] { return GroupOf(RealNode(Machines()[0])) == pool_ && Requests() > requests + 3; }));
  EXPECT_EQ(provider_->Log(), log);
}

TEST_P(Monitoring, IsReadyAfterTheFirstSyncAndThroughAnOutage) {
  pool_ = AddPool("main", R"("size":1)", GetParam());
  const std::string outage = R"([{"status":503}])";
  Sim("faults", outage);
  StartProvider({"--nodes=0:5:" + pool_});
  EXPECT_EQ(Page("/healthz").status, 200);
  EXPECT_EQ(Page("/readyz").status, 503);
  EXPECT_EQ(Metric("pool_loaded"), 0);
  Sim("faults", "[]");
  ASSERT_TRUE(Eventually([&] { return Page("/readyz").status == 200; }));
  Sim("faults", outage);
  ASSERT_TRUE(Eventually([&] { return Status()["listings"].Items().at(0)["error"].present(); }));
  EXPECT_GE(Metric("pool_data_age_seconds"), 2);
  EXPECT_EQ(Page("/readyz").status, 200);
  EXPECT_EQ(Page("/healthz").status, 200);
  EXPECT_EQ(Page("/../etc/passwd").status, 404);
}

TEST_P(Monitoring, OutsideTextForgesNoLogLineAndNoMetric) {
  const std::string forged = R"("x\"} 1\nforged 1\r\u001b[2J\\")";
  pool_ =
      AddPool("main",
              R"("name":)" + forged + R"(,"displayName":)" + forged +
                  R"(,"freeformTags":{"cluster-autoscaler/node-template/label/a":)" + forged + "}",
              GetParam());
  ChangePool(R"({"launchBudget":0,"launchError":{"code":)" + forged + R"(,"message":)" + forged +
             "}}");
  StartProvider({"--nodes=0:5:" + pool_});
  ASSERT_EQ(Increase(1), "OK");
  ASSERT_TRUE(Eventually([&] { return FailedSlots().size() == 1; }));
  EXPECT_NE(Delete({RealNode("k3s://\nforged", "\nforged")}), "OK");
  EXPECT_EQ(Metric("pool_warnings", R"(name="x\"} 1 forged 1 ?[2J\\")"), 1);
  EXPECT_EQ(Status()["pools"].Items().at(0)["slots"].Items().size(), 1);
  for (const std::string& text : {provider_->Log(), Page("/metrics").body}) {
    EXPECT_THAT(text, HasSubstr("forged"));
    EXPECT_THAT(text, testing::Not(testing::ContainsRegex("\nforged|\r|\x1b")));
  }
}

TEST_P(Monitoring, ShowsAFailingListingAndAnEntryThatSelectsNothing) {
  AddAmpleLimits();
  const std::vector<std::string> flags = {
      "--nodes=0:5:" + AddPool("web", R"("size":0)", GetParam()),
      "--config=" + scratch_.Write("c.yaml", "pools: [{name: web}, {name: wbe, paused: true}]")};
  EXPECT_THAT(Run({"check", flags[0], flags[1]}).output, HasSubstr("wbe selects no managed pool"));
  StartProvider(flags);
  ASSERT_TRUE(Eventually([&] { return absl::StrContains(provider_->Log(), "wbe selects no"); }));
  EXPECT_EQ(Metric("config_warnings"), 1);
  EXPECT_EQ(Metric("listing_failing"), 0);
  Sim("faults",
      R"([{"status":404,"operation":"ListNodePools"},{"status":404,"operation":"ListInstancePools"}])");
  EXPECT_TRUE(Eventually([&] { return Metric("listing_failing", "ocid1.compartment") == 1; }));
}

TEST_P(Monitoring, ShowsThatTheSettingsFileIsRefused) {
  const std::string nodes = "nodes: ['0:5:" + AddPool("main", R"("size":0)", GetParam()) + "']\n";
  StartProvider({"--config=" + scratch_.Write("c.yaml", nodes)});
  scratch_.Write("c.yaml", nodes + "pawsed: true\n");
  ASSERT_TRUE(Eventually([&] { return Metric("config_reload_failing") == 1; }));
  EXPECT_THAT(Status()["configError"].String(), HasSubstr("pawsed"));
  scratch_.Write("c.yaml", nodes + "paused: true\n");
  ASSERT_TRUE(Eventually([&] { return Metric("pool_paused") == 1; }));
  EXPECT_EQ(Metric("config_reload_failing"), 0);
}

}  // namespace
}  // namespace testing_support
