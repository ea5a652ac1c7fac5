#include "provider/replacement/mark.h"

#include "base/json.h"
#include "base/json_text.h"
#include "base/utc.h"

namespace provider {
namespace {

constexpr int kMarkVersion = 1;

std::optional<Mark> MarkIn(const base::Json& json) {
  const auto* cause = std::ranges::find_if(
      kCauses, [&](Cause one) { return json["reason"].String() == NameOf(one); });
  const std::optional<absl::Time> began = json["began"].Time();
  if (json["version"].Count() != kMarkVersion || cause == std::end(kCauses) || !began)
    return std::nullopt;
  Mark mark{.began = *began, .cause = *cause, .hourly_saving = json["hourlySaving"].Number()};
  for (const auto& [group, count] : json["buy"].Members()) {
    if (count.Count() > 0) mark.purchases[GroupId(group)] = count.Count().value_or(0);
  }
  for (const std::string& machine : json["old"].Strings()) mark.old.emplace_back(machine);
  return mark;
}

}  // namespace

Mark Mark::Of(const Proposal& proposal, absl::Time wall_now) {
  Mark mark{.began = wall_now, .cause = proposal.cause, .hourly_saving = proposal.hourly_saving};
  for (const Purchase& one : proposal.purchases) mark.purchases[one.group] = one.count;
  for (const OldNode& node : proposal.old) mark.old.push_back(node.machine);
  return mark;
}

std::optional<Mark> Mark::Parse(const std::string& text) {
  return base::ReadJson(text, MarkIn).value_or(std::nullopt);
}

std::string Mark::Format() const {
  std::vector<std::string> machines;
  machines.reserve(old.size());
  for (const InstanceId& machine : old) machines.push_back(machine.str());
  std::map<std::string, base::JsonText> counts;
  for (const auto& [group, count] : purchases) counts[group.str()] = count;
  return base::JsonText::SparseObject({{"version", kMarkVersion},
                                       {"began", base::FormatUtc(began)},
                                       {"reason", NameOf(cause)},
                                       {"old", machines},
                                       {"buy", counts},
                                       {"hourlySaving", hourly_saving}})
      .str();
}

}  // namespace provider
