#include <gmock/gmock.h>
#include <grpcpp/grpcpp.h>

#include <csignal>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/files.h"
#include "protos/expander.grpc.pb.h"
#include "tests/integration/stack.h"

namespace testing_support {
namespace {

using grpcplugin::BestOptionsRequest;
using testing::HasSubstr;

class Expander : public Stack {
 protected:
  std::vector<std::string> Flags() const {
    return {"--expander-address=127.0.0.1:0", "--expander-self-signed",
            "--expander-cert=" + scratch_.Path("expander.crt"),
            "--expander-key=" + scratch_.Path("expander.key")};
  }
  // Three like pools, of which "dear" has a price of its own.
  void StartWith(const std::string& settings = "{name: dear, hourlyPrice: 1}") {
    std::vector<std::string> flags = Flags();
    for (const char* name : {"cheap", "dear", "twin"})
      flags.push_back("--nodes=0:9:" + AddPool(name, R"("size":0)", GetParam()));
    flags.push_back("--config=" + scratch_.Write("config.yaml", "pools: [" + settings + "]"));
    pool_ = Id("cheap");
    StartProvider(flags);
    ASSERT_TRUE(Eventually([&] { return Groups().size() == 3; }));
    root_ = Must(base::ReadTextFile(scratch_.Path("expander.crt")));
  }
  static std::string Id(const std::string& name) {
    return absl::StrCat("ocid1.", GetParam(), ".oc1.iad.", name);
  }
  static std::string Pod(int cpus, size_t padding = 0) {
    k8s::Pod pod;
    (*pod.mutable_spec()->add_containers()->mutable_resources()->mutable_requests())["cpu"]
        .set_string(absl::StrCat(cpus));
    pod.mutable_metadata()->set_name(std::string(padding, 'x'));
    return pod.SerializeAsString();
  }
  static BestOptionsRequest Among(const std::vector<std::string>& names) {
    BestOptionsRequest request;
    for (const std::string& name : names) {
      grpcplugin::Option& option = *request.add_options();
      option.set_nodegroupid(Id(name));
      option.set_nodecount(1);
    }
    return request;
  }
  std::shared_ptr<grpc::Channel> Channel() {
    return grpc::CreateChannel(absl::StrCat("127.0.0.1:", provider_->AwaitPort(" listens at ")),
                               grpc::SslCredentials({root_}));
  }
  // The names of the chosen pools, or the error.
  std::string Best(const BestOptionsRequest& request) {
    grpc::ClientContext context;
    grpcplugin::BestOptionsResponse response;
    const grpc::Status status =
        grpcplugin::Expander::NewStub(Channel())->BestOptions(&context, request, &response);
    std::vector<std::string> names;
    for (const auto& option : response.options())
      names.push_back(option.nodegroupid().substr(Id("").size()));
    return status.ok() ? absl::StrJoin(names, " ") : status.error_message();
  }

