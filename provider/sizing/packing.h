// Chooses the sizes of machines for some pods. A pure function.
#pragma once

#include <vector>

#include "provider/model/bulk.h"

namespace provider {

struct BinSize {
  Bulk room;
  double price = 0;
};

struct Bins {
  // A place among the sizes.
  size_t size = 0;
  int count = 0;

  bool operator==(const Bins&) const = default;
};

// The cheapest that was found: machines of one size, and perhaps a smaller one for the rest.
// `sizes` has the cheapest first. Empty if no size holds every pod.
std::vector<Bins> Pack(const std::vector<Bulk>& pods, const std::vector<BinSize>& sizes);

}  // namespace provider
