// The node group towards the autoscaler: its requests, and the view that it is given.
#include "provider/groups/node_group.h"

#include <algorithm>
#include <cassert>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace provider {
namespace {

absl::Status NoLongerManaged() {
  return absl::NotFoundError("the pool has left the settings, or is no longer discovered");
}

absl::Status Withdrawn() {
  return absl::AbortedError(
      "its deletion was withdrawn, since the autoscaler lost track of it or the pool is paused");
}

}  // namespace

NodeGroup::NodeGroup(Options options, SizeRange limits)
    : nodes_(std::move(options.nodes)),
      timing_(options.timing),
      limits_(limits),
      write_(options.run, options.retry_tokens, options.timing),
      pool_(options.timing),
      slots_(options.id, options.run, options.timing),
      polls_(options.id, options.timing) {}

absl::Status NodeGroup::CheckWritable() const {
  if (left_) return NoLongerManaged();
  if (limits_.paused) return absl::FailedPreconditionError("the pool is paused in the settings");
  if (gone()) return absl::FailedPreconditionError("the pool has been deleted");
  return absl::OkStatus();
}

absl::Status NodeGroup::CheckIncrease(int delta) const {
  if (delta <= 0) {
    return absl::InvalidArgumentError(absl::StrCat("an increase must be positive, not ", delta));
  }
  RETURN_IF_ERROR(CheckWritable());
  if (delta > limits_.max + surge_ - Target()) {
    return absl::OutOfRangeError(
        absl::StrCat("size ", Target(), " plus ", delta, " is over the maximum of ", limits_.max));
  }
  return absl::OkStatus();
}

absl::StatusOr<Ticket> NodeGroup::Increase(int delta, absl::Time now) {
  RETURN_IF_ERROR(CheckIncrease(delta));
  const Ticket ticket = queue_.Open();
  AddGrowth(ticket, delta, now);
  resize_retry_.Reset();
  Settle(now);
  return ticket;
}

void NodeGroup::AddGrowth(Ticket ticket, int count, absl::Time now) {
  queue_.AddGrowth(ticket, count, now);
  slots_.Add(count, all_or_nothing_ ? std::optional(deliveries_.Begin()) : std::nullopt);
}

void NodeGroup::AdoptGrowth() {
  if (all_or_nothing_)
    slots_.Assign(static_cast<int>(slots_.all().size()), deliveries_.Adopt(pool_.machines()));
}

void NodeGroup::SetAllOrNothing(bool on) {
  all_or_nothing_ = on;
  if (!on) deliveries_.Clear();
}

absl::StatusOr<Ticket> NodeGroup::DecreaseTarget(int delta, absl::Time now) {
  if (delta >= 0) {
    return absl::InvalidArgumentError(absl::StrCat("a decrease must be negative, not ", delta));
  }
  RETURN_IF_ERROR(CheckWritable());
  const Ticket ticket = queue_.Open();
  GiveUpSlots(ticket, slots_.TakeAtMost(-int64_t{delta}), now);
  return ticket;
}

absl::StatusOr<Ticket> NodeGroup::Delete(const std::vector<Deletion>& deletions, absl::Time now) {
  RETURN_IF_ERROR(CheckWritable());
  std::set<std::string> slots;
  std::set<InstanceId> named;
  std::vector<std::tuple<InstanceId, DeleteReason, bool>> machines;
  int counted = 0;
  UndrainedCheck undrained(pool_, nodes_, now);
  absl::Status spared;
  for (const auto& [what, reason] : deletions) {
    if (const auto* slot = std::get_if<std::string>(&what)) slots.insert(*slot);
    const auto* id = std::get_if<InstanceId>(&what);
    if (id == nullptr || !named.insert(*id).second) continue;
    const TrackedMachine* tracked = pool_.machines().Find(*id);
    if (tracked == nullptr) return absl::NotFoundError(id->str() + " is not in the pool");
    if (IsLeaving(*tracked, now)) continue;
    spared.Update(undrained.Of(*tracked, reason));
    const bool counts = CountsAgainstMinimum(*tracked, reason, nodes_(*tracked, now), now);
    counted += counts ? 1 : 0;
    machines.emplace_back(*id, reason, counts);
  }
  RETURN_IF_ERROR(CheckMinimum(Target(), counted, limits_.min));

  // The same call comes every loop, so a machine that we spare must not hold up the slots in it.
  if (!spared.ok()) machines.clear();
  const Ticket ticket = queue_.Open();
  for (const auto& [id, reason, counts] : machines) {
    queue_.AddRemoval(ticket, id, reason, counts, now);
    removal_retry_.EndPauseBy(now);
  }
  GiveUpSlots(ticket, slots_.Take(slots), now);
  if (spared.ok()) return ticket;
  queue_.Close(ticket).IgnoreError();
  return spared;
}

