// The sizes that a family with requirements may have. Each size that is used becomes a node pool,
// so they are rounded to a ladder. Value types and pure functions.
#pragma once

#include "provider/families/member_maker.h"

namespace provider {

// Every size of one shape, in one domain and of one capacity type.
struct Ladder {
  struct Rung {
    // The member's.
    std::string id;
    ocisdk::MachineShape shape;
    std::optional<int> most_pods;
    double price = 0;
  };

  Combination CombinationOf(const Rung& rung) const;

  // Without a size.
  Combination what;
  // The member of the first rung.
  MemberSpec smallest;
  // By CPUs and then by memory. Never empty.
  std::vector<Rung> rungs;
  // The price of a CPU with the usual memory.
  double rate = 1;
};

// By CPUs and then by memory.
std::vector<ocisdk::ShapeConfig> SizesFor(const Requirements& wanted, int vcpus_per_ocpu);

// The cheapest first. Adds to `left_out` why a series or a domain that was asked for has none.
std::vector<Ladder> LaddersOf(const MemberMaker& maker, const Requirements& wanted,
                              std::vector<absl::Status>& left_out);

// About that many, and at least a middling size and the largest, of the cheapest shape for each
// architecture, domain and capacity type. With those, scaling goes on though nobody looks at the
// pods.
std::vector<Combination> StandingMembers(const std::vector<Ladder>& ladders, size_t most);

}  // namespace provider
