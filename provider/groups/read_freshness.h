// Whether the last read is recent enough for a write to rest on. Not thread-safe.
#pragma once

#include <optional>
#include <utility>

#include "provider/model/action.h"

namespace provider {

class ReadFreshness {
 public:
  struct Read {
    ReadFor purpose = ReadFor::kPoll;
    absl::Time began = absl::InfinitePast();
    absl::Time ended = absl::InfinitePast();
  };

  ReadAction Begin(ReadFor purpose, absl::Time now) {
    current_ = {purpose, now};
    return {purpose};
  }
  ReadFor purpose() const { return current_.purpose; }
  void OnSuccess(bool with_machines, absl::Time now) {
    current_.ended = now;
    if (with_machines) of_machines_ = current_;
    if (IsForResize(purpose())) for_resize_ = current_;
  }

  // A size is sent only on the heels of the read that it came from, so this gives each read once.
  std::optional<Read> TakeForResize(absl::Time now) {
    const Read read = std::exchange(for_resize_, {});
    return now - read.ended <= absl::Milliseconds(500) ? std::optional(read) : std::nullopt;
  }
  // A removal computes no size, so one read serves a run of them, if it began after they were
  // asked.
  bool ServesRemoval(absl::Time asked, absl::Time now) const {
    return of_machines_.began >= asked && now - of_machines_.ended <= absl::Seconds(5);
  }
  // The next removal needs a new read.
  void ForgetMachines() { of_machines_ = {}; }

 private:
  Read current_;
  Read for_resize_;
  Read of_machines_;
};

}  // namespace provider
