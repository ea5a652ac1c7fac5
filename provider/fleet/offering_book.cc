#include "provider/fleet/offering_book.h"

#include <glog/logging.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace provider {
namespace {

int HeldTarget(const std::multimap<GroupId, int>& held, const GroupView& pool) {
  int target = pool.target;
  for (auto [it, end] = held.equal_range(pool.id); it != end; ++it)
    target = std::max(target, it->second);
  return target;
}

}  // namespace

std::vector<PoolDemand> OfferingBook::Demands(const Views& pools) const {
  const absl::Time since = clock_.Now() - Ledger::kBelievedFor - Ledger::kCountedWithin;
  std::vector<PoolDemand> demands;
  for (const auto& pool : pools) {
    std::optional<PoolDemand> demand = DemandOf(*pool, definitions_, since);
    if (!demand) continue;
    demand->awaited += HeldTarget(held_, *pool) - pool->target;
    demands.push_back(*std::move(demand));
  }
  return demands;
}

void OfferingBook::Recompute() {
  const absl::Time now = clock_.Now();
  const Views pools = snapshot_.Groups();
  std::map<GroupId, Room> rooms = ledger_.Rooms(Demands(pools), now);
  for (const auto& pool : pools) supply_.Observe(*pool);
  const auto offerings = std::make_shared<Offerings>();
  for (const auto& pool : pools) {
    if (pool->gone) continue;
    Offering offering = OfferingOf(*pool, rooms[pool->id], supply_.AvailabilityOf(*pool, now));
    if (!lower_maximums_) offering.max_size = pool->limits.max;
    offerings->emplace(pool->id, std::move(offering));
  }
  offerings_ = offerings;
}

std::shared_ptr<const Offerings> OfferingBook::Refresh() {
  const base::MutexLock lock(mutex_);
  Recompute();
  return offerings_;
}

int OfferingBook::MaxSizeOf(const GroupView& group) const {
  if (!lower_maximums_) return group.limits.max;
  const base::MutexLock lock(mutex_);
  const auto offering = offerings_->find(group.id);
  return offering == offerings_->end() ? group.limits.max
                                       : provider::MaxSizeOf(group, offering->second.room.headroom);
}

absl::Status OfferingBook::Objection(const GroupView& pool, int delta) const {
  const auto offering = offerings_->find(pool.id);
  if (offering == offerings_->end() || !offering->second.room.headroom) return absl::OkStatus();
  const Headroom& headroom = *offering->second.room.headroom;
  if (delta <= std::max(headroom.machines, pool.limits.min - pool.target)) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat(headroom.Describe(), " leaves room for ",
                                                   headroom.machines, " more machine(s), not ",
                                                   delta, "; have it raised"));
}

absl::Status OfferingBook::Spend(const GroupId& group, int delta,
                                 const std::function<absl::Status(const absl::Status&)>& grow) {
  absl::Status objection;
  std::optional<std::multimap<GroupId, int>::iterator> hold;
  if (lower_maximums_) {
    const base::MutexLock lock(mutex_);
    Recompute();
    // The group itself refuses a delta that is out of its bounds.
    if (const auto pool = snapshot_.Group(group);
        pool && delta > 0 && delta <= pool->limits.max - pool->target) {
      objection = Objection(*pool, delta);
      if (objection.ok()) hold = held_.emplace(group, HeldTarget(held_, *pool) + delta);
    }
  }
  absl::Status answer = grow(objection);
  if (hold) {
    const base::MutexLock lock(mutex_);
    held_.erase(*hold);
    Recompute();
  }
  return answer;
}

std::set<Account> OfferingBook::Accounts() const {
  const base::MutexLock lock(mutex_);
  std::set<Account> accounts;
  for (const PoolDemand& pool : Demands(snapshot_.Groups())) {
    for (const PlacementDemand& placement : pool.placements) {
      for (const auto& [account, each] : placement.uses) accounts.insert(account);
    }
  }
  return accounts;
}

void OfferingBook::SetDefinitions(LimitDefinitions definitions) {
  const base::MutexLock lock(mutex_);
  definitions_ = std::move(definitions);
}

void OfferingBook::Record(const Account& account, const Balance& balance, absl::Time asked) {
  const base::MutexLock lock(mutex_);
  ledger_.Record(account, balance, asked, Demands(snapshot_.Groups()));
}

void OfferingBook::Forget(const Account& account) {
  const base::MutexLock lock(mutex_);
  ledger_.Forget(account);
}

void OfferingBook::RecordReport(const ReportSubject& subject, bool has_room) {
  const base::MutexLock lock(mutex_);
  supply_.RecordReport(subject, has_room, clock_.Now());
}

void OfferingBook::Warn(const std::string& topic, const std::string& text) {
  const base::MutexLock lock(mutex_);
  if (text.empty()) {
    warnings_.erase(topic);
    return;
  }
  const auto [warning, is_new] = warnings_.insert_or_assign(topic, base::Printable(text, 2000));
  LOG_IF(WARNING, is_new) << warning->second;
}

std::vector<std::string> OfferingBook::Warnings() const {
  const base::MutexLock lock(mutex_);
  std::vector<std::string> texts;
  texts.reserve(warnings_.size());
  for (const auto& [topic, text] : warnings_) texts.push_back(text);
  return texts;
}

}  // namespace provider
