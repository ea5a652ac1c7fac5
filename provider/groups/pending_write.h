// A group's one write that is in flight, or in doubt because its reply was lost. Until it is
// settled no other is sent, and so none is applied twice. Not thread-safe.
#pragma once

#include <optional>
#include <string>

#include "provider/groups/timing.h"
#include "provider/model/action.h"
#include "provider/model/outcome.h"

namespace provider {

class PendingWrite {
 public:
  // `run` differs between processes. With `retry_tokens`, OCI recognises a repeated removal.
  PendingWrite(std::string run, bool retry_tokens, const Timing& timing)
      : run_(std::move(run)), retry_tokens_(retry_tokens), timing_(timing) {}

  // Null if there is none.
  const Write* get() const { return write_ ? &*write_ : nullptr; }

  // `instance` is empty for a resize.
  void Begin(const InstanceId& instance, int from, int to);
  enum class Verdict { kApplied, kNotApplied, kInDoubt };
  Verdict OnReply(const Outcome& outcome, absl::Time now);
  Write End();

  // OCI has an update queued, which may be this one, so the doubt lasts afresh.
  void OnStillQueued(absl::Time now);
  // By now it would have shown in reads, had it been applied.
  bool DoubtIsOver(absl::Time now) const { return doubt_until_ && now >= *doubt_until_; }
  // Whether sending it again is safe and may help. Otherwise only reads can settle it.
  bool repeatable() const { return repeatable_; }
  void StopRepeating() { repeatable_ = false; }

 private:
  std::string run_;
  bool retry_tokens_;
  Timing timing_;
  int64_t serial_ = 0;
  std::optional<Write> write_;
  std::optional<absl::Time> doubt_until_;
  bool repeatable_ = true;
};

}  // namespace provider
