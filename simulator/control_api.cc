// The routes under /sim, by which a test steers the simulator. README.md describes them.
#include <algorithm>

#include "simulator/rest.h"

namespace sim {
namespace {

Reply GetState(Tenancy& tenancy, const Request& request) {
  constexpr std::array kStates = {"booting", "running", "stopped", "terminating", "terminated"};
  Json pools = Json::object();
  int unnamed_deaths = 0;
  for (auto& [id, resource] : tenancy.pools) {
    resource.pool->Advance(request.now);
    const PoolState& state = resource.pool->state();
    Json machines = Json::array();
    for (const Machine& machine : state.machines) {
      machines.push_back({{"id", machine.id},
                          {"name", machine.name},
                          {"address", machine.address},
                          {"domain", machine.availability_domain},
                          {"state", kStates.at(static_cast<size_t>(machine.state))}});
    }
    const auto failed = [](const WorkRequest& work) { return work.error.has_value(); };
    pools[id] = {{"size", state.size},
                 {"deleted", resource.forced_state == "DELETED"},
                 {"sizeAtDeletion", resource.size_at_deletion},
                 {"made", resource.created == absl::InfinitePast() ? Json() : resource.fields},
                 {"scaling", state.scaling},
                 {"machines", machines},
                 {"failedLaunches", std::ranges::count_if(state.work_requests, failed)}};
    unnamed_deaths += resource.pool->unnamed_deaths();
  }
  return {200,
          {{"pools", pools}, {"requests", tenancy.requests}, {"unnamedDeaths", unnamed_deaths}}};
}

Reply SetFaults(Tenancy& tenancy, const Request& request) {
  std::vector<Fault> faults;
  for (const Json& entry : request.body) {
    RequireOnly(entry, {"operation", "resource", "mode", "status", "code", "message", "delay",
                        "count", "probability", "body", "endless"});
    faults.push_back({.operation = entry.value("operation", ""),
                      .resource = entry.value("resource", ""),
                      .mode = entry.value("mode", "reject"),
                      .error = ErrorFrom(entry, {500, "InternalError", "Injected fault."}),
                      .delay = DurationFrom(entry.value("delay", "0s")),
                      .count = entry.value("count", -1),
                      .probability = entry.value("probability", 1.0),
                      .body = entry.value("body", ""),
                      .endless = entry.value("endless", false)});
    const std::string& mode = faults.back().mode;
    if (mode != "reject" && mode != "lose-reply" && mode != "delay" && mode != "garble") {
      throw std::invalid_argument("unknown mode " + mode);
    }
  }
  tenancy.faults = std::move(faults);
  return {};
}

Reply ChangePool(Tenancy& tenancy, const Request& request) {
  const Json& change = request.body;
  RequireOnly(change, {"size", "launchBudget", "launchError", "giveUp", "retry", "stop", "preempt",
                       "remove", "surge", "state", "fields"});
  PoolResource& resource = FindPool(tenancy, request, request.ids[0].starts_with("ocid1.nodepool"));
  Pool& pool = *resource.pool;
  if (change.contains("launchBudget")) {
    const Json& budget = change["launchBudget"];
    pool.LimitLaunches(budget.is_null() ? std::nullopt : std::optional<int>(budget.get<int>()),
                       ErrorFrom(change.value("launchError", Json::object()), {}));
  }
  if (change.value("giveUp", false)) pool.GiveUp();
  if (change.value("retry", false)) pool.Retry(request.now);
  if (change.contains("size")) pool.Resize(RequestedSize(change["size"]), request.now);
  if (change.contains("stop")) pool.Force(change["stop"], Machine::State::kStopped, request.now);
  if (change.contains("preempt")) {
    pool.Force(change["preempt"], Machine::State::kTerminating, request.now);
  }
  if (change.contains("remove")) pool.Remove(change["remove"], true, request.now);
  if (change.contains("surge")) pool.Surge(change["surge"], request.now);
  resource.forced_state = change.value("state", resource.forced_state);
  if (change.contains("fields")) {
    const auto earlier = std::make_shared<const Json>(resource.fields);
    for (const Machine& machine : pool.state().machines)
      resource.earlier_fields.try_emplace(machine.id, earlier);
    resource.fields.merge_patch(change["fields"]);
    pool.Touch();
  }
  pool.Advance(request.now);
  return {};
}

}  // namespace

std::vector<Route> ControlRoutes() {
  const auto extend = [](Tenancy& tenancy, const Request& request) {
    Extend(tenancy, request.body, request.now);
    return Reply{};
  };
  const auto settings = [](Tenancy& tenancy, const Request& request) {
    ApplySettings(tenancy, request.body);
    return Reply{};
  };
  const auto rotate = [](Tenancy& tenancy, const Request& request) {
    tenancy.identity.WriteCredentials(tenancy.credentials_folder, tenancy.region, request.now);
    return Reply{};
  };
  return {{"POST", "/sim/rotate", "", rotate},    {"GET", "/sim/state", "", GetState},
          {"POST", "/sim/tenancy", "", extend},   {"POST", "/sim/settings", "", settings},
          {"POST", "/sim/faults", "", SetFaults}, {"POST", "/sim/pools/([^/]+)", "", ChangePool}};
}

}  // namespace sim