void NodeGroup::GiveUpSlots(Ticket ticket, std::vector<Slot> slots, absl::Time now) {
  if (!slots.empty()) resize_retry_.EndPauseBy(now);
  queue_.AddShrinks(ticket, std::move(slots), now);
  Settle(now);
}

bool NodeGroup::Undecided(Ticket ticket, absl::Time now) const {
  return queue_.Undecided(ticket, RequestQueue::kGrowths) ||
         (now >= RemovalHeldUntil() && queue_.Undecided(ticket, RequestQueue::kRemovals)) ||
         (now >= pool_.ShrinkPossibleFrom() && queue_.Undecided(ticket, RequestQueue::kShrinks));
}

absl::Status NodeGroup::Answer(Ticket ticket, absl::Time now) {
  const bool holds_a_drained_node =
      std::ranges::any_of(queue_.removals(), [&](const auto& removal) {
        return removal.ticket == ticket && removal.reason == DeleteReason::kScaleDown &&
               !removal.sent;
      });
  // An error puts every node of the call back to work, so none of them may be removed after it.
  if (holds_a_drained_node && !queue_.AnswerTo(ticket).ok()) {
    Refuse({ticket}, {.status = queue_.AnswerTo(ticket)}, now);
  } else if (const LaunchError* starved = Starvation();
             starved != nullptr && holds_a_drained_node && !left_) {
    // This can last a day.
    Refuse({ticket},
           {.status = absl::UnavailableError(absl::StrCat(
                "OCI takes no removal while it tries to fill the pool: ", starved->message))},
           now);
  }
  Settle(now);
  return queue_.Close(ticket);
}

void NodeGroup::WithdrawRemovals(absl::Time now) {
  Withdraw([](const auto&) { return Withdrawn(); });
  Settle(now);
}

void NodeGroup::WithdrawRemovals(const std::set<InstanceId>& machines, const absl::Status& why,
                                 absl::Time now) {
  Withdraw([&](const RequestQueue::Removal& removal) {
    return machines.contains(removal.instance) ? why : absl::OkStatus();
  });
  Settle(now);
}

void NodeGroup::Withdraw(
    const std::function<absl::Status(const RequestQueue::Removal&)>& objection) {
  for (auto& [instance, why] : queue_.WithdrawRemovals(objection)) {
    events_.emplace_back(event::MachineKept{{}, instance, why});
  }
}

void NodeGroup::Leave(const Succession& goes_on) {
  left_ = true;
  goes_on_ = goes_on;
  const bool has_successor = goes_on.pool || goes_on.growth;
  events_.emplace_back(event::Left{{}, OwesWrites() && !has_successor});
  queue_.ReleaseCallers(RequestQueue::kAll);
  if (!goes_on.pool)
    queue_.FailCallers(goes_on.growth ? RequestQueue::kDecreases : RequestQueue::kAll,
                       NoLongerManaged());
}

