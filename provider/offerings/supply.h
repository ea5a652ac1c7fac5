// Whether OCI is likely to have hosts for a pool, going by launches that failed lately and by
// capacity reports. Time is passed in. Not thread-safe.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "provider/offerings/demand.h"

namespace provider {

// What one capacity report is about.
struct ReportSubject {
  std::string shape;
  double ocpus = 0;
  double memory_gb = 0;
  std::string domain;
  std::vector<std::string> fault_domains;

  auto operator<=>(const ReportSubject&) const = default;
};

// Empty where reports do not apply: they cover only the shared on-demand hosts.
std::optional<ReportSubject> SubjectOf(const LaunchSpec& launch_spec,
                                       const ocisdk::Placement& placement);

struct Availability {
  // Best first. OCI spreads a pool over its placements, so one that is short spoils a part.
  enum class Level { kOpen, kPartlyShort, kShort };

  Level level = Level::kOpen;
  // Empty if it is open.
  std::string why;
  // When any of its placements last was short, however long ago.
  absl::Time last_short = absl::InfinitePast();
};

class Supply {
 public:
  // Twice the autoscaler's first back-off, which covers only the pool that failed.
  static constexpr absl::Duration kShortageLasts = absl::Minutes(10);
  static constexpr absl::Duration kReportBelievedFor = absl::Minutes(5);

  // Takes in the pool's last shortage, and keeps it even if the pool then changes or leaves.
  void Observe(const GroupView& group);
  void RecordReport(const ReportSubject& subject, bool has_room, absl::Time now);

  Availability AvailabilityOf(const GroupView& group, absl::Time now) const;

 private:
  // The shape, the domain, the capacity type, and for a quota its compartment.
  using Kind = std::tuple<std::string, std::string, std::string, ocisdk::CompartmentId>;

  // False if the error names none of the pool's limits.
  bool NoteUsedUpLimits(const GroupView& group, const Shortage& shortage);
  // The last time that a limit had no room for such a machine, and its name.
  std::pair<absl::Time, std::string> LastRefusal(const GroupView& group,
                                                 const ocisdk::Placement& placement) const;
  absl::Time LastFailure(const GroupView& group, const ocisdk::Placement& placement) const;

  Availability LevelOf(const GroupView& group, absl::Time now) const;
  absl::Time LastShort(const GroupView& group, absl::Time now) const;
  bool IsReportedShort(const LaunchSpec& launch_spec, const ocisdk::Placement& placement,
                       absl::Time now) const;
  std::string WhyShort(const GroupView& group, const ocisdk::Placement& placement,
                       absl::Time now) const;

  // When each was last seen.
  std::map<Kind, absl::Time> shortages_;
  // By the amount that was refused. An account has a compartment only for a quota.
  std::map<LimitAccount, std::map<double, absl::Time>> refusals_;
  // By family.
  std::map<std::string, absl::Time> refused_creations_;
  std::map<ReportSubject, absl::Time> negative_reports_;
};

}  // namespace provider
