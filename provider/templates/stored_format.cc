#include "provider/templates/stored_format.h"

#include "absl/strings/str_cat.h"
#include "base/json.h"
#include "base/json_text.h"
#include "base/status.h"
#include "base/utc.h"

namespace provider {
namespace {

using base::Json;
using base::JsonText;

constexpr int kVersion = 1;
// A ConfigMap holds 1 MiB.
constexpr size_t kMostBytes = size_t{900} << 10;

JsonText SeenJson(const SeenAmounts& amounts) {
  std::map<std::string, JsonText> members;
  for (const auto& [name, seen] : amounts)
    members[name] = JsonText::Object({{"amount", seen.amount.Format(name)}, {"node", seen.node}});
  return members;
}

JsonText TaintsJson(const Taints& taints) {
  std::vector<std::string> texts;
  for (const auto& taint : taints) texts.push_back(FormatTaint(taint));
  return texts;
}

JsonText EntryJson(const TemplateKey& key, const DatedTemplate& dated) {
  const LearntTemplate& learnt = dated.learnt;
  std::vector<JsonText> devices;
  devices.reserve(learnt.devices.size());
  for (const std::string& device : learnt.devices) devices.push_back(JsonText::Raw(device));
  return JsonText::SparseObject({{"setup", key.setup},
                                 {"size", key.size},
                                 {"bootVolumeGB", key.boot_volume_gb},
                                 {"updated", base::FormatUtc(dated.updated)},
                                 {"capacity", SeenJson(learnt.capacity)},
                                 {"allocatable", SeenJson(learnt.allocatable)},
                                 {"settled", learnt.settled},
                                 {"freshNodes", learnt.fresh_nodes},
                                 {"node", learnt.node},
                                 {"labels", learnt.labels},
                                 {"taints", TaintsJson(learnt.taints)},
                                 {"laterLabels", learnt.later_labels},
                                 {"laterTaints", TaintsJson(learnt.later_taints)},
                                 {"devices", devices.empty() ? JsonText() : devices}});
}

absl::Status ReadSeen(const Json& json, SeenAmounts& amounts) {
  for (const auto& [name, seen] : json.Members()) {
    RETURN_IF_ERROR(CheckName(name));
    ASSIGN_OR_RETURN(const Quantity amount, Quantity::Parse(seen["amount"].String()));
    amounts[name] = {amount, seen["node"].Word()};
  }
  for (const char* name : {"cpu", "memory"}) {
    if (!amounts.contains(name) || amounts.at(name).amount == Quantity())
      return absl::DataLossError(absl::StrCat("a template has no ", name));
  }
  return absl::OkStatus();
}

absl::Status ReadMarks(const Json& labels_json, const Json& taints_json, Labels& labels,
                       Taints& taints) {
  labels = labels_json.StringMap();
  for (const auto& [key, value] : labels) RETURN_IF_ERROR(CheckLabel(key, value));
  for (const std::string& text : taints_json.Strings()) {
    ASSIGN_OR_RETURN(Taints taint, ParseTaints(text));
    taints.merge(taint);
  }
  return absl::OkStatus();
}

absl::StatusOr<LearntTemplates::value_type> ReadEntry(const Json& entry) {
  LearntTemplate learnt{.settled = entry["settled"].Bool().value_or(false),
                        .fresh_nodes = std::min(entry["freshNodes"].Count().value_or(0), 2),
                        .node = entry["node"].Word()};
  RETURN_IF_ERROR(ReadSeen(entry["capacity"], learnt.capacity));
  RETURN_IF_ERROR(ReadSeen(entry["allocatable"], learnt.allocatable));
  RETURN_IF_ERROR(ReadMarks(entry["labels"], entry["taints"], learnt.labels, learnt.taints));
  RETURN_IF_ERROR(ReadMarks(entry["laterLabels"], entry["laterTaints"], learnt.later_labels,
                            learnt.later_taints));
  for (const Json& device : entry["devices"].Items()) learnt.devices.push_back(device.Serialize());
  return LearntTemplates::value_type(
      {entry["setup"].Word(), entry["size"].Word(), entry["bootVolumeGB"].Count().value_or(0)},
      {std::move(learnt), entry["updated"].Time().value_or(absl::UnixEpoch())});
}

// Each is read by itself, so that one which is invalid costs no other.
std::vector<std::string> EntriesOf(const Json& document) {
  std::vector<std::string> entries;
  for (const Json& entry : document["templates"].Required().Items())
    entries.push_back(entry.Serialize());
  return entries;
}

}  // namespace

std::string FormatTemplates(const LearntTemplates& templates) {
  std::multimap<absl::Time, JsonText, std::greater<>> newest_first;
  for (const auto& [key, dated] : templates)
    newest_first.emplace(dated.updated, EntryJson(key, dated));
  std::vector<JsonText> entries;
  size_t bytes = 0;
  for (const auto& [updated, entry] : newest_first) {
    if (bytes + entry.str().size() > kMostBytes) continue;
    bytes += entry.str().size();
    entries.push_back(entry);
  }
  return JsonText::Object({{"version", kVersion}, {"templates", entries}}).str();
}

absl::StatusOr<LearntTemplates> ParseTemplates(
    const std::string& text, const std::function<void(const absl::Status&)>& dropped) {
  const absl::StatusOr<int> version = base::ReadJson(text, [](const Json& document) {
    return document["version"].Required().Count().value_or(0);
  });
  if (version.value_or(kVersion) > kVersion) {
    return absl::FailedPreconditionError(absl::StrCat(
        "it is of version ", *version, ", which is a later release's, and is left alone"));
  }
  const auto entries = base::ReadJson(text, EntriesOf);
  if (const absl::Status status = version.ok() ? entries.status() : version.status();
      !status.ok()) {
    return absl::DataLossError(
        absl::StrCat("it is corrupt, and will be replaced: ", base::Printable(status.message())));
  }
  LearntTemplates templates;
  for (const std::string& entry : *entries) {
    const auto read = base::ReadJson(entry, ReadEntry);
    if (const absl::Status status = read.ok() ? read->status() : read.status(); status.ok()) {
      templates.insert(**read);
    } else {
      dropped(status);
    }
  }
  return templates;
}

}  // namespace provider
