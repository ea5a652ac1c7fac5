#include "provider/templates/boot/boot_facts.h"

#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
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

std::string ScalarAt(const YAML::Node& map, const char* key) {
  return map.IsMap() && map[key].IsDefined() ? map[key].Scalar() : "";
}

// Where in the input we are.
struct ListScope {
  int depth = 0;
  bool conditional = false;
  RootGrowth::Script script = RootGrowth::Script::kUserScripts;
  ListScope Deeper(bool may_not_run = false) const {
    return {depth + 1, conditional || may_not_run, script};
  }
};

class Reader {
 public:
  explicit Reader(BootFacts& facts) : facts_(facts) {}

  // A comma-separated value of one setting. An entry that cannot be used spoils only itself.
  void Take(Setting setting, const std::string& value, ListScope place) {
    if (!Afford(place, value.size())) return;
    ++settings_found;
    if (setting == Setting::kKubeletArg) {
      const auto [name, rest] = Halves(absl::StripPrefix(value, "--"), "=");
      if (const auto inner = SettingNamed(name)) Take(*inner, rest, place.Deeper());
      return;
    }
    KubeletSettings possible;
    KubeletSettings& into = place.conditional ? possible : facts_.kubelet;
    if (setting == Setting::kReservedCpus) into.reserved_cpus.reset();
    for (const std::string& entry : SplitList(value)) {
      if (!into.Take(setting, entry)) ++skipped_;
      if (setting != Setting::kTaints)
        (place.conditional ? unsure_ : sure_).emplace(setting, entry);
    }
    // What may not be set is assumed only if it makes the node less useful.
    Overlay(facts_.kubelet.taints, possible.taints);
    facts_.possible.KeepStricter(possible);
  }

  // After all has been read. True if a setting is left in doubt.
  bool SettleDoubts() {
    facts_.root = root_.result();
    std::erase_if(unsure_, [&](const auto& entry) { return sure_.contains(entry); });
    for (const auto& [setting, entry] : unsure_) {
      if (setting == Setting::kLabels) facts_.kubelet.labels.erase(Halves(entry, "=").first);
    }
    const auto missed = [&](const auto& taint) { return !facts_.kubelet.taints.contains(taint); };
    return skipped_ > 0 || !unsure_.empty() || std::ranges::any_of(taints_mentioned_, missed);
  }

  void ReadWrapped(const std::string& data, ListScope place) {
    const auto parts = Afford(place, kMaxUserDataBytes / 16) ? UnwrapUserData(data) : std::nullopt;
    if (!parts) ++skipped_;
    for (const std::string& part : parts.value_or(std::vector<std::string>())) {
      NoteMentions(part);
      ReadText(part, place);
    }
  }

