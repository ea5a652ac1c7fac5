#include "provider/monitoring/pages.h"

#include "provider/monitoring/status_page.h"

namespace provider {
namespace {

// In a large fleet's outage every thread may spend a read's and a write's time limit on one turn.
constexpr absl::Duration kStuckAfter = absl::Minutes(3);

}  // namespace

Pages MonitoringPages(const Metrics& metrics, const Probes& probes) {
  const auto health = [probes](bool /*local*/) {
    return probes.stalled_for() < kStuckAfter ? Page{200, "ok\n"} : Page{503, "stuck\n"};
  };
  const auto readiness = [probes](bool /*local*/) {
    return probes.ready() ? Page{200, "ok\n"}
                          : Page{503, "the pools have not been read from OCI yet; see /status\n"};
  };
  const auto scrape = [probes, &metrics](bool /*local*/) {
    return Page{200, metrics.Render(probes.status()), "text/plain; version=0.0.4; charset=utf-8"};
  };
  const auto status = [probes](bool local) {
    if (!local)
      return Page{
          403,
          "the status is served only within the pod; use kubectl exec or kubectl port-forward\n"};
    return Page{200, StatusJson(probes.status()).str() + "\n", "application/json"};
  };
  return {{"/healthz", health}, {"/readyz", readiness}, {"/metrics", scrape}, {"/status", status}};
}

}  // namespace provider
