// Warns if a real Node's HAMi inventory has less than its group's template promises: once for each
// group, and again when the template's inventory changes. Thread-safe.
#pragma once

#include <map>
#include <string>

#include "base/mutex.h"
#include "provider/fleet/snapshot.h"
#include "provider/model/node_ref.h"

namespace provider {

class InventoryCheck {
 public:
  void Compare(const NodeRef& node, const GroupView& group);

 private:
  base::Mutex mutex_;
  // The template's inventory that was last compared.
  std::map<GroupId, std::string> compared_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace provider
