#include "ocisdk/services/instance_pools.h"

#include "absl/strings/str_cat.h"

namespace ocisdk {
namespace {

// Far more than there are shapes to fall back on.
constexpr size_t kMaxOverrides = 1000;

Target InstancePools() { return Target("/20160918/instancePools"); }

InstancePool ReadInstancePool(const Json& json) {
  InstancePool pool{
      .id = PoolId(json["id"].Required().Word()),
      .compartment = CompartmentId(json["compartmentId"].Required().Word()),
      .configuration = InstanceConfigurationId(json["instanceConfigurationId"].Required().Word()),
      .name = json["displayName"].String(),
      .state = json["lifecycleState"].Required().String(),
      .size = json["size"].Required().Count().value_or(0),
      .tags = ReadTags(json),
      .of_clusters = json["poolType"].String() == "GMC"};
  for (const Json& statement : json["overridePolicy"]["overrideStatements"].Items()) {
    for (const Json& option : statement["overrideOptions"].Items()) {
      if (pool.overrides.size() == kMaxOverrides) break;
      const Json size = option["override"]["shapeConfigDetails"];
      pool.overrides.push_back(
          {option["override"]["shape"].String(),
           size.present() ? std::optional(ReadShapeConfig(size)) : std::nullopt});
    }
  }
  for (const Json& placement : json["placementConfigurations"].Items()) {
    pool.placements.push_back(ReadPlacement(placement));
  }
  return pool;
}

PoolMember ReadMember(const Json& json) {
  return {.id = InstanceId(json["id"].Required().Word()),
          .name = json["displayName"].String(),
          .state = json["state"].String(),
          .availability_domain = json["availabilityDomain"].String(),
          .fault_domain = json["faultDomain"].String(),
          .created = json["timeCreated"].Time()};
}

LaunchDetails ReadLaunchDetails(const Json& json) {
  LaunchDetails details{
      .shape = json["shape"].String(),
      .shape_config = ReadShapeConfig(json["shapeConfig"]),
      .multithreading = json["platformConfig"]["isSymmetricMultiThreadingEnabled"].Bool(),
      .percentage_of_cores = json["platformConfig"]["percentageOfCoresEnabled"].Count(),
      .boot_volume_gb = json["sourceDetails"]["bootVolumeSizeInGBs"].Count(),
      .preemptible = json["preemptibleInstanceConfig"].present(),
      .reserved = !json["capacityReservationId"].String().empty(),
      .metadata = json["metadata"].StringMap()};
  for (const auto& [key, value] : json["extendedMetadata"].Members()) {
    if (value.is_string()) details.metadata.emplace(key, value.String());
  }
  return details;
}

InstanceConfiguration ReadConfiguration(const Json& json) {
  const Json details = json["instanceDetails"];
  InstanceConfiguration configuration;
  for (const Json& option : details["options"].Items()) {
    configuration.options.push_back(ReadLaunchDetails(option["launchDetails"]));
  }
  if (configuration.options.empty()) {
    configuration.options.push_back(ReadLaunchDetails(details["launchDetails"]));
  }
  return configuration;
}

}  // namespace

absl::StatusOr<Reply<InstancePool>> InstancePoolClient::Get(const PoolId& pool,
                                                            const CallOptions& options) const {
  return connection_.Fetch(
      {"GetInstancePool", pool.str(), {"GET", origin_, InstancePools().Segment(pool.str()).str()}},
      options, ReadInstancePool);
}

absl::StatusOr<std::vector<InstancePool>> InstancePoolClient::List(
    const CompartmentId& compartment, const CallOptions& options) const {
  const Target target = InstancePools().Query("compartmentId", compartment.str());
  return connection_.List({"ListInstancePools", compartment.str(), {"GET", origin_, target.str()}},
                          options, ReadInstancePool);
}

absl::StatusOr<std::vector<PoolMember>> InstancePoolClient::ListMembers(
    const PoolId& pool, const CompartmentId& compartment, const CallOptions& options) const {
  // Oldest first, so that a launch during paging lands on a page that is yet to be read.
  const Target target = InstancePools()
                            .Segment(pool.str())
                            .Segment("instances")
                            .Query("compartmentId", compartment.str())
                            .Query("sortBy", "TIMECREATED")
                            .Query("sortOrder", "ASC");
  return connection_.List({"ListInstancePoolInstances", pool.str(), {"GET", origin_, target.str()}},
                          options, ReadMember);
}

absl::StatusOr<InstanceConfiguration> InstancePoolClient::GetConfiguration(
    const InstanceConfigurationId& id, const CallOptions& options) const {
  const Target target = Target("/20160918/instanceConfigurations").Segment(id.str());
  ASSIGN_OR_RETURN(
      Reply<InstanceConfiguration> reply,
      connection_.Fetch({"GetInstanceConfiguration", id.str(), {"GET", origin_, target.str()}},
                        options, ReadConfiguration));
  return std::move(reply.value);
}

absl::StatusOr<ReplyInfo> InstancePoolClient::Resize(const PoolId& pool, int size,
                                                     const std::string& if_match,
                                                     const std::string& retry_token,
                                                     const CallOptions& options) const {
  return connection_.Send({"UpdateInstancePool",
                           pool.str(),
                           {"PUT",
                            origin_,
                            InstancePools().Segment(pool.str()).str(),
                            {{"if-match", if_match}, {"opc-retry-token", retry_token}},
                            absl::StrCat(R"({"size":)", size, "}")}},
                          options);
}

absl::StatusOr<ReplyInfo> InstancePoolClient::DetachAndTerminate(const PoolId& pool,
                                                                 const InstanceId& instance,
                                                                 const std::string& retry_token,
                                                                 const CallOptions& options) const {
  const Target target =
      InstancePools().Segment(pool.str()).Segment("actions").Segment("detachInstance");
  const std::string body = absl::StrCat(R"({"instanceId":)", JsonQuote(instance.str()),
                                        R"(,"isDecrementSize":true,"isAutoTerminate":true})");
  return connection_.Send(
      {"DetachInstancePoolInstance",
       instance.str(),
       {"POST", origin_, target.str(), {{"opc-retry-token", retry_token}}, body}},
      options);
}

}  // namespace ocisdk
