#include "provider/monitoring/status_page.h"

#include "base/utc.h"
#include "provider/fleet/silence_watch.h"
#include "provider/monitoring/replacement_json.h"

namespace provider {
namespace {

using base::JsonText;
using base::Printable;

JsonText TimeJson(absl::Time time) {
  if (time == absl::InfiniteFuture()) return {};
  return base::FormatUtc(time);
}

JsonText ErrorJson(const absl::Status& status) {
  return status.ok() ? JsonText() : Printable(status.message(), 2000);
}

JsonText FailureJson(const std::optional<LastFailure>& failure) {
  if (!failure) return {};
  const std::string& request_id = failure->outcome.request_id;
  return JsonText::Object({{"time", TimeJson(failure->when)},
                           {"lasting", failure->lasting},
                           {"message", ErrorJson(failure->outcome.status)},
                           {"requestId", request_id.empty() ? JsonText() : request_id}});
}

JsonText SlotsJson(const GroupView& group) {
  std::vector<JsonText> slots;
  for (const Slot& slot : group.slots) {
    const JsonText error =
        slot.error
            ? JsonText::Object({{"code", slot.error->code}, {"message", slot.error->message}})
            : JsonText();
    slots.push_back(JsonText::Object({{"id", slot.id}, {"error", error}}));
  }
  return slots;
}

JsonText BoundJson(const Bound& bound) {
  return JsonText::Object({{"value", bound.value}, {"reason", NameOf(bound.reason)}});
}

JsonText ClusterJson(const std::optional<ClusterState>& cluster) {
  if (!cluster) return {};
  const auto count = [](const auto& objects, const auto& counts) {
    return objects ? JsonText(static_cast<int>(std::ranges::count_if(*objects, counts)))
                   : JsonText();
  };
  const auto any = [](const auto&) { return true; };
  return JsonText::Object(
      {{"nodes", count(cluster->nodes, any)},
       {"pods", count(cluster->pods, any)},
       {"pendingPods", count(cluster->pods, [](const auto& pod) { return pod->node.empty(); })}});
}

JsonText PoolJson(const PoolStatus& pool) {
  JsonText::Members members = {
      {"id", Printable(pool.id.str())},
      {"kind", NameOf(pool.kind)},
      {"family", pool.family.empty() ? JsonText() : pool.family},
      {"ocid", pool.spec.id.empty() ? JsonText() : Printable(pool.spec.id.str())},
      {"retired", pool.retired},
      {"loaded", pool.view && !pool.view->gone},
      {"min", pool.spec.min},
      {"max", pool.spec.max},
      {"lastReadError", FailureJson(pool.events.read_failure)},
      {"lastWriteError", FailureJson(pool.events.write_failure)}};
  if (!pool.view) return JsonText::Object(members);
  const Counts& counts = pool.counts;
  std::vector<std::string> removals;
  removals.reserve(counts.owed_removals.size());
  for (const InstanceId& id : counts.owed_removals) removals.push_back(Printable(id.str()));
  std::vector<std::string> outdated;
  for (const MachineView& machine : *pool.view->machines) {
    if (!machine.leaving && pool.view->IsOutdated(machine))
      outdated.push_back(Printable(machine.id.str()));
  }
  members.insert(
      members.end(),
      {{"name", pool.view->name},
       {"shape", pool.shape()},
       {"paused", pool.view->profile->paused},
       {"target", pool.view->target},
       {"machines", JsonText::Object({{"booting", counts.booting},
                                      {"running", counts.running},
                                      {"leaving", counts.leaving}})},
       {"slots", SlotsJson(*pool.view)},
       {"owed",
        JsonText::Object(
            {{"grow", counts.owed_growth}, {"shrink", counts.owed_shrink}, {"delete", removals}})},
       {"hourlyCost", pool.hourly_cost()},
       {"bounds", JsonText::Object(
                      {{"min", BoundJson(pool.bounds.min)}, {"max", BoundJson(pool.bounds.max)}})},
       {"headroom", pool.HeadroomJson()},
       {"shortage",
        pool.offering.availability.why.empty() ? JsonText() : pool.offering.availability.why},
       {"problems", pool.health.Describe()},
       {"outdatedMachines", outdated},
       {"templateDifferences", pool.view->profile->differences},
       {"dataAgeSeconds", static_cast<int>(absl::ToInt64Seconds(pool.age))},
       {"warnings", pool.view->profile->ErrorsAndWarnings()}});
  return JsonText::Object(members);
}

JsonText HistoryJson(const std::vector<EventRecord>& history) {
  std::vector<JsonText> entries;
  for (const EventRecord& record : history) {
    JsonText::Members members = FieldsOf(record);
    members.insert(members.begin(),
                   {{"time", TimeJson(record.time)}, {"level", NameOf(record.severity)}});
    members.emplace_back("message", record.message);
    entries.push_back(JsonText::Object(members));
  }
  return entries;
}

JsonText ExpanderJson(const std::optional<ExpanderStatus>& expander) {
  if (!expander) return {};
  std::vector<JsonText> decisions;
  for (const Decision& decision : expander->decisions) {
    std::vector<JsonText> options;
    options.reserve(decision.options.size());
    for (const RankedOption& one : decision.options) {
      options.push_back(JsonText::Object({{"pool", one.option.group.str()},
                                          {"name", one.name},
                                          {"nodes", one.option.nodes},
                                          {"pods", one.option.pods},
                                          {"hourlyCost", one.hourly_cost},
                                          {"chosen", one.chosen()},
                                          {"whyLost", one.chosen() ? JsonText() : one.why_lost}}));
    }
    decisions.push_back(JsonText::Object({{"time", TimeJson(decision.time)},
                                          {"options", options},
                                          {"omittedOptions", decision.omitted}}));
  }
  return JsonText::Object({{"requests", static_cast<double>(expander->requests)},
                           {"bypassed", expander->bypassed},
                           {"decisions", decisions}});
}

JsonText FamiliesJson(const std::vector<FamilyStatus>& families) {
  std::vector<JsonText> entries;
  entries.reserve(families.size());
  for (const FamilyStatus& family : families) {
    const bool failing = family.outcome && !family.outcome->ok();
    entries.push_back(JsonText::Object(
        {{"name", family.name},
         {"base", Printable(family.base.id.str())},
         {"size", family.size},
         {"max", family.max},
         {"error", failing ? Printable(family.outcome->message(), 2000) : JsonText()}}));
  }
  return entries;
}

JsonText AutoscalerJson(absl::Duration silence) {
  const bool heard = silence != absl::InfiniteDuration();
  return JsonText::Object({{"calling", SilenceWatch::IsInUse(silence)},
                           {"secondsSinceLastCall",
                            heard ? static_cast<int>(absl::ToInt64Seconds(silence)) : JsonText()}});
}

}  // namespace

JsonText StatusJson(const ProcessStatus& status) {
  std::vector<JsonText> pools;
  pools.reserve(status.fleet.pools.size());
  for (const PoolStatus& pool : status.fleet.pools) pools.push_back(PoolJson(pool));
  std::vector<JsonText> listings;
  listings.reserve(status.fleet.listings.size());
  for (const auto& [place, outcome] : status.fleet.listings) {
    listings.push_back(
        JsonText::Object({{"kind", NameOf(place.first)},
                          {"compartment", Printable(place.second.str())},
                          {"error", ErrorJson(outcome.value_or(absl::OkStatus()))}}));
  }
  std::map<std::string, JsonText> certificates;
  for (const auto& [role, expiry] : status.certificate_expiry)
    certificates[role] = TimeJson(expiry);
  return JsonText::Object(
      {{"version", status.version},
       {"ready", status.ready},
       {"started", TimeJson(status.started)},
       {"autoscaler", AutoscalerJson(status.silence)},
       {"configError", ErrorJson(status.reload)},
       {"warnings", status.fleet.warnings},
       {"credentialExpiry", TimeJson(status.credential_expiry)},
       {"certificateExpiry", certificates},
       {"cluster", ClusterJson(status.cluster)},
       {"listings", listings},
       {"pools", pools},
       {"families", FamiliesJson(status.fleet.families)},
       {"replacements", ReplacementsJson(status.fleet.replacements, status.fleet.now)},
       {"expander", ExpanderJson(status.expander)},
       {"history", HistoryJson(status.history)}});
}

}  // namespace provider
