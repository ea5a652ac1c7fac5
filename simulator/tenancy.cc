#include "simulator/tenancy.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <stdexcept>

#include "simulator/capacity.h"

namespace sim {
namespace {

Json FromYaml(const YAML::Node& node) {
  Json json;
  if (node.IsSequence()) {
    json = Json::array();
    for (const YAML::Node& item : node) json.push_back(FromYaml(item));
  } else if (node.IsMap()) {
    json = Json::object();
    for (const auto& entry : node) json[entry.first.Scalar()] = FromYaml(entry.second);
  } else if (node.IsScalar()) {
    // The tag "!" marks a quoted scalar.
    if (node.Tag() != "!") json = Json::parse(node.Scalar(), nullptr, false);
    if (!json.is_number() && !json.is_boolean()) json = node.Scalar();
  }
  return json;
}

}  // namespace

PoolResource& AddPool(Tenancy& tenancy, Json fields, bool is_node_pool, absl::Time now) {
  const Json placement = {
      {"availabilityDomain", "Uocm:US-ASHBURN-AD-1"},
      {is_node_pool ? "subnetId" : "primarySubnetId", "ocid1.subnet.oc1.iad.sim"}};
  Json& placements = is_node_pool ? fields["nodeConfigDetails"]["placementConfigs"]
                                  : fields["placementConfigurations"];
  if (placements.empty()) placements = Json::array({placement});
  std::vector<std::string> domains;
  for (const Json& entry : placements) domains.push_back(entry.at("availabilityDomain"));

  auto machines = fields.value("machineNames", std::vector<std::string>());
  machines.resize(std::max(machines.size(), fields.value("size", size_t{0})));
  fields.erase("machineNames");
  fields.erase("size");
  const std::string cluster_network = fields.value("clusterNetworkId", "");
  fields.erase("clusterNetworkId");
  fields.emplace("compartmentId", tenancy.compartment);
  fields.emplace("freeformTags", Json::object());
  fields.emplace("definedTags", Json::object());
  if (is_node_pool) fields.emplace("clusterId", "ocid1.cluster.oc1.iad.sim");
  // Pools may share a name, and their machines do not.
  std::string name = fields.at(is_node_pool ? "name" : "displayName");
  const auto namesakes = std::ranges::count_if(tenancy.pools, [&](const auto& other) {
    return is_node_pool && other.second.fields.value("name", "") == name;
  });
  if (namesakes > 0) name += "-" + std::to_string(namesakes + 1);
  auto pool = std::make_unique<Pool>(name, domains, machines, tenancy.behaviour, now);
  const std::string id = fields.at("id");
  PoolResource& resource = tenancy.pools[id];
  resource = {is_node_pool, std::move(fields), std::move(pool), "", cluster_network};
  resource.pool->SetGate([&tenancy, &resource](const std::string& domain) {
    return RefusalOfLaunch(tenancy, resource, domain);
  });
  return resource;
}

Json ReadYamlFile(const std::string& path) { return FromYaml(YAML::LoadFile(path)); }

absl::Duration DurationFrom(const Json& value) {
  absl::Duration duration;
  if (!value.is_string() || !absl::ParseDuration(value.get<std::string>(), &duration)) {
    throw std::invalid_argument(value.dump() + " is not a duration such as \"250ms\"");
  }
  return duration;
}

Error ErrorFrom(const Json& fields, const Error& defaults) {
  return {fields.value("status", defaults.status), fields.value("code", defaults.code),
          fields.value("message", defaults.message)};
}

void RequireOnly(const Json& object, const std::set<std::string>& keys) {
  for (const auto& entry : object.items()) {
    if (!keys.contains(entry.key())) throw std::invalid_argument("unknown key " + entry.key());
  }
}

void ApplySettings(Tenancy& tenancy, const Json& settings) {
  Behaviour& behaviour = tenancy.behaviour;
  const std::map<std::string, absl::Duration*> durations = {
      {"latency", &tenancy.latency},
      {"creationTime", &tenancy.creation_time},
      {"clockSkew", &tenancy.clock_skew},
      {"tokenLifetime", &tenancy.identity.token_lifetime},
      {"launchTime", &behaviour.launch_time},
      {"bootTime", &behaviour.boot_time},
      {"terminateTime", &behaviour.terminate_time},
      {"removalBusyTime", &behaviour.removal_busy_time},
      {"listLag", &behaviour.list_lag},
      {"usageLag", &behaviour.usage_lag},
      {"readLag", &behaviour.read_lag}};
  const std::map<std::string, bool*> switches = {
      {"resizeWhileScaling", &behaviour.resize_while_scaling},
      {"shrinkTakesSlotsFirst", &behaviour.shrink_takes_slots_first},
      {"removalRotatesEtag", &behaviour.removal_rotates_etag},
      {"listFailedNodes", &behaviour.list_failed_nodes}};
  for (const auto& entry : settings.items()) {
    if (durations.contains(entry.key())) {
      *durations.at(entry.key()) = DurationFrom(entry.value());
    } else if (switches.contains(entry.key())) {
      *switches.at(entry.key()) = entry.value();
    } else if (entry.key() == "creationError") {
      tenancy.creation_error =
          entry.value().is_null() ? std::nullopt : std::optional(ErrorFrom(entry.value(), {}));
    } else if (entry.key() == "pageSize") {
      tenancy.page_size = static_cast<size_t>(std::max(1, entry.value().get<int>()));
    } else {
      throw std::invalid_argument("unknown setting " + entry.key());
    }
  }
}

void Extend(Tenancy& tenancy, const Json& document, absl::Time now) {
  RequireOnly(document,
              {"region", "settings", "shapes", "images", "instanceConfigurations", "instancePools",
               "nodePools", "limits", "reservations", "shortages", "subnets"});
  tenancy.region = document.value("region", tenancy.region);
  ApplySettings(tenancy, document.value("settings", Json::object()));
  for (const Json& shape : document.value("shapes", Json::array())) tenancy.shapes.push_back(shape);
  for (const Json& image : document.value("images", Json::array())) {
    tenancy.images[image.at("id")] = image;
  }
  for (const Json& configuration : document.value("instanceConfigurations", Json::array())) {
    tenancy.configurations[configuration.at("id")] = configuration;
  }
  for (const Json& subnet : document.value("subnets", Json::array()))
    tenancy.subnets[subnet.at("id")] = subnet;
  for (const Json& limit : document.value("limits", Json::array())) {
    RequireOnly(limit, {"name", "counts", "value", "scopeType", "domains", "quotas",
                        "isResourceAvailabilitySupported"});
    tenancy.limits[limit.at("name")] = limit;
  }
  for (const Json& reservation : document.value("reservations", Json::array())) {
    tenancy.reservations[reservation.at("id")] = reservation;
  }
  tenancy.shortages = document.value("shortages", tenancy.shortages);
  for (const Json& pool : document.value("instancePools", Json::array())) {
    AddPool(tenancy, pool, false, now);
  }
  for (const Json& pool : document.value("nodePools", Json::array())) {
    AddPool(tenancy, pool, true, now);
  }
}

}  // namespace sim
