// Facts about shapes, GPUs and prices: those of data/*.yaml, and the user's own. Value type.
#pragma once

#include <map>
#include <string>

#include "ocisdk/values/machine_shape.h"
#include "provider/config/prices.h"
#include "provider/gpu/stack.h"

namespace provider {

struct Catalog {
  ocisdk::Processors processors;
  // The GPU's type, by shape or series.
  std::map<std::string, std::string> gpu_shapes;
  // By type.
  std::map<std::string, GpuModel> gpus;
  // By shape or series. See GpuHardware.
  std::map<std::string, int> rdma_vfs;
  PriceList prices;

  // A shape that is not catalogued gets its vendor from ListShapes' description.
  GpuHardware GpusOf(const ocisdk::MachineShape& shape) const;
};

// Entries of `user_file`, if one is named, are added to the built-in ones or replace them.
// With `key`, they are under that key of the file.
absl::StatusOr<Catalog> LoadCatalog(const std::string& user_file, const std::string& key = "");

}  // namespace provider
