#include <glog/logging.h>
#include <gmock/gmock.h>

#include "provider/fleet/event_log.h"
#include "provider/fleet/event_publisher.h"
#include "provider/fleet/event_summary.h"
#include "tests/support/fake_oci.h"

namespace provider {
namespace {

TEST(History, IsBoundedAndRoutineEventsPushOutNoFailure) {
  const int level = std::exchange(FLAGS_minloglevel, google::GLOG_ERROR);
  EventLog log([](const InstanceId& machine) { return "node-of-" + machine.str(); });
  const auto add = [&](const Event& event) {
    log.Add(GroupId("p"), "web", event, true, absl::UnixEpoch());
  };
  add(event::MachineLost{{}, InstanceId("m"), true});
  for (int size = 0; size < 3000; ++size)
    add(event::WriteApplied{{}, {.from = size, .to = size + 1}});
  add(event::SlotsReused{{}, 1});
  FLAGS_minloglevel = level;

  const std::vector<EventRecord> history = log.History();
  ASSERT_EQ(history.size(), 1001);
  EXPECT_EQ(history[0].kind, "MachinePreempted");
  EXPECT_EQ(history[0].node, "node-of-m");
  EXPECT_THAT(history.back().message, testing::HasSubstr("from 2999 to 3000"));
  EXPECT_EQ(log.History(history[998].serial).size(), 2);
}

TEST(WriteFailures, LastUntilTheSameKindOfWriteWorks) {
  EventSummary summary;
  const auto add = [&](const Event& event) { summary.Add(event, absl::UnixEpoch()); };
  const Write removal{InstanceId("m")};
  const Outcome refused{Outcome::Kind::kRefused, absl::NotFoundError("")};
  add(event::WriteFailed{{}, {}, {Outcome::Kind::kBusy, absl::AbortedError("")}});
  EXPECT_FALSE(summary.resizes_fail);
  add(event::WriteFailed{{}, {}, refused});
  add(event::WriteApplied{{}, removal});
  add(event::SizeChanged{{}, 1, 2, true});
  EXPECT_TRUE(summary.resizes_fail);
  add(event::WriteApplied{});
  EXPECT_FALSE(summary.resizes_fail);

  add(event::WriteFailed{{}, removal, refused});
  add(event::MachineLost{{}, InstanceId("another"), false});
  EXPECT_TRUE(summary.failed_removal);
  add(event::MachineLost{{}, removal.instance, false});
  EXPECT_FALSE(summary.failed_removal);
}

TEST(KubernetesEvents, OneThatIsThrottledIsSentAgainAndOneThatIsRefusedIsNot) {
  testing_support::FakeClock clock;
  const std::vector<int> answers = {429, 503, 422};
  size_t sent = 0;
  testing_support::FakeOci server(
      clock, [&](const http::Request&) { return http::Response{answers.at(sent++)}; });
  EventLog events([](const InstanceId&) { return ""; });
  events.Add(GroupId("pool"), "pool", event::PoolDeleted{}, true, clock.WallNow());
  EventPublisher publisher(
      {}, base::Environment({{"POD_NAME", "p"}, {"POD_NAMESPACE", "n"}}), server, events,
      [] { return true; }, clock);
  for (int turn = 0; turn < 5; ++turn) publisher.RunTurn();
  EXPECT_EQ(sent, 3);
}

}  // namespace
}  // namespace provider
