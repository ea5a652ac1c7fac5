// A deliberately simple pool, for the model test. Each instance draws one reading of the
// behaviours that Oracle does not document. Not thread-safe.
#pragma once

#include <algorithm>
#include <deque>
#include <random>
#include <set>

#include "absl/strings/str_cat.h"
#include "ocisdk/connection/error.h"
#include "provider/groups/node_group.h"

namespace provider {

class Dice {
 public:
  explicit Dice(uint64_t seed) : random_(seed) {}
  int Below(size_t bound) { return static_cast<int>(random_() % bound); }
  bool OneIn(size_t odds) { return Below(odds) == 0; }

 private:
  std::mt19937_64 random_;
};

class ModelCloud {
 public:
  struct Reading {
    bool retry_tokens;
    bool resize_while_scaling;
    bool remove_while_scaling;
    bool removal_rotates_etag;
    bool launch_rotates_etag;
    // An accepted write waits in a queue, and reads show the old size under a new etag.
    bool queues_writes;
    // Without a retry token, deleting a terminating node lowers the size again.
    bool repeated_removal_counts;
    bool lists_terminating;
    // Reads show any moment of the last so many seconds; size and machines each their own.
    int lag_seconds;
  };

  ModelCloud(Dice& dice, absl::Time now)
      : reading{dice.OneIn(2), dice.OneIn(2), dice.OneIn(2),
                dice.OneIn(2), dice.OneIn(2), dice.OneIn(3),
                dice.OneIn(2), dice.OneIn(2), dice.OneIn(2) ? 0 : dice.Below(16)},
        dice_(dice) {
    state_.size = dice.Below(6);
    while (Live() < state_.size) Launch(absl::InfinitePast(), MachineState::kRunning);
    Record(now - absl::Hours(1));
  }

  // One thing that OCI does by itself. False if there was nothing to do.
  bool Progress(absl::Time now) {
    const auto moving = std::ranges::find_if(state_.machines, [](const Machine& machine) {
      return machine.state != MachineState::kRunning;
    });
    if (!queue_.empty()) {
      Apply(queue_.front());
      queue_.pop_front();
    } else if (Live() < state_.size && !capacity && (state_.retrying || !starved_)) {
      starved_ = true;
      state_.retrying = false;
    } else if (Live() < state_.size && starved_ && !state_.retrying &&
               (capacity || (moving == state_.machines.end() && dice_.OneIn(4)))) {
      state_.retrying = true;
    } else if (Live() < state_.size && capacity &&
               (moving == state_.machines.end() || dice_.OneIn(2))) {
      Launch(now, MachineState::kBooting);
      state_.version += reading.launch_rotates_etag ? 1 : 0;
    } else if (moving == state_.machines.end()) {
      return false;
    } else if (moving->state == MachineState::kBooting) {
      moving->state = MachineState::kRunning;
    } else {
      state_.machines.erase(moving);
    }
    Record(now);
    return true;
  }

  void OutsideResize(int size, absl::Time now) {
    // This overwrites the last growth, so sending that again does not double it.
    growth_allowed += std::exchange(last_growth_, 0);
    Accept({.size = size, .outside = true}, now);
  }

  void Preempt(absl::Time now) {
    if (state_.machines.empty()) return;
    state_.machines[dice_.Below(state_.machines.size())].state = MachineState::kTerminating;
    Record(now);
  }

  Observation Read(ReadFor purpose, absl::Time now) {
    const State& pool = Past(now).second;
    if (pool.size > std::exchange(size_shown_, pool.size)) Report(now);
    Observation observation{.size = pool.size,
                            .etag = absl::StrCat(pool.version),
                            .phase = Scaling() ? PoolPhase::kMoving : PoolPhase::kSteady,
                            .update_queued = pool.queued,
                            .server_time = now};
    if (purpose == ReadFor::kGrowth) return observation;
    const State& members = Past(now).second;
    launches_read_ = members.launches;
    for (const Machine& machine : members.machines) {
      if (IsLive(machine.state) && machines_shown_.insert(machine.id).second) Report(now);
    }
    observation.machines = members.machines;
    if (!reading.lists_terminating) {
      std::erase_if(*observation.machines, [](const Machine& m) { return !IsLive(m.state); });
    }
    if (purpose != ReadFor::kPoll && purpose != ReadFor::kShrink) return observation;
    observation.launches.landing_until = pool.retrying ? absl::InfiniteFuture() : pool.retry_landed;
    if (pool.retrying) {
      reported_ = now;
    } else if (!capacity && Live() < state_.size) {
      if (!std::exchange(failure_shown_, true)) reported_ = now;
      observation.launches.failures = {
          {absl::StrCat(state_.version), {"OutOfCapacity", ""}, now, true}};
    }
    return observation;
  }

  absl::Status Resize(const Write& action, const std::string& etag, absl::Time now) {
    if (reading.retry_tokens && tokens_.contains(action.retry_token)) return absl::OkStatus();
    if (etag != absl::StrCat(state_.version)) return ocisdk::ToStatus({412, "NoEtagMatch"});
    if (Scaling() && !reading.resize_while_scaling)
      return ocisdk::ToStatus({409, "IncorrectState"});
    tokens_.insert(action.retry_token);
    if (action.to > state_.size) {
      Report(now);
      last_growth_ = action.to - state_.size;
      growth_allowed -= last_growth_;
    }
    if (growth_allowed < 0) violation = "grew by more than was asked";
    const bool quiet = now - reported_ >= Timing().read_lag;
    if (action.to < state_.size && !quiet) violation = "shrank while launches might be landing";
    Accept({.size = action.to, .launches_read = quiet ? launches_read_ : INT32_MAX}, now);
    return absl::OkStatus();
  }

