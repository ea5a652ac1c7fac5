#include "provider/inspect/read_manifests.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "provider/config/yaml.h"
#include "provider/model/kube/pod_requests.h"

namespace provider {
namespace {

std::vector<std::string> StringsIn(const Yaml& list) {
  std::vector<std::string> strings;
  for (const Yaml& item : list.Items()) strings.push_back(item.String());
  return strings;
}

std::string OneOf(const Yaml& word, const std::vector<std::string>& allowed) {
  std::string text = word.String();
  if (std::ranges::count(allowed, text) == 0)
    word.Check(absl::InvalidArgumentError("expected " + absl::StrJoin(allowed, " or ")));
  return text;
}

Resources AmountsIn(const Yaml& map) {
  Resources amounts;
  for (const auto& [name, amount] : map.Members())
    amounts[name] = amount.Check(Quantity::Parse(amount.String()));
  return amounts;
}

std::optional<NodeSelector> SelectorIn(const Yaml& required) {
  if (!required.present()) return std::nullopt;
  NodeSelector selector;
  for (const Yaml& term : required["nodeSelectorTerms"].Items()) {
    SelectorTerm& requirements = selector.emplace_back();
    // The only field is the Node's name, which no new node has. Nor has it a label of that key.
    for (const char* list : {"matchExpressions", "matchFields"}) {
      for (const Yaml& entry : term[list].Items()) {
        requirements.push_back(
            {entry["key"].String(),
             OneOf(entry["operator"], {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"}),
             StringsIn(entry["values"])});
      }
    }
  }
  return selector;
}

VolumeClaim ClaimIn(const Yaml& spec) {
  const Yaml name = spec["storageClassName"];
  return {spec["volumeName"].String(),
          name.present() ? std::optional(name.String()) : std::nullopt};
}

std::vector<std::string> UncheckedRulesOf(const Yaml& spec) {
  std::vector<std::string> rules;
  const auto note = [&](const char* rule, bool used) {
    if (used && std::ranges::count(rules, rule) == 0) rules.emplace_back(rule);
  };
  for (const char* kind : {"podAffinity", "podAntiAffinity"}) {
    note("pod affinity and anti-affinity",
         !spec["affinity"][kind]["requiredDuringSchedulingIgnoredDuringExecution"].Items().empty());
  }
  for (const Yaml& constraint : spec["topologySpreadConstraints"].Items())
    note("topology spread", constraint["whenUnsatisfiable"].String() != "ScheduleAnyway");
  for (const Yaml& container : spec["containers"].Items()) {
    for (const Yaml& port : container["ports"].Items())
      note("host ports", port["hostPort"].present() || spec["hostNetwork"].Bool().value_or(false));
  }
  note("resource claims (DRA)", !spec["resourceClaims"].Items().empty());
  note("what a RuntimeClass adds",
       spec["runtimeClassName"].present() && !spec["overhead"].present());
  return rules;
}

PodSpec PodIn(const Yaml& spec, const std::string& kind, const ObjectName& name) {
  if (spec["containers"].Items().empty())
    spec.Check(absl::InvalidArgumentError("the pod has no containers"));
  PodSpec pod{
      .kind = kind,
      .name = name,
      .requests = EffectiveRequestsIn(spec, AmountsIn),
      .node_selector = spec["nodeSelector"].StringMap(),
      .affinity = SelectorIn(
          spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]),
      .node_name = spec["nodeName"].String(),
      .priority_class = spec["priorityClassName"].String(),
      .unchecked = UncheckedRulesOf(spec)};
  for (const Yaml& entry : spec["tolerations"].Items()) {
    pod.tolerations.push_back({entry["key"].String(), entry["operator"].String(),
                               entry["value"].String(), entry["effect"].String()});
  }
  for (const Yaml& volume : spec["volumes"].Items()) {
    if (const Yaml claim = volume["persistentVolumeClaim"]; claim.present())
      pod.claims.push_back(claim["claimName"].String());
    if (const Yaml claim = volume["ephemeral"]["volumeClaimTemplate"]; claim.present())
      pod.claim_templates[volume["name"].String()] = ClaimIn(claim["spec"]);
  }
  for (const Yaml& gate : spec["schedulingGates"].Items())
    pod.scheduling_gates.push_back(gate["name"].String());
  if (int priority = 0; absl::SimpleAtoi(spec["priority"].String(), &priority))
    pod.priority = priority;
  return pod;
}

std::vector<NodeSelector> PlacesOfVolume(const Yaml& volume) {
  std::vector<NodeSelector> places;
  if (auto affinity = SelectorIn(volume["spec"]["nodeAffinity"]["required"]))
    places.push_back(*std::move(affinity));
  // Older volumes name their zones in a label.
  for (const char* key :
       {"topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone"}) {
    if (const Yaml zones = volume["metadata"]["labels"][key]; zones.present())
      places.push_back({{Requirement{key, "In", absl::StrSplit(zones.String(), "__")}}});
  }
  return places;
}

StorageClass StorageClassIn(const Yaml& object) {
  StorageClass storage{
      object["metadata"]["annotations"]["storageclass.kubernetes.io/is-default-class"].String() ==
          "true",
      object["volumeBindingMode"].String() == "WaitForFirstConsumer"};
  NodeSelector allowed;
  for (const Yaml& term : object["allowedTopologies"].Items()) {
    SelectorTerm& requirements = allowed.emplace_back();
    for (const Yaml& entry : term["matchLabelExpressions"].Items())
      requirements.push_back({entry["key"].String(), "In", StringsIn(entry["values"])});
  }
  if (!allowed.empty()) storage.topologies = std::move(allowed);
  return storage;
}

void AddObject(const Yaml& object, std::string kind, Manifests& manifests) {
  if (object["kind"].present()) kind = object["kind"].String();
  const Yaml metadata = object["metadata"];
  const ObjectName name{metadata["namespace"].present() ? metadata["namespace"].String()
                                                        : manifests.default_namespace,
                        metadata[metadata["name"].present() ? "name" : "generateName"].String()};
  const Yaml spec = object["spec"];
  if (kind == "Pod") {
    manifests.pods.emplace_back(PodIn(spec, kind, name)).is_live = metadata["uid"].present();
  } else if (kind == "CronJob") {
    manifests.pods.push_back(PodIn(spec["jobTemplate"]["spec"]["template"]["spec"], kind, name));
  } else if (kind == "DaemonSet") {
    manifests.daemon_sets.emplace(KeyOf(name), PodIn(spec["template"]["spec"], kind, name));
  } else if (kind == "PersistentVolumeClaim") {
    manifests.claims[KeyOf(name)] = ClaimIn(spec);
  } else if (kind == "PersistentVolume") {
    manifests.volumes.emplace(name.name, PlacesOfVolume(object));
  } else if (kind == "StorageClass") {
    manifests.storage_classes.emplace(name.name, StorageClassIn(object));
  } else if (kind == "PriorityClass") {
    if (int value = 0; absl::SimpleAtoi(object["value"].String(), &value))
      manifests.priority_classes.emplace(name.name, value);
  } else if (kind == "Deployment" || kind == "StatefulSet" || kind == "ReplicaSet" ||
             kind == "Job" || kind == "ReplicationController") {
    PodSpec& pod = manifests.pods.emplace_back(PodIn(spec["template"]["spec"], kind, name));
    for (const Yaml& claim : spec["volumeClaimTemplates"].Items())
      pod.claim_templates[claim["metadata"]["name"].String()] = ClaimIn(claim["spec"]);
  } else if (kind != "CustomResourceDefinition") {
    const std::vector<Yaml> templates = object.WithListNamed("containers");
    for (const Yaml& pod : templates) {
      const std::string place = templates.size() > 1 ? " (" + pod.path() + ")" : "";
      manifests.pods.push_back(PodIn(pod, kind, {name.in_namespace, name.name + place}));
    }
  }
}

}  // namespace

absl::Status ReadManifests(Manifests& manifests, const std::string& text, const std::string& source,
                           const std::string& kind) {
  ASSIGN_OR_RETURN(const std::vector<Yaml> objects, ParseObjects(text, source));
  for (const Yaml& object : objects) AddObject(object, kind, manifests);
  for (PodSpec& pod : manifests.pods) {
    if (!pod.priority && manifests.priority_classes.contains(pod.priority_class))
      pod.priority = manifests.priority_classes.at(pod.priority_class);
  }
  return objects.empty() ? absl::OkStatus() : objects[0].status();
}

}  // namespace provider
