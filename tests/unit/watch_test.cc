// The watch of Nodes and pods. The events are as Kubernetes' API concepts page gives them.
#include "provider/cluster/watch.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "provider/model/pod_reader.h"
#include "tests/support/fake_clock.h"
#include "tests/support/status.h"

namespace provider {
namespace {

class PodWatch : public testing::Test, public http::Transport {
 protected:
  static std::string PodJson(const char* name, int version, const char* node = "") {
    return absl::StrCat(R"({"metadata":{"namespace":"n","name":")", name,
                        R"(","resourceVersion":")", version, R"("},"spec":{"nodeName":")", node,
                        R"(","containers":[{"resources":{"limits":{"cpu":"2"}}}]}})");
  }
  static http::Response Listing(const std::string& items, int version, const char* next = "") {
    return {200,
            {},
            absl::StrCat(R"({"metadata":{"continue":")", next, R"(","resourceVersion":")", version,
                         R"("},"items":[)", items, "]}")};
  }
  static std::string EventLine(const char* type, const std::string& object) {
    return absl::StrCat(R"({"type":")", type, R"(","object":)", object, "}\n");
  }

  // The Nodes of the pods after one step with these replies.
  std::string After(std::deque<absl::StatusOr<http::Response>> replies) {
    replies_ = std::move(replies);
    clock_.SleepFor(watch_.Step());
    if (!watch_.objects()) return "absent";
    return absl::StrJoin(*watch_.objects(), ",",
                         [](std::string* out, const auto& pod) { *out += pod->node; });
  }

  absl::StatusOr<http::Response> Send(const http::Request& request, absl::Duration) override {
    target_ = request.target;
    absl::StatusOr<http::Response> reply = replies_.at(0);
    replies_.pop_front();
    return reply;
  }
  void Shutdown() override {}

  std::deque<absl::StatusOr<http::Response>> replies_;
  std::string target_;
  testing_support::FakeClock clock_;
  const KubeAccess access_;
  Watch<Pod> watch_{access_, *this, http::Target("/api/v1/pods"), PodReader(), clock_};
};

TEST_F(PodWatch, ListsAndThenFollowsFromTheLastVersion) {
  EXPECT_EQ(After({Listing(PodJson("a", 1, "x"), 5, "more"), http::Response{500}}), "absent");
  EXPECT_EQ(After({Listing(PodJson("a", 1, "x"), 5, "more"), Listing(PodJson("b", 2), 5)}), "x,");
  EXPECT_EQ(watch_.objects()->at(0)->rules->requests.at("cpu").value(), 2);
  EXPECT_EQ(
      After({http::Response{200,
                            {},
                            EventLine("MODIFIED", PodJson("b", 6, "y")) +
                                EventLine("ADDED", PodJson("c", 7, "z")) +
                                EventLine("DELETED", PodJson("a", 8)) +
                                EventLine("BOOKMARK", R"({"metadata":{"resourceVersion":"9"}})")}}),
      "y,z");
  EXPECT_THAT(target_, testing::HasSubstr("resourceVersion=5"));
  EXPECT_EQ(After({http::Response{200}}), "y,z");
  EXPECT_THAT(target_, testing::HasSubstr("resourceVersion=9"));
}

TEST_F(PodWatch, ListsAgainWhenItCannotFollow) {
  for (const absl::StatusOr<http::Response>& failure : std::vector<absl::StatusOr<http::Response>>{
           http::Response{200, {}, EventLine("ERROR", R"({"kind":"Status","code":410})")},
           http::Response{410}, http::Response{403}, http::Response{200, {}, R"({"type":"ADD)"}}) {
    EXPECT_EQ(After({Listing(PodJson("a", 1, "x"), 5)}), "x");
    EXPECT_THAT(target_, testing::Not(testing::HasSubstr("watch")));
    EXPECT_EQ(After({failure}), "x");
  }
}

TEST_F(PodWatch, ListsAgainWhenItsChangesAreTooManyForAReply) {
  After({Listing(PodJson("a", 1, "x"), 5)});
  for (int attempt = 0; attempt < 2; ++attempt)
    After({absl::UnavailableError("the reply is over 33554432 bytes")});
  EXPECT_EQ(After({Listing(PodJson("a", 6, "y"), 9)}), "y");
}

TEST_F(PodWatch, SparesAServerThatListsButCannotWatch) {
  After({Listing("", 5)});
  for (int attempt = 0; attempt < 3; ++attempt) {
    After({http::Response{429}});
    EXPECT_THAT(target_, testing::HasSubstr("watch"));
  }
  int listings = 0;
  for (const absl::Time end = clock_.Now() + absl::Minutes(10); clock_.Now() < end; ++listings) {
    After({http::Response{400}});
    After({Listing("", 5)});
  }
  EXPECT_LT(listings, 40);
}

TEST_F(PodWatch, IsAbsentWhileItIsStale) {
  After({Listing(PodJson("a", 1, "x"), 5)});
  clock_.SleepFor(absl::Minutes(1));
  EXPECT_EQ(After({absl::UnavailableError("no connection")}), "absent");
  EXPECT_EQ(After({http::Response{200}}), "x");
}

}  // namespace
}  // namespace provider
