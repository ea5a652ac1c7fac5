#include "provider/templates/boot/boot_facts.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "provider/config/yaml.h"
#include "provider/templates/boot/shell.h"
#include "provider/templates/boot/user_data.h"

namespace provider {
namespace {

// Scripts in files in scripts, and YAML aliases, can nest and repeat without end.
constexpr int kMaxDepth = 12;
constexpr int64_t kMaxWork = 8 << 20;
constexpr int64_t kWorkPerStep = 200;

enum class Setting {
  kLabels,
  kTaints,
  kMaxPods,
  kKubeReserved,
  kSystemReserved,
  kReservedCpus,
  kEviction,
  kKubeletArg
};

// The names of the kubelet's flags, of k3s's and RKE2's, and of KubeletConfiguration's keys.
std::optional<Setting> SettingNamed(absl::string_view name) {
  // k3s appends with a '+'.
  absl::ConsumeSuffix(&name, "+");
  if (name == "node-labels" || name == "node-label") return Setting::kLabels;
  if (name == "register-with-taints" || name == "node-taint" || name == "registerWithTaints" ||
      name == "taints")
    return Setting::kTaints;
  if (name == "max-pods" || name == "maxPods") return Setting::kMaxPods;
  if (name == "kube-reserved" || name == "kubeReserved") return Setting::kKubeReserved;
  if (name == "system-reserved" || name == "systemReserved") return Setting::kSystemReserved;
  if (name == "reserved-cpus" || name == "reservedSystemCPUs") return Setting::kReservedCpus;
  if (name == "eviction-hard" || name == "evictionHard") return Setting::kEviction;
  if (name == "kubelet-arg") return Setting::kKubeletArg;
  return std::nullopt;
}

std::pair<std::string, std::string> Halves(absl::string_view text, const char* separators) {
  return absl::StrSplit(text, absl::MaxSplits(absl::ByAnyChar(separators), 1));
}

std::optional<int> PositiveCount(absl::string_view text) {
  int count = 0;
  return absl::SimpleAtoi(text, &count) && count > 0 ? std::optional(count) : std::nullopt;
}

std::string ScalarAt(const YAML::Node& map, const char* key) {
  return map.IsMap() && map[key].IsDefined() ? map[key].Scalar() : "";
}

// Where in the input we are.
struct Place {
  int depth = 0;
  bool conditional = false;
  Place Deeper(bool may_not_run = false) const { return {depth + 1, conditional || may_not_run}; }
};

class Reader {
 public:
  explicit Reader(BootFacts& facts) : facts_(facts) {}

  // A comma-separated value of one setting. An entry that cannot be used spoils only itself.
  void Take(Setting setting, const std::string& value, Place place) {
    if (!Afford(place, value.size())) return;
    ++settings_found;
    if (setting == Setting::kKubeletArg) {
      const auto [name, rest] = Halves(absl::StripPrefix(value, "--"), "=");
      if (const auto inner = SettingNamed(name)) Take(*inner, rest, place.Deeper());
      return;
    }
    if (setting == Setting::kReservedCpus) facts_.reserved_cpus.reset();
    for (const std::string& entry : SplitList(value)) {
      // What may not be set is assumed only if it makes the node less useful.
      const bool promise =
          setting == Setting::kLabels ||
          (setting == Setting::kMaxPods && PositiveCount(entry) > facts_.max_pods.value_or(110));
      if ((promise && place.conditional) || !TakeEntry(setting, entry)) ++skipped;
    }
  }

  void ReadWrapped(const std::string& data, Place place) {
    const auto parts = Afford(place, kMaxUserDataBytes / 16) ? UnwrapUserData(data) : std::nullopt;
    if (!parts) ++skipped;
    for (const std::string& part : parts.value_or(std::vector<std::string>()))
      ReadText(part, place);
  }

  // A script, a cloud-config, or a file that one of those writes.
  void ReadText(const std::string& text, Place place) {
    if (!Afford(place, text.size())) return;
    if (!absl::StartsWith(text, "#!")) {
      try {
        bool structured = false;
        for (const YAML::Node& document : LoadDocuments(text)) {
          if (!document.IsMap()) continue;
          structured = true;
          ReadYaml(document, place.Deeper());
        }
        if (structured) return;
      } catch (const YAML::Exception&) {
        if (absl::StartsWith(text, "#cloud-config")) ++skipped;
      }
    }
    ReadScript(text, place);
  }

