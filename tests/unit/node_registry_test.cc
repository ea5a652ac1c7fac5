// Which Node is which machine, where names are reused and marks go stale.
#include "provider/fleet/registry/node_registry.h"

#include "tests/support/lone_group.h"
#include "tests/support/status.h"

namespace provider {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing_support::Text;

constexpr char kOld[] = "ocid1.instance.oc1.iad.old";
constexpr char kNew[] = "ocid1.instance.oc1.iad.new";
constexpr char kOther[] = "ocid1.instance.oc1.iad.other";

class Registry : public testing::Test {
 protected:
  Registry() { List({{InstanceId(kOld), "alpha"}, {InstanceId(kOther), "beta"}}); }

  // OCI's list from now on. The Node of the machine beta always works.
  void List(const std::vector<Machine>& machines) {
    for (int read = 0; read < 2; ++read) {
      now_ += absl::Minutes(1);
      group_.polls().PollBy(now_);
      group_.Next(now_);
      group_.OnRead({.size = 2, .server_time = now_, .machines = machines}, now_);
    }
    group_.AskAbout({{kOther, "beta"}}, now_);
  }
  void Replace(const char* name) { List({{InstanceId(kNew), name}, {InstanceId(kOther), "beta"}}); }
  static TestNode Marked(const char* provider_id, const char* name, const char* mark) {
    return {provider_id, name, {{"oci.oraclecloud.com/instance-id", mark}}};
  }
  std::string Delete(const TestNode& node) {
    const auto deletions = group_.Resolve(node, now_);
    return deletions.ok() ? Text(group_.Delete(*deletions, now_)) : Text(deletions);
  }
  std::vector<std::string> Listed() {
    std::vector<std::string> ids;
    for (const InstanceView& instance : group_.Instances(now_)) ids.push_back(instance.id);
    return ids;
  }

  absl::Time now_ = absl::UnixEpoch();
  LoneGroup group_{"run", true, {0, 9}};
};

TEST_F(Registry, AMarkThatNamesADeadMachineGivesWayToTheName) {
  const TestNode node = Marked("k3s://alpha", "alpha", kOld);
  group_.AskAbout({node}, now_);
  Replace("alpha");
  group_.AskAbout({node}, now_);
  EXPECT_THAT(Listed(), ElementsAre("k3s://alpha", kOther));
  EXPECT_THAT(Delete(TestNode::Unregistered(kNew)), HasSubstr("its Node exists"));
}

TEST_F(Registry, AMarkThatNamesADeadMachineProtectsAReplacementOfAnyName) {
  Replace("gamma");
  group_.AskAbout({Marked("other://host", "host", kOld)}, now_);
  EXPECT_THAT(Delete(TestNode::Unregistered(kNew)), HasSubstr("matches no single machine"));
}

TEST_F(Registry, AMarkProtectsTheReplacementAlsoIfItsMachineDiedAfterItWasSeen) {
  group_.AskAbout({Marked("k3s://host", "host", kOld)}, now_);
  Replace("gamma");
  EXPECT_THAT(Delete(TestNode::Unregistered(kNew)), HasSubstr("matches no single machine"));
}

TEST_F(Registry, AProviderIdThatNamesADeadMachineProtectsItsNamesakeButDeletesNothing) {
  const TestNode node{std::string("oci://") + kOld, "Alpha"};
  Replace("alpha");
  group_.AskAbout({node}, now_);
  EXPECT_THAT(Delete(TestNode::Unregistered(kNew)), HasSubstr("a Node has its name"));
  EXPECT_EQ(Delete(node), "OK");
  EXPECT_FALSE(group_.OwesWrites());

  now_ += absl::Minutes(10);
  EXPECT_EQ(Delete(TestNode::Unregistered(kNew)), "OK") << "that Node is gone";
}

TEST_F(Registry, ANodeThatRegistersBeforeItsMachineIsListedCounts) {
  group_.AskAbout({{std::string("oci://") + kNew, "10.0.0.7"}}, now_);
  Replace("gamma");
  EXPECT_THAT(Listed(), ElementsAre(std::string("oci://") + kNew, kOther));
}

TEST_F(Registry, ANameCannotTakeAMachineFromTheNodeThatHasItsMark) {
  group_.AskAbout({Marked("k3s://host", "host", kOld)}, now_);
  EXPECT_THAT(Delete({"k3s://alpha", "alpha"}), HasSubstr("NOT_FOUND"));
  group_.AskAbout({Marked("", "host", kOld)}, now_);
  EXPECT_THAT(Delete(Marked("", "alpha", kNew)), HasSubstr("NOT_FOUND"));
}

}  // namespace
}  // namespace provider
