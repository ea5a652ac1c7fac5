#include "provider/replacement/proposal.h"

#include <array>

namespace provider {

const char* NameOf(Cause cause) {
  constexpr std::array kNames = {"unhealthy", "unhealthy-gpu", "outdated", "old", "cheaper"};
  return kNames.at(static_cast<size_t>(cause));
}

event::Move Proposal::AsEvent(event::Move::Stage stage) const {
  event::Move move{.stage = stage,
                   .reason = NameOf(cause),
                   .machine = old.front().machine,
                   .hourly_saving = hourly_saving,
                   .why = obstacle};
  for (const OldNode& node : old) move.nodes.push_back(node.name);
  for (const Purchase& purchase : purchases) {
    move.count += purchase.count;
    move.to += (move.to.empty() ? "" : ", ") + purchase.name;
  }
  return move;
}

int Proposal::CountBoughtIn(const GroupId& to) const {
  const auto found = std::ranges::find(purchases, to, &Purchase::group);
  return found != purchases.end() ? found->count : 0;
}

std::string ScopeOf(const GroupView& group, const ReplacePolicy& policy) {
  if (policy.only_moves_back) return "moveBack";
  return group.family.empty() ? group.id.str() : "family " + group.family;
}

}  // namespace provider