  std::string root_;
};
FOR_BOTH_KINDS(Expander);

TEST_P(Expander, ReadsPodsOfEitherGenerationOnceAndSaysWhyEachOptionLost) {
  StartWith();
  EXPECT_THAT(Page("/metrics").body, HasSubstr("oci_autoscaler_expander_requests_total 0"));
  BestOptionsRequest request = Among({"cheap", "dear"});
  request.mutable_options(0)->add_podbytes(Pod(1));
  request.mutable_options(1)->add_pod(Pod(8));
  EXPECT_EQ(Best(request), "dear") << "1 for 8 CPUs, against 0.148 for one";
  request.mutable_options(0)->add_pod(Pod(1));
  EXPECT_EQ(Best(request), "dear") << "the same pod in both fields";
  EXPECT_EQ(Best(Among({"dear", "cheap", "twin"})), "cheap twin");

  const base::Json lost = Status()["expander"]["decisions"].Items().at(0)["options"].Items().at(1);
  EXPECT_EQ(lost["hourlyCost"].Number(), 0.148);
  EXPECT_EQ(lost["whyLost"].String(), "20.3% dearer for its work")
      << "with 50 GB of boot volume each, at 0.0425 a month";
  EXPECT_THAT(provider_->Log(),
              HasSubstr("expander: chose dear (1 node(s) for 1 pod(s), 1.000 an hour); not cheap"));
  EXPECT_THAT(Page("/metrics").body, HasSubstr("oci_autoscaler_expander_requests_total 3"));
}

TEST_P(Expander, AnswersForStrangersGarbledPodsAnd64MiB) {
  StartWith();
  EXPECT_EQ(Best(Among({"stranger"})), "stranger");
  BestOptionsRequest request = Among({"stranger", "dear", "cheap"});
  for (grpcplugin::Option& option : *request.mutable_options()) {
    option.add_podbytes("\xff\xff");
    for (int i = 0; i < 22; ++i) option.add_podbytes(Pod(1, 1 << 20));
  }
  ASSERT_GT(request.ByteSizeLong(), 64 << 20);
  EXPECT_EQ(Best(request), "cheap");
}

TEST_P(Expander, RemembersAShortageAfterItsSlotsHaveGone) {
  Sim("faults",
      R"([{"operation":"CreateComputeCapacityReport","status":404,"code":"NotAuthorizedOrNotFound"}])");
  StartWith();
  Sim("pools/" + Id("dear"),
      GetParam() == "nodepool"
          ? R"({"fields":{"nodeConfigDetails":{"placementConfigs":[{"availabilityDomain":"Uocm:US-ASHBURN-AD-2"}]}}})"
          : R"({"fields":{"placementConfigurations":[{"availabilityDomain":"Uocm:US-ASHBURN-AD-2"}]}})");
  RestartProvider(SIGTERM);
  Sim("tenancy",
      R"({"shortages":[{"shape":"VM.Standard.E4.Flex","availabilityDomain":"Uocm:US-ASHBURN-AD-1"}]})");
  ASSERT_TRUE(Eventually([&] { return Groups().size() == 3; }));
  EXPECT_EQ(Best(Among({"twin", "dear"})), "twin")
      << "with the certificate from before the restart";
  ASSERT_EQ(Increase(1), "OK");
  ASSERT_TRUE(Eventually([&] { return !FailedSlots().empty(); }));
  ASSERT_EQ(Delete(FailedSlots()), "OK");
  ASSERT_TRUE(Settles(0));
  EXPECT_EQ(Best(Among({"twin", "dear"})), "dear");
  EXPECT_THAT(Page("/metrics").body,
              testing::ContainsRegex(R"(pool_shortage.[^}]*name="twin". 1)"));
}

TEST_P(Expander, HeedsACapacityReportWhichPoolsShareAndWhichForbidsNothing) {
  Sim("tenancy", R"({"shortages":[{"shape":"VM.Standard.E4.Flex"}]})");
  StartWith();
  ASSERT_TRUE(Eventually([&] { return Status()["pools"].Items().at(2)["shortage"].present(); }));
  EXPECT_EQ(Requests("CreateComputeCapacityReport"), 1);
  EXPECT_EQ(Best(Among({"cheap", "dear"})), "cheap");
  EXPECT_EQ(Increase(1), "OK");
}

TEST_P(Expander, TakesPrioritiesFromTheFileAndFromTags) {
  StartWith("{name: dear, hourlyPrice: 1, priority: 5}");
  EXPECT_EQ(Best(Among({"cheap", "dear", "twin"})), "dear");
  Sim("pools/" + Id("twin"),
      R"({"fields":{"freeformTags":{"Cluster-Autoscaler/Priority":" 10 "}}})");
  ChangePool(R"({"fields":{"freeformTags":{"cluster-autoscaler/priority":"high"}}})");
  EXPECT_TRUE(Eventually([&] { return Best(Among({"cheap", "dear", "twin"})) == "twin"; }));
  EXPECT_TRUE(Eventually(
      [&] { return provider_->Log().find("expected a whole number") != std::string::npos; }));
}

TEST_P(Expander, ItsPortServesNothingThatChangesAPool) {
  StartWith();
  port_ = provider_->AwaitPort(" listens at ");
  ConnectWithTls("expander", "");
  EXPECT_THAT(Increase(1), HasSubstr("UNIMPLEMENTED"));
}

TEST_P(Expander, NeedsUsableFiles) {
  const auto refusal = [&](std::vector<std::string> flags) {
    flags.insert(flags.end(),
                 {"--address=127.0.0.1:0", "--metrics-address=", "--nodes=0:1:" + Id("cheap")});
    const Outcome outcome = Run(flags);
    return outcome.status == 0 ? "" : outcome.output;
  };
  EXPECT_THAT(refusal({"--expander-address=127.0.0.1:0"}),
              HasSubstr("give --expander-cert and --expander-key"));
  EXPECT_THAT(refusal({"--expander-cert=a"}), HasSubstr("without --expander-address"));
  EXPECT_THAT(refusal({"--expander-address=127.0.0.1:0", "--expander-cert=/none/a",
                       "--expander-key=/none/b"}),
              HasSubstr("/none/a is unreadable"));
  const std::string key = scratch_.Write("expander.key", "not a key");
  EXPECT_THAT(refusal(Flags()), HasSubstr("cannot sign a certificate with " + key));
  EXPECT_EQ(Must(base::ReadTextFile(key)), "not a key");
}

TEST_P(Expander, AnswersABurstAndRefusesAloudWhatIsPastItsBounds) {
  StartWith();
  std::vector<std::string> names(23, "dear");
  names.emplace_back("cheap");
  BestOptionsRequest request = Among(names);
  const std::string pod = Pod(1, 2300);
  for (grpcplugin::Option& option : *request.mutable_options()) {
    for (int i = 0; i < 2600; ++i) option.add_podbytes(pod);
  }
  ASSERT_GT(request.ByteSizeLong(), 128 << 20);
  EXPECT_EQ(Best(request), "cheap");

  request.Clear();
  for (int i = 0; i <= 10'000; ++i) request.add_options();
  EXPECT_THAT(Best(request), HasSubstr("over 10000 options"));
  EXPECT_THAT(provider_->Log(), HasSubstr("expander: refused a request"));
  EXPECT_THAT(Page("/metrics").body, HasSubstr("expander_refusals_total 1"));
}

TEST_P(Expander, KeepsANegativeReportThroughACallThatFails) {
  Sim("tenancy", R"({"shortages":[{"shape":"VM.Standard.E4.Flex"}]})");
  std::vector<std::string> flags = Flags();
  flags.insert(flags.end(), {"--list-interval=100ms",
                             "--nodes=0:9:" + AddPool("main", R"("size":0)", GetParam())});
  StartProvider(flags);
  const auto is_short = [&] { return Status()["pools"].Items().at(0)["shortage"].present(); };
  ASSERT_TRUE(Eventually(is_short));
  Sim("faults", R"([{"operation":"CreateComputeCapacityReport","status":500}])");
  const int asked = Requests("CreateComputeCapacityReport");
  ASSERT_TRUE(Eventually([&] { return Requests("CreateComputeCapacityReport") > asked + 2; }));
  EXPECT_TRUE(is_short());
}

}  // namespace
}  // namespace testing_support
