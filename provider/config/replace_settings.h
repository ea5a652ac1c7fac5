// The `replace` and `moveBack` settings. Value types and pure functions, but that reading a window
// loads its time zone.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "provider/config/families.h"
#include "provider/model/replace_policy.h"

namespace provider {

// Pools among which a node may be replaced by a cheaper one.
struct MoveBackSpec {
  // Either this, or the pools' OCIDs and names.
  std::string family;
  std::vector<std::string> pools;
  // As a share of the dearer node's price.
  double least_saving = 0.1;
  absl::Duration wait_after_shortage = absl::Minutes(30);
  absl::Duration timeout = absl::Minutes(45);
};

// Mistakes are recorded in the file's status. The first is null for `false`.
std::shared_ptr<const ReplacePolicy> ReadReplace(const Yaml& yaml);
std::vector<MoveBackSpec> ReadMoveBack(const Yaml& list, const std::vector<FamilySpec>& families);

// The pool's own policy, which may be null, with what moveBack says of the pool.
std::shared_ptr<const ReplacePolicy> WithMoveBack(std::shared_ptr<const ReplacePolicy> own,
                                                  const PoolSummary& pool,
                                                  const std::vector<MoveBackSpec>& specs);

// A warning for each pool under moveBack that is none of these.
std::vector<std::string> UnknownAlternatives(const std::vector<MoveBackSpec>& specs,
                                             const std::vector<PoolSummary>& pools);

}  // namespace provider
