// What the monitoring port serves. Thread-safe.
#pragma once

#include "provider/monitoring/http_server.h"
#include "provider/monitoring/metrics.h"

namespace provider {

struct Probes {
  std::function<ProcessStatus()> status;
  // These two take no lock, so that they answer whatever else is stuck.
  std::function<bool()> ready;
  // For how long the slowest part of the process has made no progress.
  std::function<absl::Duration()> stalled_for;
};

// `metrics` must outlive the result.
Pages MonitoringPages(const Metrics& metrics, const Probes& probes);

}  // namespace provider
