// The ProvisioningRequests of our class, with the test in the autoscaler's and the API server's
// place.
#include "provider/provisioning/requests.h"
#include "tests/unit/replacement_world.h"

namespace provider {
namespace {

class Provisioning : public testing::Test, public ReplacementWorld {
 protected:
  Provisioning() { pools["a"].policy.reset(); }

  // Each pod fills a node.
  void Ask(const std::string& name, int count, const std::string& pod_template = "job") {
    requests_[name] = {.name = {"n", name},
                       .uid = name,
                       .created = clock.WallNow(),
                       .provisioning_class = kOurProvisioningClass,
                       .pod_sets = {{pod_template, count}}};
    clock.SleepFor(absl::Seconds(1));
  }
  void Grant(const std::string& name, int machines) {
    requests_.at("attempt-" + name).conditions[kProvisioned] = {true};
    for (int i = 0; i < machines; ++i) Grow("a");
  }
  bool HasAttempt(const std::string& name) const { return requests_.contains("attempt-" + name); }

  static absl::StatusOr<PodTemplate> FindTemplate(const ObjectName& name) {
    if (name.name == "missing") return absl::NotFoundError("not found");
    return Read(
        PodTemplate::From,
        absl::StrCat(
            R"({"metadata":{"namespace":"n"},"template":{"metadata":{"labels":{"a":"b"}},"spec":{)",
            name.name == "together"
                ? R"("affinity":{"podAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":
     [{"topologyKey":"topology.kubernetes.io/zone","labelSelector":{"matchLabels":{"a":"b"}}}]}},)"
                : "",
            name.name == "claims" ? R"("resourceClaims":[{"name":"c"}],)" : "",
            R"("containers":[{"resources":{"limits":{"cpu":"3"}}}]}}})"));
  }

  // After a loop, the reason of that request's condition, with a "+" if it holds.
  std::string Serve(const std::string& name = "first", const char* type = kProvisioned) {
    Step();
    Objects<ProvisioningRequest> all;
    for (const auto& [key, one] : requests_)
      all.push_back(std::make_shared<ProvisioningRequest>(one));
    const ProvisioningRequests::Plan next = served_.Step(all, FindTemplate, Inputs());
    for (const ProvisioningRequest* one : next.to_delete) requests_.erase(one->name.name);
    for (const ProvisioningRequest* one : next.to_attempt) {
      const std::string attempt = "attempt-" + one->uid;
      requests_[attempt] = {.name = {"n", attempt}, .attempt_for = one->uid};
    }
    for (const auto& [one, conditions] : next.to_update)
      requests_.at(one->name.name).conditions = conditions;
    waiting_ = next.waiting.size();
    Conditions conditions = requests_.contains(name) ? requests_.at(name).conditions : Conditions();
    return (conditions[type].holds ? "+" : "") + conditions[type].reason;
  }
  std::string ServeFor(absl::Duration time, const std::string& name = "first",
                       const char* type = kProvisioned) {
    for (const absl::Time end = clock.Now() + time; clock.Now() < end;) Serve();
    return Serve(name, type);
  }

  std::map<std::string, ProvisioningRequest> requests_;
  ProvisioningRequests served_;
  size_t waiting_ = 0;
};

TEST_F(Provisioning, SaysProvisionedOnlyOnceEveryNodeIsThere) {
  boot_time = absl::Minutes(5);
  Ask("first", 3);
  EXPECT_EQ(Serve(), "Requested");
  EXPECT_EQ(waiting_, 1);
  Grant("first", 3);
  EXPECT_EQ(ServeFor(absl::Minutes(4)), "NodesComing");
  served_ = {};
  EXPECT_EQ(ServeFor(absl::Minutes(2)), "+NodesReady");
  EXPECT_EQ(waiting_, 0);
  EXPECT_TRUE(HasAttempt("first")) << "it keeps the nodes until the pods come";
  EXPECT_EQ(ServeFor(absl::Minutes(10), "first", kBookingExpired), "+BookingExpired");
  EXPECT_FALSE(HasAttempt("first"));
}

