#include "provider/fleet/event_summary.h"

namespace provider {
namespace {

bool Note(const Outcome& outcome, absl::Time wall_now, std::optional<LastFailure>& last) {
  const absl::StatusCode before =
      last && last->lasting ? last->outcome.status.code() : absl::StatusCode::kOk;
  if (!outcome.status.ok()) {
    last = {outcome, wall_now};
  } else if (last) {
    last->lasting = false;
  }
  return outcome.status.code() != before;
}

void NoteWrite(const Write& write, bool failed, EventSummary& summary) {
  if (write.removes()) {
    summary.failed_removal = failed ? std::optional(write.instance) : std::nullopt;
  } else {
    summary.resizes_fail = failed;
  }
}

void NoteWrites(const Event& event, EventSummary& summary) {
  if (const auto* applied = std::get_if<event::WriteApplied>(&event)) {
    NoteWrite(applied->write, false, summary);
  } else if (const auto* failed = std::get_if<event::WriteFailed>(&event)) {
    const Outcome::Kind kind = failed->outcome.kind;
    if (kind == Outcome::Kind::kRefused || kind == Outcome::Kind::kUnknown)
      NoteWrite(failed->write, true, summary);
  } else if (const auto* change = std::get_if<event::SizeChanged>(&event)) {
    summary.resizes_fail &= change->by_someone_else;
  } else if (const auto* lost = std::get_if<event::MachineLost>(&event)) {
    // OCI refuses to remove a machine that is going anyway.
    if (summary.failed_removal == lost->instance) summary.failed_removal.reset();
  } else if (std::holds_alternative<event::RemovalConfirmed>(event)) {
    summary.failed_removal.reset();
  }
}

}  // namespace

bool EventSummary::Add(const Event& event, absl::Time wall_now) {
  NoteWrites(event, *this);
  if (std::holds_alternative<event::ReadSucceeded>(event)) return Note({}, wall_now, read_failure);
  if (std::holds_alternative<event::WriteApplied>(event)) return Note({}, wall_now, write_failure);
  if (const auto* failed = std::get_if<event::ReadFailed>(&event))
    return Note(failed->outcome, wall_now, read_failure);
  if (const auto* failed = std::get_if<event::WriteFailed>(&event))
    return Note(failed->outcome, wall_now, write_failure);

  if (const auto* change = std::get_if<event::SizeChanged>(&event))
    outside_resizes += change->by_someone_else ? 1 : 0;
  starvations += std::holds_alternative<event::LaunchesBeganToFail>(event) ? 1 : 0;
  return true;
}

}  // namespace provider
