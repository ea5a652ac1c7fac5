// The node group's side towards the autoscaler: taking requests, and answering them.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "ocisdk/http/error.h"
#include "provider/groups/state/node_group.h"
#include "provider/pools/launch_failure.h"

namespace provider {
namespace {

// The autoscaler deletes a failed slot in its next loop. This only bounds one that it never sees.
constexpr absl::Duration kLostSlotKeptFor = absl::Minutes(15);

LaunchError AsLaunchError(const absl::Status& status) {
  const std::optional<ocisdk::ApiError> error = ocisdk::GetApiError(status);
  return MakeLaunchError(error ? error->code : "", std::string(status.message()));
}

}  // namespace

absl::Status NodeGroup::CheckWritable() const {
  if (limits_.paused) return absl::FailedPreconditionError("the pool is paused in the settings");
  if (gone()) return absl::FailedPreconditionError("the pool has been deleted");
  return absl::OkStatus();
}

NodeGroup::Ticket NodeGroup::NewTicket() {
  const Ticket ticket{++serial_};
  waiting_.insert(ticket);
  return ticket;
}

absl::Status NodeGroup::CheckIncrease(int delta) const {
  if (delta <= 0) {
    return absl::InvalidArgumentError(absl::StrCat("an increase must be positive, not ", delta));
  }
  RETURN_IF_ERROR(CheckWritable());
  if (delta > limits_.max - Target()) {
    return absl::OutOfRangeError(
        absl::StrCat("size ", Target(), " plus ", delta, " is over the maximum of ", limits_.max));
  }
  return absl::OkStatus();
}

absl::StatusOr<NodeGroup::Ticket> NodeGroup::Increase(int delta, absl::Time now) {
  RETURN_IF_ERROR(CheckIncrease(delta));
  const Ticket ticket = NewTicket();
  growths_.push_back({{ticket, now + Timing::kGrowthOwedFor}, delta});
  for (int i = 0; i < delta; ++i) slots_.Add(slots_.Make(std::nullopt));
  resize_backoff_.Reset();
  Settle(now);
  return ticket;
}

void NodeGroup::DropSlot(const std::string& id, Ticket ticket, absl::Time now) {
  std::erase_if(lost_, [&](const LostSlot& lost) { return lost.slot.id == id; });
  if (std::optional<Slot> slot = slots_.Take(id)) {
    drops_.push_back({{ticket, now + Timing::kShrinkOwedFor}, *std::move(slot)});
    resize_backoff_.Skip();
  }
}

absl::StatusOr<NodeGroup::Ticket> NodeGroup::DecreaseTarget(int delta, absl::Time now) {
  if (delta >= 0) {
    return absl::InvalidArgumentError(absl::StrCat("a decrease must be negative, not ", delta));
  }
  RETURN_IF_ERROR(CheckWritable());
  std::vector<Slot> unfilled = slots_.all();
  for (const LostSlot& lost : lost_) unfilled.push_back(lost.slot);
  std::ranges::partition(unfilled, [](const Slot& slot) { return slot.error.has_value(); });
  const Ticket ticket = NewTicket();
  for (const Slot& slot : unfilled) {
    if (delta++ < 0) DropSlot(slot.id, ticket, now);
  }
  Settle(now);
  return ticket;
}

absl::StatusOr<NodeGroup::Ticket> NodeGroup::Delete(const std::vector<Victim>& victims,
                                                    absl::Time now) {
  RETURN_IF_ERROR(CheckWritable());
  std::vector<std::pair<InstanceId, Victim::Reason>> machines;
  std::set<InstanceId> named;
  int healthy = 0;
  absl::Status spared;
  for (const Victim& victim : victims) {
    const InstanceId* id = std::get_if<InstanceId>(&victim.what);
    if (id == nullptr || !named.insert(*id).second) continue;
    const Member* member = roster_.Find(*id);
    if (member == nullptr) return absl::NotFoundError(id->str() + " is not in the pool");
    if (IsLeaving(*member, now)) continue;
    if (victim.reason == Victim::Reason::kStray)
      spared.Update(roster_.CheckStray(*member, victim.unmatched_node, now));
    if (victim.reason == Victim::Reason::kScaleDown && !roster_.VisibleError(*member, now)) {
      ++healthy;
    }
    machines.emplace_back(*id, victim.reason);
  }
  if (healthy > 0 && Target() - healthy < limits_.min) {
    return absl::FailedPreconditionError(absl::StrCat("size ", Target(), " less ", healthy,
                                                      " is under the minimum of ", limits_.min));
  }

  // The same call comes every loop, so a machine that we spare must not hold up the slots in it.
  if (!spared.ok()) machines.clear();
  const Ticket ticket = NewTicket();
  for (const auto& [id, reason] : machines) {
    removals_.push_back({{ticket, now + Timing::kRemovalOwedFor}, id, reason});
    removal_backoff_.Skip();
  }
  for (const Victim& victim : victims) {
    if (const auto* slot = std::get_if<std::string>(&victim.what)) DropSlot(*slot, ticket, now);
  }
  Settle(now);
  if (spared.ok()) return ticket;
  waiting_.erase(ticket);
  return spared;
}

bool NodeGroup::Undecided(Ticket ticket) const {
  const auto its = [&](const Owed& owed) { return owed.ticket == ticket; };
  return waiting_.contains(ticket) && !refusals_.contains(ticket) &&
         (std::ranges::any_of(growths_, its) || std::ranges::any_of(drops_, its) ||
          std::ranges::any_of(removals_, its));
}

absl::Status NodeGroup::Answer(Ticket ticket, absl::Time now) {
  const bool holds_a_drained_node = std::ranges::any_of(removals_, [&](const Removal& removal) {
    return removal.ticket == ticket && removal.reason == Victim::Reason::kScaleDown &&
           !removal.sent;
  });
  if (const LaunchError* starved = Starvation(); starved != nullptr && holds_a_drained_node) {
    // This can last a day, and an error puts the node back to work.
    waiting_.insert(ticket);
    Refuse(ticket,
           absl::UnavailableError(absl::StrCat(
               "OCI takes no removal while it tries to fill the pool: ", starved->message)),
           now);
    Settle(now);
  }
  waiting_.erase(ticket);
  const auto refusal = refusals_.extract(ticket);
  return refusal.empty() ? absl::OkStatus() : refusal.mapped();
}

void NodeGroup::Refuse(Ticket ticket, const absl::Status& status, absl::Time now) {
  const bool heard = waiting_.contains(ticket);
  if (heard) {
    refusals_.emplace(ticket, status);
  } else {
    events_.push_back(absl::StrCat("gave up an owed request: ", status.message()));
  }
  const auto unsent = [&](const Owed& owed) { return owed.ticket == ticket && !owed.sent; };
  for (const Drop& drop : drops_) {
    if (unsent(drop)) slots_.Add(drop.slot);
  }
  std::erase_if(drops_, unsent);
  std::erase_if(removals_, unsent);
  // After an error the autoscaler puts all the nodes of its call back to work.
  for (Removal& removal : removals_) removal.forgotten |= heard && removal.ticket == ticket;

  // A caller who was told OK learns of the failure from failed slots.
  int lost = 0;
  for (const Growth& growth : growths_) lost += unsent(growth) && !heard ? growth.count : 0;
  std::erase_if(growths_, unsent);
  std::erase_if(drops_,
                [&](const Drop& drop) { return !drop.sent && !drop.slot.opened && lost-- > 0; });
  for (; lost > 0; --lost) {
    lost_.push_back({slots_.Make(std::nullopt), now + kLostSlotKeptFor});
    lost_.back().slot.error = AsLaunchError(status);
  }
}

template <typename Matches>
void NodeGroup::WithdrawRemovals(Matches matches, const absl::Status& why, absl::Time now) {
  for (Removal& removal : removals_) {
    if (!matches(removal) || removal.forgotten) continue;
    removal.forgotten = true;
    events_.push_back(absl::StrCat("keeping ", removal.instance.str(), ": ", why.message()));
    if (!removal.sent && waiting_.contains(removal.ticket)) refusals_.emplace(removal.ticket, why);
  }
  std::erase_if(removals_,
                [](const Removal& removal) { return removal.forgotten && !removal.sent; });
  Settle(now);
}

void NodeGroup::ForgetUnsentRemovals(absl::Time now) {
  WithdrawRemovals([](const Removal&) { return true; },
                   absl::AbortedError("its deletion was withdrawn, since the autoscaler lost track "
                                      "of it or the pool is paused"),
                   now);
}

Roster::Sighting NodeGroup::Present(const InstanceId& id, absl::string_view provider_id,
                                    absl::Time now) {
  const Roster::Sighting sighting = roster_.Present(id, provider_id, now);
  if (sighting == Roster::Sighting::kChanged && !removals_.empty()) {
    WithdrawRemovals(
        [&](const Removal& removal) {
          return removal.instance == id && removal.reason == Victim::Reason::kStray;
        },
        absl::AbortedError("its Node has registered after all"), now);
  }
  return sighting;
}

}  // namespace provider
