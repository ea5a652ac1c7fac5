#include "acceptance/trial.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "ocisdk/connection/error.h"
#include "provider/groups/timing.h"

namespace acceptance {
namespace {

using provider::Machine;
using provider::MachineState;

constexpr absl::Duration kLongestStep = absl::Minutes(40);

std::vector<Machine> Live(const provider::Observation& pool) {
  std::vector<Machine> machines = pool.machines.value_or(std::vector<Machine>());
  std::erase_if(machines, [](const Machine& machine) { return !IsLive(machine.state); });
  return machines;
}

bool Lives(const provider::Observation& pool, const Machine& machine) {
  return std::ranges::count(Live(pool), machine.id, &Machine::id) > 0;
}

std::string Rounded(absl::Duration time) {
  return absl::StrFormat("%.1f s", absl::ToDoubleSeconds(time));
}

}  // namespace

absl::Status Trial::Run() {
  ASSIGN_OR_RETURN(const auto reading,
                   pool_.Read(provider::ReadFor::kPoll, {clock_.Now() + absl::Minutes(1)}));
  last_ = reading.observation;
  if (last_.size != 0 || !Live(last_).empty() || last_.phase != provider::PoolPhase::kSteady) {
    return absl::FailedPreconditionError(
        "the pool is not empty and at rest; name a scratch pool of size 0");
  }
  absl::Status status = Grow();
  if (status.ok()) status = RemoveNewest();
  if (status.ok()) status = ShrinkWithASlot();
  if (!status.ok()) Note("Stopped early", std::string(status.message()));
  RETURN_IF_ERROR(
      base::WithContext(Empty(), "MACHINES MAY BE LEFT; set the pool's size to 0 by hand"));
  if (broken_ > 0)
    return absl::FailedPreconditionError(
        "OCI broke an assumption; do not use the provider with this kind of pool");
  return status;
}

absl::Status Trial::Grow() {
  const std::string first_etag = last_.etag;
  RETURN_IF_ERROR(Resize(2, first_etag));
  ASSIGN_OR_RETURN(const Observation grown, AwaitSize("A resize", 2));
  Assume("A resize changes the etag", grown.etag != first_etag);
  const absl::Time start = clock_.Now();
  RETURN_IF_ERROR(AwaitSettled(2).status());
  Note("Two machines run after", Rounded(clock_.Now() - start));

  absl::Status stale = Resize(2, first_etag);
  if (ocisdk::IsTransient(stale)) return stale;
  Assume("A resize with a stale etag is refused", !stale.ok());
  return AwaitSettled(2).status();
}

absl::Status Trial::RemoveNewest() {
  std::vector<Machine> machines = Live(last_);
  // A plain shrink would take the oldest.
  std::ranges::sort(machines, {}, &Machine::created);
  const std::string etag = last_.etag;
  RETURN_IF_ERROR(
      pool_.Remove(machines[1].id, NewToken(), {clock_.Now() + absl::Minutes(1), true}).status);
  ASSIGN_OR_RETURN(const Observation lowered, AwaitSize("A removal", 1));
  Note("A removal changes the etag", lowered.etag != etag ? "yes" : "no");
  Note("A removal keeps the pool busy",
       lowered.phase == provider::PoolPhase::kMoving ? "yes" : "not when it was read");
  ASSIGN_OR_RETURN(const Observation after, AwaitSettled(1));
  Assume("A removal takes the named machine and no other", Lives(after, machines[0]));
  return absl::OkStatus();
}

absl::Status Trial::ShrinkWithASlot() {
  const std::string assumption = "A shrink takes an unfilled slot before a machine";
  const Machine old = Live(last_)[0];
  RETURN_IF_ERROR(Resize(2, last_.etag));
  ASSIGN_OR_RETURN(const Observation growing, AwaitSize("A second resize", 2));
  if (Live(growing).size() > 1) {
    Note(assumption, "NOT SETTLED: the launch came before the shrink could");
    return absl::OkStatus();
  }
  const absl::Status shrink = Resize(1, growing.etag);
  Note("A scaling pool takes a resize",
       shrink.ok() ? "yes" : absl::StrCat("no: ", shrink.message()));
  if (!shrink.ok()) {
    Note(assumption, "NOT SETTLED: the shrink was refused");
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const Observation shrunk, AwaitSize("A shrink", 1));
  const bool launched = std::ssize(Live(shrunk)) > (Lives(shrunk, old) ? 1 : 0);
  ASSIGN_OR_RETURN(const Observation after, AwaitSettled(1));
  if (launched && !Lives(after, old)) {
    Note(assumption,
         "NOT SETTLED: the old machine died, but the launch may have landed just before the "
         "shrink; run this again");
  } else {
    Assume(assumption, Lives(after, old));
  }
  return absl::OkStatus();
}

absl::Status Trial::Empty() {
  // A pool that is still scaling refuses for a while, and so does one whose etag has moved on.
  absl::Status status;
  const auto answered = [&](const Observation& pool) {
    status = Resize(0, pool.etag);
    return !ocisdk::IsTransient(status) && !absl::IsAborted(status);
  };
  RETURN_IF_ERROR(Await("the pool to take size 0", answered).status());
  RETURN_IF_ERROR(status);
  RETURN_IF_ERROR(AwaitSettled(0).status());
  Note("The pool is empty again", "yes");
  return absl::OkStatus();
}

absl::StatusOr<provider::Observation> Trial::Await(
    const std::string& what, const std::function<bool(const Observation&)>& holds) {
  const absl::Time start = clock_.Now();
  absl::Status status;
  while (clock_.Now() - start < kLongestStep) {
    const auto reading = pool_.Read(provider::ReadFor::kPoll, {clock_.Now() + absl::Minutes(1)});
    status = reading.status();
    if (status.ok()) last_ = reading->observation;
    if (status.ok() && holds(last_)) return last_;
    if (!status.ok() && !ocisdk::IsTransient(status)) return status;
    clock_.SleepFor(
        std::clamp((clock_.Now() - start) / 10, absl::Milliseconds(500), absl::Seconds(10)));
  }
  return absl::DeadlineExceededError(
      absl::StrCat("gave up waiting for ", what, " ", status.message()));
}

absl::StatusOr<provider::Observation> Trial::AwaitSettled(int size) {
  const auto starved = [&](const Observation& pool) {
    return size > 1 && !pool.launches.failures.empty() && pool.launches.failures[0].ongoing;
  };
  const auto settled = [&](const Observation& pool) {
    const std::vector<Machine> live = Live(pool);
    return pool.size == size && pool.phase == provider::PoolPhase::kSteady &&
           std::ssize(live) == size &&
           std::ranges::count(live, MachineState::kRunning, &Machine::state) == size;
  };
  ASSIGN_OR_RETURN(Observation last,
                   Await(absl::StrCat(size, " running machines"),
                         [&](const auto& pool) { return settled(pool) || starved(pool); }));
  if (settled(last)) return last;
  const provider::LaunchError& error = last.launches.failures[0].error;
  return absl::ResourceExhaustedError(
      absl::StrCat("launches fail: ", error.code, ": ", error.message));
}

absl::StatusOr<provider::Observation> Trial::AwaitSize(const char* write, int size) {
  const absl::Time start = clock_.Now();
  ASSIGN_OR_RETURN(
      Observation pool,
      Await(absl::StrCat("size ", size), [&](const Observation& now) { return now.size == size; }));
  const absl::Duration lag = clock_.Now() - start;
  Assume(absl::StrCat(write, " shows within 2 minutes (it took ", Rounded(lag), ")"),
         lag < provider::Timing().write_lag());
  return pool;
}

absl::Status Trial::Resize(int size, const std::string& etag) {
  return pool_.Resize(size, etag, NewToken(), {clock_.Now() + absl::Minutes(1), true}).status;
}

std::string Trial::NewToken() {
  return absl::StrCat("acceptance-", absl::ToUnixMicros(clock_.WallNow()), "-", ++writes_);
}

void Trial::Note(const std::string& question, const std::string& answer) {
  out_ << question << ": " << answer << '\n' << std::flush;
}

void Trial::Assume(const std::string& assumption, bool holds) {
  broken_ += holds ? 0 : 1;
  Note(assumption, holds ? "yes, as assumed" : "NO, AGAINST THE PROVIDER'S ASSUMPTION");
}

}  // namespace acceptance
