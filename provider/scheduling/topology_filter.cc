#include "provider/scheduling/topology_filter.h"

#include <algorithm>
#include <limits>

#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

constexpr int kAnyNumber = std::numeric_limits<int>::max();

bool IsSelectedByAll(const std::vector<AffinityTerm>& terms, const Pod& pod) {
  return std::ranges::all_of(terms, [&](const AffinityTerm& term) {
    return term.pods.Selects(pod.rules->in_namespace, *pod.labels);
  });
}

}  // namespace

TopologyFilter::Bound::Bound(Simulation& cluster, const std::string& topology_key)
    : domains(&cluster.DomainsOf(topology_key)) {}

void TopologyFilter::Bound::Count(Simulation::NodeIndex host) {
  const size_t domain = host == Simulation::kNowhere ? 0 : (*domains)[host];
  if (domain == 0) return;
  if (domain >= counts.size()) counts.resize(domain + 1);
  ++counts[domain];
}

TopologyFilter::TopologyFilter(Simulation& cluster, const Pod& pod) {
  AddAffinities(cluster, pod);
  AddAntiAffinities(cluster, pod);
  for (const SpreadConstraint& spread : pod.rules->spreads) AddSpread(cluster, pod, spread);
}

// Only a pod that all the terms select counts for any of them.
void TopologyFilter::AddAffinities(Simulation& cluster, const Pod& pod) {
  const std::vector<AffinityTerm>& terms = pod.rules->affinity;
  bool any_found = false;
  for (const AffinityTerm& term : terms) {
    Bound& bound = bounds_.emplace_back(cluster, term.topology_key);
    bound.most = kAnyNumber;
    bound.needs_domain = true;
    for (const Simulation::PodIndex other : cluster.PodsSelectedBy(term.pods)) {
      if (terms.size() == 1 || IsSelectedByAll(terms, cluster.pod(other)))
        bound.Count(cluster.HostOf(other));
    }
    any_found |= !bound.counts.empty();
  }
  // The first of some pods that want to be together may go anywhere.
  if (!any_found && IsSelectedByAll(terms, pod)) return;
  for (Bound& bound : bounds_) bound.least = 1;
}

void TopologyFilter::AddAntiAffinities(Simulation& cluster, const Pod& pod) {
  const auto avoid = [&](const std::string& key, const std::vector<Simulation::PodIndex>& others) {
    Bound& bound = bounds_.emplace_back(cluster, key);
    for (const Simulation::PodIndex other : others) bound.Count(cluster.HostOf(other));
  };
  for (const AffinityTerm& term : pod.rules->anti_affinity)
    avoid(term.topology_key, cluster.PodsSelectedBy(term.pods));
  for (const auto& [rules, others] : cluster.repelling()) {
    for (const AffinityTerm& term : rules->anti_affinity) {
      if (term.pods.Selects(pod.rules->in_namespace, *pod.labels)) avoid(term.topology_key, others);
    }
  }
}

void TopologyFilter::AddSpread(Simulation& cluster, const Pod& pod,
                               const SpreadConstraint& spread) {
  const PodRules& rules = *pod.rules;
  std::vector<const std::vector<size_t>*> all_keys;
  all_keys.reserve(rules.spreads.size());
  for (const SpreadConstraint& one : rules.spreads)
    all_keys.push_back(&cluster.DomainsOf(one.topology_key));
  // A node that is being drained is still a domain, unless its taint is honoured.
  const bool tolerates_drain = rules.nodes.Tolerates({{{kDeletionTaint, "NoSchedule"}, ""}});
  const auto is_eligible = [&](Simulation::NodeIndex index) {
    const Simulation::Host& host = cluster.hosts()[index];
    return std::ranges::all_of(all_keys,
                               [&](const auto* domains) { return (*domains)[index] != 0; }) &&
           (!spread.honours_affinity || cluster.IsSelectedBy(rules.nodes, index)) &&
           (!spread.honours_taints ||
            (rules.nodes.Tolerates(host.taints) && (tolerates_drain || !host.drained)));
  };
  Bound& bound = bounds_.emplace_back(cluster, spread.topology_key);
  bound.needs_domain = true;
  // The scheduler counts nothing for an empty selector.
  if (spread.pods.labels && !spread.pods.labels->empty()) {
    for (const Simulation::PodIndex other : cluster.PodsSelectedBy(spread.pods)) {
      const Simulation::NodeIndex host = cluster.HostOf(other);
      if (host != Simulation::kNowhere && !cluster.pod(other).terminating && is_eligible(host))
        bound.Count(host);
    }
  }
  int fewest = kAnyNumber;
  std::set<size_t> domains;
  for (Simulation::NodeIndex host = 0; host < cluster.hosts().size() && fewest > 0; ++host) {
    if (!is_eligible(host)) continue;
    fewest = std::min(fewest, bound.CountIn((*bound.domains)[host]));
    if (std::ssize(domains) < spread.min_domains) domains.insert((*bound.domains)[host]);
  }
  if (domains.empty() || std::ssize(domains) < spread.min_domains) fewest = 0;
  bound.most = fewest + spread.max_skew - (Matches(spread.pods.labels, *pod.labels) ? 1 : 0);
}

bool TopologyFilter::Allows(Simulation::NodeIndex host) const {
  return std::ranges::all_of(bounds_, [&](const Bound& bound) {
    const size_t domain = (*bound.domains)[host];
    if (domain == 0) return !bound.needs_domain;
    return bound.least <= bound.CountIn(domain) && bound.CountIn(domain) <= bound.most;
  });
}

}  // namespace provider
