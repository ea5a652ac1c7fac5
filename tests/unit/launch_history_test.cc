#include "provider/oci/launch_history.h"

#include "tests/unit/pool_fixture.h"

namespace provider {
namespace {

class LaunchHistoryTest : public PoolFixture {
 protected:
  // Returns the names of those that are known to be as the pool is now.
  std::string Poll(int size, const std::string& names) {
    Observation poll{.size = size, .machines = std::vector<Machine>()};
    for (const char name : names) poll.machines->push_back({InstanceId(std::string(1, name))});
    const auto look_up = [&](const InstanceId& id) {
      ++look_ups_;
      const auto found = std::ranges::find(instances_, id, &ocisdk::Instance::id);
      return cache::InstanceGetter::Answer{found == instances_.end() ? std::nullopt
                                                                     : std::optional(*found)};
    };
    const auto type_of = [](const ocisdk::Instance&) { return MachineType(); };
    history_.OnPoll(pool_, poll, {.look_up = look_up, .type_of = type_of});
    history_.Stamp(poll);
    std::string current;
    for (const Machine& machine : *poll.machines) {
      if (machine.revision == RevisionOf(pool_)) current += machine.id.str();
    }
    return current;
  }
  void List(std::vector<ocisdk::Instance> instances) { instances_ = std::move(instances); }

  static constexpr char kShape[] = "VM.Standard.E4.Flex";
  LaunchHistory history_;
  std::vector<ocisdk::Instance> instances_;
  int look_ups_ = 0;
};

TEST_F(LaunchHistoryTest, AtTheStartEachMachineIsComparedWithThePool) {
  pool_.image_id = ocisdk::ImageId("image");
  pool_.boot_volume_gb = 100;
  pool_.metadata = {{"user_data", "new"}};
  const auto metadata = ocisdk::HashEntries({{"user_data", "new"}, {"oke-pool-id", "p"}});
  List({{InstanceId("a"), kShape, 4, 32, "", false, pool_.image_id, 100, metadata},
        {InstanceId("b"), "VM.Standard.E5.Flex", 4, 32, "", false, pool_.image_id, 100, metadata},
        {InstanceId("c"), kShape, 8, 32, "", false, pool_.image_id, 100, metadata},
        {InstanceId("d"), kShape, 4, 64, "", false, pool_.image_id, 100, metadata},
        {InstanceId("e"), kShape, 4, 32, "", false, ocisdk::ImageId("old"), 100, metadata},
        {InstanceId("f"), kShape, 4, 32, "", false, pool_.image_id, 50, metadata},
        {InstanceId("g"), kShape, 4, 32, "", false, pool_.image_id, 100,
         ocisdk::HashEntries({{"user_data", "old"}})}});
  EXPECT_EQ(Poll(7, "abcdefg"), "a");
  EXPECT_EQ(Poll(8, "abcdefgh"), "ah");
  EXPECT_EQ(look_ups_, 7);
}

TEST_F(LaunchHistoryTest, AMachineThatWasOnItsWayWhenThePoolChangedIsLookedUp) {
  Poll(0, "");
  EXPECT_EQ(Poll(2, "a"), "a");
  Use(kShape, 2, 32);
  EXPECT_EQ(Poll(2, "a"), "");
  EXPECT_EQ(look_ups_, 0);
  List({{InstanceId("b"), kShape, 4, 32}});
  EXPECT_EQ(Poll(2, "ab"), "");
  EXPECT_EQ(Poll(3, "abc"), "c");
  Use(kShape, 4, 32);
  EXPECT_EQ(Poll(3, "abc"), "ab") << "changed back";
}

TEST_F(LaunchHistoryTest, WithoutTheListingOnlyLaterMachinesAreKnown) {
  EXPECT_EQ(Poll(1, "a"), "");
  EXPECT_EQ(Poll(2, "ab"), "b");
  List({});
  for (int poll = 0; poll < 1000; ++poll) Poll(2, "ab");
  EXPECT_LT(look_ups_, 100) << "a machine that is never listed is given up on";
}

}  // namespace
}  // namespace provider
