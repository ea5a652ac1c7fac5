// How long a node group waits for things. Value type.
#pragma once

#include "absl/time/time.h"

namespace provider {

struct Timing {
  // How long OCI's reads may go on contradicting one another. Longer is safer, and slower to
  // believe a machine that vanished or a size that someone set back.
  absl::Duration read_lag = absl::Seconds(20);
  // Between reads of a pool in which nothing is happening.
  absl::Duration idle_poll = absl::Minutes(10);

  // How long a write may stay out of every read before the reads are believed.
  absl::Duration write_lag() const { return 6 * read_lag; }
  // A Node that the autoscaler last asked about at that time is taken to exist.
  static bool NodeIsRecent(absl::Time asked, absl::Time now) {
    return now - asked < absl::Minutes(10);
  }

  // Below the autoscaler's provision time, so that it hears of the failure.
  static constexpr absl::Duration kGrowthOwedFor = absl::Minutes(10);
  // Since the last removal that OCI accepted. Outlasts the boot of a bare-metal machine, during
  // which an instance pool refuses to detach.
  static constexpr absl::Duration kRemovalOwedFor = absl::Minutes(20);
  // OCI itself gives up on a starved pool after 24 hours.
  static constexpr absl::Duration kShrinkOwedFor = absl::Hours(25);
  // A machine whose removal OCI accepted and never carried out shows as running again.
  static constexpr absl::Duration kRemovalTakesAtMost = absl::Minutes(10);
  // A terminated machine's Node may linger, and be deleted a second time.
  static constexpr absl::Duration kGoneRememberedFor = absl::Minutes(15);
  // After a start, by when the autoscaler has asked about every Node.
  static constexpr absl::Duration kFirstLoop = absl::Seconds(30);
  // By how much OCI's clock, as a reply shows it, and its timestamps may disagree.
  static constexpr absl::Duration kClockError = absl::Seconds(1);
};

}  // namespace provider
