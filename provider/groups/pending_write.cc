#include "provider/groups/pending_write.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace provider {

void PendingWrite::Begin(const InstanceId& instance, int from, int to) {
  write_ = {instance, from, to, absl::StrCat(run_, "-", ++serial_)};
  repeatable_ = true;
}

PendingWrite::Verdict PendingWrite::OnReply(const Outcome& outcome, absl::Time now) {
  if (outcome.kind == Outcome::Kind::kApplied) return Verdict::kApplied;
  if (outcome.kind == Outcome::Kind::kUnknown) {
    doubt_until_ = now + timing_.write_lag();
    // A resize is guarded by its etag. Nothing says that OKE ignores a second DeleteNode.
    if (write_->removes() && !retry_tokens_) StopRepeating();
  }
  if (!doubt_until_) return Verdict::kNotApplied;
  // The refusal of a repeat says nothing about the first attempt.
  if (outcome.kind == Outcome::Kind::kRefused) StopRepeating();
  return Verdict::kInDoubt;
}

Write PendingWrite::End() {
  doubt_until_.reset();
  return *std::exchange(write_, std::nullopt);
}

void PendingWrite::OnStillQueued(absl::Time now) {
  if (doubt_until_) doubt_until_ = now + timing_.write_lag();
}

}  // namespace provider
