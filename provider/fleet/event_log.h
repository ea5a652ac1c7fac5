// Writes the groups' events to the log, and keeps the latest as the history. Thread-safe.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "base/mutex.h"
#include "provider/model/event_record.h"

namespace provider {

class EventLog {
 public:
  // Of failures, and as many of the rest, so that a busy morning cannot push out a bad night.
  static constexpr size_t kKept = 1000;

  // Gives the name of a machine's Node, or nothing.
  using NodeNamer = std::function<std::string(const InstanceId&)>;

  explicit EventLog(NodeNamer node_of) : node_of_(std::move(node_of)) {}

  // `is_news` is false for a call to OCI that ended as the last of its kind did.
  void Add(const GroupId& pool, const std::string& pool_name, const Event& event, bool is_news,
           absl::Time wall_now);
  // Those after that serial number, oldest first.
  std::vector<EventRecord> History(int64_t after = 0) const;

 private:
  const NodeNamer node_of_;
  mutable base::Mutex mutex_;
  int64_t serial_ ABSL_GUARDED_BY(mutex_) = 0;
  std::deque<EventRecord> failures_ ABSL_GUARDED_BY(mutex_);
  std::deque<EventRecord> others_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace provider
