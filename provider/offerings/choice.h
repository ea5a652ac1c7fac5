// Which of the autoscaler's options for a scale-up are best. Value types and pure functions.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "provider/offerings/offering.h"

namespace provider {

struct HelpedPod {
  // The same in each option.
  size_t id = 0;
  Usage requests;
};

// Growing one group, as the autoscaler proposes it.
struct ScaleUpOption {
  GroupId group;
  int nodes = 0;
  // Those that it would help, and what their requests are worth per hour.
  int pods = 0;
  double work = 0;
  // What those pods select, each kind once.
  std::set<Selections> selections;
  // Some of them might not run on its architecture.
  bool unasked = false;
  // Each of the pods, or none if there are too many.
  std::vector<HelpedPod> helped;
  // Another option is the member of its family that was sized for these pods.
  bool outsized = false;
  // Its pool is all-or-nothing, and has room for fewer.
  bool refused = false;
};

struct RankedOption {
  ScaleUpOption option;
  // The pool's, or the id of a group that is none of ours.
  std::string name;
  // Of the nodes that no reservation has paid for. Empty without a price.
  std::optional<double> hourly_cost;
  // Empty if it is among the best.
  std::string why_lost;

  bool chosen() const { return why_lost.empty(); }
};

// Best first: those that every pod can run on, then those likely to launch, then by the user's
// priority, then by what all the pending pods would cost. All that tie for first are chosen, so at
// least one is.
std::vector<RankedOption> RankOptions(const std::vector<ScaleUpOption>& options,
                                      const Offerings& offerings);

}  // namespace provider
