#include "provider/monitoring/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include "absl/strings/str_cat.h"

namespace provider {
namespace {

using Dimensions = std::vector<prometheus::ClientMetric::Label>;

constexpr char kPrefix[] = "oci_autoscaler_";

// The samples of one scrape. Built afresh, so that a pool that leaves takes its series with it.
class Samples {
 public:
  // A name that ends in _total is a counter's.
  void Add(const std::string& name, const char* help, double value, Dimensions labels = {}) {
    prometheus::MetricFamily& family = families_[name];
    family.name = kPrefix + name;
    family.help = help;
    family.type =
        name.ends_with("_total") ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge;
    prometheus::ClientMetric& sample = family.metric.emplace_back();
    sample.label = std::move(labels);
    sample.counter.value = sample.gauge.value = value;
  }

  void MoveTo(std::vector<prometheus::MetricFamily>& out) {
    for (auto& [name, family] : families_) out.push_back(std::move(family));
  }

 private:
  std::map<std::string, prometheus::MetricFamily> families_;
};

void AddPool(const PoolStatus& pool, Samples& samples) {
  const auto add = [&](const std::string& name, const char* help, double value,
                       Dimensions labels = {}) {
    labels.insert(labels.begin(), {{"pool", base::Printable(pool.id.str())},
                                   {"name", pool.view ? pool.view->name : ""}});
    samples.Add("pool_" + name, help, value, std::move(labels));
  };
  const bool usable = pool.view && !pool.view->gone;
  add("loaded", "1 if the pool has been read and exists.", usable ? 1 : 0);
  if (!usable) return;

  const Counts& counts = pool.counts;
  add("info", "Always 1.", 1, {{"kind", NameOf(pool.kind)}, {"shape", pool.shape()}});
  add("paused", "1 if the pool is paused.", pool.view->profile->paused ? 1 : 0);
  add("min_size", "The configured minimum.", pool.spec.min);
  add("max_size", "The configured maximum.", pool.spec.max);
  add("target_size", "The size that the autoscaler is told.", pool.view->target);
  for (const auto& [state, count] : {std::pair("booting", counts.booting),
                                     {"running", counts.running},
                                     {"leaving", counts.leaving}}) {
    add("machines", "Machines that exist.", count, {{"state", state}});
  }
  for (const auto& [state, count] :
       {std::pair("waiting", counts.waiting_slots), {"failed", counts.failed_slots}}) {
    add("slots", "Places in the target that have no machine.", count, {{"state", state}});
  }
  for (const auto& [kind, count] : {std::pair("grow", counts.owed_growth),
                                    {"shrink", counts.owed_shrink},
                                    {"delete", static_cast<int>(counts.owed_removals.size())}}) {
    add("owed_requests", "Changes that OCI has yet to accept, in machines.", count,
        {{"change", kind}});
  }
  add("data_age_seconds", "Since OCI last confirmed the pool's state.",
      absl::ToDoubleSeconds(pool.age));
  add("outside_resizes_total", "Changes of size that the provider did not make.",
      pool.events.outside_resizes);
  add("starvations_total", "Times that the pool's launches began to fail.",
      pool.events.starvations);
  add("warnings", "Warnings about the pool's tags and template.",
      static_cast<double>(pool.view->profile->ErrorsAndWarnings().size()));
  add("outdated_machines", "Machines launched before the pool last changed.",
      pool.view->CountOutdated());
  const PoolHealth& health = pool.health;
  add("unready_nodes", "Nodes that are NotReady, and are not just starting.",
      static_cast<double>(health.unready_nodes.size()));
  add("faulty_nodes", "Nodes with fewer devices than the template.",
      static_cast<double>(health.faulty_nodes.size()));
  add("unregistered_machines", "Machines that should have had a Node by now.",
      static_cast<double>(health.unregistered.size()));
  add("retired_nodes", "The pool's size, if its family has retired it.",
      pool.retired ? pool.view->target : 0);
  if (const auto& differences = pool.view->profile->differences) {
    add("template_differences", "Things in which the template is not as the pool's Nodes are.",
        static_cast<double>(differences->size()));
  }
  if (const std::optional<double> cost = pool.hourly_cost())
    add("hourly_cost", "The price of the machines that exist, each at its own shape.", *cost,
        pool.family.empty() ? Dimensions() : Dimensions{{"family", pool.family}});
  for (const auto& [kind, failing] : {std::pair("resize", pool.events.resizes_fail),
                                      {"delete", pool.events.failed_removal.has_value()}}) {
    add("write_failing", "1 if OCI refused or never answered the last such write.", failing ? 1 : 0,
        {{"change", kind}});
  }
  for (const auto& [name, bound] : {std::pair("min", pool.bounds.min), {"max", pool.bounds.max}}) {
    add("bound", "A bound as the autoscaler is told it, with the rule that set it.", bound.value,
        {{"bound", name}, {"reason", NameOf(bound.reason)}});
  }
  add("shortage", "1 while the pool is unlikely to launch.",
      pool.offering.availability.level == Availability::Level::kOpen ? 0 : 1);
  if (const std::optional<Headroom>& room = pool.offering.room.headroom) {
    add("headroom", "Machines that still fit, with the limit that binds.", room->machines,
        {{"kind", room->kind}, {"limit", room->limit}, {"domain", room->domain}});
    add("reachable_size", "The maximum as limits lower it.", pool.ReachableSize());
  }
}

void AddReplacements(const Replacements& replacements, Samples& samples) {
  Replacements::Totals totals = replacements.totals();
  for (const Cause cause : kCauses) {
    std::map<std::string, size_t> nodes = {{"waiting", 0}, {"blocked", 0}, {"under-way", 0}};
    std::set<InstanceId> begun;
    for (const Replacement& one : replacements.under_way()) {
      if (one.proposal().cause != cause || one.stage() == Replacement::Stage::kUndoing) continue;
      nodes["under-way"] += one.remaining().size();
      begun.insert(one.proposal().old.front().machine);
    }
    for (const Proposal& one : replacements.proposals()) {
      if (one.cause == cause && !begun.contains(one.old.front().machine))
        nodes[one.obstacle.empty() ? "waiting" : "blocked"] += one.old.size();
    }
    for (const auto& [state, count] : nodes)
      samples.Add("replacement_nodes", "Nodes that have a reason to be replaced.",
                  static_cast<double>(count), {{"reason", NameOf(cause)}, {"state", state}});
    for (const auto& [outcome, count] :
         {std::pair("done", totals.done[cause]), {"undone", totals.undone[cause]}})
      samples.Add("replacements_total", "Replacements that have ended.", count,
                  {{"reason", NameOf(cause)}, {"outcome", outcome}});
  }
  samples.Add("replacement_hourly_saving",
              "By how much the replacements done since the start lowered the hourly bill.",
              totals.hourly_saving);
}

void AddProcess(const ProcessStatus& status, Samples& samples) {
  const auto stamp = [](absl::Time time) { return static_cast<double>(absl::ToUnixSeconds(time)); };
  samples.Add("build_info", "Always 1.", 1, {{"version", status.version}});
  samples.Add("ready", "1 once the first sync has ended.", status.ready ? 1 : 0);
  samples.Add("config_warnings", "Warnings about discovery, unused settings and unreadable limits.",
              static_cast<double>(status.fleet.warnings.size()));
  samples.Add("config_reload_failing", "1 while the YAML file is refused.",
              status.reload.ok() ? 0 : 1);
  for (const auto& [place, outcome] : status.fleet.listings) {
    samples.Add("listing_failing", "1 while a compartment's pools cannot be listed.",
                outcome && !outcome->ok() ? 1 : 0,
                {{"kind", NameOf(place.first)}, {"compartment", place.second.str()}});
  }
  for (const FamilyStatus& family : status.fleet.families) {
    const Dimensions labels = {{"family", family.name}};
    samples.Add("family_size", "The sum of its members' targets.", family.size, labels);
    samples.Add("family_max_size", "The configured maximum.", family.max, labels);
    samples.Add("family_failing", "1 while its base cannot be read or copied.",
                family.outcome && !family.outcome->ok() ? 1 : 0, labels);
  }
  if (const std::optional<ClusterState>& cluster = status.cluster) {
    for (const auto& [resource, current] :
         {std::pair("nodes", cluster->nodes != nullptr), {"pods", cluster->pods != nullptr}})
      samples.Add("watch_current", "1 while the provider's view of them is up to date.",
                  current ? 1 : 0, {{"resource", resource}});
  }
  if (status.expander) {
    samples.Add("expander_requests_total", "Decisions that the autoscaler asked the expander for.",
                static_cast<double>(status.expander->requests));
    samples.Add("expander_refusals_total",
                "Requests that were too large for the expander, or malformed.",
                static_cast<double>(status.expander->refusals));
    samples.Add("expander_bypassed", "1 if the last growth was chosen without the expander.",
                status.expander->bypassed ? 1 : 0);
  }
  if (status.credential_expiry != absl::InfiniteFuture()) {
    samples.Add("credential_expiry_timestamp_seconds", "When the OCI token expires.",
                stamp(status.credential_expiry));
  }
  for (const auto& [role, expiry] : status.certificate_expiry) {
    samples.Add("certificate_expiry_timestamp_seconds", "When a certificate expires.",
                stamp(expiry), {{"certificate", role}});
  }
}

template <typename Builder>
auto& Register(Builder builder, const char* name, const char* help,
               prometheus::Registry& registry) {
  return builder.Name(absl::StrCat(kPrefix, name)).Help(help).Register(registry);
}

}  // namespace

struct Metrics::Counted {
  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>& requests =
      Register(prometheus::BuildCounter(), "oci_requests_total", "Requests sent to OCI.", registry);
  prometheus::Family<prometheus::Counter>& calls = Register(
      prometheus::BuildCounter(), "rpc_calls_total", "Calls from the autoscaler.", registry);
  prometheus::Family<prometheus::Histogram>& durations =
      Register(prometheus::BuildHistogram(), "rpc_duration_seconds", "Time taken to answer a call.",
               registry);
};

Metrics::Metrics() : counted_(std::make_unique<Counted>()) {}
Metrics::~Metrics() = default;

void Metrics::CountRequest(const ocisdk::RequestReport& request) {
  counted_->requests
      .Add({{"operation", request.operation},
            {"status", request.http_status == 0 ? "none" : absl::StrCat(request.http_status)}})
      .Increment();
}

std::function<void(absl::StatusCode, absl::Duration)> Metrics::RecorderFor(
    const std::string& method) {
  const auto counter = [this, method](absl::StatusCode code) -> prometheus::Counter& {
    return counted_->calls.Add({{"method", method}, {"code", absl::StatusCodeToString(code)}});
  };
  prometheus::Counter& ok = counter(absl::StatusCode::kOk);
  prometheus::Histogram& seconds = counted_->durations.Add(
      {{"method", method}},
      prometheus::Histogram::BucketBoundaries{1e-5, 1e-4, 1e-3, 0.01, 0.1, 0.25, 0.5, 1, 2.5, 5});
  return [counter, &ok, &seconds](absl::StatusCode code, absl::Duration duration) {
    (code == absl::StatusCode::kOk ? ok : counter(code)).Increment();
    seconds.Observe(absl::ToDoubleSeconds(duration));
  };
}

std::string Metrics::Render(const ProcessStatus& status) const {
  Samples samples;
  AddProcess(status, samples);
  AddReplacements(status.fleet.replacements, samples);
  for (const PoolStatus& pool : status.fleet.pools) AddPool(pool, samples);
  std::vector<prometheus::MetricFamily> families = counted_->registry.Collect();
  samples.MoveTo(families);
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace provider
