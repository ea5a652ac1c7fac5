#include "provider/offerings/supply.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace provider {
namespace {

// Each reservation has hosts of its own.
auto KindOfLaunch(const LaunchSpec& launch_spec, const ocisdk::Placement& placement,
                  const ocisdk::CompartmentId& compartment) {
  return std::tuple(launch_spec.shape.name, placement.availability_domain,
                    CapacityTypeOf(placement) + placement.reservation.str(), compartment);
}

// Of several domains, only one that the error names.
bool IsAbout(const LaunchError& error, const ocisdk::Placement& placement,
             const LaunchSpec& launch_spec) {
  const std::string zone = ZoneOf(placement.availability_domain);
  return ZonesOf(launch_spec.placements).size() == 1 ||
         absl::EqualsIgnoreCase(ZoneOf(error.availability_domain), zone) ||
         absl::StrContains(absl::AsciiStrToLower(error.message), absl::AsciiStrToLower(zone));
}

// The limits' definitions may not be readable, but their names say which cover the region.
LimitAccount AccountOf(const std::string& limit, const ocisdk::Placement& placement,
                       const ocisdk::CompartmentId& compartment) {
  return {limit, absl::StrContains(limit, "-regional-") ? "" : placement.availability_domain,
          compartment};
}

}  // namespace

std::optional<ReportSubject> SubjectOf(const LaunchSpec& launch_spec,
                                       const ocisdk::Placement& placement) {
  if (!UsesSharedOnDemandHosts(placement)) return std::nullopt;
  return ReportSubject{launch_spec.shape.name, launch_spec.shape.ocpus, launch_spec.shape.memory_gb,
                       placement.availability_domain, placement.fault_domains};
}

bool Supply::NoteUsedUpLimits(const GroupView& group, const Shortage& shortage) {
  const auto& [time, profile, error, of_creation] = shortage;
  if (!error.IsOverLimitOrQuota() || !profile->launch_spec) return false;
  const LaunchSpec& launch_spec = *profile->launch_spec;
  bool named = false;
  for (const std::string& limit : launch_spec.shape.quota_names) {
    const std::optional<double> use = UseOf(limit, launch_spec);
    if (!use || !absl::StrContains(error.message, limit)) continue;
    named = true;
    for (const ocisdk::Placement& placement : launch_spec.placements) {
      const LimitAccount account = AccountOf(
          limit, placement, error.IsOverQuota() ? group.compartment : ocisdk::CompartmentId());
      if (!account.domain.empty() && !IsAbout(error, placement, launch_spec)) continue;
      absl::Time& last = refusals_[account].try_emplace(*use, time).first->second;
      last = std::max(last, time);
    }
  }
  return named;
}

std::pair<absl::Time, std::string> Supply::LastRefusal(const GroupView& group,
                                                       const ocisdk::Placement& placement) const {
  const LaunchSpec& launch_spec = *group.profile->launch_spec;
  std::pair<absl::Time, std::string> last(absl::InfinitePast(), "");
  if (refusals_.empty() || !UsesLimits(placement, launch_spec)) return last;
  for (const std::string& limit : launch_spec.shape.quota_names) {
    for (const ocisdk::CompartmentId& compartment : {ocisdk::CompartmentId(), group.compartment}) {
      const auto found = refusals_.find(AccountOf(limit, placement, compartment));
      if (found == refusals_.end()) continue;
      for (const auto& [amount, time] : found->second) {
        if (UseOf(limit, launch_spec) >= amount && time > last.first) last = {time, limit};
      }
    }
  }
  return last;
}

void Supply::Observe(const GroupView& group) {
  if (!group.shortage || !group.shortage->profile->launch_spec ||
      NoteUsedUpLimits(group, *group.shortage))
    return;
  if (group.shortage->of_creation) {
    absl::Time& last =
        refused_creations_.try_emplace(group.family, group.shortage->time).first->second;
    last = std::max(last, group.shortage->time);
    return;
  }
  const LaunchSpec& launch_spec = *group.shortage->profile->launch_spec;
  const LaunchError& error = group.shortage->error;
  for (const ocisdk::Placement& placement : launch_spec.placements) {
    // Hosts of a pool's own say nothing of other pools'.
    if (placement.constrained || !IsAbout(error, placement, launch_spec)) continue;
    const Kind kind = KindOfLaunch(
        launch_spec, placement, error.IsOverQuota() ? group.compartment : ocisdk::CompartmentId());
    absl::Time& last = shortages_.try_emplace(kind, absl::InfinitePast()).first->second;
    last = std::max(last, group.shortage->time);
  }
}

