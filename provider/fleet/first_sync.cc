#include "provider/fleet/first_sync.h"

namespace provider {

void FirstSync::Report(const std::multiset<SyncState>& states) {
  const base::MutexLock lock(mutex_);
  if (pools_read_) return;
  const bool any_loaded = states.contains(SyncState::kLoaded);
  // If OCI has not answered for any pool, we know no more than at the start.
  if (!states.contains(SyncState::kUntried) &&
      (any_loaded || !states.contains(SyncState::kUnreachable)))
    return OnPoolsRead();
  if (any_loaded && states != states_) give_up_ = clock_.Now() + kPatience;
  states_ = states;
}

absl::Status FirstSync::Await(absl::Time deadline) {
  if (done_) return absl::OkStatus();
  const base::MutexLock lock(mutex_);
  if (finished_.WaitFor(mutex_, deadline - clock_.Now(), [this] { return done(); }))
    return absl::OkStatus();
  return absl::UnavailableError(
      "the pools have not been read from OCI yet; see the provider's log");
}

base::Job::Due FirstSync::NextDue() const {
  if (done_) return {};
  const base::MutexLock lock(mutex_);
  return {.urgent = give_up_};
}

void FirstSync::RunTurn() {
  const base::MutexLock lock(mutex_);
  if (clock_.Now() >= give_up_) pools_read_ ? Finish() : OnPoolsRead();
}

void FirstSync::Tried(Extra extra) {
  const base::MutexLock lock(mutex_);
  extras_.erase(extra);
  if (pools_read_ && extras_.empty()) Finish();
}

void FirstSync::OnPoolsRead() {
  pools_read_ = true;
  give_up_ = clock_.Now() + kPatienceForExtras;
  if (extras_.empty()) Finish();
}

void FirstSync::Finish() {
  done_ = true;
  finished_.NotifyAll();
}

}  // namespace provider
