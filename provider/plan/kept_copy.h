// The autoscaler keeps its copy of a group's last sound Node, and prefers it to the template. It
// forgets the copy only if a listing leaves the group out. Not thread-safe.
#pragma once

#include "provider/model/revision.h"

namespace provider {

class KeptCopy {
 public:
  struct Facts {
    // Of the pool as it is now.
    Revision sizing;
    // The group has a Node that the autoscaler copies, and whether that would do once it has gone.
    bool has_model = false;
    bool model_misleads = false;
    // The autoscaler may have copied a Node that has just left the group.
    bool lost_a_misleading_node = false;
    // Only the template will do.
    bool template_needed = false;
    bool growing = false;
    // The last loop got as far as listing the groups.
    bool listed = true;
  };

  // Once for each loop.
  void Step(const Facts& facts) {
    const bool unheard = dropping_ && !facts.listed;
    if (facts.has_model) {
      *this = {};
      copied_ = facts.sizing;
      misleads_ = facts.model_misleads;
      return;
    }
    misleads_ |= unheard || facts.lost_a_misleading_node ||
                 (facts.template_needed && copied_.known()) ||
                 Compare(copied_, facts.sizing) == Likeness::kDifferent;
    // A group that is left out while it grows has its coming nodes bought again.
    in_use_ = misleads_ && facts.growing;
    dropping_ = misleads_ && !facts.growing;
    if (!dropping_) return;
    misleads_ = false;
    copied_ = {};
  }

  // The group is to be left out of this loop's listing.
  bool dropping() const { return dropping_; }

  // A misleading copy sizes the group's new nodes, and cannot be dropped yet.
  bool in_use() const { return in_use_; }

 private:
  // Unknown if there is no copy.
  Revision copied_;
  bool misleads_ = false;
  bool dropping_ = false;
  bool in_use_ = false;
};

}  // namespace provider
