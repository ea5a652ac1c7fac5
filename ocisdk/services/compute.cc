#include "ocisdk/services/compute.h"

#include <algorithm>

#include "base/json_text.h"

namespace ocisdk {
namespace {

Shape ReadShape(const base::Json& json) {
  const base::Json memory = json["memoryOptions"];
  return {.name = json["shape"].Required().String(),
          .flexible = json["isFlexible"].Bool().value_or(json["ocpuOptions"].present()),
          .ocpus = json["ocpus"].Number(),
          .memory_gb = json["memoryInGBs"].Number(),
          .default_memory_gb_per_ocpu = memory["defaultPerOcpuInGBs"].Number(),
          .default_multithreading =
              json["platformConfigOptions"]["symmetricMultiThreadingOptions"]["isDefaultEnabled"]
                  .Bool(),
          .processor = json["processorDescription"].String(),
          .gpus = json["gpus"].Count().value_or(0),
          .gpu_description = json["gpuDescription"].String(),
          .local_disks_gb = json["localDisksTotalSizeInGBs"].Number().value_or(0),
          .max_vnics = json["maxVnicAttachments"].Count(),
          .vnics_per_ocpu = json["maxVnicAttachmentOptions"]["defaultPerOcpu"].Number(),
          .max_vnics_when_flexible = json["maxVnicAttachmentOptions"]["max"].Count(),
          .quota_names = json["quotaNames"].Strings(),
          .ocpu_range = {json["ocpuOptions"]["min"].Number(), json["ocpuOptions"]["max"].Number()},
          .gb_range = {memory["minInGBs"].Number(), memory["maxInGBs"].Number()},
          .gb_per_ocpu_range = {memory["minPerOcpuInGBs"].Number(),
                                memory["maxPerOcpuInGBs"].Number()}};
}

Image ReadImage(const base::Json& json) {
  return {json["displayName"].String(), json["operatingSystem"].String(),
          json["operatingSystemVersion"].String()};
}

Instance ReadInstance(const base::Json& json) {
  return {.id = InstanceId(json["id"].Required().Word()),
          .shape = json["shape"].String(),
          .ocpus = json["shapeConfig"]["ocpus"].Number(),
          .memory_gb = json["shapeConfig"]["memoryInGBs"].Number(),
          .baseline = json["shapeConfig"]["baselineOcpuUtilization"].Enum(),
          .preemptible = json["preemptibleInstanceConfig"].present(),
          .image = ImageId(json["sourceDetails"]["imageId"].Word()),
          .boot_volume_gb = json["sourceDetails"]["bootVolumeSizeInGBs"].Count(),
          .metadata = HashEntries(ReadMetadata(json))};
}

Reservation ReadReservation(const base::Json& json) {
  Reservation reservation{.state = json["lifecycleState"].Required().Enum(),
                          .is_default = json["isDefaultReservation"].Bool().value_or(false)};
  for (const base::Json& entry : json["instanceReservationConfigs"].Items()) {
    reservation.entries.push_back(
        {.shape = entry["instanceShape"].Required().String(),
         .size = ReadShapeConfig(entry["instanceShapeConfig"]),
         .fault_domain = entry["faultDomain"].String(),
         .reserved = entry["reservedCount"].Required().Count().value_or(0),
         .used = entry["usedCount"].Required().Count().value_or(0)});
  }
  return reservation;
}

// The OCID is empty unless it is a default one.
std::pair<std::string, ReservationId> ReadDefaultReservation(const base::Json& json) {
  const bool in_use = json["isDefaultReservation"].Bool().value_or(false) &&
                      !json["lifecycleState"].Enum().starts_with("DELET");
  return {json["availabilityDomain"].String(), ReservationId(in_use ? json["id"].Word() : "")};
}

std::vector<std::string> ReadAvailabilities(const base::Json& json) {
  std::vector<std::string> statuses;
  for (const base::Json& entry : json["shapeAvailabilities"].Required().Items()) {
    statuses.push_back(entry["availabilityStatus"].Enum());
  }
  return statuses;
}

base::JsonText AvailabilityQuery(const std::string& shape, const ShapeConfig& config,
                                 const std::string& fault_domain) {
  using base::JsonText;
  const JsonText size = JsonText::SparseObject(
      {{"ocpus", config.ocpus},
       {"memoryInGBs", config.memory_gb},
       {"nvmes", config.nvmes},
       {"baselineOcpuUtilization", config.baseline.empty() ? JsonText() : config.baseline}});
  return JsonText::SparseObject({{"instanceShape", shape},
                                 {"faultDomain", fault_domain.empty() ? JsonText() : fault_domain},
                                 {"instanceShapeConfig", size.str() == "{}" ? JsonText() : size}});
}

}  // namespace

absl::StatusOr<std::vector<Shape>> ComputeClient::ListShapes(const CompartmentId& compartment,
                                                             const CallOptions& options) const {
  return ListShapesIn(compartment, "", options);
}

absl::StatusOr<std::vector<Shape>> ComputeClient::ListShapesIn(
    const CompartmentId& compartment, const std::string& availability_domain,
    const CallOptions& options) const {
  http::Target target = http::Target("/20160918/shapes").Query("compartmentId", compartment.str());
  if (!availability_domain.empty()) target.Query("availabilityDomain", availability_domain);
  return connection_.List({"ListShapes", compartment.str(), {"GET", origin_, target.str()}},
                          options, ReadShape);
}

absl::StatusOr<Image> ComputeClient::GetImage(const ImageId& image,
                                              const CallOptions& options) const {
  const http::Target target = http::Target("/20160918/images").Segment(image.str());
  ASSIGN_OR_RETURN(Reply<Image> reply,
                   connection_.Fetch({"GetImage", image.str(), {"GET", origin_, target.str()}},
                                     options, ReadImage));
  return std::move(reply.value);
}

absl::Status ComputeClient::ListInstances(const CompartmentId& compartment,
                                          const CallOptions& options,
                                          const std::function<void(Instance)>& visit) const {
  const http::Target target =
      http::Target("/20160918/instances").Query("compartmentId", compartment.str());
  return connection_.ForEachItem(
      {"ListInstances", compartment.str(), {"GET", origin_, target.str()}}, options, std::nullopt,
      [&](const base::Json& json) { visit(ReadInstance(json)); });
}

absl::StatusOr<Reservation> ComputeClient::GetReservation(const ReservationId& reservation,
                                                          const CallOptions& options) const {
  const http::Target target =
      http::Target("/20160918/computeCapacityReservations").Segment(reservation.str());
  ASSIGN_OR_RETURN(Reply<Reservation> reply, connection_.Fetch({"GetComputeCapacityReservation",
                                                                reservation.str(),
                                                                {"GET", origin_, target.str()}},
                                                               options, ReadReservation));
  return std::move(reply.value);
}

absl::StatusOr<std::map<std::string, ReservationId>> ComputeClient::ListDefaultReservations(
    const CallOptions& options) const {
  // Only the root compartment can have them.
  ASSIGN_OR_RETURN(const CompartmentId tenancy, connection_.Tenancy(options.deadline));
  const http::Target target =
      http::Target("/20160918/computeCapacityReservations").Query("compartmentId", tenancy.str());
  ASSIGN_OR_RETURN(auto listed, connection_.List({"ListComputeCapacityReservations",
                                                  tenancy.str(),
                                                  {"GET", origin_, target.str()}},
                                                 options, ReadDefaultReservation));
  std::erase_if(listed, [](const auto& entry) { return entry.second.empty(); });
  return std::map(listed.begin(), listed.end());
}

absl::StatusOr<std::vector<std::string>> ComputeClient::ReportCapacity(
    const std::string& shape, const ShapeConfig& config, const Placement& placement,
    const CallOptions& options) const {
  ASSIGN_OR_RETURN(const CompartmentId tenancy, connection_.Tenancy(options.deadline));
  std::vector<base::JsonText> queries;
  queries.reserve(placement.fault_domains.size());
  for (const std::string& fault_domain : placement.fault_domains) {
    queries.push_back(AvailabilityQuery(shape, config, fault_domain));
  }
  if (queries.empty()) queries.push_back(AvailabilityQuery(shape, config, ""));
  const std::string body =
      base::JsonText::Object({{"compartmentId", tenancy.str()},
                              {"availabilityDomain", placement.availability_domain},
                              {"shapeAvailabilities", queries}})
          .str();
  ASSIGN_OR_RETURN(
      Reply<std::vector<std::string>> reply,
      connection_.Fetch({"CreateComputeCapacityReport",
                         shape,
                         {"POST", origin_, "/20160918/computeCapacityReports", {}, body}},
                        options, ReadAvailabilities));
  return std::move(reply.value);
}

}  // namespace ocisdk
