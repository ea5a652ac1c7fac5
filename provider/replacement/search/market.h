// The machines that a replacement could buy, and why some cannot be had. It borrows the census. Not
// thread-safe.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "provider/replacement/search/census.h"

namespace provider {

// For one replacement.
inline constexpr int kLargestPurchase = 8;

// The pods that new nodes must hold.
struct Need {
  void Add(const Pod& pod);
  void Add(const Need& other);

  std::vector<const Pod*> pods;
  Resources requests;
};

struct Offer {
  // The fewest such nodes that have the resources. More than any purchase if there are none.
  int LeastFor(const Need& need) const;

  const GroupView* group;
  const Offering* offering;
  const ReplacePolicy* policy;
  std::string scope;
  // One for each zone in which OCI may put it.
  std::map<std::string, NodeTemplate> nodes;
  // Beside the DaemonSets.
  Resources room;
  // Nothing, in a reservation with room.
  std::optional<double> price;
};

class Market {
 public:
  explicit Market(Census& census);

  // The cheapest first, and the unpriced last.
  const std::vector<Offer>& offers() const { return offers_; }

  // Whether each of the pods might run on one, by its labels and its size.
  bool Suits(const Offer& offer, const Need& need, const Candidate& old) const;
  // Why that many cannot be bought, when `replaced` of the same pool's nodes are to go. Empty if
  // they can.
  std::string RefusalOf(const Offer& offer, int count, int replaced) const;
  // Says which pending pod would take such a node, where the autoscaler can buy it none. Empty if
  // there is no such pod.
  std::string RivalFor(const Offer& offer) const;
  // The nodes that OCI may deliver, once for each way in which it may spread them over the zones.
  std::vector<std::vector<const NodeTemplate*>> Deliveries(const Offer& offer, int count) const;

 private:
  bool Takes(const Offer& offer, const Pod& pod) const;

  Census& census_;
  std::vector<Offer> offers_;
  // One of each kind.
  std::map<const PodRules*, const Pod*> pending_;
};

// Its machines are paid for whether or not they run.
bool IsReserved(const GroupView& group);

}  // namespace provider
