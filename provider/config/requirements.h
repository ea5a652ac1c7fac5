// Which machines a family accepts, where it lists no shapes and sizes. Value types and a pure
// function.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "ocisdk/values/machine_shape.h"

namespace provider {

class Yaml;

struct Requirements {
  struct Range {
    double min = 0;
    double max = 0;

    bool operator==(const Range&) const = default;
  };

  // As Kubernetes counts them.
  Range cpus{2, 64};
  Range gb_per_cpu{1, 16};
  // Empty for the base's, or for those of the shapes if any are named.
  std::set<ocisdk::Architecture> architectures;
  // The flexible shape of each series. Empty for the current Standard ones.
  std::vector<std::string> shapes;

  bool operator==(const Requirements&) const = default;
};

// Mistakes are recorded in the file's status.
Requirements ReadRequirements(const Yaml& yaml);

}  // namespace provider
