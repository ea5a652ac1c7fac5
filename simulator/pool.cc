#include "simulator/pool.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"

namespace sim {
namespace {

using State = Machine::State;

// Unique across pools. The caller holds the tenancy's lock.
std::string NewOcid(absl::string_view type) {
  static int serial = 0;
  return absl::StrCat("ocid1.", type, ".oc1.iad.sim", absl::Dec(++serial, absl::kZeroPad8));
}

std::string NewAddress() {
  static int serial = 0;
  ++serial;
  return absl::StrCat("10.", serial >> 16, ".", serial >> 8 & 255, ".", serial & 255);
}

}  // namespace

int PoolState::CountLive() const {
  return static_cast<int>(std::ranges::count_if(machines, &Machine::live));
}

std::string PoolState::etag() const { return absl::StrCat("etag-", version); }

Pool::Pool(std::string name, std::vector<std::string> availability_domains,
           const std::vector<std::string>& machine_names, const Behaviour& behaviour,
           absl::Time now)
    : name_(std::move(name)),
      availability_domains_(std::move(availability_domains)),
      behaviour_(behaviour) {
  for (const std::string& machine : machine_names) {
    Launch(machine, now - absl::Hours(48) + absl::Seconds(++state_.size));
    state_.machines.back().state = State::kRunning;
  }
}

const std::string& Pool::NextDomain() const {
  return availability_domains_[state_.machines.size() % availability_domains_.size()];
}

void Pool::Launch(const std::string& name, absl::Time now) {
  const size_t serial = state_.machines.size();
  state_.machines.push_back(
      {.id = NewOcid("instance"),
       .name = name.empty() ? absl::StrCat("inst-", serial, "-", name_) : name,
       .availability_domain = NextDomain(),
       .address = NewAddress(),
       .created = now,
       .since = now});
}

WorkRequest& Pool::Begin(WorkRequest::Kind kind, absl::Time now) {
  return state_.work_requests.emplace_back(
      WorkRequest{.id = NewOcid("workrequest"), .kind = kind, .accepted = now});
}

void Pool::FinishWorkRequests(const char* status, absl::Time now) {
  for (WorkRequest& request : state_.work_requests) {
    if (request.finished) continue;
    request.status = request.error ? status : "SUCCEEDED";
    request.finished = now;
  }
}

void Pool::LaunchMissing(absl::Time now) {
  for (int missing = state_.size - state_.CountLive(); missing > 0; --missing) {
    if (const std::optional<Error> error =
            launch_budget_ == 0 ? launch_error_ : gate_(NextDomain())) {
      state_.failure = error;
      const auto open = std::ranges::find_if(
          state_.work_requests.rbegin(), state_.work_requests.rend(),
          [](const WorkRequest& r) { return r.kind == WorkRequest::Kind::kLaunch && !r.finished; });
      WorkRequest& request =
          open != state_.work_requests.rend() ? *open : Begin(WorkRequest::Kind::kLaunch, now);
      if (!request.error) {
        request.error = error;
        request.error_time = now;
      }
      return;
    }
    if (launch_budget_) --*launch_budget_;
    Launch("", now);
  }
  state_.failure.reset();
}

void Pool::Advance(absl::Time now) {
  if (now >= launch_at_) LaunchMissing(now);
  bool booting = false;
  for (Machine& machine : state_.machines) {
    if (machine.state == State::kBooting && now - machine.since >= behaviour_.boot_time) {
      machine.state = State::kRunning;
    }
    if (machine.state == State::kTerminating && now - machine.since >= behaviour_.terminate_time) {
      machine.state = State::kTerminated;
    }
    booting |= machine.state == State::kBooting;
  }
  state_.scaling = booting || cycling() || state_.CountLive() < state_.size || now < busy_until_;
  if (!state_.scaling) FinishWorkRequests("SUCCEEDED", now);
  // Only the newest launch waits for the places that are still empty.
  bool waits = true;
  for (auto it = state_.work_requests.rbegin(); it != state_.work_requests.rend(); ++it) {
    if (it->finished || (it->kind == WorkRequest::Kind::kLaunch && std::exchange(waits, false)))
      continue;
    if (it->error || booting || now < busy_until_) continue;
    it->status = "SUCCEEDED";
    it->finished = now;
  }
  while (!before_writes_.empty() && before_writes_.front().first <= now) before_writes_.pop_front();
}

const PoolState& Pool::Visible(absl::Time now) const {
  for (const auto& [until, state] : before_writes_) {
    if (now < until) return state;
  }
  return state_;
}

std::vector<Machine> Pool::ListMachines(absl::Time now) const {
  const absl::Time shown = now - behaviour_.list_lag;
  std::vector<Machine> machines = Visible(now).machines;
  std::erase_if(machines, [&](const Machine& machine) { return machine.created > shown; });
  for (Machine& machine : machines) {
    if (!machine.live() && machine.since > shown) machine.state = State::kRunning;
  }
  return machines;
}

void Pool::RememberForLag(absl::Time now) {
  if (behaviour_.read_lag > absl::ZeroDuration()) {
    before_writes_.emplace_back(now + behaviour_.read_lag, state_);
  }
}

void Pool::TerminateOldest(absl::Time now) {
  std::map<std::string, int> load;
  for (const Machine& machine : state_.machines)
    load[machine.availability_domain] += machine.live();
  Machine* victim = nullptr;
  for (Machine& machine : state_.machines) {
    if (machine.live() && (victim == nullptr ||
                           load[machine.availability_domain] > load[victim->availability_domain])) {
      victim = &machine;
    }
  }
  if (victim == nullptr) return;
  Force(victim->id, State::kTerminating, now);
  ++unnamed_deaths_;
}

std::string Pool::Resize(int size, absl::Time now) {
  RememberForLag(now);
  Touch();
  const bool grows = size > state_.size;
  int extra = behaviour_.shrink_takes_slots_first
                  ? state_.CountLive() - size - surge_
                  : std::min(state_.CountLive(), state_.size - size);
  state_.size = size;
  for (; extra > 0; --extra) TerminateOldest(now);
  if (state_.CountLive() >= size) {
    state_.failure.reset();
    FinishWorkRequests("FAILED", now);
  }
  if (grows) launch_at_ = now + behaviour_.launch_time;
  std::string id = Begin(grows ? WorkRequest::Kind::kLaunch : WorkRequest::Kind::kRemoval, now).id;
  Advance(now);
  return id;
}

std::string Pool::Remove(const std::string& instance, bool decrement, absl::Time now) {
  RememberForLag(now);
  if (behaviour_.removal_rotates_etag) Touch();
  Force(instance, State::kTerminating, now);
  if (decrement) state_.size = std::max(0, state_.size - 1);
  busy_until_ = now + behaviour_.removal_busy_time;
  std::string id = Begin(WorkRequest::Kind::kRemoval, now).id;
  Advance(now);
  return id;
}

void Pool::GiveUp() {
  for (WorkRequest& request : state_.work_requests) {
    if (request.finished || !request.error) continue;
    request.status = "FAILED";
    request.finished = request.error_time;
  }
  launch_at_ = absl::InfiniteFuture();
}

void Pool::Retry(absl::Time now) {
  GiveUp();
  Begin(WorkRequest::Kind::kLaunch, now);
  launch_at_ = now + behaviour_.launch_time;
}

void Pool::LimitLaunches(std::optional<int> budget, Error error) {
  launch_budget_ = budget;
  launch_error_ = std::move(error);
}

void Pool::Force(const std::string& instance, State state, absl::Time now) {
  for (Machine& machine : state_.machines) {
    if (machine.id != instance) continue;
    machine.state = state;
    machine.since = now;
  }
}

void Pool::Surge(int machines, absl::Time now) {
  // The old machines that a cycle replaces are not the provider's doing.
  for (; surge_ > 0; --surge_) {
    const auto oldest = std::ranges::find_if(state_.machines, &Machine::live);
    if (oldest != state_.machines.end()) Force(oldest->id, State::kTerminating, now);
  }
  for (; surge_ < machines; ++surge_) Launch("", now);
}

const Machine* Pool::Find(const std::string& instance) const {
  const auto found = std::ranges::find(state_.machines, instance, &Machine::id);
  return found == state_.machines.end() ? nullptr : &*found;
}

}  // namespace sim
