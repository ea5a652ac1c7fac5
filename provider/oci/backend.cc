#include "provider/oci/backend.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "provider/oci/instance_pool_backend.h"
#include "provider/oci/node_pool_backend.h"

namespace provider {
namespace {

template <typename Pool>
absl::StatusOr<std::vector<PoolSummary>> SummarizeAll(
    const absl::StatusOr<std::vector<Pool>>& pools) {
  if (!pools.ok()) return pools.status();
  std::vector<PoolSummary> summaries;
  for (const Pool& pool : *pools) summaries.push_back(Summarize(pool));
  return summaries;
}

class OciCloud final : public Cloud {
 public:
  OciCloud(const ocisdk::Client& client, const ocisdk::Processors& processors,
           const base::Clock& clock)
      : client_(client),
        getters_{{std::bind_front(&ocisdk::ComputeClient::ListShapes, &client.compute), processors,
                  clock},
                 {client.compute, clock},
                 {client.compute, clock}} {}

  std::unique_ptr<PoolBackend> Open(const PoolId& id) override {
    return KindOf(id) == PoolKind::kNodePool ? MakeNodePoolBackend(id, client_, getters_)
                                             : MakeInstancePoolBackend(id, client_, getters_);
  }

  absl::StatusOr<std::vector<PoolSummary>> List(PoolKind kind,
                                                const ocisdk::CompartmentId& compartment,
                                                const ocisdk::CallOptions& options) override {
    return kind == PoolKind::kNodePool
               ? SummarizeAll(client_.node_pools.List(compartment, options))
               : SummarizeAll(client_.instance_pools.List(compartment, options));
  }

  absl::StatusOr<std::vector<std::string>> AddressesOf(
      const ocisdk::CompartmentId& compartment, const InstanceId& instance,
      const ocisdk::CallOptions& options) override {
    return client_.network.AddressesOf(compartment, instance, options);
  }

  bool IsListingInstances(const ocisdk::CompartmentId& compartment) const override {
    return getters_.instances.IsListing(compartment);
  }

  absl::StatusOr<bool> HasRoom(const PoolDescription& pool,
                               const ocisdk::CallOptions& options) override {
    ocisdk::ShapeConfig size;
    if (pool.shape.flexible) {
      size = pool.shape_config;
      size.ocpus = pool.shape.ocpus;
      size.memory_gb = pool.shape.memory_gb;
    }
    for (const ocisdk::Placement& placement : pool.placements) {
      if (!UsesSharedOnDemandHosts(placement)) return true;
      ASSIGN_OR_RETURN(const std::vector<std::string> statuses,
                       client_.compute.ReportCapacity(pool.shape.name, size, placement, options));
      const bool full = !statuses.empty() && std::ranges::all_of(statuses, [](const auto& status) {
        return status == "OUT_OF_HOST_CAPACITY" || status == "HARDWARE_NOT_SUPPORTED";
      });
      if (!full) return true;
    }
    return pool.placements.empty();
  }

 private:
  const ocisdk::Client& client_;
  Getters getters_;
};

}  // namespace

absl::Status CheckPlausible(const PoolId& asked, const PoolReading& reading) {
  if (!absl::EqualsIgnoreCase(reading.summary.id.str(), asked.str())) {
    return absl::DataLossError(absl::StrCat("OCI's reply is about ", reading.summary.id.str()));
  }
  if (reading.observation.size <= kLargestPool) return absl::OkStatus();
  return absl::DataLossError(
      absl::StrCat("OCI's reply gives a size of ", reading.observation.size));
}

std::unique_ptr<Cloud> MakeCloud(const ocisdk::Client& client, const ocisdk::Processors& processors,
                                 const base::Clock& clock) {
  return std::make_unique<OciCloud>(client, processors, clock);
}

}  // namespace provider
