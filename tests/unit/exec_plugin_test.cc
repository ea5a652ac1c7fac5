#include "provider/cluster/exec_plugin.h"

#include "base/utc.h"
#include "provider/cluster/kube_access.h"
#include "tests/support/fake_clock.h"
#include "tests/support/scratch.h"
#include "tests/support/status.h"

namespace provider {
namespace {

using testing::HasSubstr;
using testing_support::Must;
using testing_support::Text;

TEST(Subprocess, PassesArgumentsAsTheyAreAndOnlyItsOwnVariables) {
  EXPECT_EQ(Must(base::OutputOf({{"printf", "%s|", "a b", "$HOME; true"}}, absl::Minutes(1))),
            "a b|$HOME; true|");
  EXPECT_EQ(Must(base::OutputOf({{"env"}, {{"A", "b"}}}, absl::Minutes(1))), "A=b\n");
}

TEST(Subprocess, SaysHowItFailed) {
  EXPECT_THAT(Text(base::OutputOf({{"no-such-program"}}, absl::Minutes(1))),
              HasSubstr("NOT_FOUND"));
  EXPECT_THAT(Text(base::OutputOf({{"false"}}, absl::Minutes(1))), HasSubstr("status 1"));
  EXPECT_THAT(Text(base::OutputOf({{"yes"}}, absl::Minutes(1))), HasSubstr("more than 1 MiB"));
  EXPECT_THAT(Text(base::OutputOf({{"sleep", "1000"}}, absl::Milliseconds(20))),
              HasSubstr("did not end within 20ms"));
}

class Plugin : public testing::Test {
 protected:
  testing_support::FakeClock clock_;
  absl::StatusOr<std::string> output_;
  std::vector<base::Command> runs_;
  ExecPlugin plugin_{
      ExecPlugin::Read(Must(Yaml::Parse("{command: bin/oci, args: [ce, cluster], env: [{name: A, "
                                        "value: own}], installHint: get it}",
                                        "")),
                       "/home/.kube", {}, base::Environment({{"A", "inherited"}, {"B", "kept"}})),
      clock_, [this](const base::Command& command, absl::Duration) {
        runs_.push_back(command);
        return output_;
      }};
};

TEST_F(Plugin, KeepsItsTokenUntilItExpiresOrIsRefused) {
  output_ = R"({"status":{"token":"t","expirationTimestamp":")" +
            base::FormatUtc(clock_.WallNow() + absl::Minutes(4)) + "\"}}";
  EXPECT_EQ(Must(plugin_.Get()).token, "t");
  EXPECT_THAT(runs_.at(0).arguments, testing::ElementsAre("/home/.kube/bin/oci", "ce", "cluster"));
  EXPECT_THAT(
      runs_[0].environment,
      testing::ElementsAre(testing::Pair("A", "own"), testing::Pair("B", "kept"),
                           testing::Pair("KUBERNETES_EXEC_INFO", HasSubstr("ExecCredential"))));
  clock_.SleepFor(absl::Minutes(3));
  Must(plugin_.Get());
  EXPECT_EQ(runs_.size(), 1);
  plugin_.Reject();
  Must(plugin_.Get());
  EXPECT_EQ(runs_.size(), 2);
  clock_.SleepFor(absl::Minutes(1));
  Must(plugin_.Get());
  EXPECT_EQ(runs_.size(), 3);
}

TEST_F(Plugin, FailsWithoutQuotingItsOutput) {
  output_ = "a-secret";
  EXPECT_THAT(Text(plugin_.Get()), testing::AllOf(HasSubstr("printed no ExecCredential"),
                                                  testing::Not(HasSubstr("a-secret"))));
  clock_.SleepFor(absl::Minutes(1));
  output_ = absl::NotFoundError("cannot be run");
  EXPECT_THAT(Text(plugin_.Get()),
              testing::ContainsRegex("UNAUTHENTICATED: .*bin/oci: cannot be run; get it"));
}

TEST(Kubeconfig, HasNoFieldThatChangesTheConnectionAndIsIgnored) {
  const testing_support::Scratch scratch;
  const testing_support::FakeClock clock;
  const auto load = [&](const std::string& cluster, const std::string& user) {
    return KubeAccess::FromKubeconfig(
        scratch.Write("config",
                      "{current-context: c, contexts: [{name: c, context: {cluster: c, user: c}}], "
                      "clusters: [{name: c, cluster: {server: 'https://127.0.0.1:1', " +
                          cluster + "}}], users: [{name: c, user: {token: t, " + user + "}}]}"),
        base::Environment(std::map<std::string, std::string>()), clock);
  };
  EXPECT_EQ(Must(load("tls-server-name: api.example", "")).tls_name, "api.example");
  EXPECT_THAT(Text(load("proxy-url: 'http://proxy.example'", "")),
              HasSubstr("proxy-url: not supported"));
  EXPECT_THAT(Text(load("", "as: admin")), HasSubstr("as: not supported"));
}

}  // namespace
}  // namespace provider
