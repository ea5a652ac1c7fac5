#include "provider/oci/creation.h"

#include "absl/strings/str_cat.h"
#include "provider/oci/outcome_of.h"

namespace provider {
namespace {

// After a restart there may be a day's worth of used tokens to pass.
constexpr int kTokensAtOnce = 8;

Outcome StillCreating() {
  return {Outcome::Kind::kBusy, absl::UnavailableError("its node pool is being created")};
}

}  // namespace

Outcome NotSent(const absl::Status& why) {
  Outcome outcome = OutcomeOf(why);
  if (outcome.transient() && outcome.kind != Outcome::Kind::kThrottled)
    outcome.kind = Outcome::Kind::kBusy;
  return outcome;
}

Outcome Creation::Advance(CreationCalls& calls) {
  if (work_.empty()) {
    // A token lasts only a day.
    const absl::StatusOr<PoolId> found = calls.Find();
    if (!found.ok()) return NotSent(found.status());
    pool_ = *found;
    if (!pool_.empty()) return {};
  }
  for (int tried = 0; tried < kTokensAtOnce; ++tried) {
    if (const std::optional<Outcome> outcome = TryToken(calls)) return *outcome;
    ++attempt_;
    work_ = {};
  }
  return StillCreating();
}

std::optional<Outcome> Creation::TryToken(CreationCalls& calls) {
  if (work_.empty()) {
    const absl::StatusOr<ocisdk::WorkRequestId> work =
        calls.Create(absl::StrCat(key_, "-", attempt_));
    if (OutcomeOf(work.status()).code == "InvalidatedRetryToken") return std::nullopt;
    if (!work.ok()) return NotSent(work.status());
    work_ = *work;
  }
  const absl::StatusOr<CreationProgress> progress = calls.Follow(work_);
  if (!progress.ok()) {
    // Without the work request, a listing will find the pool.
    work_ = {};
    return StillCreating();
  }
  if (const std::optional<LaunchError>& failure = progress->failure) {
    Outcome refusal{Outcome::Kind::kRefused,
                    absl::FailedPreconditionError(absl::StrCat(
                        "creating its node pool failed: ", failure->code, ": ", failure->message)),
                    failure->code, work_.str()};
    ++attempt_;
    work_ = {};
    return refusal;
  }
  if (progress->over) return std::nullopt;
  pool_ = progress->pool;
  return pool_.empty() ? StillCreating() : Outcome();
}

}  // namespace provider