void NodeGroup::TakeOver(const NodeGroup& last, const Succession& what, absl::Time now) {
  awaits_poll_ = true;
  // The first read shows nothing new, though machines or a write may be on their way.
  polls_.OnChange(now);
  RequestQueue owed = last.queue_;
  // A write that may have reached the pool stays with the pool.
  const bool in_doubt =
      last.goes_on_.pool && last.write_.get() != nullptr && last.pool_.etag() != kNoPoolEtag;
  if (!in_doubt) owed.RequeueSent();
  for (const Ticket ticket : owed.OpenTickets()) {
    if (!owed.AnswerTo(ticket).ok()) owed.Refuse(ticket, NoLongerManaged());
    owed.Close(ticket).IgnoreError();
  }
  const int growth = last.goes_on_.growth ? owed.TakeUnsentGrowth() : 0;
  if (what.pool && last.loaded()) {
    queue_ = std::move(owed);
    pool_ = last.pool_;
    slots_.TakeOver(last.slots_);
    all_or_nothing_ = last.all_or_nothing_;
    deliveries_ = last.deliveries_;
    if (in_doubt) {
      // Its reply, if one comes, goes to the other group.
      write_ = last.write_;
      write_.OnReply({Outcome::Kind::kUnknown}, now);
      write_.StopRepeating();
    }
  }
  if (what.growth) {
    inherited_growth_ = growth + last.inherited_growth_;
    slots_.TakeOverLost(last.slots_);
  }
  Settle(now);
}

void NodeGroup::Refuse(const std::set<Ticket>& tickets, const Outcome& why, absl::Time now) {
  for (const Ticket ticket : tickets) {
    if (!queue_.IsOpen(ticket)) events_.emplace_back(event::RequestAbandoned{{}, why.status});
    RequestQueue::Undone undone = queue_.Refuse(ticket, why.status);
    slots_.PutBack(std::move(undone.slots));
    slots_.AddLost(undone.lost_growth, MakeLaunchError(why.code, why.status.message()), now);
  }
}

void NodeGroup::FitSlots(absl::Time now) {
  const int unfilled = std::max(0, pool_.size() + queue_.OwedGrowth() - CountPlaced(now));
  // A machine that arrives in a slot that was being given up stays, and the target takes it in.
  if (const int excess = queue_.OwedShrink() - unfilled; excess > 0) {
    events_.emplace_back(event::ShrinkCancelled{{}, excess});
    queue_.CancelShrinks(excess);
  }
  slots_.Fit(unfilled - queue_.OwedShrink(), queue_.OwedGrowth(), pool_.server_time());
}

void NodeGroup::Settle(absl::Time now) {
  FitSlots(now);
  for (event::ShortDelivery& news :
       deliveries_.Step(DeliveryPlaces(), pool_.machines(), nodes_, now))
    events_.emplace_back(std::move(news));
  if (pool_.size() <= CountPlaced(now)) slots_.OnPoolFull(now);
  if (queue_.OwedShrink() == 0) pool_.OnNoShrinkWaiting();
  if (!queue_.WantsResize() && write_.get() == nullptr) resize_retry_.Reset();
  if (queue_.removals().empty()) removal_retry_.Reset();
  assert(CheckInvariants(now).ok());
}

absl::Status NodeGroup::CheckInvariants(absl::Time now) const {
  const Write* write = write_.get();
  const bool removing = write != nullptr && write->removes();
  const bool resizing = write != nullptr && !write->removes();
  const auto& removals = queue_.removals();
  const auto known = [&](const auto& removal) { return pool_.machines().Find(removal.instance); };
  const auto unopened = [](const Slot& slot) { return !slot.opened; };
  for (const auto& [holds, what] : {
           std::pair(resizing || queue_.Tickets(RequestQueue::kResizes, true).empty(),
                     "only a pending resize has sent growths or shrinks"),
           {std::ranges::count(removals, true, &RequestQueue::Removal::sent) ==
                    (removing ? 1 : 0) &&
                (!removing || removals.front().instance == write->instance),
            "the pending removal is the first in the queue, and no other is sent"},
           {std::ranges::all_of(removals, known), "every queued removal is of a known machine"},
           {std::ssize(slots_.all()) == std::max(0, SizeAfterResizes() - CountPlaced(now)),
            "every place in the target without a machine has one slot"},
           {std::ranges::count_if(slots_.all(), unopened) <= queue_.OwedGrowth(),
            "every slot that OCI does not know of has its queued growth"},
       }) {
    if (!holds) return absl::InternalError(absl::StrCat("it is not so that ", what));
  }
  return absl::OkStatus();
}

