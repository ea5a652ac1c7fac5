#include "provider/fleet/event_publisher.h"

#include <glog/logging.h>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "base/utc.h"

namespace provider {
namespace {

// With the pause, at most ten a second.
constexpr size_t kEventsPerTurn = 10;
constexpr absl::Duration kPauseBetweenEvents = absl::Seconds(1);
constexpr absl::Duration kPauseAfterFailedEvent = absl::Seconds(30);

}  // namespace

EventPublisher::EventPublisher(KubeAccess access, const base::Environment& environment,
                               http::Transport& transport, const EventLog& events,
                               std::function<bool()> in_use, const base::Clock& clock)
    : access_(std::move(access)),
      pod_{environment.Get("POD_NAMESPACE"), environment.Get("POD_NAME")},
      pod_uid_(environment.Get("POD_UID")),
      transport_(transport),
      events_(events),
      in_use_(std::move(in_use)),
      clock_(clock) {
  LOG_IF(WARNING, pod_.name.empty() || pod_.in_namespace.empty())
      << "POD_NAME or POD_NAMESPACE is not set, so only events that name a Node are recorded";
}

void EventPublisher::RunTurn() {
  absl::Duration pause = kPauseBetweenEvents;
  size_t sent = 0;
  for (const EventRecord& record : events_.History(published_)) {
    if (!in_use_()) {
      published_ = record.serial;
      continue;
    }
    const absl::Status status = Publish(record);
    LOG_IF(WARNING, !status.ok() && !failing_) << "cannot record an Event: " << status.message();
    failing_ = !status.ok();
    // An outage passes, and so does throttling. Anything else it would refuse again.
    if (!absl::IsUnavailable(status) && !absl::IsDeadlineExceeded(status) &&
        !absl::IsResourceExhausted(status))
      published_ = record.serial;
    if (failing_) pause = kPauseAfterFailedEvent;
    if (failing_ || ++sent == kEventsPerTurn) break;
  }
  due_ = clock_.Now() + pause;
}

absl::Status EventPublisher::Publish(const EventRecord& record) const {
  using base::JsonText;
  const bool on_node = !record.node.empty();
  if (!on_node && (pod_.name.empty() || pod_.in_namespace.empty())) return absl::OkStatus();
  // As the kubelet does it, and `kubectl describe node` expects: in default, with the name as uid.
  const ObjectName object = on_node ? ObjectName{"default", record.node} : pod_;
  const JsonText involved =
      JsonText::SparseObject({{"apiVersion", "v1"},
                              {"kind", on_node ? "Node" : "Pod"},
                              {"namespace", on_node ? JsonText() : object.in_namespace},
                              {"name", object.name},
                              {"uid", on_node ? object.name : pod_uid_}});
  const std::string subject = record.pool_name.empty() ? record.pool.str() : record.pool_name;
  const std::string time = base::FormatUtc(record.time);
  return access_.Create(
      transport_, http::Target("/api/v1/namespaces").Segment(object.in_namespace).Segment("events"),
      JsonText::Object(
          {{"metadata", JsonText::Object({{"generateName", "oci-autoscaler-"}})},
           {"involvedObject", involved},
           {"reason", record.kind},
           {"message", base::Printable(absl::StrCat("pool ", subject, ": ", record.message), 1000)},
           {"type", record.severity == base::Severity::kInfo ? "Normal" : "Warning"},
           {"source", JsonText::Object({{"component", "oci-autoscaler-provider"}})},
           {"firstTimestamp", time},
           {"lastTimestamp", time},
           {"count", 1}}));
}

}  // namespace provider
