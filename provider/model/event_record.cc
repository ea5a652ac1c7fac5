#include "provider/model/event_record.h"

#include <array>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/status.h"

namespace provider {
namespace {

std::string Describe(const Write& write) {
  return write.removes() ? absl::StrCat("terminate ", write.instance.str())
                         : absl::StrCat("resize from ", write.from, " to ", write.to);
}

std::string Describe(event::Answered::Call call, int amount) {
  switch (call) {
    case event::Answered::Call::kIncrease:
      return absl::StrCat("grow by ", amount);
    case event::Answered::Call::kDecreaseTarget:
      return absl::StrCat("change the target by ", amount);
    case event::Answered::Call::kDelete:
      break;
  }
  return absl::StrCat("delete ", amount, " node(s)");
}

std::string Describe(const event::Move& move) {
  using enum event::Move::Stage;
  const std::string nodes = absl::StrCat(absl::StrJoin(move.nodes, ", "), " (", move.reason, ")");
  const std::string successor =
      move.count == 0 ? "the other nodes" : absl::StrCat(move.count, " new node(s) of ", move.to);
  switch (move.stage) {
    case kBegun:
      return absl::StrCat(nodes, " is to give way to ", successor);
    case kDraining:
      return absl::StrCat(nodes, " is offered to the autoscaler to drain");
    case kBlocked:
      return absl::StrCat(nodes, " cannot be replaced: ", move.why);
    case kUndone:
      return absl::StrCat("the replacement of ", nodes, " is given up: ", move.why,
                          move.pause > absl::ZeroDuration()
                              ? "; the next attempt waits " + absl::FormatDuration(move.pause)
                              : "");
    case kDone:
      break;
  }
  const double saving = move.hourly_saving.value_or(0);
  return absl::StrCat(nodes, " has given way to ", successor,
                      std::abs(saving) < 0.0005
                          ? ""
                          : absl::StrFormat(", which %s %.3f an hour",
                                            saving > 0 ? "saves" : "adds", std::abs(saving)));
}

EventRecord Removed(const InstanceId& machine, DeleteReason reason, absl::string_view outcome) {
  const auto [code, words] =
      reason == DeleteReason::kScaleDown
          ? std::pair("ScaleDown", "the autoscaler had drained its Node")
      : reason == DeleteReason::kUnregistered
          ? std::pair("Unregistered", "the autoscaler found no working Node for it")
          : std::pair("WholeGroup", "the autoscaler is emptying a zero-or-max group");
  return {.kind = "MachineRemoved",
          .message = absl::StrCat("terminate ", machine.str(), ": ", outcome, "; ", words),
          .machine = machine,
          .reason = code};
}

struct Wording {
  EventRecord operator()(const event::Joined& e) const {
    return {"", absl::StrCat("managing \"", e.name, "\" at size ", e.target)};
  }
  EventRecord operator()(const event::Left& e) const {
    return {"PoolLeft",
            absl::StrCat("no longer managed", e.owed_writes ? "; dropping what it was owed" : "")};
  }
  EventRecord operator()(const event::PoolDeleted&) const {
    return {"PoolDeleted", "has been deleted in OCI"};
  }
  EventRecord operator()(const event::PoolCreated& e) const {
    return {"PoolCreated", "has its node pool, " + e.pool.str()};
  }
  EventRecord operator()(const event::Move& e) const {
    constexpr std::array kKinds = {"MoveBegun", "MoveDraining", "MoveDone", "MoveUndone",
                                   "MoveBlocked"};
    return {kKinds.at(static_cast<size_t>(e.stage)), Describe(e), e.machine, "", e.reason};
  }
  EventRecord operator()(const event::PauseChanged& e) const {
    return e.paused ? EventRecord{"Paused", "paused"} : EventRecord{"Resumed", "resumed"};
  }
  EventRecord operator()(const event::ProfileProblem& e) const { return {"", e.text}; }
  EventRecord operator()(const event::Answered& e) const {
    const std::string asked = absl::StrCat("asked to ", Describe(e.call, e.amount), ": ");
    if (!e.answer.ok())
      return {"RequestRefused", absl::StrCat(asked, "refused: ", e.answer.message())};
    return {"", absl::StrCat(asked, "target ", e.target_before, " -> ", e.target,
                             e.owes_writes ? ", with writes owed to OCI" : "")};
  }
  EventRecord operator()(const event::RequestAbandoned& e) const {
    return {"RequestAbandoned", absl::StrCat("gave up an owed request: ", e.why.message())};
  }
  EventRecord operator()(const event::MachineKept& e) const {
    return {"MachineKept", absl::StrCat("keeping ", e.instance.str(), ": ", e.why.message()),
            e.instance};
  }
  EventRecord operator()(const event::ShrinkCancelled& e) const {
    return {"", absl::StrCat(e.slots, " slots no longer need to be given up")};
  }
  EventRecord operator()(const event::SlotsReused& e) const {
    return {"", absl::StrCat("growing by ", e.slots, " reuses slots that were being given up")};
  }
  EventRecord operator()(const event::ReadSucceeded&) const {
    return is_news ? EventRecord{"ReadRecovered", "readable again"} : EventRecord();
  }
  EventRecord operator()(const event::ReadFailed& e) const {
    // A read is cancelled only when the process stops.
    if (!is_news || absl::IsCancelled(e.outcome.status)) return {};
    return {"ReadFailed",
            absl::StrCat("cannot be read, will retry: ", e.outcome.status.message()),
            {},
            e.outcome.request_id,
            e.outcome.code};
  }
  EventRecord operator()(const event::WriteApplied& e) const {
    const std::string outcome =
        absl::StrCat("accepted, target ", e.target, " [opc-request-id ", e.request_id, "]");
    EventRecord record = e.write.removes()
                             ? Removed(e.write.instance, e.reason, outcome)
                             : EventRecord{e.write.shrinks() ? "Shrunk" : "Grown",
                                           absl::StrCat(Describe(e.write), ": ", outcome)};
    record.request_id = e.request_id;
    return record;
  }
  EventRecord operator()(const event::RemovalConfirmed& e) const {
    return Removed(e.instance, e.reason, "took effect, though its reply was lost");
  }
  EventRecord operator()(const event::MachineLost& e) const {
    return {e.preemptible ? "MachinePreempted" : "MachineLost",
            absl::StrCat(e.instance.str(), e.preemptible ? " was preempted, or" : " was",
                         " terminated or detached by someone else"),
            e.instance};
  }
  EventRecord operator()(const event::MachineFailed& e) const {
    return {"LaunchFailed",
            absl::StrCat(e.instance.str(), " cannot boot: ", e.error.code, ": ", e.error.message),
            e.instance, "", e.error.code};
  }
  EventRecord operator()(const event::WriteFailed& e) const {
    const bool busy =
        e.outcome.kind == Outcome::Kind::kBusy || e.outcome.kind == Outcome::Kind::kThrottled;
    if (busy && !is_news && !verbose) return {};
    // Retries would soon fill the history.
    const bool kept =
        !e.outcome.transient() || (is_news && e.outcome.kind == Outcome::Kind::kUnknown);
    return {kept ? "WriteFailed" : "",
            absl::StrCat(Describe(e.write), ": ", e.outcome.status.message()), e.write.instance,
            e.outcome.request_id, e.outcome.code};
  }
  EventRecord operator()(const event::SizeChanged& e) const {
    const std::string change = absl::StrCat("size went from ", e.from, " to ", e.to);
    if (e.by_someone_else) return {"ResizedOutside", change + " by someone else's doing"};
    return {e.to > e.from ? "Grown" : "Shrunk",
            change + ", so the write whose reply was lost took effect"};
  }
  EventRecord operator()(const event::LaunchesBeganToFail& e) const {
    return {"LaunchFailed",
            absl::StrCat("launches fail: ", e.error.code, ": ", e.error.message),
            {},
            e.request_id,
            e.error.code};
  }
  EventRecord operator()(const event::ShortDelivery& e) const {
    return {
        "ShortDelivery",
        "a growth fell short, so its machines that have no Node are given back: " + e.error.message,
        {},
        "",
        e.error.code};
  }

  bool is_news;
  bool verbose;
};

}  // namespace

EventRecord RecordOf(const Event& event, bool is_news, bool verbose) {
  EventRecord record = std::visit(Wording{is_news, verbose}, event);
  record.message = base::Printable(record.message, 3000);
  record.severity = SeverityOf(event);
  return record;
}

base::JsonText::Members FieldsOf(const EventRecord& record) {
  const auto text = [](const std::string& value) {
    return value.empty() ? base::JsonText() : base::Printable(value);
  };
  return {{"event", text(record.kind)},
          {"pool", text(record.pool.str())},
          {"poolName", text(record.pool_name)},
          {"node", text(record.node)},
          {"machine", text(record.machine.str())},
          {"reason", text(record.reason)},
          {"requestId", text(record.request_id)}};
}

}  // namespace provider
