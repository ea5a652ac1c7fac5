#include "provider/model/pod_reader.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "provider/model/kube/pod_requests.h"

namespace provider {
namespace {

using base::Json;

constexpr char kRequired[] = "requiredDuringSchedulingIgnoredDuringExecution";

void AddRequirements(const Json& list, std::vector<Requirement>& requirements) {
  for (const Json& one : list.Items())
    requirements.push_back(
        {one["key"].String(), one["operator"].String(), one["values"].Strings()});
}

// Namespaces' labels are not known, so a selector of them is taken to match all.
std::vector<AffinityTerm> TermsIn(const Json& list, const std::string& own_namespace) {
  std::vector<AffinityTerm> terms;
  for (const Json& term : list.Items()) {
    std::vector<std::string> namespaces = term["namespaces"].Strings();
    if (namespaces.empty()) namespaces = {own_namespace};
    if (term["namespaceSelector"].present()) namespaces.clear();
    terms.push_back({{std::move(namespaces), LabelSelectorIn(term["labelSelector"])},
                     term["topologyKey"].String()});
  }
  return terms;
}

std::vector<SpreadConstraint> SpreadsIn(const Json& pod, const std::string& own_namespace) {
  std::vector<SpreadConstraint> spreads;
  for (const Json& one : pod["spec"]["topologySpreadConstraints"].Items()) {
    if (one["whenUnsatisfiable"].String() == "ScheduleAnyway") continue;
    LabelSelector selector = LabelSelectorIn(one["labelSelector"]);
    for (const std::string& key : one["matchLabelKeys"].Strings()) {
      if (const Json value = pod["metadata"]["labels"][key]; selector && value.present())
        selector->push_back({key, "In", {value.String()}});
    }
    spreads.push_back({{{own_namespace}, std::move(selector)},
                       one["topologyKey"].String(),
                       one["maxSkew"].Count().value_or(1),
                       one["minDomains"].Count().value_or(1),
                       one["nodeAffinityPolicy"].String() != "Ignore",
                       one["nodeTaintsPolicy"].String() == "Honor"});
  }
  return spreads;
}

std::vector<HostPort> HostPortsIn(const Json& spec) {
  std::vector<Json> running = spec["containers"].Items();
  for (const Json& init : spec["initContainers"].Items()) {
    if (init["restartPolicy"].String() == "Always") running.push_back(init);
  }
  const bool host_network = spec["hostNetwork"].Bool().value_or(false);
  std::vector<HostPort> ports;
  for (const Json& container : running) {
    for (const Json& one : container["ports"].Items()) {
      const int port = one[host_network ? "containerPort" : "hostPort"].Count().value_or(0);
      const std::string address = one["hostIP"].String();
      if (port > 0)
        ports.push_back({port, one["protocol"].String(), address == "0.0.0.0" ? "" : address});
    }
  }
  return ports;
}

std::string UncheckedIn(const Json& spec) {
  if (const std::string scheduler = spec["schedulerName"].String();
      !scheduler.empty() && scheduler != "default-scheduler")
    return "the scheduler " + scheduler;
  if (!spec["resourceClaims"].Items().empty()) return "a resource claim";
  const Json affinity = spec["affinity"];
  for (const Json& term : affinity["nodeAffinity"][kRequired]["nodeSelectorTerms"].Items()) {
    if (!term["matchFields"].Items().empty()) return "an affinity to a Node's name";
  }
  for (const Json& term : affinity["podAffinity"][kRequired].Items()) {
    if (const LabelSelector some = LabelSelectorIn(term["namespaceSelector"]);
        some && !some->empty())
      return "a pod affinity with a namespace selector";
  }
  return "";
}

std::string LocalVolumeIn(const Json& pod) {
  const std::vector<std::string> exempt = SplitList(
      pod["metadata"]["annotations"]["cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"]
          .String());
  for (const Json& volume : pod["spec"]["volumes"].Items()) {
    const bool on_disk =
        volume["emptyDir"].present() && volume["emptyDir"]["medium"].String() != "Memory";
    if ((on_disk || volume["hostPath"].present()) &&
        std::ranges::count(exempt, volume["name"].String()) == 0)
      return volume["name"].String();
  }
  return "";
}

}  // namespace

LabelSelector LabelSelectorIn(const Json& selector) {
  if (!selector.present()) return std::nullopt;
  std::vector<Requirement> requirements;
  for (const auto& [key, value] : selector["matchLabels"].StringMap())
    requirements.push_back({key, "In", {value}});
  AddRequirements(selector["matchExpressions"], requirements);
  return requirements;
}

std::optional<NodeSelector> NodeSelectorIn(const Json& required) {
  if (!required.present()) return std::nullopt;
  NodeSelector selector;
  for (const Json& term : required["nodeSelectorTerms"].Items()) {
    SelectorTerm& requirements = selector.emplace_back();
    // The only field is the Node's name. Each of a DaemonSet's pods has its own.
    if (term["matchFields"].Items().empty())
      AddRequirements(term["matchExpressions"], requirements);
  }
  return selector;
}

PodRules PodRulesIn(const Json& pod, const std::string& in_namespace) {
  const Json spec = pod["spec"];
  const Json affinity = spec["affinity"];
  const Json annotations = pod["metadata"]["annotations"];
  PodRules rules{
      .in_namespace = in_namespace,
      .requests =
          EffectiveRequestsIn(spec, [](const Json& map) { return ParseAmounts(map.StringMap()); }),
      .nodes = {spec["nodeSelector"].StringMap(),
                NodeSelectorIn(affinity["nodeAffinity"][kRequired])},
      .affinity = TermsIn(affinity["podAffinity"][kRequired], in_namespace),
      .anti_affinity = TermsIn(affinity["podAntiAffinity"][kRequired], in_namespace),
      .spreads = SpreadsIn(pod, in_namespace),
      .host_ports = HostPortsIn(spec),
      .unchecked = UncheckedIn(spec),
      .provisioning_request =
          annotations["autoscaling.x-k8s.io/consume-provisioning-request"].String(),
      .priority =
          static_cast<int>(std::clamp(spec["priority"].Number().value_or(0), -2.1e9, 2.1e9)),
      .safe_to_evict = annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"].String(),
      .local_volume = LocalVolumeIn(pod)};
  for (const Json& one : spec["tolerations"].Items()) {
    const Toleration toleration{one["key"].String(), one["operator"].String(),
                                one["value"].String(), one["effect"].String()};
    rules.nodes.tolerations.push_back(toleration);
    rules.stays_on_dead_node |=
        !one["tolerationSeconds"].present() &&
        toleration.Tolerates({{"node.kubernetes.io/unreachable", "NoExecute"}, ""});
  }
  for (const Json& owner : pod["metadata"]["ownerReferences"].Items()) {
    if (owner["controller"].Bool().value_or(false)) rules.controller = owner["kind"].String();
  }
  rules.daemon = rules.controller == "DaemonSet" ||
                 annotations["kubernetes.io/config.mirror"].present() ||
                 annotations["cluster-autoscaler.kubernetes.io/daemonset-pod"].String() == "true";
  return rules;
}

Pod PodReader::operator()(const Json& json) {
  const Json metadata = json["metadata"];
  Pod pod{.name = metadata["name"].String(),
          .node = json["spec"]["nodeName"].String(),
          .rules = rules_.Intern(PodRulesIn(json, metadata["namespace"].String())),
          .labels = labels_.Intern(metadata["labels"].StringMap()),
          .created = metadata["creationTimestamp"].Time().value_or(absl::InfinitePast()),
          .terminating = metadata["deletionTimestamp"].present()};
  if (pod.node.empty()) {
    pod.unschedulable =
        std::ranges::any_of(json["status"]["conditions"].Items(), [](const Json& one) {
          return one["type"].String() == "PodScheduled" &&
                 one["reason"].String() == "Unschedulable" &&
                 // The scheduler names a claim that is missing, or is yet to be bound, before it
                 // looks at any node.
                 !absl::StrContains(absl::AsciiStrToLower(one["message"].String()),
                                    "persistentvolumeclaim");
        });
  }
  for (const Json& volume : json["spec"]["volumes"].Items()) {
    if (const Json claim = volume["persistentVolumeClaim"]; claim.present())
      pod.claims.push_back(claim["claimName"].String());
    if (volume["ephemeral"].present())
      pod.claims.push_back(pod.name + "-" + volume["name"].String());
  }
  return pod;
}

}  // namespace provider