TEST_F(Provisioning, TriesAgainAfterAShortfallAndEverMoreRarely) {
  Ask("first", 3);
  Serve();
  Grant("first", 2);
  EXPECT_EQ(Serve(), "Shortfall");
  EXPECT_FALSE(HasAttempt("first"));
  EXPECT_EQ(Serve(), "Requested");
  requests_.at("attempt-first").conditions[kProvisioned] = {false};
  EXPECT_EQ(Serve(), "NoCapacity");
  int attempts = 0;
  for (const absl::Time end = clock.Now() + absl::Hours(1); clock.Now() < end; Serve()) {
    if (!HasAttempt("first")) continue;
    Grant("first", 0);
    ++attempts;
  }
  EXPECT_THAT(attempts, testing::AllOf(testing::Gt(5), testing::Lt(25)));
}

TEST_F(Provisioning, MakesNoNewAttemptWhileMachinesBootPastTheBooking) {
  boot_time = absl::Minutes(11);
  Ask("first", 2);
  Serve();
  Grant("first", 2);
  ServeFor(absl::Minutes(10));
  requests_.at("attempt-first").conditions[kBookingExpired] = {true};
  EXPECT_EQ(Serve(), "NodesComing");
  EXPECT_TRUE(HasAttempt("first"));
  EXPECT_EQ(ServeFor(absl::Minutes(2)), "+NodesReady");
}

TEST_F(Provisioning, FindsTheZoneInWhichPodsThatKeepTogetherAllFit) {
  pools["b"] = {.policy = std::nullopt, .zones = {"2"}};
  AddNode("b");
  AddNode("b");
  clock.SleepFor(absl::Minutes(1));
  AddNode("a");
  Ask("first", 2, "together");
  Serve();
  Grant("first", 0);
  EXPECT_EQ(Serve(), "+NodesReady");
}

TEST_F(Provisioning, GivesNoNodeToTwoRequestsAndEndsABookingWhenThePodsHaveCome) {
  const std::string node = AddNode("a");
  Ask("first", 1);
  Ask("second", 1);
  Serve();
  Grant("first", 0);
  Grant("second", 0);
  EXPECT_EQ(Serve("second"), "Shortfall");
  Serve();
  Grant("second", 0);
  EXPECT_EQ(Serve("second"), "Shortfall");
  EXPECT_EQ(Serve("first"), "+NodesReady");
  AddPod(
      node, 3, "",
      R"("namespace":"n","annotations":{"autoscaling.x-k8s.io/consume-provisioning-request":"first"},)");
  EXPECT_EQ(Serve("first"), "+NodesReady");
  EXPECT_FALSE(HasAttempt("first"));
}

TEST_F(Provisioning, SaysWhyItCannotServeARequestAndLeavesOtherClassesAlone) {
  Ask("missing", 1, "missing");
  Ask("claims", 1, "claims");
  Ask("huge", 1'000'000'000);
  Ask("other", 1);
  requests_.at("other").provisioning_class = "check-capacity.autoscaling.x-k8s.io";
  EXPECT_EQ(Serve("missing"), "PodTemplateUnreadable");
  EXPECT_EQ(Serve("claims", kFailed), "+ResourceClaims");
  EXPECT_EQ(Serve("huge", kFailed), "+TooManyPods");
  EXPECT_EQ(Serve("other", kAccepted), "");
  EXPECT_EQ(requests_.size(), 4);

  Ask("first", 1);
  Ask("deleted", 1);
  Serve();
  requests_.erase("deleted");
  requests_.at("attempt-first").conditions[kFailed] = {true, "Expired", "too old"};
  EXPECT_EQ(Serve("first", kFailed), "+AttemptFailed");
  Serve();
  EXPECT_FALSE(HasAttempt("first") || HasAttempt("deleted"));
}

}  // namespace
}  // namespace provider
