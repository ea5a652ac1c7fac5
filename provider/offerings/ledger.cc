#include "provider/offerings/ledger.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/status.h"

namespace provider {
namespace {

// OCI's fractions are single precision.
constexpr double kRounding = 1e-4;

int MachinesIn(double amount, double each) {
  return static_cast<int>(
      std::clamp<double>(std::floor(amount / each + kRounding), 0, kLargestPool));
}

Headroom HeadroomIn(const Account& account, const Balance& balance, int machines) {
  if (const auto* limit = std::get_if<LimitAccount>(&account)) {
    return {machines, balance.quota ? "quota" : "service-limit", base::Printable(limit->name),
            base::Printable(ZoneOf(limit->domain))};
  }
  return {machines, "reservation",
          base::Printable(std::get<ReservedAccount>(account).reservation.str())};
}

}  // namespace

// The accounts that are believed, each less the machines that OCI may not have counted.
class Ledger::Balances {
 public:
  struct Line {
    const Entry* entry;
    double left;
    // The part of what was taken off that is for machines which exist.
    double launched = 0;
    // What awaited machines would use if all that can came here.
    double awaited = 0;
  };

  Balances(const std::map<Account, Entry>& entries, const std::vector<PoolDemand>& demands,
           absl::Time now) {
    for (const auto& [account, entry] : entries) {
      if (now - entry.asked <= kBelievedFor)
        lines_.emplace(account, Line{&entry, entry.balance.available + entry.counted});
    }
    for (const PoolDemand& pool : demands) {
      for (const PoolDemand::Launch& launch : pool.launches) {
        const auto known =
            std::ranges::find(pool.placements, launch.domain, &PlacementDemand::domain);
        Debit(known != pool.placements.end() ? *known : Roomiest(pool), 1, launch.time);
      }
    }
    for (const PoolDemand& pool : demands) {
      if (pool.awaited > 0) NoteAwaited(pool);
      // OCI chooses each machine's domain. Many are spread in batches, to bound the work.
      for (int left = pool.awaited, batch = 0; left > 0; left -= batch) {
        batch = std::max(1, left / 32);
        Debit(Roomiest(pool), batch, absl::InfiniteFuture());
      }
    }
  }

  // Null if the account is not believed.
  const Line* Find(const Account& account) const {
    const auto found = lines_.find(account);
    return found == lines_.end() ? nullptr : &found->second;
  }

  Room RoomOf(const PoolDemand& pool) const {
    Room room;
    // Placements may share an account, such as a regional limit.
    Taken taken;
    int total = 0;
    bool bounded = true;
    for (const PlacementDemand& placement : pool.placements) {
      room.headroom = HeadroomOf(placement, taken);
      bounded &= room.headroom.has_value();
      const int machines = room.headroom ? room.headroom->machines : 0;
      total = std::min(kLargestPool, total + machines);
      const int spare = SpareIn(placement, taken);
      for (const auto& [account, each] : placement.uses) {
        const Line* line = Find(account);
        if (line == nullptr) continue;
        const bool reserved = std::holds_alternative<ReservedAccount>(account);
        const int placed =
            reserved ? MachinesIn(line->left - taken[line], each) : std::max(0, machines - spare);
        room.prepaid += reserved ? placed : 0;
        taken[line] += placed * each;
      }
    }
    if (!bounded) room.headroom.reset();
    if (room.headroom) room.headroom->machines = total;
    return room;
  }

 private:
  using Taken = std::map<const Line*, double>;

  // A default reservation's free places. The limits have counted them already.
  int SpareIn(const PlacementDemand& placement, const Taken& taken) const {
    for (const auto& [account, each] : placement.uses) {
      if (const Line* line = Find(account); line != nullptr && !line->entry->balance.binds)
        return MachinesIn(line->left - (taken.contains(line) ? taken.at(line) : 0), each);
    }
    return 0;
  }

  std::optional<Headroom> HeadroomOf(const PlacementDemand& placement, const Taken& taken) const {
    std::optional<Headroom> least;
    for (const auto& [account, each] : placement.uses) {
      const Line* line = Find(account);
      if (line == nullptr || !line->entry->balance.binds) continue;
      const int machines =
          MachinesIn(line->left - (taken.contains(line) ? taken.at(line) : 0), each);
      if (!least || machines < least->machines)
        least = HeadroomIn(account, line->entry->balance, machines);
    }
    if (least)
      least->machines = std::min(kLargestPool, least->machines + SpareIn(placement, taken));
    return least;
  }

  const PlacementDemand& Roomiest(const PoolDemand& pool) const {
    return *std::ranges::max_element(pool.placements, {}, [&](const PlacementDemand& placement) {
      return HeadroomOf(placement, {}).value_or(Headroom{kLargestPool}).machines;
    });
  }

