#include "ocisdk/values/compute.h"

#include <algorithm>

#include "absl/hash/hash.h"

namespace ocisdk {

std::vector<size_t> HashEntries(const std::map<std::string, std::string>& metadata) {
  std::vector<size_t> hashes;
  hashes.reserve(metadata.size());
  for (const auto& [key, value] : metadata) hashes.push_back(absl::HashOf(key, value));
  std::ranges::sort(hashes);
  return hashes;
}

std::map<std::string, std::string> ReadMetadata(const base::Json& json) {
  std::map<std::string, std::string> metadata = json["metadata"].StringMap();
  for (const auto& [key, value] : json["extendedMetadata"].Members()) {
    if (value.is_string()) metadata.emplace(key, value.String());
  }
  return metadata;
}

ShapeConfig ReadShapeConfig(const base::Json& json) {
  return {.ocpus = json["ocpus"].Number(),
          .vcpus = json["vcpus"].Count(),
          .memory_gb = json["memoryInGBs"].Number(),
          .nvmes = json["nvmes"].Count(),
          .baseline = json["baselineOcpuUtilization"].Enum()};
}

Placement ReadPlacement(const base::Json& json) {
  return {.availability_domain = json["availabilityDomain"].Required().String(),
          .fault_domains = json["faultDomains"].Strings(),
          .preemptible = json["preemptibleNodeConfig"].present(),
          .reservation = ReservationId(json["capacityReservationId"].String()),
          .constrained = ConstrainsHosts(json)};
}

bool ConstrainsHosts(const base::Json& json) {
  for (const char* key :
       {"dedicatedVmHostId", "hostGroupId", "computeClusterId", "clusterPlacementGroupId"}) {
    if (!json[key].String().empty()) return true;
  }
  return json["placementConstraintDetails"].present();
}

}  // namespace ocisdk
