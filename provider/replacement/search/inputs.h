// All that a search for replacements goes by. Value type.
#pragma once

#include <map>

#include "provider/config/autoscaler_args.h"
#include "provider/config/prices.h"
#include "provider/model/workloads.h"
#include "provider/offerings/menu.h"
#include "provider/offerings/offering.h"
#include "provider/replacement/replacements.h"

namespace provider {

struct SearchInputs {
  // Null unless the pool's nodes are to be looked at.
  const std::shared_ptr<const ReplacePolicy>& PolicyOf(const GroupView& group) const {
    return group.profile->replace ? group.profile->replace : preview;
  }

  // Its Nodes are not null.
  Situation situation;
  Offerings offerings;
  Menu menu;
  // Of the groups whose new nodes would be of use.
  std::map<GroupId, NodeTemplate> templates;
  Replacements replacements;
  Workloads workloads;
  AutoscalerArgs autoscaler;
  PriceList prices;
  // Unless it is null, the result is only to be shown. It stands in where a pool has no policy.
  std::shared_ptr<const ReplacePolicy> preview;
};

}  // namespace provider
