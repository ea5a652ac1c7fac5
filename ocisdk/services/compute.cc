#include "ocisdk/services/compute.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace ocisdk {
namespace {

Shape ReadShape(const Json& json) {
  return {.name = json["shape"].Required().String(),
          .flexible = json["isFlexible"].Bool().value_or(json["ocpuOptions"].present()),
          .ocpus = json["ocpus"].Number(),
          .memory_gb = json["memoryInGBs"].Number(),
          .default_memory_gb_per_ocpu = json["memoryOptions"]["defaultPerOcpuInGBs"].Number(),
          .default_multithreading =
              json["platformConfigOptions"]["symmetricMultiThreadingOptions"]["isDefaultEnabled"]
                  .Bool(),
          .processor = json["processorDescription"].String(),
          .gpus = json["gpus"].Count().value_or(0),
          .gpu_description = json["gpuDescription"].String(),
          .local_disks_gb = json["localDisksTotalSizeInGBs"].Number().value_or(0),
          .max_vnics = json["maxVnicAttachments"].Count(),
          .vnics_per_ocpu = json["maxVnicAttachmentOptions"]["defaultPerOcpu"].Number(),
          .max_vnics_when_flexible = json["maxVnicAttachmentOptions"]["max"].Count()};
}

std::vector<std::string> ReadAvailabilities(const Json& json) {
  std::vector<std::string> statuses;
  for (const Json& entry : json["shapeAvailabilities"].Required().Items()) {
    statuses.push_back(entry["availabilityStatus"].String());
  }
  return statuses;
}

std::string AvailabilityQuery(const std::string& shape, const ShapeConfig& config,
                              const std::string& fault_domain) {
  std::vector<std::string> sizes;
  if (config.ocpus) sizes.push_back(absl::StrCat(R"("ocpus":)", *config.ocpus));
  if (config.memory_gb) sizes.push_back(absl::StrCat(R"("memoryInGBs":)", *config.memory_gb));
  if (config.nvmes) sizes.push_back(absl::StrCat(R"("nvmes":)", *config.nvmes));
  if (!config.baseline.empty()) {
    sizes.push_back(absl::StrCat(R"("baselineOcpuUtilization":)", JsonQuote(config.baseline)));
  }
  std::string query = absl::StrCat(R"({"instanceShape":)", JsonQuote(shape));
  if (!fault_domain.empty()) absl::StrAppend(&query, R"(,"faultDomain":)", JsonQuote(fault_domain));
  if (!sizes.empty()) {
    absl::StrAppend(&query, R"(,"instanceShapeConfig":{)", absl::StrJoin(sizes, ","), "}");
  }
  return query + "}";
}

}  // namespace

ShapeConfig ReadShapeConfig(const Json& json) {
  return {.ocpus = json["ocpus"].Number(),
          .vcpus = json["vcpus"].Count(),
          .memory_gb = json["memoryInGBs"].Number(),
          .nvmes = json["nvmes"].Count(),
          .baseline = json["baselineOcpuUtilization"].String()};
}

Placement ReadPlacement(const Json& json) {
  return {.availability_domain = json["availabilityDomain"].Required().String(),
          .fault_domains = json["faultDomains"].Strings(),
          .preemptible = json["preemptibleNodeConfig"].present(),
          .reserved = !json["capacityReservationId"].String().empty()};
}

absl::StatusOr<std::vector<Shape>> ComputeClient::ListShapes(const CompartmentId& compartment,
                                                             const CallOptions& options) const {
  const Target target = Target("/20160918/shapes").Query("compartmentId", compartment.str());
  return connection_.List({"ListShapes", compartment.str(), {"GET", origin_, target.str()}},
                          options, ReadShape);
}

absl::StatusOr<std::vector<std::string>> ComputeClient::ReportCapacity(
    const std::string& shape, const ShapeConfig& config, const Placement& placement,
    const CallOptions& options) const {
  ASSIGN_OR_RETURN(const CompartmentId tenancy, connection_.Tenancy(options.deadline));
  std::vector<std::string> queries;
  queries.reserve(placement.fault_domains.size());
  for (const std::string& fault_domain : placement.fault_domains) {
    queries.push_back(AvailabilityQuery(shape, config, fault_domain));
  }
  if (queries.empty()) queries.push_back(AvailabilityQuery(shape, config, ""));
  const std::string body =
      absl::StrCat(R"({"compartmentId":)", JsonQuote(tenancy.str()), R"(,"availabilityDomain":)",
                   JsonQuote(placement.availability_domain), R"(,"shapeAvailabilities":[)",
                   absl::StrJoin(queries, ","), "]}");
  ASSIGN_OR_RETURN(
      Reply<std::vector<std::string>> reply,
      connection_.Fetch({"CreateComputeCapacityReport",
                         shape,
                         {"POST", origin_, "/20160918/computeCapacityReports", {}, body}},
                        options, ReadAvailabilities));
  return std::move(reply.value);
}

}  // namespace ocisdk