int NodeGroup::Target() const {
  return std::max(0, SizeAfterResizes() - static_cast<int>(queue_.removals().size())) +
         slots_.lost();
}

SizeRange NodeGroup::VisibleLimits() const {
  return limits_.paused || gone() ? SizeRange{Target(), Target(), true} : limits_;
}

int NodeGroup::CountPlaced(absl::Time now) const {
  // One whose removal is queued keeps its place until OCI takes that, whatever its state.
  const auto not_staying = [&](const RequestQueue::Removal& removal) {
    const TrackedMachine* tracked = pool_.machines().Find(removal.instance);
    return tracked == nullptr || !tracked->Staying(now);
  };
  return pool_.machines().CountStaying(now) +
         static_cast<int>(std::ranges::count_if(queue_.removals(), not_staying));
}

Deliveries::Places NodeGroup::DeliveryPlaces() const {
  if (!all_or_nothing_) return {};
  Deliveries::Places places = slots_.all();
  for (const RequestQueue::Shrink& shrink : queue_.shrinks()) places.push_back(shrink.slot);
  return places;
}

std::vector<Slot> NodeGroup::ListSlots() const {
  std::vector<Slot> slots = slots_.WithLost();
  for (Slot& slot : slots) {
    if (!slot.error) slot.error = deliveries_.ErrorOf(slot);
  }
  return slots;
}

bool NodeGroup::IsLeaving(const TrackedMachine& tracked, absl::Time now) const {
  return !tracked.Staying(now) || queue_.Removes(tracked.machine.id);
}

const LaunchError* NodeGroup::Starvation() const {
  for (const Slot& slot : slots_.all()) {
    if (slot.error) return &*slot.error;
  }
  for (const RequestQueue::Shrink& shrink : queue_.shrinks()) {
    if (shrink.slot.error) return &*shrink.slot.error;
  }
  return nullptr;
}

std::vector<MachineView> NodeGroup::Machines(absl::Time now) const {
  std::vector<MachineView> machines;
  machines.reserve(pool_.machines().all().size());
  UndrainedCheck undrained(pool_, nodes_, now);
  for (const auto& [id, tracked] : pool_.machines().all()) {
    const Machine& machine = tracked.machine;
    base::Boxed<LaunchError> error = tracked.BootError();
    // One that we would spare would hold up the deletion of all the others.
    if (const std::optional<LaunchError> given_back = deliveries_.ErrorOf(id);
        given_back && !error && undrained.Of(tracked, DeleteReason::kUnregistered).ok())
      error = *given_back;
    machines.push_back({.id = id,
                        .name = absl::AsciiStrToLower(machine.name),
                        .state = machine.state,
                        .leaving = IsLeaving(tracked, now),
                        .revision_inferred = machine.revision_inferred,
                        .same_sizing = machine.same_sizing,
                        .error = error,
                        .error_from = tracked.error_from,
                        .availability_domain = machine.availability_domain,
                        .fault_domain = machine.fault_domain,
                        .revision = machine.revision,
                        .born = tracked.born,
                        .type = machine.type});
  }
  return machines;
}

Counts NodeGroup::Count(absl::Time now) const {
  Counts counts{.failed_slots = slots_.lost(),
                .owed_growth = queue_.OwedGrowth(),
                .owed_shrink = queue_.OwedShrink()};
  for (const auto& [id, tracked] : pool_.machines().all()) {
    if (tracked.machine.state == MachineState::kTerminated) continue;
    if (IsLeaving(tracked, now)) {
      ++counts.leaving;
    } else {
      ++(tracked.machine.state == MachineState::kBooting ? counts.booting : counts.running);
    }
  }
  for (const Slot& slot : slots_.all()) ++(slot.error ? counts.failed_slots : counts.waiting_slots);
  for (const auto& removal : queue_.removals()) counts.owed_removals.push_back(removal.instance);
  return counts;
}

}  // namespace provider
