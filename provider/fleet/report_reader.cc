#include "provider/fleet/report_reader.h"

#include <algorithm>

namespace provider {
namespace {

// For each subject, a pool that has only that placement.
std::map<ReportSubject, PoolDescription> QueriesFor(const OfferingBook& book) {
  std::map<ReportSubject, PoolDescription> queries;
  for (const auto& pool : book.Pools()) {
    const std::optional<LaunchSpec>& launch_spec = pool->profile->launch_spec;
    if (pool->gone || !launch_spec) continue;
    for (const ocisdk::Placement& placement : launch_spec->placements) {
      const std::optional<ReportSubject> subject = SubjectOf(*launch_spec, placement);
      if (!subject || queries.contains(*subject)) continue;
      queries[*subject] = {.shape = launch_spec->shape,
                           .shape_config = launch_spec->size,
                           .placements = {placement}};
    }
  }
  return queries;
}

}  // namespace

ReportReader::ReportReader(const Settings& settings, Cloud& cloud, OfferingBook& book,
                           const base::Clock& clock)
    : interval_(std::min(absl::Minutes(2), 8 * settings.list_interval)),
      cloud_(cloud),
      book_(book),
      clock_(clock),
      subjects_(interval_) {}

void ReportReader::RunTurn() {
  const std::map<ReportSubject, PoolDescription> queries = QueriesFor(book_);
  std::set<ReportSubject> wanted;
  for (const auto& [subject, pool] : queries) wanted.insert(subject);
  const absl::Time start = clock_.Now();
  absl::Duration pause = absl::Seconds(1);
  for (const ReportSubject& subject : subjects_.Due(wanted, start)) {
    if (clock_.Now() - start > absl::Seconds(30)) break;
    const absl::StatusOr<bool> room =
        cloud_.HasRoom(queries.at(subject), {clock_.Now() + absl::Seconds(10)});
    // The process is stopping.
    if (absl::IsCancelled(room.status())) break;
    subjects_.Done(subject, room.status(), start);
    book_.RecordReport(subject, room.value_or(true));
    // One permission covers them all, and many users will not grant it.
    if (absl::IsNotFound(room.status()) || absl::IsPermissionDenied(room.status())) {
      pause = interval_;
      break;
    }
  }
  const std::string failures = subjects_.Failures();
  book_.Warn("reports", failures.empty() ? ""
                                         : "without capacity reports, the expander learns of a "
                                           "shortage only from a failed launch: " +
                                               failures);
  due_ = clock_.Now() + pause;
}

}  // namespace provider