  void ReadScript(const std::string& script, Place place) {
    if (!Afford(place, script.size())) return;
    for (const ShellCommand& command : SplitShell(script)) {
      const Place inside = place.Deeper(command.conditional);
      ReadWords(command.words, inside);
      if (!command.here_document.empty()) ReadText(command.here_document, inside);
    }
  }

  int settings_found = 0;
  int skipped = 0;

 private:
  bool Afford(Place place, size_t bytes) {
    work_ += static_cast<int64_t>(bytes) + kWorkPerStep;
    const bool affordable = place.depth <= kMaxDepth && work_ <= kMaxWork;
    skipped += affordable ? 0 : 1;
    return affordable;
  }

  template <typename Map>
  static bool Add(Map& map, const absl::StatusOr<Map>& entries) {
    if (entries.ok()) Overlay(map, *entries);
    return entries.ok();
  }

  bool TakeEntry(Setting setting, const std::string& entry) {
    if (setting == Setting::kLabels) return Add(facts_.labels, ParseLabels(entry));
    if (setting == Setting::kTaints) return Add(facts_.taints, ParseTaints(entry));
    if (setting == Setting::kMaxPods) return (facts_.max_pods = PositiveCount(entry)).has_value();
    if (setting == Setting::kReservedCpus) {
      const auto [from, to] = Halves(entry, "-");
      int first = 0;
      int last = 0;
      if (!absl::SimpleAtoi(from, &first) || !absl::SimpleAtoi(to.empty() ? from : to, &last) ||
          last < first || last > 4096)
        return false;
      facts_.reserved_cpus = facts_.reserved_cpus.value_or(0) + last - first + 1;
      return true;
    }
    const auto [name, text] = Halves(entry, "=<");
    const bool share = setting == Setting::kEviction && absl::EndsWith(text, "%");
    const absl::StatusOr<Quantity> amount =
        Quantity::Parse(share ? absl::StripSuffix(text, "%") : text);
    if (!amount.ok() || (share && *amount > Quantity::Units(100))) return false;
    if (setting != Setting::kEviction) {
      (setting == Setting::kKubeReserved ? facts_.kube_reserved : facts_.system_reserved)[name] =
          *amount;
    } else if (name == "memory.available" || name == "nodefs.available") {
      facts_.eviction[name == "memory.available" ? "memory" : "ephemeral-storage"] =
          share ? Threshold{.share = static_cast<float>(amount->value()) / 100}
                : Threshold{*amount};
    }
    return true;
  }

  void ReadWords(const std::vector<std::string>& words, Place place) {
    // What is only printed does not happen; what is printed into a file may.
    const auto redirects = [](const std::string& word) { return absl::StrContains(word, '>'); };
    const bool prints = !words.empty() && (words[0] == "echo" || words[0] == "printf");
    if (prints && std::ranges::none_of(words, redirects)) return;
    for (size_t i = 0; i < words.size(); ++i) {
      const std::string& word = words[i];
      const std::string next = i + 1 < words.size() ? words[i + 1] : "";
      facts_.grows_root |= absl::EndsWith(word, "oci-growfs") && next == "-y";
      facts_.joins_oke |=
          absl::StrContains(word, "oke-init") || absl::StrContains(word, "oke-install.sh") ||
          absl::StrContains(word, "oke_init_script") || (word == "oke" && next == "bootstrap");
      const auto [name, value] = Halves(word, "=");
      const auto setting =
          absl::StartsWith(name, "--") ? SettingNamed(name.substr(2)) : std::nullopt;
      if (word.find_first_of(" \n") != std::string::npos &&
          !(setting && !absl::StrContains(word, " --"))) {
        // A quoted string of further flags, a command for `sh -c`, or a file's content.
        const bool assignment = !setting && name.find_first_of(" \n") == std::string::npos;
        prints ? ReadText(word, place) : ReadScript(assignment ? value : word, place);
      } else if (setting) {
        Take(*setting, name == word ? next : value, place);
      } else if (absl::StartsWith(value, "--")) {
        ReadScript(value, place);
      } else if (name == "--kubelet-extra-args" && (name == word ? next : value) == "$") {
        ++skipped;
      }
    }
  }

