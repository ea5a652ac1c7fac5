#include "provider/offerings/leftovers.h"

#include <cmath>
#include <unordered_map>

#include "absl/hash/hash.h"

namespace provider {
namespace {

// The autoscaler waits five seconds for an answer.
constexpr double kMostSteps = 2e8;
constexpr double kNextToNothing = 1e-6;

struct Load {
  void Add(const Usage& more, int count) {
    for (const Measure& measure : kMeasures)
      requests.*measure.amount += more.*measure.amount * count;
    pods += count;
  }
  void Add(const Load& other) {
    Add(other.requests, 1);
    pods += other.pods - 1;
  }

  Usage requests;
  int pods = 0;
};

// By kind. Pods are of one kind if the same options help them.
using Loads = std::map<size_t, Load>;

class Estimator {
 public:
  explicit Estimator(const std::vector<PricedOption>& options)
      : options_(options), helped_(options.size()), totals_(options.size()) {
    std::unordered_map<size_t, size_t> kinds;
    for (size_t at = 0; at < options.size(); ++at) {
      for (const HelpedPod& pod : options[at].option->helped)
        kinds[pod.id] = absl::Hash<std::pair<size_t, size_t>>()({kinds[pod.id], at});
    }
    for (size_t at = 0; at < options.size(); ++at) {
      for (const HelpedPod& pod : options[at].option->helped) {
        helped_[at][kinds[pod.id]].Add(pod.requests, 1);
        totals_[at].Add(pod.requests, 1);
      }
      all_.insert(helped_[at].begin(), helped_[at].end());
    }
  }

  double steps() const { return std::pow(static_cast<double>(options_.size() * all_.size()), 2); }

  // The cheapest for its work takes what it can, again and again.
  double LeftOverBy(size_t option) const {
    Loads left = all_;
    double total = 0;
    for (std::optional<Step> step = Step{option}; step; step = NextStep(left)) {
      total += step->cost;
      for (const auto& [kind, load] : helped_[step->option]) left.erase(kind);
    }
    return total;
  }

 private:
  struct Step {
    size_t option = 0;
    double cost = 0;
    std::pair<Availability::Level, double> rank;
  };

  // Going by how many the autoscaler needs for all the option's pods.
  int NodesFor(size_t option, const Load& load) const {
    const Load& all = totals_[option];
    const int nodes = std::max(1, options_[option].option->nodes);
    const auto share = [&](double Usage::* amount) {
      return all.requests.*amount > 0 ? load.requests.*amount / all.requests.*amount : 0;
    };
    const double needed =
        std::max({1.0, nodes * share(&Usage::cpu), nodes * share(&Usage::memory_gb),
                  load.requests.gpus / std::max(1, options_[option].offering->gpus)});
    return static_cast<int>(std::ceil(std::min<double>(needed, nodes) - kNextToNothing));
  }

  std::optional<Step> NextStep(const Loads& left) const {
    std::optional<Step> best;
    for (size_t at = 0; at < options_.size() && !left.empty(); ++at) {
      const Offering* offering = options_[at].offering;
      if (offering == nullptr || !offering->price) continue;
      Load load;
      for (const auto& [kind, pods] : helped_[at]) {
        if (left.contains(kind)) load.Add(pods);
      }
      if (load.pods == 0) continue;
      const double cost = options_[at].CostOf(NodesFor(at, load));
      const Step step{at,
                      cost,
                      {offering->availability.level,
                       cost / (load.requests.hourly_price + kNextToNothing * load.pods)}};
      if (!best || step.rank < best->rank) best = step;
    }
    return best;
  }

  const std::vector<PricedOption>& options_;
  std::vector<Loads> helped_;
  std::vector<Load> totals_;
  Loads all_;
};

}  // namespace

double PricedOption::CostOf(int nodes) const {
  return std::max(0, nodes - offering->room.prepaid) *
         (offering->price.value_or(0) + offering->boot_volume_price);
}

std::optional<std::vector<double>> CostsOfLeftovers(const std::vector<PricedOption>& options) {
  const auto unlisted = [](const PricedOption& one) {
    return std::ssize(one.option->helped) != one.option->pods;
  };
  if (std::ranges::any_of(options, unlisted)) return std::nullopt;
  const Estimator estimator(options);
  if (estimator.steps() > kMostSteps) return std::nullopt;
  std::vector<double> costs;
  costs.reserve(options.size());
  for (size_t at = 0; at < options.size(); ++at) costs.push_back(estimator.LeftOverBy(at));
  return costs;
}

}  // namespace provider
