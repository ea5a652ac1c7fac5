// Looks for a way to run the pods of a node, or of several, for less. It borrows its arguments. Not
// thread-safe.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "provider/replacement/search/trial.h"

namespace provider {

class Savings {
 public:
  Savings(Census& census, const Market& market, Trial& trial)
      : census_(census), market_(market), trial_(trial) {}

  // The one that saves the most beyond what it must, to be worth the pods that it moves. The first
  // few of any list of `partners` may go with the node.
  std::optional<Exchange> For(const Candidate& old,
                              const std::vector<std::vector<const Candidate*>>& partners);

 private:
  const Need& NeedOf(const Candidate& candidate);
  double CostOfMoving(const Exchange& exchange) const;
  double LeastSavingOf(const Exchange& exchange) const;
  bool KeepsMinimums(const Exchange& exchange) const;
  bool MayMove(const Candidate& old, const Offer& offer) const;
  void AddPurchases(const std::vector<const Candidate*>& old, const Need& need,
                    std::vector<Exchange>& exchanges) const;

  Census& census_;
  const Market& market_;
  Trial& trial_;
  // Only a guide, since they go stale as replacements are committed.
  std::map<const Candidate*, Need> needs_;
};

}  // namespace provider
