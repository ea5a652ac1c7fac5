#include "provider/plan/stand_ins.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "provider/families/members.h"

namespace provider {

std::string StandInPrefixOf(const GroupId& group) {
  return absl::StrCat("oci-autoscaler-", DigestOf(group.str()), "-");
}

std::vector<StandIn> StandInsFor(const GroupView& pool, const FamilySizes& families,
                                 const Shortfall& withheld) {
  std::vector<StandIn> stand_ins;
  if (pool.target == 0 && (pool.limits.paused || pool.MaxSize(families) == 0)) return stand_ins;
  for (const DraDevices& dra : pool.profile->drivers) {
    if (withheld.drivers.contains(dra.driver)) continue;
    const std::string prefix = StandInPrefixOf(pool.id);
    const std::string label = prefix + "node";
    const std::string content = absl::StrCat(label, dra.driver, absl::StrJoin(dra.devices, ""));
    stand_ins.push_back({prefix + DigestOf(content).substr(0, 12), label, pool.id.str(), dra});
  }
  return stand_ins;
}

}  // namespace provider
