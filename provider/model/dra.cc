#include "provider/model/dra.h"

#include <tuple>

namespace provider {

ResourceSlice ResourceSlice::From(const base::Json& json) {
  const base::Json spec = json["spec"];
  return {spec["nodeName"].String(),
          spec["driver"].String(),
          spec["pool"]["name"].String(),
          spec["pool"]["generation"].Number().value_or(0),
          spec["pool"]["resourceSliceCount"].Count().value_or(1),
          !spec["devices"].Items().empty()};
}

PublishedDrivers PublishedIn(const std::vector<std::shared_ptr<const ResourceSlice>>& slices) {
  // The newest generation of a pool, with `slices` counted down to those that are missing.
  std::map<std::tuple<std::string, std::string, std::string>, ResourceSlice> pools;
  for (const auto& slice : slices) {
    if (slice->node.empty()) continue;
    ResourceSlice& pool =
        pools.try_emplace({slice->node, slice->driver, slice->pool}, *slice).first->second;
    if (slice->generation > pool.generation) pool = *slice;
    if (slice->generation < pool.generation) continue;
    --pool.slices;
    pool.has_devices |= slice->has_devices;
  }
  PublishedDrivers published;
  for (const auto& [key, pool] : pools) {
    if (pool.has_devices) published[pool.node].insert(pool.driver);
  }
  for (const auto& [key, pool] : pools) {
    if (pool.slices > 0) published[pool.node].erase(pool.driver);
  }
  return published;
}

}  // namespace provider
