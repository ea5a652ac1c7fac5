#include "provider/fleet/offering_book.h"

namespace provider {
namespace {

const Allowance& AllowanceOf(const GroupView& pool,
                             const std::map<std::string, Allowance>& allowances) {
  return allowances.at(allowances.contains(pool.family) ? pool.family : "");
}

}  // namespace

std::vector<PoolDemand> OfferingBook::Demands(const GroupViews& pools) const {
  const absl::Time since = clock_.Now() - Ledger::kBelievedFor - Ledger::kCountedWithin;
  std::vector<PoolDemand> demands;
  for (const auto& pool : pools) {
    if (std::optional<PoolDemand> demand = DemandOf(*pool, definitions_, defaults_, since))
      demands.push_back(*std::move(demand));
  }
  return demands;
}

Offerings OfferingBook::OfferingsOf(const GroupViews& pools) {
  const base::MutexLock lock(mutex_);
  return Offer(pools, trials_);
}

Menu OfferingBook::MenuBeside(GroupViews pools) {
  const base::MutexLock lock(mutex_);
  Menu menu = menu_;
  if (menu.empty()) return menu;
  for (const MenuLine& line : menu) pools.push_back(line.sample);
  // No sample is ever put to the test.
  LimitTrials trials = trials_;
  Stock(menu, pools, Offer(pools, trials));
  const std::map<std::string, Allowance> allowances = AllowancesOf(pools, limits_);
  for (MenuLine& line : menu) line.allowance = AllowanceOf(*line.sample, allowances);
  return menu;
}

void OfferingBook::SetLimits(UserLimits limits) {
  const base::MutexLock lock(mutex_);
  limits.unread = std::move(limits_.unread);
  limits_ = std::move(limits);
}

void OfferingBook::SetUnread(std::map<std::string, std::string> pools) {
  const base::MutexLock lock(mutex_);
  limits_.unread = std::move(pools);
}

void OfferingBook::SetMenu(Menu menu) {
  const base::MutexLock lock(mutex_);
  menu_ = std::move(menu);
}

Offerings OfferingBook::Offer(const GroupViews& pools, LimitTrials& trials) {
  const absl::Time now = clock_.Now();
  const std::map<std::string, Allowance> allowances = AllowancesOf(pools, limits_);
  std::map<GroupId, Room> rooms;
  // Working out the demands walks every machine.
  if (!ledger_.empty()) rooms = ledger_.Rooms(Demands(pools), now);
  trials.Apply(pools, rooms, now);
  for (const auto& pool : pools) supply_.Observe(*pool);
  Offerings offerings;
  for (const auto& pool : pools) {
    if (!pool->gone)
      offerings.emplace(pool->id,
                        OfferingOf(*pool, rooms[pool->id], supply_.AvailabilityOf(*pool, now),
                                   AllowanceOf(*pool, allowances)));
  }
  return offerings;
}

std::set<Account> OfferingBook::AccountsOf(const GroupViews& pools) const {
  const base::MutexLock lock(mutex_);
  std::set<Account> accounts;
  for (const PoolDemand& pool : Demands(pools)) {
    for (const PlacementDemand& placement : pool.placements) {
      for (const auto& [account, each] : placement.uses) accounts.insert(account);
    }
  }
  return accounts;
}

std::vector<std::string> OfferingBook::DisprovedLimits() const {
  const base::MutexLock lock(mutex_);
  return trials_.Disproved();
}

void OfferingBook::SetDefinitions(LimitDefinitions definitions) {
  const base::MutexLock lock(mutex_);
  definitions_ = std::move(definitions);
}

void OfferingBook::SetDefaultReservations(DefaultReservations defaults) {
  const base::MutexLock lock(mutex_);
  defaults_ = std::move(defaults);
}

void OfferingBook::Record(const Account& account, const Balance& balance, absl::Time asked,
                          const GroupViews& pools) {
  const base::MutexLock lock(mutex_);
  ledger_.Record(account, balance, asked, Demands(pools));
}

void OfferingBook::Forget(const Account& account) {
  const base::MutexLock lock(mutex_);
  ledger_.Forget(account);
}

void OfferingBook::RecordReport(const ReportSubject& subject, bool has_room) {
  const base::MutexLock lock(mutex_);
  supply_.RecordReport(subject, has_room, clock_.Now());
}

}  // namespace provider
