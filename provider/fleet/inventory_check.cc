#include "provider/fleet/inventory_check.h"

#include <glog/logging.h>

#include "base/status.h"
#include "provider/gpu/inventory.h"

namespace provider {

void InventoryCheck::Compare(const NodeRef& node, const GroupView& group) {
  if (!group.profile->node.ok()) return;
  for (const auto& [key, promised] : group.profile->node->annotations) {
    const std::string* real = node.annotation(key.c_str());
    if (real == nullptr) continue;
    const base::MutexLock lock(mutex_);
    if (compared_[group.id] == promised) return;
    compared_[group.id] = promised;
    const std::string shortfall = InventoryShortfall(promised, *real);
    LOG_IF(WARNING, !shortfall.empty())
        << group.id << ": node " << base::Printable(node.name) << ": " << shortfall;
    return;
  }
}

}  // namespace provider