  void Debit(const PlacementDemand& placement, int machines, absl::Time launched) {
    const int unreserved = std::max(0, machines - SpareIn(placement, {}));
    for (const auto& [account, each] : placement.uses) {
      const double amount =
          each * (std::holds_alternative<LimitAccount>(account) ? unreserved : machines);
      for (Line* line : LinesSharing(account)) {
        if (launched < line->entry->asked - kCountedWithin) continue;
        line->left -= amount;
        if (launched != absl::InfiniteFuture()) line->launched += amount;
      }
    }
  }

  void NoteAwaited(const PoolDemand& pool) {
    std::map<Line*, double> uses;
    for (const PlacementDemand& placement : pool.placements) {
      for (const auto& [account, each] : placement.uses) {
        for (Line* line : LinesSharing(account)) uses[line] = each;
      }
    }
    for (const auto& [line, each] : uses) line->awaited += pool.awaited * each;
  }

  // A service limit is the tenancy's, so a launch lowers it for other compartments too.
  std::vector<Line*> LinesSharing(const Account& account) {
    const auto* limit = std::get_if<LimitAccount>(&account);
    if (limit == nullptr)
      return lines_.contains(account) ? std::vector{&lines_.at(account)} : std::vector<Line*>();
    std::vector<Line*> shared;
    for (auto it = lines_.lower_bound(LimitAccount{limit->name, limit->domain}); it != lines_.end();
         ++it) {
      const auto& other = std::get<LimitAccount>(it->first);
      if (other.name != limit->name || other.domain != limit->domain) break;
      if (other.compartment == limit->compartment || !it->second.entry->balance.quota)
        shared.push_back(&it->second);
    }
    return shared;
  }

  std::map<Account, Line> lines_;
};

Balance BalanceOf(const ReservedAccount& account, const ocisdk::Reservation& reservation) {
  Balance balance{.used = 0, .binds = !reservation.is_default && !account.by_default};
  if (account.by_default && !reservation.is_default) return balance;
  if (reservation.state == "DELETED" || reservation.state == "DELETING") return balance;
  for (const ocisdk::Reservation::Entry& entry : reservation.entries) {
    const auto same = [](std::optional<double> theirs, double ours) {
      return ours == 0 || theirs.value_or(ours) == ours;
    };
    const bool in_reach = entry.fault_domain.empty() || account.fault_domains.empty() ||
                          std::ranges::count(account.fault_domains, entry.fault_domain) > 0;
    if (entry.shape != account.shape || !in_reach || !same(entry.size.ocpus, account.ocpus) ||
        !same(entry.size.memory_gb, account.memory_gb)) {
      continue;
    }
    balance.available += std::max(0, entry.reserved - entry.used);
    *balance.used += entry.used;
  }
  return balance;
}

std::string Headroom::Describe() const {
  return absl::StrCat("the ", absl::StrReplaceAll(kind, {{"-", " "}}), " ", limit,
                      domain.empty() ? "" : " in ", domain);
}

void Ledger::Record(const Account& account, const Balance& balance, absl::Time asked,
                    const std::vector<PoolDemand>& demands) {
  std::erase_if(entries_, [&](const auto& old) { return asked - old.second.asked > kBelievedFor; });
  const auto line_of = [&] {
    const Balances balances(entries_, demands, asked);
    return balances.Find(account) != nullptr ? std::optional(*balances.Find(account))
                                             : std::nullopt;
  };
  const std::optional<Balances::Line> before = line_of();
  const Entry last = std::exchange(entries_[account], {balance, asked});
  const Balances::Line now = line_of().value_or(Balances::Line());
  // With nothing to go by, machines that exist are taken to be included.
  double counted = now.launched;
  if (before) {
    // Nothing says which of our newest machines a balance includes, so a fall is put down to them.
    // A raised limit would hide part of one. Usage is only the compartment's, so a limit that seems
    // lower may be another compartment's launch.
    double fall = last.balance.available - balance.available;
    if (last.balance.used && balance.used)
      fall = std::max(fall, *balance.used - *last.balance.used);
    const double aged = before->launched - now.launched;
    counted = last.counted + std::max(0.0, fall) - aged;
  }
  entries_[account].counted = std::clamp(counted, 0.0, now.launched + now.awaited);
}

std::map<GroupId, Room> Ledger::Rooms(const std::vector<PoolDemand>& demands,
                                      absl::Time now) const {
  const Balances balances(entries_, demands, now);
  std::map<GroupId, Room> rooms;
  for (const PoolDemand& pool : demands) rooms.emplace(pool.group, balances.RoomOf(pool));
  return rooms;
}

}  // namespace provider
