// Random histories of a family: growths at once, deletions, changes of its base, prunes and kills,
// while lists lag and OKE is now and then busy. Its maximum is never passed, and the autoscaler
// never waits for what will not come. A process that is killed loses what it owed, so it is killed
// only at rest.
#include <csignal>
#include <future>
#include <random>
#include <set>

#include "absl/strings/escaping.h"
#include "absl/time/clock.h"
#include "tests/integration/family_stack.h"

namespace testing_support {
namespace {

class FamilyModel : public FamilyStack {
 protected:
  static constexpr int kMax = 6;

  // By pool, but for the base.
  std::map<std::string, int> Sizes() {
    std::map<std::string, int> sizes;
    for (const auto& [id, pool] : SimState()["pools"].Members()) {
      if (id != base_) sizes[id] = pool["size"].Count().value_or(0);
    }
    return sizes;
  }
  int Size() {
    int total = 0;
    for (const auto& [id, size] : Sizes()) total += size;
    EXPECT_LE(total, kMax);
    return total;
  }

  void GrowAtOnce() {
    std::vector<std::future<int>> growths;
    for (const char* member : {kFirst, kSecond}) {
      const int delta = 1 + static_cast<int>(random_() % 2);
      growths.push_back(std::async(
          std::launch::async, [=, this] { return Increase(delta, member) == "OK" ? delta : 0; }));
    }
    for (std::future<int>& growth : growths) expected_ += growth.get();
  }

  void DeleteOne() {
    for (const auto& [pool, size] : Sizes()) {
      for (const std::string& machine : Machines(pool)) {
        const Node node = RealNode(machine, machine);
        const std::string group = GroupOf(node);
        if (deleted_.contains(machine) || group.empty() || Delete({node}, group) != "OK") continue;
        deleted_.insert(machine);
        --expected_;
        return;
      }
    }
  }

  // The slots of retired pools that were pruned, and are no longer offered. Each is counted once.
  int TakePrunedSlots() {
    const size_t before = pruned_slots_.size();
    for (const auto& [pool, state] : SimState()["pools"].Members()) {
      if (state["deleted"].Bool() != true || IsOffered(pool)) continue;
      EXPECT_EQ(state["sizeAtDeletion"].Count(), 0) << "OKE had accepted a growth of " << pool;
      pb::NodeGroupNodesRequest request;
      request.set_id(pool);
      const auto last_view = Ask<pb::NodeGroupNodesResponse>("NodeGroupNodes", request);
      if (!last_view.ok()) continue;
      for (const pb::Instance& instance : last_view->instances()) {
        if (instance.id().starts_with("oci-slot://")) pruned_slots_.insert(instance.id());
      }
    }
    return static_cast<int>(pruned_slots_.size() - before);
  }

  // The autoscaler hears that a growth was not delivered when its slot fails, or its group goes.
  bool ComesToRest() {
    Sim("faults", "[]");
    return Eventually([&] {
      expected_ -= TakePrunedSlots();
      int targets = 0;
      for (const std::string& group : Groups()) {
        const std::vector<Node> failed = FailedSlots(group);
        if (!failed.empty() && Delete(failed, group) == "OK")
          expected_ -= static_cast<int>(failed.size());
        targets += Target(group);
      }
      std::set<std::string> live;
      for (const auto& [pool, size] : Sizes())
        std::ranges::copy(Machines(pool), std::inserter(live, live.end()));
      return Size() == expected_ && targets == expected_ && std::ssize(live) == expected_ &&
             std::ranges::none_of(
                 deleted_, [&](const std::string& machine) { return live.contains(machine); });
    });
  }

  std::mt19937 random_{static_cast<unsigned>(std::stoul(GetParam()))};
  int expected_ = 0;
  std::set<std::string> deleted_;
  std::set<std::string> pruned_slots_;
};
INSTANTIATE_TEST_SUITE_P(Seeds, FamilyModel, testing::Values("1", "2", "3", "4"),
                         [](const auto& seed) { return seed.param; });

TEST_P(FamilyModel, LeavesNoGrowthWaitingAndNeverPassesItsMaximum) {
  constexpr absl::Duration kLag = absl::Seconds(1);
  Sim("settings",
      R"({"creationTime":"300ms","listLag":"800ms","readLag":"200ms","latency":"5ms"})");
  const std::string config = Config(absl::StrCat("domains: [1, 2], max: ", kMax));
  StartProvider({config, "--list-interval=300ms", "--read-lag=" + absl::FormatDuration(kLag)});
  for (int step = 1; step <= 60; ++step) {
    const unsigned dice = random_() % 10;
    if (dice < 3) {
      GrowAtOnce();
    } else if (dice < 6) {
      DeleteOne();
    } else if (dice < 8) {
      Sim("pools/" + base_, R"({"fields":{"nodeMetadata":{"user_data":")" +
                                absl::Base64Escape(absl::StrCat("#", random_() % 4)) + "\"}}}");
    } else if (dice < 9) {
      Sim("faults", R"([{"operation":"DeleteNode","status":409,"code":"IncorrectState","count":2},
                        {"operation":"UpdateNodePool","status":409,"code":"IncorrectState","count":2}])");
    } else {
      Run({"prune", "--yes", config});
    }
    absl::SleepFor(absl::Milliseconds(random_() % 200));
    Size();
    if (step % 15 != 0) continue;
    ASSERT_TRUE(ComesToRest()) << "step " << step << ": " << Size() << " machines, not "
                               << expected_ << "\n"
                               << provider_->Log();
    absl::SleepFor(kLag);
    RestartProvider(SIGKILL);
  }
}

}  // namespace
}  // namespace testing_support
