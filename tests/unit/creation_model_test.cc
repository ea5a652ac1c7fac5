// Random histories of two replicas that create one member's pool, with lost replies, failed
// creations, deletions, a lagging listing and restarts.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>

#include "absl/strings/str_cat.h"
#include "provider/oci/creation.h"

namespace provider {
namespace {

class ModelOke final : public CreationCalls {
 public:
  explicit ModelOke(unsigned seed) : random_(seed) {}

  bool Chance(unsigned percent) { return faulty && random_() % 100 < percent; }
  void Tick() {
    ++now_;
    if (!made_.empty() && Chance(3)) made_.back().gone = true;
  }
  int64_t CountAlive() const { return std::ranges::count(made_, false, &Made::gone); }
  bool IsAlive(const PoolId& pool) const { return !made_.at(std::stoul(pool.str())).gone; }

  absl::StatusOr<PoolId> Find() override {
    if (Chance(10)) return absl::UnavailableError("down");
    for (size_t i = 0; i < made_.size(); ++i) {
      if (!made_[i].gone && now_ - made_[i].accepted > 15) return PoolId(absl::StrCat(i));
    }
    return PoolId();
  }
  absl::StatusOr<ocisdk::WorkRequestId> Create(const std::string& retry_token) override {
    if (Chance(10)) return absl::UnavailableError("lost on the way there");
    const auto [entry, is_new] = tokens_.emplace(retry_token, made_.size());
    if (is_new) {
      const bool fails = Chance(25);
      made_.push_back({now_, fails, fails});
    }
    if (Chance(25)) return absl::UnavailableError("lost on the way back");
    return ocisdk::WorkRequestId(absl::StrCat(entry->second));
  }
  absl::StatusOr<CreationProgress> Follow(const ocisdk::WorkRequestId& work) override {
    if (Chance(10)) return absl::UnavailableError("down");
    const Made& made = made_.at(std::stoul(work.str()));
    const int age = now_ - made.accepted;
    if (age < 3) return CreationProgress();
    if (made.failed && age < 8)
      return CreationProgress{.over = true, .failure = LaunchError{"InternalError", "no"}};
    return made.gone ? CreationProgress{.over = true} : CreationProgress{PoolId(work.str())};
  }

  bool faulty = true;

 private:
  struct Made {
    int accepted;
    bool failed;
    bool gone;
  };

  std::mt19937 random_;
  int now_ = 0;
  std::vector<Made> made_;
  std::map<std::string, size_t> tokens_;
};

TEST(CreationModel, NeverHasTwoPoolsAndEndsWithOne) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    SCOPED_TRACE(seed);
    ModelOke oke(seed);
    std::array<std::optional<Creation>, 2> replicas;
    std::array<PoolId, 2> found;
    for (int step = 0; step < 100; ++step) {
      oke.faulty = step < 70;
      oke.Tick();
      for (size_t i = 0; i < replicas.size(); ++i) {
        if (!replicas.at(i) || oke.Chance(10) ||
            (!found.at(i).empty() && !oke.IsAlive(found.at(i)))) {
          replicas.at(i).emplace("key");
          found.at(i) = {};
        }
        if (!found.at(i).empty() || oke.Chance(40)) continue;
        const Outcome outcome = replicas.at(i)->Advance(oke);
        ASSERT_NE(outcome.kind, Outcome::Kind::kUnknown)
            << "no resize was sent, so none is in doubt";
        if (outcome.status.ok()) found.at(i) = replicas.at(i)->pool();
        ASSERT_LE(oke.CountAlive(), 1);
      }
    }
    ASSERT_FALSE(found[0].empty());
    ASSERT_EQ(found[0], found[1]);
  }
}

}  // namespace
}  // namespace provider
