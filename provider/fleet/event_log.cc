#include "provider/fleet/event_log.h"

#include <glog/logging.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/log_fields.h"

namespace provider {
namespace {

google::LogSeverity ToGlog(base::Severity severity) {
  return severity == base::Severity::kInfo      ? google::GLOG_INFO
         : severity == base::Severity::kWarning ? google::GLOG_WARNING
                                                : google::GLOG_ERROR;
}

void Log(const EventRecord& record) {
  std::string names;
  if (!record.pool_name.empty()) absl::StrAppend(&names, " [pool ", record.pool_name, "]");
  if (!record.node.empty()) absl::StrAppend(&names, " [Node ", record.node, "]");
  if (record.message.find(record.request_id) == std::string::npos)
    absl::StrAppend(&names, " [request ", record.request_id, "]");
  const base::LogFields fields(FieldsOf(record));
  LOG_AT_LEVEL(ToGlog(record.severity)) << record.pool << ": " << record.message << names;
}

}  // namespace

void EventLog::Add(const GroupId& pool, const std::string& pool_name, const Event& event,
                   bool is_news, absl::Time wall_now) {
  EventRecord record = RecordOf(event, is_news, VLOG_IS_ON(1));
  if (record.message.empty()) return;
  record.time = wall_now;
  record.pool = pool;
  record.pool_name = pool_name;
  if (!record.machine.empty()) record.node = node_of_(record.machine);
  Log(record);
  if (record.kind.empty()) return;

  const base::MutexLock lock(mutex_);
  record.serial = ++serial_;
  std::deque<EventRecord>& kept = record.severity == base::Severity::kInfo ? others_ : failures_;
  if (kept.size() == kKept) kept.pop_front();
  kept.push_back(std::move(record));
}

std::vector<EventRecord> EventLog::History(int64_t after) const {
  const auto later = [&](const std::deque<EventRecord>& kept) {
    return std::ranges::subrange(std::ranges::upper_bound(kept, after, {}, &EventRecord::serial),
                                 kept.end());
  };
  std::vector<EventRecord> history;
  const base::MutexLock lock(mutex_);
  std::ranges::merge(later(failures_), later(others_), std::back_inserter(history), {},
                     &EventRecord::serial, &EventRecord::serial);
  return history;
}

}  // namespace provider
