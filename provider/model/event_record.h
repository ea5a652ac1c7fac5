// An event in the words that users read, in the log, the history and Kubernetes' Events. Value type
// and pure functions.
#pragma once

#include <cstdint>
#include <string>

#include "base/json_text.h"
#include "provider/model/event.h"
#include "provider/model/group_id.h"

namespace provider {

// What does not apply, or is not known, is empty.
struct EventRecord {
  // Such as "MachineRemoved". Empty for what is only logged.
  std::string kind;
  // Empty for what is not even worth a line.
  std::string message;
  InstanceId machine;
  std::string request_id;
  // Why a machine was removed, or OCI's code for a failure.
  std::string reason;

  base::Severity severity = base::Severity::kInfo;
  // On the wall clock.
  absl::Time time;
  GroupId pool;
  std::string pool_name;
  std::string node;
  // Its place in the history, from 1.
  int64_t serial = 0;
};

// Fills in what the event itself says. A failure that is no news is left out, unless `verbose`.
EventRecord RecordOf(const Event& event, bool is_news, bool verbose);
// All that identifies it, without its time, severity and message.
base::JsonText::Members FieldsOf(const EventRecord& record);

}  // namespace provider
