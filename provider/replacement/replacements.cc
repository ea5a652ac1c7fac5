#include "provider/replacement/replacements.h"

#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

constexpr absl::Duration kVerdictsBelievedFor = absl::Minutes(5);
// Evicted pods that find no room have a node bought within this time.
constexpr absl::Duration kLongestProbation = absl::Minutes(2);
constexpr int kBlockedNewsPerLoop = 10;

}  // namespace

void Replacements::SetSearchResult(SearchResult result) {
  result_ = std::move(result);
  if (!result_.proposals) return;
  proposals_ = result_.proposals;
  unconsidered_ = result_.version;
}

void Replacements::Resume(const Situation& situation) {
  std::set<std::string> texts;
  for (const auto& [node, match] : situation.nodes->all) {
    if (node->annotations.contains(kReplacementMark))
      texts.insert(node->annotations.Get(kReplacementMark));
  }
  for (const Replacement& one : under_way_) texts.erase(one.mark());
  if (texts.empty()) return;
  const MachineIndex machines(situation.fleet);
  for (const std::string& text : texts) {
    std::optional<Replacement> resumed = Replacement::Resume(text, situation, machines);
    const Holdings held = holdings();
    if (!resumed || std::ranges::any_of(resumed->remaining(), [&](const OldNode& old) {
          return held.contains(old.machine);
        }))
      continue;
    under_way_.push_back(*std::move(resumed));
    ++version_;
  }
}

void Replacements::Conclude(const Proposal& proposal, Replacement::Change& change, absl::Time now) {
  const ReplacePolicy& policy = *proposal.policy;
  if (change.event.stage == event::Move::Stage::kDone) {
    ++totals_.done[proposal.cause];
    totals_.hourly_saving += proposal.hourly_saving.value_or(0);
    setbacks_.pools.Forget(proposal.group);
    for (const Purchase& one : proposal.purchases) setbacks_.purchases.Forget(one.group);
  }
  if (change.event.stage != event::Move::Stage::kUndone) return;
  ++totals_.undone[proposal.cause];
  if (change.fault == Replacement::Fault::kNone) return;
  using enum Replacement::Fault;
  for (const Purchase& one : proposal.purchases) {
    if (change.fault == kLaunch)
      change.event.pause = setbacks_.purchases.Lengthen(one.group, policy.settle_for, now);
  }
  if (change.fault == kDrain) setbacks_.pools.Lengthen(proposal.group, policy.settle_for, now);
  // A dead node need not wait: another pool may have a machine, or it can go without one.
  if (change.fault == kLaunch && proposal.cause == Cause::kUnhealthy) return;
  auto& nodes = proposal.cause == Cause::kUnhealthy ? setbacks_.dead_nodes : setbacks_.nodes;
  for (const OldNode& old : proposal.old)
    change.event.pause = nodes.Lengthen(
        old.machine, change.fault == kDrain ? 2 * policy.timeout : policy.settle_for, now);
}

void Replacements::Follow(const Situation& situation, std::vector<News>& news) {
  if (under_way_.empty()) return;
  const MachineIndex machines(situation.fleet);
  std::set<InstanceId> taken;
  for (const Replacement& one : under_way_) taken.insert(one.fresh().begin(), one.fresh().end());
  if (situation.now - result_.time > kVerdictsBelievedFor) result_.verdicts.clear();
  for (Replacement& one : under_way_) {
    const Proposal& proposal = one.proposal();
    std::optional<Replacement::Change> change =
        one.Step({situation, machines, result_.verdicts, taken, read_lag_});
    const bool done = change && change->event.stage == event::Move::Stage::kDone;
    if (done) last_done_ = situation.now;
    if (proposal.cause == Cause::kCheaper && (done || one.is_being_drained())) {
      const absl::Duration settle_for = proposal.policy->settle_for;
      probations_[proposal.scope] = {situation.now + std::min(settle_for, kLongestProbation),
                                     2 * settle_for};
    }
    if (!change) continue;
    Conclude(proposal, *change, situation.now);
    news.push_back({proposal.group, proposal.pool_name, std::move(change->event)});
    if (one.stage() >= Replacement::Stage::kUndoing) ++version_;
  }
  std::erase_if(under_way_,
                [](const Replacement& one) { return one.stage() == Replacement::Stage::kEnded; });
}

void Replacements::WatchForPurchases(const Situation& situation) {
  for (const GroupId& id : std::exchange(grown_, {})) {
    const GroupView* group = situation.Group(id);
    if (group == nullptr || !group->profile->replace) continue;
    const std::string scope = ScopeOf(*group, *group->profile->replace);
    if (!probations_.contains(scope) || setbacks_.savings.Holds(scope, situation.now)) continue;
    setbacks_.savings.Lengthen(scope, probations_.at(scope).pause, situation.now);
    ++version_;
  }
  std::erase_if(probations_, [&](const auto& entry) {
    if (situation.now < entry.second.until) return false;
    if (!setbacks_.savings.Holds(entry.first, situation.now)) setbacks_.savings.Forget(entry.first);
    return true;
  });
}

