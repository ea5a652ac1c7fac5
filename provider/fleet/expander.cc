#include "provider/fleet/expander.h"

#include <glog/logging.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status.h"

namespace provider {
namespace {

constexpr size_t kOptionsLogged = 10;

std::string LogLine(const std::vector<RankedOption>& ranked) {
  std::string line = "expander:";
  for (size_t i = 0; i < std::min(ranked.size(), kOptionsLogged); ++i) {
    const RankedOption& one = ranked[i];
    absl::StrAppend(&line, i == 0 ? "" : ";", one.chosen() ? " chose " : " not ", one.name, " (",
                    one.option.nodes, " node(s) for ", one.option.pods, " pod(s)",
                    one.hourly_cost ? absl::StrFormat(", %.3f an hour)", *one.hourly_cost) : ")",
                    one.chosen() ? "" : ": ", one.why_lost);
  }
  if (ranked.size() > kOptionsLogged)
    absl::StrAppend(&line, "; and ", ranked.size() - kOptionsLogged, " more");
  return ranked.empty() ? line + " no options were given" : line;
}

}  // namespace

std::vector<GroupId> Expander::Choose(const std::vector<ScaleUpOption>& options) {
  const std::vector<RankedOption> ranked = RankOptions(options, planner_.Current()->offerings);
  LOG(INFO) << LogLine(ranked);
  std::vector<GroupId> chosen;
  Decision decision{clock_.WallNow()};
  for (const RankedOption& one : ranked) {
    if (one.chosen()) chosen.push_back(one.option.group);
    if (decision.options.size() == kOptionsKept) {
      ++decision.omitted;
      continue;
    }
    // The id is the caller's text, of any length.
    decision.options.emplace_back(one).option.group =
        GroupId(base::Printable(one.option.group.str()));
  }
  const base::MutexLock lock(mutex_);
  ++status_.requests;
  status_.decisions.push_back(std::move(decision));
  if (status_.decisions.size() > kDecisionsKept) status_.decisions.pop_front();
  return chosen;
}

ExpanderStatus Expander::Status() const {
  const base::MutexLock lock(mutex_);
  return status_;
}

}  // namespace provider
