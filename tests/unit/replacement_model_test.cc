// Random histories of replacement: upgrades, deaths, failed launches, pauses, pods that come and
// go, and kills. REPLACEMENT_HISTORIES sets how many.

#include <glog/logging.h>
#include <random>
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/files.h"
#include "tests/unit/replacement_world.h"

namespace provider {
namespace {

class ReplacementHistory : public ReplacementWorld {
 public:
  explicit ReplacementHistory(unsigned seed) : random_(seed) {
    const ReplacePolicy policy{.unhealthy_for = absl::Minutes(1),
                               .budget = {1 + Below(2), false},
                               .settle_for = absl::Seconds(30),
                               .timeout = absl::Minutes(4)};
    budget_ = policy.budget.amount;
    boot_time = absl::Seconds(10 + Below(50));
    family_max = 7;
    pools = {{"plain", {.limits = {Below(3), 3}, .policy = policy}},
             {"small", {.family = "f", .policy = policy}},
             {"large", {.cpus = 8, .price = 0.8, .family = "f", .policy = policy}}};
    for (const char* pool : {"plain", "plain", "plain", "small", "small", "large"})
      AddNode(pool, {0.5 * (1 + Below(6)), 0.5});
    on_removal = [this](const std::string& name) {
      EXPECT_FALSE(pools.at(hosts.at(name).pool).limits.paused) << name;
      EXPECT_EQ(GroupOf(name) == "oci-autoscaler/broken", !hosts.at(name).node->ready) << name;
    };
  }

  void Play() {
    for (int loop = 0; loop < 120 && !testing::Test::HasFailure(); ++loop) {
      if (Below(4) == 0) Disturb();
      CheckedStep();
    }
    for (auto& [name, pool] : pools) pool.launches_fail = pool.limits.paused = false;
    for (auto& [name, host] : hosts) {
      if (host.node) host.node->ready = true;
    }
    drains = true;
    // It forgets the pauses.
    Restart();
    int quiet = 0;
    for (int loop = 0; loop < 600 && quiet < 30 && !testing::Test::HasFailure(); ++loop) {
      CheckedStep();
      quiet = IsAtRest() ? quiet + 1 : 0;
    }
    EXPECT_EQ(quiet, 30) << "it comes to rest";
    for (const auto& [name, host] : hosts)
      EXPECT_FALSE(host.node && host.node->HasTaint(kReplacementMark)) << name;
  }

  int done = 0;
  int undone = 0;

 private:
  int Below(int bound) { return static_cast<int>(random_() % static_cast<unsigned>(bound)); }
  template <typename Map>
  auto Any(Map& map) {
    return std::next(map.begin(), Below(static_cast<int>(map.size())));
  }

  // Nothing is under way, and each proposal says why not.
  bool IsAtRest() {
    const Replacements all = replacements();
    return all.under_way().empty() &&
           std::ranges::none_of(all.proposals(), [](const Proposal& one) {
             return one.obstacle.empty() && one.wait.empty();
           });
  }

  void Disturb() {
    Pool& pool = Any(pools)->second;
    const int dice = Below(12);
    if (dice < 2) {
      ++pool.revision;
    } else if (dice < 5) {
      Restart();
    } else if (dice < 6) {
      pool.launches_fail = Below(2) == 0;
    } else if (dice < 7) {
      pool.limits.paused = Below(3) == 0;
    } else if (dice < 8) {
      drains = Below(3) != 0;
    } else if (dice < 9) {
      if (const auto host = Any(hosts); host->second.node && !host->second.machine.leaving)
        Kill(host->first);
    } else if (dice < 10 && pods.size() > 4) {
      pods.erase(Any(pods));
    } else {
      AddPod("", 0.5 * (1 + Below(4)));
    }
  }

  void CheckedStep() {
    // The autoscaler gives up failed slots too, within two minutes.
    for (auto& [name, pool] : pools) {
      if (Below(12) == 0) pool.slots.clear();
    }
    Step();
    for (const std::string news = News();
         const absl::string_view line : absl::StrSplit(news, '\n')) {
      int count = 0;
      if (const size_t at = line.find("is to give way to ");
          at != absl::string_view::npos && absl::SimpleAtoi(line.substr(at + 18, 1), &count))
        announced_ += count;
      undone += absl::StrContains(line, "given up") ? 1 : 0;
      if (!absl::StrContains(line, "has given way")) continue;
      ++done;
      for (const absl::string_view name : absl::StrSplit(line.substr(0, line.find(" (")), ", "))
        EXPECT_FALSE(hosts.contains(std::string(name))) << line;
    }
    EXPECT_LE(bought, announced_) << "nothing is bought twice";
    EXPECT_LE(SizeOf("plain"), 3 + budget_);
    EXPECT_LE(SizeOf("small") + SizeOf("large"), family_max);
    std::map<std::string, int> under_way;
    for (const Replacements all = replacements(); const Replacement& one : all.under_way())
      EXPECT_LE(++under_way[one.proposal().scope], budget_);
    std::set<InstanceId> shown;
    for (const auto& [id, group] : plan->groups) {
      int staying = static_cast<int>(group.view->slots.size());
      for (const MachineView& machine : *group.view->machines) {
        EXPECT_TRUE(shown.insert(machine.id).second) << machine.id;
        staying += machine.leaving ? 0 : 1;
      }
      EXPECT_EQ(group.view->target, staying) << id;
    }
  }

  std::mt19937 random_;
  int budget_;
  int announced_ = 0;
};

TEST(ReplacementModel, KeepsItsBoundsAndComesToRest) {
  int histories = 0;
  if (!absl::SimpleAtoi(base::Environment::OfProcess().Get("REPLACEMENT_HISTORIES"), &histories))
    histories = 25;
  FLAGS_minloglevel = google::GLOG_WARNING;
  int done = 0;
  int undone = 0;
  for (int seed = 0; seed < histories && !HasFailure(); ++seed) {
    SCOPED_TRACE(absl::StrCat("seed ", seed));
    ReplacementHistory history(static_cast<unsigned>(seed));
    history.Play();
    done += history.done;
    undone += history.undone;
  }
  EXPECT_GT(done, 3 * histories);
  EXPECT_GT(undone, histories / 2);
}

TEST(ReplacementModel, KeepsItsBoundsInThreeRareHistories) {
  FLAGS_minloglevel = google::GLOG_WARNING;
  for (const auto& [seed, what] :
       {std::pair(88U, "a node dies just after the verdict that lets it go"),
        std::pair(516U, "after a restart, two replacements take the same new node for their own"),
        std::pair(1854U,
                  "the pool keeps its minimum only by a machine that is yet to be bought")}) {
    SCOPED_TRACE(what);
    ReplacementHistory(seed).Play();
  }
}

}  // namespace
}  // namespace provider
