// Tries whether the pods of some nodes would find a place, on the others and on new ones. It
// borrows the census and the market. Not thread-safe.
#pragma once

#include <vector>

#include "provider/replacement/search/market.h"

namespace provider {

// Nodes to go, and those to buy for them.
struct Exchange {
  int pods() const;
  // Empty unless all the prices are known.
  std::optional<double> hourly_saving() const;
  // Of the old nodes, those that are in that pool.
  int CountIn(const GroupView& group) const;

  // Never empty.
  std::vector<const Candidate*> old;
  // Null if none is bought.
  const Offer* offer = nullptr;
  int count = 0;
  // The same machine in other zones, of which one each is bought too.
  std::vector<const Offer*> twins;
};

class Trial {
 public:
  Trial(Census& census, const Market& market) : census_(census), market_(market) {}

  // Their pods that the other nodes have no room for.
  Need NeedOf(const std::vector<const Candidate*>& old);
  // Whether every pod finds a place, in whichever order they come and wherever the machines land.
  bool Works(const Exchange& exchange);
  // Later trials find its pods moved and its pools resized.
  void Commit(const Exchange& exchange);

 private:
  // Leaves the simulation changed, and returns the pods without a place.
  std::vector<Simulation::PodIndex> Run(const Exchange& exchange,
                                        const std::vector<const NodeTemplate*>& delivery,
                                        bool smallest_first);
  std::vector<Simulation::PodIndex> Try(const Exchange& exchange,
                                        const std::vector<const NodeTemplate*>& delivery,
                                        bool smallest_first);
  std::vector<std::vector<const NodeTemplate*>> DeliveriesOf(const Exchange& exchange) const;

  Census& census_;
  const Market& market_;
};

}  // namespace provider