void Replacements::Settle(absl::Time now, std::vector<News>& news) {
  auto before = std::exchange(reasons_, {});
  int told = 0;
  for (const Proposal& proposal : *proposals_) {
    // Whether such a node would save anything is not known.
    if (proposal.cause == Cause::kCheaper && proposal.pods == 0) continue;
    for (const OldNode& old : proposal.old) {
      const std::pair key(old.machine, proposal.cause);
      Lasting& reason = reasons_[key] = before.try_emplace(key, Lasting{now}).first->second;
      if (reason.obstacle != proposal.obstacle) reason = {reason.since, proposal.obstacle, now};
      if (proposal.obstacle.empty() || proposal.cause == Cause::kCheaper || reason.told ||
          now - reason.obstacle_since < proposal.policy->settle_for || ++told > kBlockedNewsPerLoop)
        continue;
      reason.told = true;
      news.push_back(
          {proposal.group, proposal.pool_name, proposal.AsEvent(event::Move::Stage::kBlocked)});
    }
  }
}

absl::Duration Replacements::TimeToSettle(const Proposal& proposal, absl::Time now) const {
  // It has a time of its own.
  if (proposal.cause <= Cause::kUnhealthyGpu) return absl::ZeroDuration();
  absl::Time since = absl::InfinitePast();
  for (const OldNode& old : proposal.old) {
    const auto reason = reasons_.find({old.machine, proposal.cause});
    since = std::max(since, reason != reasons_.end() ? reason->second.since : now);
  }
  return std::max(absl::ZeroDuration(), since + proposal.policy->settle_for - now);
}

bool Replacements::IsDue(const Proposal& proposal, absl::Time now) const {
  return proposal.obstacle.empty() && proposal.wait.empty() &&
         TimeToSettle(proposal, now) == absl::ZeroDuration();
}

bool Replacements::MayMoveNodes(absl::Time now) const {
  return !under_way_.empty() ||
         std::ranges::any_of(*proposals_, [&](const Proposal& one) { return IsDue(one, now); });
}

// One for each search, so that the next search counts it against the budget and the room.
void Replacements::Begin(const Situation& situation, std::vector<News>& news) {
  for (const Proposal& proposal : *proposals_) {
    const auto is_being_drained = [&](const OldNode& old) {
      const Node* node = situation.NodeOf(old.machine);
      return node != nullptr && node->HasTaint(kDeletionTaint);
    };
    if (!IsDue(proposal, situation.now) || std::ranges::any_of(proposal.old, is_being_drained))
      continue;
    // A member that is no group yet is about to be made one.
    if (std::ranges::any_of(proposal.purchases, [&](const Purchase& one) {
          return situation.Group(one.group) == nullptr;
        }))
      return;
    under_way_.emplace_back(proposal, situation);
    ++version_;
    news.push_back(
        {proposal.group, proposal.pool_name, proposal.AsEvent(event::Move::Stage::kBegun)});
    return;
  }
}

std::vector<Replacements::News> Replacements::Step(const Situation& situation,
                                                   bool new_autoscaler) {
  std::vector<News> news;
  first_step_ = std::min(first_step_, situation.now);
  resumed_ &= !new_autoscaler;
  if (situation.nodes && !std::exchange(resumed_, true)) Resume(situation);
  Follow(situation, news);
  WatchForPurchases(situation);
  if (const std::optional<int64_t> version = std::exchange(unconsidered_, std::nullopt)) {
    Settle(situation.now, news);
    if (version == version_ && situation.nodes &&
        situation.now - result_.time <= kVerdictsBelievedFor)
      Begin(situation, news);
  }
  receivers_ = under_way_.empty() ? std::set<InstanceId>() : result_.receivers;
  std::erase_if(receivers_, [&](const InstanceId& id) { return situation.NodeOf(id) == nullptr; });
  return news;
}

std::vector<std::pair<std::string, Replacement::Order>> Replacements::TakeOrders() {
  std::vector<std::pair<std::string, Replacement::Order>> orders;
  for (Replacement& one : under_way_) {
    for (Replacement::Order& order : one.TakeOrders())
      orders.emplace_back(one.mark(), std::move(order));
  }
  return orders;
}

void Replacements::OnPurchase(const std::string& mark, const GroupId& group,
                              const absl::Status& answer, absl::Time now) {
  for (Replacement& one : under_way_) {
    if (one.mark() == mark) one.OnPurchase(group, answer, now);
  }
}

void Replacements::OnDeletion(const InstanceId& machine) {
  for (Replacement& one : under_way_) {
    if (std::ranges::count(one.remaining(), machine, &OldNode::machine) > 0 &&
        one.stage() < Replacement::Stage::kUndoing)
      one.OnDeletion(machine);
  }
}

void Replacements::OnDeletionRefused(const InstanceId& machine, absl::Time now) {
  for (Replacement& one : under_way_) {
    if (std::ranges::count(one.remaining(), machine, &OldNode::machine) > 0)
      one.OnDeletionRefused(now);
  }
}

int Replacements::OnGrowth(const GroupId& group, const std::string& scope, absl::Time now) {
  grown_.insert(group);
  last_growth_ = now;
  int coming = 0;
  for (Replacement& one : under_way_) coming += one.Claim(group, scope);
  return coming;
}

Holdings Replacements::holdings() const {
  Holdings all;
  for (const Replacement& one : under_way_)
    all.insert(one.holdings().begin(), one.holdings().end());
  for (const InstanceId& machine : receivers_)
    all.try_emplace(machine, Held{Holding::kParked, true});
  return all;
}

std::optional<Replacements::Marks> Replacements::marks() const {
  if (!resumed_) return std::nullopt;
  Marks marks;
  for (const Replacement& one : under_way_) {
    if (one.stage() >= Replacement::Stage::kUndoing) continue;
    for (const OldNode& old : one.remaining()) marks[old.machine] = one.mark();
  }
  return marks;
}

}  // namespace provider
