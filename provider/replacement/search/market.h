// The machines that a replacement could buy, and why some cannot be had. It borrows the census. Not
// thread-safe.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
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

  // Members of the families with requirements, whether or not they are groups yet. For each family
  // and capacity type they are the cheapest few sizes that hold the need and cost less than
  // `dearest`, of the best shape and domain that `accepts` takes.
  std::vector<const Offer*> SizedFor(const Need& need, const Candidate& old, double dearest,
                                     absl::FunctionRef<bool(const Offer&)> accepts) const;

  // The same for pods that are spread over zones, which one new node may not do for: each entry is
  // one size in every zone, and together they hold the need.
  std::vector<std::vector<const Offer*>> SizedForEachZone(
      const Need& need, const Candidate& old, double dearest,
      absl::FunctionRef<bool(const Offer&)> accepts) const;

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
  struct Line {
    const MenuLine* line;
    Bulk daemons;
  };
  // What an offer points to, for a member that is no group.
  struct Unlisted {
    GroupView group;
    Offering offering;
    std::optional<Offer> offer;
  };

  Offer OfferOf(const GroupView& group, const Offering& offering, const NodeTemplate& node) const;
  const Offer* OfferOf(const MenuLine& line, const MenuSize& size) const;
  const std::vector<Line>& LinesFor(const Candidate& old) const;
  bool Takes(const Offer& offer, const Pod& pod) const;

  Census& census_;
  std::vector<Offer> offers_;
  // By zone, the lines in the order in which a node of that zone tries them.
  mutable std::map<std::string, std::vector<Line>> lines_;
  // Each is made when it is first asked for.
  mutable std::map<GroupId, const Offer*> by_group_;
  mutable std::deque<Unlisted> unlisted_;
  // One of each kind.
  std::map<const PodRules*, const Pod*> pending_;
};

// Its machines are paid for whether or not they run.
bool IsReserved(const GroupView& group);

}  // namespace provider
