#include "provider/monitoring/status_page.h"

#include "ocisdk/http/error.h"

namespace provider {
namespace {

using ocisdk::JsonText;
using ocisdk::Printable;

JsonText TimeJson(absl::Time time) {
  if (time == absl::InfiniteFuture()) return {};
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", time, absl::UTCTimeZone());
}

JsonText ErrorJson(const absl::Status& status) {
  return status.ok() ? JsonText() : Printable(status.message(), 2000);
}

JsonText TroubleJson(const std::optional<Trouble>& trouble) {
  if (!trouble) return {};
  const std::optional<ocisdk::ApiError> reply = ocisdk::GetApiError(trouble->error);
  return JsonText::Object({{"time", TimeJson(trouble->when)},
                           {"lasting", trouble->lasting},
                           {"message", ErrorJson(trouble->error)},
                           {"requestId", reply ? reply->request_id : JsonText()}});
}

JsonText SlotsJson(const GroupView& group) {
  std::vector<JsonText> slots;
  for (const InstanceView& slot : group.instances) {
    if (!PoolOfSlot(slot.id)) continue;
    const JsonText error =
        slot.error
            ? JsonText::Object({{"code", slot.error->code}, {"message", slot.error->message}})
            : JsonText();
    slots.push_back(JsonText::Object({{"id", slot.id}, {"error", error}}));
  }
  return slots;
}

JsonText PoolJson(const PoolStatus& pool) {
  JsonText::Members members = {{"id", Printable(pool.spec.id.str())},
                               {"kind", NameOf(*KindOf(pool.spec.id))},
                               {"loaded", pool.view && !pool.view->gone},
                               {"min", pool.spec.min},
                               {"max", pool.spec.max},
                               {"lastReadError", TroubleJson(pool.read_trouble)},
                               {"lastWriteError", TroubleJson(pool.write_trouble)}};
  if (!pool.view) return JsonText::Object(members);
  const Tally& tally = pool.tally;
  std::vector<std::string> removals;
  removals.reserve(tally.owed_removals.size());
  for (const InstanceId& id : tally.owed_removals) removals.push_back(Printable(id.str()));
  members.insert(members.end(),
                 {{"name", pool.view->name},
                  {"shape", pool.shape()},
                  {"paused", pool.view->profile->paused},
                  {"target", pool.view->target},
                  {"machines", JsonText::Object({{"booting", tally.booting},
                                                 {"running", tally.running},
                                                 {"leaving", tally.leaving}})},
                  {"slots", SlotsJson(*pool.view)},
                  {"owed", JsonText::Object({{"grow", tally.owed_growth},
                                             {"shrink", tally.owed_drops},
                                             {"delete", removals}})},
                  {"dataAgeSeconds", static_cast<int>(absl::ToInt64Seconds(pool.age))},
                  {"warnings", pool.view->profile->warnings}});
  return JsonText::Object(members);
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
  return JsonText::Object({{"version", status.version},
                           {"ready", status.ready},
                           {"configError", ErrorJson(status.reload)},
                           {"warnings", status.fleet.warnings},
                           {"credentialExpiry", TimeJson(status.credential_expiry)},
                           {"certificateExpiry", certificates},
                           {"listings", listings},
                           {"pools", pools}});
}

}  // namespace provider