  // The value of a setting's key: a text, a list of texts or of taints, or a map of amounts.
  void TakeYaml(Setting setting, const YAML::Node& value, Place place) {
    if (!Afford(place, 0)) return;
    if (value.IsScalar()) return Take(setting, value.Scalar(), place);
    if (setting == Setting::kTaints && value.IsMap()) {
      return Take(setting,
                  absl::StrCat(ScalarAt(value, "key"), "=", ScalarAt(value, "value"), ":",
                               ScalarAt(value, "effect")),
                  place);
    }
    for (const auto& entry : value) {
      if (value.IsMap()) {
        Take(setting, absl::StrCat(entry.first.Scalar(), "=", entry.second.Scalar()), place);
      } else {
        TakeYaml(setting, entry, place.Deeper());
      }
    }
  }

  void ReadYaml(const YAML::Node& node, Place place) {
    if (!Afford(place, 0)) return;
    if (node.IsSequence()) {
      for (const YAML::Node& item : node) ReadYaml(item, place.Deeper());
    }
    if (!node.IsMap()) return;
    // kubeadm lists the kubelet's arguments by name and value.
    if (const auto setting = SettingNamed(ScalarAt(node, "name")))
      Take(*setting, ScalarAt(node, "value"), place);
    for (const auto& entry : node) {
      const std::string& key = entry.first.Scalar();
      if (const auto setting = SettingNamed(key)) {
        TakeYaml(*setting, entry.second, place);
      } else if (key == "runcmd" || key == "bootcmd") {
        ReadScript(AsScript(entry.second, place), place);
      } else if (key == "content" && !ScalarAt(node, "path").empty()) {
        const std::string encoding = ScalarAt(node, "encoding");
        encoding.empty() || encoding == "text/plain" ? ReadText(entry.second.Scalar(), place)
                                                     : ReadWrapped(entry.second.Scalar(), place);
      } else {
        ReadYaml(entry.second, place.Deeper());
      }
    }
  }

  // cloud-init joins the commands into one script. Each is a line, or a list of words.
  std::string AsScript(const YAML::Node& commands, Place place) {
    std::string script;
    if (!commands.IsSequence()) return script;
    for (const YAML::Node& command : commands) {
      if (!Afford(place, command.Scalar().size())) break;
      script += command.Scalar();
      for (size_t i = 0; command.IsSequence() && i < command.size(); ++i) {
        const std::string word = command[i].Scalar();
        if (!Afford(place, word.size())) break;
        absl::StrAppend(&script, "'", absl::StrReplaceAll(word, {{"'", "'\\''"}}), "' ");
      }
      script += '\n';
    }
    return script;
  }

  BootFacts& facts_;
  int64_t work_ = 0;
};

}  // namespace

BootFacts ReadBootFacts(const std::map<std::string, std::string>& metadata) {
  const auto get = [&](const char* key) { return metadata.contains(key) ? metadata.at(key) : ""; };
  BootFacts facts{.vcn_native = get("oke-native-pod-networking") == "true",
                  .oke_max_pods = PositiveCount(get("oke-max-pods"))};
  Reader reader(facts);
  reader.Take(Setting::kLabels, get("oke-initial-node-labels"), {});
  reader.ReadScript(get("kubelet-extra-args"), {});

  if (const std::string user_data = get("user_data"); !user_data.empty()) {
    reader.settings_found = 0;
    reader.ReadWrapped(user_data, {});
    if (reader.settings_found == 0 && !facts.joins_oke) {
      facts.warnings.emplace_back(
          "nothing could be inferred from the user data; declare any labels, taints or "
          "reservations that it sets in tags or --config");
    }
  }
  if (reader.skipped > 0) {
    facts.warnings.emplace_back(
        "some kubelet settings in the metadata or user data are malformed, conditional or computed "
        "at boot, and could not be inferred; declare them in tags or --config");
  }
  facts.joins_oke |=
      metadata.contains("oke-initial-node-labels") || metadata.contains("oke-k8version");
  return facts;
}

}  // namespace provider
