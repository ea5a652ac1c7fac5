#include "provider/migration/in_tree.h"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "provider/config/settings.h"
#include "provider/config/yaml.h"
#include "provider/migration/chart_values.h"

namespace provider {
namespace {

using base::JsonText;

// What Linux allows a program.
constexpr size_t kMostArgumentBytes = size_t{2} << 20;

struct Flag {
  std::string name;
  // Absent for a switch that stands alone.
  std::optional<std::string> value;

  std::string Format() const { return absl::StrCat("--", name, value ? "=" + *value : ""); }
};

bool IsAmong(absl::string_view name, std::initializer_list<absl::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

bool IsOn(const std::string& text) {
  bool value = false;
  return absl::SimpleAtob(text, &value) && value;
}

std::vector<std::string> WordsOf(const Yaml& container) {
  std::vector<std::string> words;
  for (const char* list : {"command", "args"}) {
    for (const Yaml& word : container[list].Items()) words.push_back(word.String());
  }
  return words;
}

bool IsAutoscaler(const Yaml& container) {
  return absl::StrContains(container["image"].String(), "cluster-autoscaler") ||
         std::ranges::any_of(WordsOf(container), [](const std::string& word) {
           return absl::StrContains(word, "--cloud-provider");
         });
}

class Migrator {
 public:
  Migrator(const std::vector<Yaml>& objects, const Yaml& deployment, Yaml container)
      : objects_(objects),
        deployment_(deployment),
        pod_(deployment["spec"]["template"]["spec"]),
        container_(std::move(container)) {}

  Migration Run() {
    // The autoscaler's own defaults, where the chart has others.
    values_.Set("autoscaler.balanceSimilarNodeGroups", false);
    values_.Set("autoscaler.maxNodeProvisionTime", "15m");
    values_.Set("image.repository", "");
    notes_.emplace_back("set image.repository to your build of the provider");
    for (const Yaml& variable : container_["env"].Items()) PlaceVariable(variable);
    for (const Flag& flag : ReadFlags()) PlaceFlag(flag);
    PlaceSignIn();
    PlacePod();
    return {values_.ToJson(), unplaced_, notes_};
  }

 private:
  void Unplaced(absl::string_view what, absl::string_view advice) {
    unplaced_.push_back(absl::StrCat(what, ": ", advice));
  }

  // With each "$(NAME)" replaced, as Kubernetes does. It stops once it is longer than `room`.
  std::string Expanded(const std::string& word, size_t room) const {
    std::string expanded;
    bool first = true;
    for (const absl::string_view part : absl::StrSplit(word, "$(")) {
      const size_t end = part.find(')');
      const auto value = variables_.find(std::string(part.substr(0, end)));
      if (first || end == absl::string_view::npos || value == variables_.end()) {
        absl::StrAppend(&expanded, first ? "" : "$(", part);
      } else {
        absl::StrAppend(&expanded, value->second, part.substr(end + 1));
      }
      first = false;
      if (expanded.size() > room) break;
    }
    return expanded;
  }

  // The program's words, also where a shell starts it from a script that is no more than those.
  std::vector<std::string> ReadWords() {
    std::vector<std::string> words = WordsOf(container_);
    size_t room = kMostArgumentBytes;
    for (std::string& word : words) {
      word = Expanded(word, room);
      if (word.size() > room) {
        container_.Check(
            absl::InvalidArgumentError("its arguments come to over 2 MiB with their variables"));
        return {};
      }
      room -= word.size();
    }
    if (words.empty() || !words[0].ends_with("sh")) return words;
    const std::string script(
        absl::StripAsciiWhitespace(absl::StrReplaceAll(words.back(), {{"\\\n", " "}})));
    if (script.find_first_of("$`'\"\\|&;<>#\n") != std::string::npos) {
      Unplaced(script, "a shell's script; give its flags as arguments, and migrate again");
      return {};
    }
    words = absl::StrSplit(script, absl::ByAnyChar(" \t"), absl::SkipEmpty());
    std::erase(words, "exec");
    return words;
  }

  std::vector<Flag> ReadFlags() {
    std::vector<Flag> flags;
    for (const std::string& word : ReadWords()) {
      const size_t start = word.find_first_not_of('-');
      if (start > 0 && start != std::string::npos && !absl::ascii_isdigit(word[start])) {
        const size_t equals = word.find('=');
        flags.push_back({word.substr(0, equals).substr(start)});
        if (equals != std::string::npos) flags.back().value = word.substr(equals + 1);
      } else if (!flags.empty() && !flags.back().value) {
        flags.back().value = word;
      } else if (!word.ends_with("cluster-autoscaler")) {
        Unplaced(word, "not a flag; the chart runs the autoscaler directly");
      }
    }
    return flags;
  }

  void PlaceFlag(const Flag& flag) {
    const std::string& name = flag.name;
    const std::string value = flag.value.value_or("true");
    if (absl::StrContains(value, "$(")) {
      Unplaced(flag.Format(), "it names a variable whose value is not in the file");
    } else if (name == "nodes") {
      PlacePools(flag, value);
    } else if (name == "node-group-auto-discovery") {
      PlaceDiscovery(flag, value);
    } else if (name == "expander") {
      PlaceExpanders(SplitList(value));
    } else if (name == "scan-interval") {
      const int64_t seconds =
          absl::ToInt64Seconds(ParseInterval(value).value_or(absl::ZeroDuration()));
      seconds > 0 ? values_.Set("autoscaler.scanIntervalSeconds", static_cast<int>(seconds))
                  : Unplaced(flag.Format(), "set autoscaler.scanIntervalSeconds to a whole number");
    } else if (name == "max-node-provision-time") {
      values_.Set("autoscaler.maxNodeProvisionTime", value);
    } else if (name == "balance-similar-node-groups") {
      values_.Set("autoscaler.balanceSimilarNodeGroups", IsOn(value));
    } else if (name == "balancing-ignore-label") {
      values_.Append("autoscaler.balancingIgnoreLabels", value);
    } else if (name == "balancing-label") {
      values_.Append("autoscaler.balancingLabels", value);
    } else if (name == "startup-taint" || name == "ignore-taint") {
      values_.Append("startupTaints", value);
    } else if (name == "cloud-config") {
      Unplaced(flag.Format(),
               "mount that file with extraVolumes and provider.extraVolumeMounts, put the flag in "
               "provider.extraArgs, and check oci.auth");
    } else if (name == "namespace") {
      namespace_ = value;
    } else if (name.starts_with("leader-elect") ||
               IsAmong(name, {"address", "status-config-map-name", "kubeconfig"})) {
      Unplaced(flag.Format(), "the chart decides this");
    } else if (name != "cloud-provider") {
      values_.Append("autoscaler.extraArgs", flag.Format());
    }
  }

  void PlacePools(const Flag& flag, const std::string& value) {
    const absl::StatusOr<std::vector<PoolSpec>> pools = ParsePoolSpecs(value);
    if (!pools.ok()) return Unplaced(flag.Format(), pools.status().message());
    for (const PoolSpec& pool : *pools)
      values_.Append("pools", JsonText::Object(
                                  {{"ocid", pool.id.str()}, {"min", pool.min}, {"max", pool.max}}));
  }

  void PlaceDiscovery(const Flag& flag, const std::string& value) {
    const absl::StatusOr<DiscoverySpec> spec = ParseDiscoverySpec(value);
    if (!spec.ok()) return Unplaced(flag.Format(), spec.status().message());
    if (spec->compartment.empty() && !has_compartment_)
      return Unplaced(flag.Format(), "add compartmentId:OCID to it, and put it in discovery");
    values_.Append("discovery", value);
  }

  void PlaceExpanders(const std::vector<std::string>& names) {
    values_.Set("autoscaler.expanders", names);
    if (std::ranges::count(names, "grpc") > 0)
      Unplaced("--expander=grpc", "the chart runs no expander of yours; use layout: standalone");
    if (std::ranges::count(names, "priority") == 0) return;
    for (const Yaml& object : objects_) {
      if (object["metadata"]["name"].String() != "cluster-autoscaler-priority-expander") continue;
      const Yaml text = object["data"]["priorities"];
      const absl::StatusOr<Yaml> priorities = Yaml::Parse(text.String(), "priorities");
      text.Check(priorities.status());
      if (priorities.ok()) values_.Set("autoscaler.priorities", priorities->ToJson());
      notes_.emplace_back(
          "delete the ConfigMap cluster-autoscaler-priority-expander first, since the chart makes "
          "it");
      return;
    }
    Unplaced("--expander=priority",
             "copy the ConfigMap cluster-autoscaler-priority-expander into autoscaler.priorities");
  }

  void PlaceVariable(const Yaml& variable) {
    const std::string name = variable["name"].String();
    const std::string value = variable["value"].String();
    const bool literal = !variable["valueFrom"].present();
    if (literal) variables_[name] = value;
    has_compartment_ |= name == "OCI_COMPARTMENT_ID";
    // Kubernetes wants text, also where YAML would read a switch or a number.
    const JsonText whole =
        literal ? JsonText::Object({{"name", name}, {"value", value}}) : variable.ToJson();
    if (IsAmong(name, {"OKE_USE_INSTANCE_PRINCIPAL", "OCI_USE_INSTANCE_PRINCIPAL",
                       "OCI_USE_WORKLOAD_IDENTITY"})) {
      if (!literal) Unplaced(name, "its value is not in the file; check oci.auth");
      if (IsOn(value) && auth_ != "workload-identity")
        auth_ = name.ends_with("IDENTITY") ? "workload-identity" : "instance-principal";
    } else if (IsAmong(name, {"OCI_SDK_APPEND_USER_AGENT", "OCI_USE_NON_POOL_MEMBER_ANNOTATION",
                              "OCI_RESOURCE_PRINCIPAL_VERSION"})) {
      notes_.push_back(name + " is not needed");
    } else if (literal && IsAmong(name, {"OCI_REGION", "OCI_RESOURCE_PRINCIPAL_REGION"})) {
      values_.Set("oci.region", value);
    } else if (literal && name == "OCI_REFRESH_INTERVAL") {
      values_.Set("config.refreshInterval", value);
    } else if (literal && name == "OCI_CLI_PROFILE") {
      values_.Set("oci.profile", value);
    } else if (IsAmong(name, {"OCI_CONFIG_FILE", "OCI_CLI_CONFIG_FILE"})) {
      notes_.push_back(name + " is set by the chart");
    } else if (name == "OCI_CLI_AUTH") {
      Unplaced(name, "oci.auth wins over it; check that");
    } else if (name.starts_with("OCI_") || name.starts_with("OKE_")) {
      values_.Append("provider.extraEnv", whole);
    } else {
      // The one calls OCI, and the other the API server.
      if (absl::EndsWithIgnoreCase(name, "_PROXY")) values_.Append("provider.extraEnv", whole);
      values_.Append("autoscaler.extraEnv", whole);
    }
  }

  void PlaceSignIn() {
    values_.Set("oci.auth", auth_);
    if (auth_ == "workload-identity" && pod_["serviceAccountName"].present()) {
      values_.Set("serviceAccount.create", false);
      values_.Set("serviceAccount.name", pod_["serviceAccountName"].String());
      notes_.emplace_back("keep the old ServiceAccount, since your IAM policy names it");
    }
    std::set<std::string> secrets;
    for (const Yaml& volume : pod_["volumes"].Items()) {
      const std::string name = volume["name"].String();
      if (auth_ == "api-key" && volume["secret"].present()) {
        secrets.insert(volume["secret"]["secretName"].String());
      } else if (absl::StrContains(volume["hostPath"]["path"].String(), "/etc/ssl") ||
                 absl::StrContains(volume["hostPath"]["path"].String(), "/etc/pki")) {
        notes_.push_back(
            "the volume " + name +
            " is not needed, unless it holds a CA of your own; then set config.ociCaCert");
      } else {
        Unplaced("the volume " + name,
                 "if the provider needs it, use extraVolumes and provider.extraVolumeMounts");
      }
    }
    if (secrets.size() == 1) {
      values_.Set("oci.secretName", *secrets.begin());
      notes_.push_back(
          "the Secret " + *secrets.begin() +
          " is mounted at /etc/oci; it needs the key config, whose key_file must be there too");
    } else if (auth_ == "api-key") {
      Unplaced("the API key",
               "no variable chooses a principal, so set oci.secretName to the Secret with your OCI "
               "config file, or change oci.auth");
    }
  }

  // Not those by which the old Deployment knows its pods, nor those that the chart sets.
  void PlaceLabels() {
    std::map<std::string, JsonText> labels;
    for (const auto& [key, value] :
         deployment_["spec"]["template"]["metadata"]["labels"].StringMap()) {
      if (!deployment_["spec"]["selector"]["matchLabels"][key].present() &&
          !key.starts_with("app.kubernetes.io/") && !key.starts_with("helm.sh/"))
        labels[key] = value;
    }
    if (!labels.empty()) values_.Set("podLabels", labels);
  }

  void PlacePod() {
    const auto copy = [&](const std::string& path, const Yaml& from) {
      if (from.present()) values_.Set(path, from.ToJson());
    };
    // One that was stopped for the cut-over has none.
    if (const Yaml replicas = deployment_["spec"]["replicas"]; replicas.String() != "0")
      copy("autoscaler.replicas", replicas);
    copy("autoscaler.resources", container_["resources"]);
    for (const char* key : {"nodeSelector", "tolerations", "affinity", "topologySpreadConstraints",
                            "priorityClassName", "imagePullSecrets"})
      copy(key, pod_[key]);
    copy("podAnnotations", deployment_["spec"]["template"]["metadata"]["annotations"]);
    PlaceLabels();
    if (!namespace_.empty())
      notes_.push_back("install into the namespace " + namespace_ +
                       ", which has its Secrets and ConfigMaps");
    if (!pod_["securityContext"].Members().empty() ||
        !container_["securityContext"].Members().empty())
      notes_.emplace_back(
          "the securityContext gives way to the chart's, which runs as a user without privileges");
    if (const std::string dns = pod_["dnsPolicy"].String(); !dns.empty() && dns != "ClusterFirst")
      Unplaced("dnsPolicy", "the chart has no such value");
    if (pod_["affinity"]["podAntiAffinity"].present() ||
        pod_["topologySpreadConstraints"].present())
      notes_.emplace_back(
          "rules that select the old pods by label should now select app.kubernetes.io/name: "
          "oci-autoscaler-provider");
    notes_.push_back("the image " + container_["image"].String() +
                     " gives way to upstream's for the cluster's version");
    if (container_["envFrom"].present())
      Unplaced("envFrom", "its variables are not in the file; add them to env, and migrate again");
    for (const char* key : {"hostNetwork", "hostAliases", "dnsConfig", "initContainers"}) {
      if (pod_[key].present()) Unplaced(key, "the chart has no such value");
    }
    for (const Yaml& other : pod_["containers"].Items()) {
      if (other["name"].String() != container_["name"].String())
        Unplaced("the container " + other["name"].String(), "the chart runs no others");
    }
  }

  const std::vector<Yaml>& objects_;
  const Yaml deployment_;
  const Yaml pod_;
  const Yaml container_;
  std::map<std::string, std::string> variables_;
  std::string auth_ = "api-key";
  std::string namespace_ = deployment_["metadata"]["namespace"].String();
  bool has_compartment_ = false;
  ChartValues values_;
  std::vector<std::string> unplaced_;
  std::vector<std::string> notes_;
};

}  // namespace

absl::StatusOr<Migration> MigrateInTree(const std::string& manifest, const std::string& file) {
  // Its values are copied, and would lose their accents.
  if (!utf8::is_valid(manifest))
    return absl::InvalidArgumentError(absl::StrCat(file, " is not UTF-8; save it as UTF-8"));
  ASSIGN_OR_RETURN(const std::vector<Yaml> objects, ParseObjects(manifest, file));
  std::vector<Migration> found;
  for (const Yaml& object : objects) {
    if (object["kind"].String() != "Deployment") continue;
    const std::vector<Yaml> containers = object["spec"]["template"]["spec"]["containers"].Items();
    if (const auto container = std::ranges::find_if(containers, IsAutoscaler);
        container != containers.end())
      found.push_back(Migrator(objects, object, *container).Run());
    RETURN_IF_ERROR(object.status());
  }
  if (found.size() == 1) return std::move(found[0]);
  return absl::InvalidArgumentError(
      absl::StrCat(file, " has ", found.size(),
                   " Deployments that run cluster-autoscaler; give the one, as from `kubectl -n "
                   "kube-system get deployment cluster-autoscaler -o yaml`"));
}

}  // namespace provider
