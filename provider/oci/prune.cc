#include "provider/oci/prune.h"

#include <algorithm>

#include "provider/config/families.h"

namespace provider {

absl::Status DeleteIfEmpty(const PoolId& id, bool confirmed, const ocisdk::Client& client,
                           const ocisdk::CallOptions& options) {
  ASSIGN_OR_RETURN(const auto reply, client.node_pools.Get(id, options));
  const ocisdk::NodePool& pool = reply.value;
  const auto exists = [](const ocisdk::Node& node) { return node.state != "DELETED"; };
  if (pool.size != 0 || std::ranges::any_of(pool.nodes, exists))
    return absl::FailedPreconditionError("it still has machines");
  if (pool.state == "CREATING" || pool.state == "UPDATING")
    return absl::FailedPreconditionError("OKE is working on it");
  // A growth that OKE has queued may show nowhere else.
  ASSIGN_OR_RETURN(const auto requests,
                   client.oke_work_requests.List(pool.compartment, id, options));
  if (std::ranges::count(requests, "ACCEPTED", &ocisdk::WorkRequest::status) > 0)
    return absl::FailedPreconditionError("OKE is working on it");
  if (reply.info.etag.empty())
    return absl::FailedPreconditionError("OCI sent no etag to guard the deletion");
  return confirmed ? client.node_pools.Delete(id, reply.info.etag, options).status()
                   : absl::OkStatus();
}

bool IsPrunable(const PoolSummary& pool, const Settings& settings) {
  std::set<PoolId> named = NamedPools(settings);
  for (const PoolRule& rule : settings.rules) named.insert(rule.id);
  for (const MoveBackSpec& spec : settings.move_back) {
    for (const std::string& name : spec.pools) named.emplace(name);
  }
  return !pool.gone && pool.size == 0 && !named.contains(pool.id) &&
         pool.tags.contains(kMemberTag) && pool.tags.contains(kCopyTag);
}

absl::StatusOr<std::vector<Pruned>> Prune(const PruneRequest& request, const Settings& settings,
                                          const std::vector<PoolSummary>& ours,
                                          const std::set<PoolId>& current,
                                          const ocisdk::Client& client, const base::Clock& clock) {
  const auto options = [&] { return ocisdk::CallOptions{clock.Now() + absl::Minutes(1)}; };
  std::map<ocisdk::CompartmentId, std::set<ocisdk::ClusterId>> places;
  for (const PoolSummary& pool : ours) {
    if (!pool.cluster.empty()) places[pool.compartment].insert(pool.cluster);
  }
  std::vector<Pruned> pruned;
  for (const auto& [compartment, clusters] : places) {
    ASSIGN_OR_RETURN(const auto listing, client.node_pools.List(compartment, options()));
    for (const ocisdk::NodePool& listed : listing) {
      PoolSummary pool = Summarize(listed);
      if (!IsPrunable(pool, settings) || !clusters.contains(pool.cluster) ||
          (current.contains(pool.id) && !request.all))
        continue;
      pruned.push_back({std::move(pool)});
    }
  }
  for (Pruned& one : pruned)
    one.status = DeleteIfEmpty(one.pool.id, request.confirmed, client, options());
  return pruned;
}

}  // namespace provider