  // A script, a cloud-config, or a file that one of those writes.
  void ReadText(const std::string& text, ListScope place) {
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
        if (absl::StartsWith(text, "#cloud-config")) ++skipped_;
      }
    }
    ReadScript(text, place);
  }

  void ReadScript(const std::string& script, ListScope place) {
    if (!Afford(place, script.size())) return;
    // A file may be written line by line, and some lines only perhaps.
    struct File {
      std::string sure;
      std::string all;
    };
    std::map<std::string, File> files;
    for (const ShellCommand& command : SplitShell(script)) {
      const ListScope inside = place.Deeper(command.conditional);
      root_.Take(absl::StrJoin(command.words, " "), inside.conditional, place.script);
      const std::optional<std::string> printed = PrintedBy(command);
      if (!printed) ReadWords(command.words, inside);
      // What is only printed does not happen; what is printed into a file may.
      if (!printed || command.output.empty()) {
        if (!command.here_document.empty()) ReadText(command.here_document, inside);
      } else if (Afford(inside, printed->size())) {
        File& file = files[command.output];
        // Paths that are computed all look alike, so what is overwritten is still read, first.
        if (!command.appends) files[absl::StrCat(" ", files.size())] = std::exchange(file, {});
        file.all += *printed;
        if (!command.conditional) file.sure += *printed;
      }
    }
    for (const auto& [path, file] : files) {
      ReadText(file.sure, Apart(place));
      if (file.all != file.sure) ReadText(file.all, Apart(place).Deeper(true));
    }
  }

  int settings_found = 0;

 private:
  bool Afford(ListScope place, size_t bytes) {
    work_ += static_cast<int64_t>(bytes) + kWorkPerStep;
    const bool affordable = place.depth <= kMaxDepth && work_ <= kMaxWork;
    skipped_ += affordable ? 0 : 1;
    return affordable;
  }

  // For a script that runs at some other time than the one that holds it.
  ListScope Apart(ListScope place) {
    return {place.depth + 1, place.conditional, RootGrowth::Script{++scripts_}};
  }

  // What is named and not understood must not go unremarked. Talos gives a worker no nodeTaints.
  void NoteMentions(std::string text) {
    static const RE2 ignored(R"((?m)^\s*(#.*|nodeTaints:.*(\n.*:No\w+.?$)*))", RE2::Latin1);
    static const RE2 taint(R"(([\w./-]+)(?:=[\w.-]*)?:(NoSchedule|NoExecute))", RE2::Latin1);
    static const RE2 pages(R"((nr_hugepages|\bhugepages)[=:\s])", RE2::Latin1);
    static const RE2 edit(R"(\b((?:jq|yq|sed) (?:'[^']*'|\\\n|.)*))", RE2::Latin1);
    static const RE2 key(R"((maxPods|(?:kube|system)Reserved|reservedSystemCPUs|evictionHard))");
    RE2::GlobalReplace(&text, ignored, "");
    std::string name, effect;
    // Or the flag before a taint that has no value would pass for its key.
    static const RE2 flag(R"(--[\w-]+=)", RE2::Latin1);
    std::string values = text;
    RE2::GlobalReplace(&values, flag, " ");
    for (re2::StringPiece rest = values; RE2::FindAndConsume(&rest, taint, &name, &effect);)
      taints_mentioned_.emplace(name, effect);
    if (RE2::PartialMatch(text, pages, &name)) facts_.unread.insert(name);
    for (re2::StringPiece rest = text, command; RE2::FindAndConsume(&rest, edit, &command);) {
      while (RE2::FindAndConsume(&command, key, &name)) facts_.unread.insert(name);
    }
  }

  void ReadWords(const std::vector<std::string>& words, ListScope place) {
    static const RE2 joins(R"(oke-init|oke-install\.sh|oke_init_script|\b(oke bootstrap))");
    std::string bootstrap;
    facts_.joins_oke |= RE2::PartialMatch(absl::StrJoin(words, " "), joins, &bootstrap);
    for (size_t i = 0; i < words.size(); ++i) {
      const std::string& word = words[i];
      const std::string next = i + 1 < words.size() ? words[i + 1] : "";
      const auto [name, value] = Halves(word, "=");
      const std::string flag = name == "--label" && !bootstrap.empty() ? "--node-labels" : name;
      const auto setting = SettingNamed(flag.starts_with("--") ? flag.substr(2) : "");
      if (word.find_first_of(" \n") != std::string::npos &&
          !(setting && !absl::StrContains(word, " --"))) {
        // A quoted string of further flags, or a command for `sh -c`.
        const bool assignment = !setting && name.find_first_of(" \n") == std::string::npos;
        ReadScript(assignment ? value : word, place);
      } else if (setting) {
        Take(*setting, name == word ? next : value, place);
      } else if (absl::StartsWith(value, "--") || absl::StrContains(value, "=--")) {
        ReadScript(value, place);
      } else if (name == "--kubelet-extra-args" && (name == word ? next : value) == "$") {
        ++skipped_;
      }
    }
  }

  // The value of a setting's key: a text, a list of texts or of taints, or a map of amounts.
  void TakeYaml(Setting setting, const YAML::Node& value, ListScope place) {
    if (!Afford(place, 0)) return;
    if (value.IsScalar()) return Take(setting, value.Scalar(), place);
    if (setting == Setting::kTaints && value.IsMap()) {
      const std::string taint = ScalarAt(value, "key") + "=" + ScalarAt(value, "value");
      return Take(setting, taint + ":" + ScalarAt(value, "effect"), place);
    }
    for (const auto& entry : value) {
      if (value.IsMap()) {
        Take(setting, absl::StrCat(entry.first.Scalar(), "=", entry.second.Scalar()), place);
      } else {
        TakeYaml(setting, entry, place.Deeper());
      }
    }
  }

  void ReadYaml(const YAML::Node& node, ListScope place) {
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
        ListScope inside = Apart(place);
        if (key == "bootcmd") inside.script = RootGrowth::Script::kBootCmd;
        ReadScript(AsScript(entry.second, place), inside);
      } else if (key == "growpart" || key == "resize_rootfs") {
        const std::string mode = entry.second.Scalar() + ScalarAt(entry.second, "mode");
        facts_.stops_growpart |= mode == "off" || absl::EqualsIgnoreCase(mode, "false");
      } else if (key == "content" && !ScalarAt(node, "path").empty()) {
        const std::string encoding = ScalarAt(node, "encoding");
        encoding.empty() || encoding == "text/plain"
            ? ReadText(entry.second.Scalar(), Apart(place))
            : ReadWrapped(entry.second.Scalar(), Apart(place));
      } else {
        ReadYaml(entry.second, place.Deeper());
      }
    }
  }

  // cloud-init joins the commands into one script. Each is a line, or a list of words.
  std::string AsScript(const YAML::Node& commands, ListScope place) {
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
  int skipped_ = 0;
  std::set<std::pair<Setting, std::string>> sure_;
  std::set<std::pair<Setting, std::string>> unsure_;
  std::set<Taints::key_type> taints_mentioned_;
  RootGrowth root_;
  int scripts_ = static_cast<int>(RootGrowth::Script::kUserScripts);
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
    facts.opaque = reader.settings_found == 0 && !facts.joins_oke;
  }
  facts.in_doubt = reader.SettleDoubts();
  facts.joins_oke |=
      metadata.contains("oke-initial-node-labels") || metadata.contains("oke-k8version");
  return facts;
}

}  // namespace provider