  absl::Status Remove(const Write& action, absl::Time now) {
    if (!named.contains(action.instance)) violation = "removed a machine that nobody named";
    if (reading.retry_tokens && tokens_.contains(action.retry_token)) return absl::OkStatus();
    if (Scaling() && !reading.remove_while_scaling)
      return ocisdk::ToStatus({409, "IncorrectState"});
    const auto machine = std::ranges::find(state_.machines, action.instance, &Machine::id);
    if (machine == state_.machines.end()) return ocisdk::ToStatus({404, "NotAuthorizedOrNotFound"});
    const bool repeated = removed_.contains(action.instance);
    if (repeated && !reading.retry_tokens && reading.repeated_removal_counts) {
      violation = "a removal was applied twice";
    }
    if (repeated || !IsLive(machine->state)) return ocisdk::ToStatus({409, "Conflict"});
    tokens_.insert(action.retry_token);
    removed_.insert(action.instance);
    Accept({.instance = action.instance}, now);
    return absl::OkStatus();
  }

  void Drain(absl::Time now) {
    while (!queue_.empty()) Progress(now);
  }
  int size() const { return state_.size; }
  const std::vector<Machine>& machines() const { return state_.machines; }

  const Reading reading;
  bool capacity = true;
  std::set<InstanceId> named;
  // Growth that has been asked for and not yet applied.
  int growth_allowed = 0;
  std::string violation;

 private:
  struct State {
    int size = 0;
    int version = 0;
    int launches = 0;
    bool queued = false;
    // After a failure, OCI shows each new attempt as a launch without an error.
    bool retrying = false;
    absl::Time retry_landed = absl::InfinitePast();
    std::vector<Machine> machines;
  };
  struct Change {
    InstanceId instance;
    int size = 0;
    bool outside = false;
    int launches_read = INT32_MAX;
  };

  // The provider has been shown a growth or an arrival.
  void Report(absl::Time now) {
    reported_ = now;
    failure_shown_ = false;
  }

  int Live() const {
    return static_cast<int>(
        std::ranges::count_if(state_.machines, [](const Machine& m) { return IsLive(m.state); }));
  }
  bool Scaling() const {
    return !queue_.empty() || Live() != state_.size ||
           std::ranges::any_of(state_.machines,
                               [](const Machine& m) { return m.state != MachineState::kRunning; });
  }

  void Launch(absl::Time now, MachineState state) {
    // The first name that no live machine has, so that a replacement takes the dead one's.
    int serial = 0;
    const auto has_it = [&](const Machine& machine) {
      return IsLive(machine.state) && machine.name == absl::StrCat("h", serial);
    };
    while (std::ranges::any_of(state_.machines, has_it)) ++serial;
    state_.machines.push_back({.id = InstanceId(absl::StrCat("ocid1.m", ++state_.launches)),
                               .name = absl::StrCat("h", serial),
                               .state = state,
                               .created = now});
  }

  void Accept(const Change& change, absl::Time now) {
    if (change.instance.empty() || reading.removal_rotates_etag) ++state_.version;
    if (reading.queues_writes) {
      queue_.push_back(change);
    } else {
      Apply(change);
    }
    Record(now);
  }

  void Apply(const Change& change) {
    const auto removed = std::ranges::find(state_.machines, change.instance, &Machine::id);
    if (change.instance.empty()) {
      state_.size = change.size;
    } else if (removed != state_.machines.end() && IsLive(removed->state)) {
      removed->state = MachineState::kTerminating;
      --state_.size;
    }
    // The one window that remains: a launch that the shrink's read did not list, in a pool that had
    // shown no growth, arrival or first failure for a whole read lag.
    const int excused = std::max(0, state_.launches - change.launches_read);
    if (!change.outside && Live() - state_.size > excused) {
      violation = "a machine died unnamed";
    }
    for (Machine& oldest : state_.machines) {
      if (Live() > state_.size) oldest.state = MachineState::kTerminating;
    }
  }

  void Record(absl::Time now) {
    state_.queued = !queue_.empty();
    if (Live() >= state_.size) {
      if (std::exchange(state_.retrying, false)) state_.retry_landed = now;
      starved_ = false;
    }
    history_.emplace_back(now, state_);
  }

  const std::pair<absl::Time, State>& Past(absl::Time now) {
    const absl::Time moment = now - absl::Seconds(dice_.Below(reading.lag_seconds + 1));
    return *std::find_if(history_.rbegin(), history_.rend(),
                         [&](const auto& entry) { return entry.first <= moment; });
  }

  Dice& dice_;
  State state_;
  std::vector<std::pair<absl::Time, State>> history_;
  std::deque<Change> queue_;
  std::set<std::string> tokens_;
  std::set<InstanceId> removed_;
  int launches_read_ = 0;
  int last_growth_ = 0;
  int size_shown_ = 0;
  std::set<InstanceId> machines_shown_;
  bool failure_shown_ = false;
  bool starved_ = false;
  absl::Time reported_ = absl::InfinitePast();
};

}  // namespace provider
