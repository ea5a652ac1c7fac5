#include "provider/monitoring/replacement_json.h"

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "base/utc.h"

namespace provider {
namespace {

using base::JsonText;

JsonText TextOrNull(const std::string& text) {
  return text.empty() ? JsonText() : base::Printable(text, 2000);
}

JsonText::Members MembersOf(const Proposal& proposal) {
  std::vector<std::string> nodes;
  nodes.reserve(proposal.old.size());
  for (const OldNode& old : proposal.old) nodes.push_back(base::Printable(old.name));
  std::vector<JsonText> purchases;
  purchases.reserve(proposal.purchases.size());
  for (const Purchase& one : proposal.purchases)
    purchases.push_back(JsonText::Object(
        {{"pool", one.group.str()}, {"poolName", one.name}, {"count", one.count}}));
  return {{"nodes", nodes},
          {"pool", proposal.group.str()},
          {"poolName", proposal.pool_name},
          {"reason", NameOf(proposal.cause)},
          {"buy", purchases},
          {"hourlySaving", proposal.hourly_saving}};
}

}  // namespace

JsonText ReplacementsJson(const Replacements& replacements, std::optional<absl::Time> now) {
  std::vector<JsonText> under_way;
  std::set<InstanceId> begun;
  for (const Replacement& one : replacements.under_way()) {
    JsonText::Members members = MembersOf(one.proposal());
    members.insert(members.end(), {{"stage", NameOf(one.stage())},
                                   {"began", base::FormatUtc(one.began())},
                                   {"obstacle", TextOrNull(one.obstacle())}});
    under_way.push_back(JsonText::Object(members));
    begun.insert(one.proposal().old.front().machine);
  }
  std::vector<JsonText> proposed;
  std::vector<JsonText> blocked;
  for (const Proposal& one : replacements.proposals()) {
    if (begun.contains(one.old.front().machine)) continue;
    JsonText::Members members = MembersOf(one);
    if (!one.obstacle.empty()) {
      members.emplace_back("obstacle", TextOrNull(one.obstacle));
      blocked.push_back(JsonText::Object(members));
      continue;
    }
    const absl::Duration left = now ? replacements.TimeToSettle(one, *now) : absl::ZeroDuration();
    const std::string wait =
        one.wait.empty() && left > absl::ZeroDuration()
            ? absl::StrCat("its reason to last ",
                           absl::FormatDuration(absl::Ceil(left, absl::Seconds(1))), " more")
            : one.wait;
    members.insert(members.end(),
                   {{"pods", one.queued ? JsonText() : one.pods}, {"waitsFor", TextOrNull(wait)}});
    proposed.push_back(JsonText::Object(members));
  }
  return JsonText::Object({{"underWay", under_way}, {"proposed", proposed}, {"blocked", blocked}});
}

}  // namespace provider
