#include <deque>

#include "ocisdk/connection/error.h"
#include "tests/support/fake_oci.h"

namespace ocisdk {
namespace {

using testing::HasSubstr;
using testing_support::FakeOci;
using testing_support::Must;
using testing_support::Text;

class ConnectionTest : public testing::Test {
 protected:
  absl::StatusOr<std::vector<Shape>> ListShapes(absl::Duration time = absl::Minutes(1)) {
    return oci_.client.compute.ListShapes(CompartmentId("c"), {clock_.Now() + time});
  }

  testing_support::FakeClock clock_;
  // The last one repeats.
  std::deque<FakeOci::Answer> answers_;
  std::vector<http::Request> sent_;
  FakeOci oci_{clock_, [this](const http::Request& request) {
                 sent_.push_back(request);
                 FakeOci::Answer answer = answers_.front();
                 if (answers_.size() > 1) answers_.pop_front();
                 return answer;
               }};
};

TEST_F(ConnectionTest, FollowsPagesThroughAnEmptyOne) {
  answers_ = {http::Response{200, {{"opc-next-page", "a+b"}}, R"([{"shape":"A"}])"},
              http::Response{200, {{"opc-next-page", "c"}}, "[]"},
              http::Response{200, {}, R"([{"shape":"B","gpus":null}])"}};
  EXPECT_EQ(Must(ListShapes()).size(), 2);
  EXPECT_EQ(sent_.at(1).target, "/20160918/shapes?compartmentId=c&limit=1000&page=a%2Bb");
  EXPECT_EQ(sent_.at(2).target, "/20160918/shapes?compartmentId=c&limit=1000&page=c");
}

TEST_F(ConnectionTest, AListThatRefusesTheLargestPageIsReadWithItsDefault) {
  answers_ = {http::Response{400}, http::Response{200, {}, R"([{"shape":"A"}])"}};
  EXPECT_EQ(Must(ListShapes()).size(), 1);
  EXPECT_EQ(sent_.at(1).target, "/20160918/shapes?compartmentId=c");
  answers_ = {http::Response{400}};
  EXPECT_THAT(Text(ListShapes()), HasSubstr("INVALID_ARGUMENT"));
}

TEST_F(ConnectionTest, AFailedPageOrALoopFailsTheList) {
  answers_ = {http::Response{200, {{"opc-next-page", "a"}}, R"([{"shape":"A"}])"},
              http::Response{404}};
  EXPECT_THAT(Text(ListShapes()), HasSubstr("NOT_FOUND"));
  answers_ = {http::Response{200, {{"opc-next-page", "a"}}, "[]"}};
  EXPECT_THAT(Text(ListShapes()), HasSubstr("the pages never end"));
}

TEST_F(ConnectionTest, RefusesAReplyItCannotUnderstand) {
  for (const char* body :
       {"<html>", "", "null", "{}", "[null]", R"([{"shape":7}])", R"([{"shape":"A","gpus":2.9}])",
        R"([{"shape":"A","gpus":4294967297}])"}) {
    answers_ = {http::Response{200, {}, body}};
    EXPECT_THAT(Text(ListShapes()), HasSubstr("unreadable reply")) << body;
  }
}

TEST_F(ConnectionTest, RetriesAReadWithGrowingPauses) {
  answers_ = {http::Response{503}, absl::UnavailableError("reset"), http::Response{200, {}, "[]"}};
  const absl::Time start = clock_.Now();
  EXPECT_EQ(Text(ListShapes()), "OK");
  EXPECT_GE(clock_.Now() - start, absl::Milliseconds(599));
  EXPECT_LE(clock_.Now() - start, absl::Milliseconds(1200));
}

TEST_F(ConnectionTest, StopsRetryingInAnOutageUntilACallIsAnswered) {
  const auto requests_of_a_call = [&](int status) {
    answers_ = {http::Response{status, {}, "[]"}};
    sent_.clear();
    EXPECT_EQ(ListShapes().ok(), status == 200);
    return sent_.size();
  };
  for (const int expected : {3, 3, 3, 1, 1}) EXPECT_EQ(requests_of_a_call(500), expected);
  EXPECT_EQ(requests_of_a_call(200), 1);
  EXPECT_EQ(requests_of_a_call(500), 3);
}

TEST_F(ConnectionTest, StopsRetryingAtTheDeadline) {
  answers_ = {http::Response{500}};
  EXPECT_THAT(Text(ListShapes(absl::Milliseconds(100))), HasSubstr("HTTP 500"));
  EXPECT_EQ(sent_.size(), 1);
}

TEST_F(ConnectionTest, SendsAWriteOnceAndKeepsAllOfItsError) {
  answers_ = {http::Response{500,
                             {{"opc-request-id", "R1"}},
                             R"({"code":"InternalError","message":"Out of\nhost capacity."})"}};
  const absl::Status status =
      oci_.client.node_pools.Resize(PoolId("p"), 3, "e", {absl::InfiniteFuture()}).status();
  EXPECT_EQ(sent_.size(), 1);
  EXPECT_EQ(sent_[0].headers["if-match"], "e");
  EXPECT_EQ(status.message(),
            "UpdateNodePool p: HTTP 500 InternalError: Out of host capacity. [opc-request-id R1]");
  EXPECT_THAT(GetApiError(status).value(),
              testing::FieldsAre(500, "InternalError", "Out of host capacity.", "R1"));
}

TEST_F(ConnectionTest, RenewsAndRetriesOnceAfterA401) {
  answers_ = {http::Response{401}, http::Response{200, {}, "[]"}};
  EXPECT_EQ(Text(ListShapes()), "OK");
  EXPECT_EQ(oci_.rejections, 1);
  answers_ = {http::Response{401}};
  EXPECT_THAT(Text(ListShapes()), HasSubstr("fingerprint"));
  EXPECT_EQ(sent_.size(), 4);
}

TEST_F(ConnectionTest, GoesByOcisClockAlone) {
  const auto server_time = [&](absl::Time date) {
    answers_ = {http::Response{
        202, {{"date", absl::FormatTime(http::kDateFormat, date, absl::UTCTimeZone())}}}};
    return Must(oci_.client.node_pools.Resize(PoolId("p"), 3, "e", {absl::InfiniteFuture()}))
        .server_time;
  };
  const absl::Time second = clock_.Now();
  clock_.SleepFor(absl::Milliseconds(250));
  EXPECT_EQ(server_time(second), second) << "ours may be a little ahead";
  EXPECT_EQ(server_time(second - absl::Minutes(3)), second - absl::Minutes(3));
}

TEST(ClockSkew, IsNotMadeOfASlowReplyOrOfTheDatesWholeSeconds) {
  const auto skew_seen = [](absl::Duration skew, absl::Duration each_way) {
    testing_support::FakeClock clock;
    clock.SleepFor(absl::Milliseconds(750));
    FakeOci oci(clock, [&](const http::Request&) {
      clock.SleepFor(each_way);
      const absl::Time date = clock.WallNow() + skew;
      clock.SleepFor(each_way);
      return http::Response{
          200, {{"date", absl::FormatTime(http::kDateFormat, date, absl::UTCTimeZone())}}, "[]"};
    });
    std::optional<absl::Duration> seen;
    Connection connection(oci, oci, oci.limiter, clock,
                          [&](const RequestReport& report) { seen = report.clock_skew; });
    const Client client{connection, {{true, "core.invalid"}, {true, "oke.invalid"}}};
    Must(client.compute.ListShapes(CompartmentId("c"), {absl::InfiniteFuture()}));
    return seen;
  };
  const absl::Duration none = absl::ZeroDuration();
  EXPECT_EQ(skew_seen(none, none), none);
  EXPECT_EQ(skew_seen(none, absl::Seconds(3)), none);
  EXPECT_EQ(skew_seen(absl::Seconds(420), none), absl::Milliseconds(419'250));
  EXPECT_EQ(skew_seen(absl::Seconds(-420), none), absl::Milliseconds(-419'750));
  EXPECT_EQ(skew_seen(absl::Seconds(-420), absl::Seconds(3)), absl::Milliseconds(-416'750));
}

TEST(Errors, AreSortedIntoBusyUnknownAndRefused) {
  const auto kind = [](int status, const char* code) -> std::string {
    const absl::Status error = ToStatus({status, code});
    return IsBusy(error) ? "busy" : http::IsIndeterminate(error) ? "unknown" : "refused";
  };
  EXPECT_EQ(kind(409, "IncorrectState"), "busy");
  EXPECT_EQ(kind(409, "LockConflict"), "busy");
  EXPECT_EQ(kind(429, "TooManyRequests"), "busy");
  EXPECT_EQ(kind(504, ""), "unknown");
  EXPECT_EQ(kind(409, "Conflict"), "refused");
  EXPECT_EQ(kind(400, "LimitExceeded"), "refused");
  EXPECT_EQ(kind(501, "MethodNotImplemented"), "refused");
  EXPECT_EQ(kind(302, ""), "refused");
}

TEST(RateLimiterTest, SpendsItsBurstThenKeepsToItsRate) {
  RateLimiter limiter({.per_second = 10, .burst = 2});
  const absl::Time now = absl::UnixEpoch();
  const absl::Time never = absl::InfiniteFuture();
  EXPECT_EQ(limiter.Reserve(now, never), absl::ZeroDuration());
  EXPECT_EQ(limiter.Reserve(now, never), absl::ZeroDuration());
  EXPECT_EQ(limiter.Reserve(now, now + absl::Milliseconds(50)), std::nullopt);
  EXPECT_EQ(limiter.Reserve(now, never), absl::Milliseconds(100));
  EXPECT_EQ(limiter.Reserve(now, never), absl::Milliseconds(200));
}

TEST_F(ConnectionTest, HalvesItsRateOn429AndRecovers) {
  answers_ = {http::Response{429}};
  EXPECT_THAT(Text(ListShapes(absl::Milliseconds(100))), HasSubstr("429"));
  EXPECT_EQ(oci_.limiter.per_second(), 10);
  answers_ = {http::Response{200, {}, "[]"}};
  for (int i = 0; i < 50; ++i) ASSERT_EQ(Text(ListShapes()), "OK");
  EXPECT_EQ(oci_.limiter.per_second(), 20);
}

}  // namespace
}  // namespace ocisdk