void Supply::RecordReport(const ReportSubject& subject, bool has_room, absl::Time now) {
  negative_reports_.erase(subject);
  if (!has_room) negative_reports_[subject] = now;
}

absl::Time Supply::LastFailure(const GroupView& group, const ocisdk::Placement& placement) const {
  absl::Time last = absl::InfinitePast();
  for (const ocisdk::CompartmentId& compartment : {ocisdk::CompartmentId(), group.compartment}) {
    const auto failed =
        shortages_.find(KindOfLaunch(*group.profile->launch_spec, placement, compartment));
    if (!placement.constrained && failed != shortages_.end()) last = std::max(last, failed->second);
  }
  return last;
}

std::string Supply::WhyShort(const GroupView& group, const ocisdk::Placement& placement,
                             absl::Time now) const {
  const LaunchSpec& launch_spec = *group.profile->launch_spec;
  const auto what = [&] {
    return base::Printable(absl::StrCat(CapacityTypeOf(placement), " ", launch_spec.shape.name,
                                        " in ", ZoneOf(placement.availability_domain)));
  };
  if (const auto [time, limit] = LastRefusal(group, placement); now - time < kShortageLasts)
    return base::Printable(limit) + " lately had no room";
  if (const auto refused = refused_creations_.find(group.family);
      refused != refused_creations_.end() && group.pool.empty() &&
      now - refused->second < kShortageLasts)
    return "OCI lately refused to create a node pool";
  if (now - LastFailure(group, placement) < kShortageLasts)
    return what() + " lately failed to launch";
  return IsReportedShort(launch_spec, placement, now) ? "OCI reports no " + what() : "";
}

bool Supply::IsReportedShort(const LaunchSpec& launch_spec, const ocisdk::Placement& placement,
                             absl::Time now) const {
  const std::optional<ReportSubject> subject = SubjectOf(launch_spec, placement);
  const auto report = subject ? negative_reports_.find(*subject) : negative_reports_.end();
  return report != negative_reports_.end() && now - report->second < kReportBelievedFor;
}

absl::Time Supply::LastShort(const GroupView& group, absl::Time now) const {
  absl::Time last = group.shortage ? group.shortage->time : absl::InfinitePast();
  const std::optional<LaunchSpec>& launch_spec = group.profile->launch_spec;
  if (!launch_spec) return last;
  for (const ocisdk::Placement& placement : launch_spec->placements) {
    if (IsReportedShort(*launch_spec, placement, now)) return now;
    last = std::max({last, LastFailure(group, placement), LastRefusal(group, placement).first});
  }
  return last;
}

Availability Supply::AvailabilityOf(const GroupView& group, absl::Time now) const {
  Availability availability = LevelOf(group, now);
  availability.last_short = LastShort(group, now);
  return availability;
}

Availability Supply::LevelOf(const GroupView& group, absl::Time now) const {
  const std::optional<LaunchSpec>& launch_spec = group.profile->launch_spec;
  Availability availability;
  if (launch_spec) {
    bool all = true;
    for (const ocisdk::Placement& placement : launch_spec->placements) {
      std::string why = WhyShort(group, placement, now);
      all &= !why.empty();
      if (!why.empty()) availability = {Availability::Level::kPartlyShort, std::move(why)};
    }
    if (all && !availability.why.empty()) return {Availability::Level::kShort, availability.why};
  }
  if (group.shortage && now - group.shortage->time < kShortageLasts &&
      group.shortage->profile->launch_spec == launch_spec) {
    return {Availability::Level::kShort, "its launches lately failed"};
  }
  return availability;
}

}  // namespace provider
