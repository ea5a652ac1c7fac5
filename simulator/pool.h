// The life of one simulated pool of either kind: launches, boots, shrinks and terminations.
// Time is passed in. Not thread-safe.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"

namespace sim {

// How OCI behaves. The booleans are readings of what Oracle does not document.
struct Behaviour {
  absl::Duration launch_time = absl::Milliseconds(50);
  absl::Duration boot_time = absl::Milliseconds(500);
  absl::Duration terminate_time = absl::Milliseconds(500);
  // How long a removal keeps the pool busy.
  absl::Duration removal_busy_time = absl::ZeroDuration();
  // How long reads go on showing a pool as it was before a write.
  absl::Duration read_lag = absl::ZeroDuration();
  // How late a pool's machine list shows a launch or a termination, whatever else reads show.
  absl::Duration list_lag = absl::ZeroDuration();
  // How late a launch shows in the usage of limits and reservations.
  absl::Duration usage_lag = absl::ZeroDuration();
  bool resize_while_scaling = true;
  // False breaks an assumption of the provider's, for the acceptance trial to find.
  bool shrink_takes_slots_first = true;
  bool removal_rotates_etag = true;
  // OKE lists a failed launch as a node without an id, beside the work request.
  bool list_failed_nodes = true;
};

struct Error {
  int status = 500;
  std::string code = "InternalError";
  std::string message = "Out of host capacity.";
};

struct Machine {
  enum class State { kBooting, kRunning, kStopped, kTerminating, kTerminated };
  std::string id;
  std::string name;
  std::string availability_domain;
  std::string address;
  absl::Time created;
  State state = State::kBooting;
  // When the state last changed.
  absl::Time since;

  bool live() const { return state != State::kTerminating && state != State::kTerminated; }
};

struct WorkRequest {
  enum class Kind { kLaunch, kRemoval };
  std::string id;
  Kind kind = Kind::kLaunch;
  std::string status = "IN_PROGRESS";
  absl::Time accepted;
  std::optional<absl::Time> finished;
  std::optional<Error> error;
  absl::Time error_time;
};

// What a read can see of a pool.
struct PoolState {
  int size = 0;
  int version = 1;
  bool scaling = false;
  // Launches are failing.
  std::optional<Error> failure;
  std::vector<Machine> machines;
  std::vector<WorkRequest> work_requests;

  int CountLive() const;
  std::string etag() const;
};

class Pool {
 public:
  // Starts with one running machine, two days old, for each name.
  Pool(std::string name, std::vector<std::string> availability_domains,
       const std::vector<std::string>& machine_names, const Behaviour& behaviour, absl::Time now);

  void Advance(absl::Time now);
  const PoolState& state() const { return state_; }
  const PoolState& Visible(absl::Time now) const;
  std::vector<Machine> ListMachines(absl::Time now) const;

  // Both return a work request's id. A shrink takes unfilled places first, then the oldest
  // machine of the fullest availability domain.
  std::string Resize(int size, absl::Time now);
  std::string Remove(const std::string& instance, bool decrement, absl::Time now);

  // Empty for no limit. Launches beyond the budget fail with `error`.
  void LimitLaunches(std::optional<int> budget, Error error);
  // The launch that is failing ends. A retry begins another, which takes the launch time.
  void GiveUp();
  void Retry(absl::Time now);
  // Is asked before each launch, with its availability domain. An error fails the launch.
  using Gate = std::function<std::optional<Error>(const std::string&)>;
  void SetGate(Gate gate) { gate_ = std::move(gate); }
  bool HasCapacity() const { return launch_budget_ != 0; }
  // What OCI or a person does to a machine.
  void Force(const std::string& instance, Machine::State state, absl::Time now);
  // Adds machines beyond the size, as OKE's node cycling does. Zero ends the cycle.
  void Surge(int machines, absl::Time now);
  bool cycling() const { return surge_ > 0; }
  void Touch() { ++state_.version; }

  const Machine* Find(const std::string& instance) const;
  // Machines that a shrink terminated.
  int unnamed_deaths() const { return unnamed_deaths_; }

 private:
  void Launch(const std::string& name, absl::Time now);
  const std::string& NextDomain() const;
  void LaunchMissing(absl::Time now);
  void TerminateOldest(absl::Time now);
  WorkRequest& Begin(WorkRequest::Kind kind, absl::Time now);
  void FinishWorkRequests(const char* status, absl::Time now);
  void RememberForLag(absl::Time now);

  const std::string name_;
  const std::vector<std::string> availability_domains_;
  const Behaviour& behaviour_;
  PoolState state_;
  std::deque<std::pair<absl::Time, PoolState>> before_writes_;
  std::optional<int> launch_budget_;
  Error launch_error_;
  Gate gate_ = [](const std::string&) { return std::optional<Error>(); };
  absl::Time launch_at_ = absl::InfinitePast();
  absl::Time busy_until_ = absl::InfinitePast();
  int surge_ = 0;
  int unnamed_deaths_ = 0;
};

}  // namespace sim
