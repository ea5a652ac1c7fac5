#include "provider/fleet/offering_reader.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "provider/fleet/lanes.h"
#include "provider/oci/outcome_of.h"

namespace provider {
namespace {

// Short enough that one failed read does not make a balance too old.
absl::Duration BalanceInterval(const Settings& settings) {
  return std::min(absl::Seconds(45), 3 * settings.list_interval);
}

// How the last reads of some pollers went.
struct Outcomes {
  template <typename Key, typename Value>
  void Follow(base::Poller<Key, Value>& poller, const std::set<Key>& wanted,
              absl::Duration interval) {
    poller.RemoveUnless([&](const Key& key) { return wanted.contains(key); });
    for (const Key& key : wanted) poller.Add(key, {kComputeLane, interval});
    for (const auto& [key, polled] : poller.All()) {
      all_tried &= polled.outcome.has_value();
      if (polled.failing()) failures.push_back(*polled.outcome);
    }
  }

  // Empty if none failed.
  std::string Warning(absl::string_view lead) const {
    if (failures.empty()) return "";
    return absl::StrCat(
        lead, failures[0].message(),
        failures.size() > 1 ? absl::StrCat(" (and ", failures.size() - 1, " more)") : "");
  }

  bool all_tried = true;
  std::vector<absl::Status> failures;
};

// For each subject, a pool that has only that placement.
std::map<ReportSubject, PoolDescription> QueriesFor(const GroupViews& pools) {
  std::map<ReportSubject, PoolDescription> queries;
  for (const auto& pool : pools) {
    const std::optional<LaunchSpec>& spec = pool->profile->launch_spec;
    if (pool->gone || !spec) continue;
    for (const ocisdk::Placement& placement : spec->placements) {
      const std::optional<ReportSubject> subject = SubjectOf(*spec, placement);
      if (subject && !queries.contains(*subject))
        queries[*subject] = {
            .shape = spec->shape, .shape_config = spec->size, .placements = {placement}};
    }
  }
  return queries;
}

}  // namespace

OfferingReader::OfferingReader(const Settings& settings, const ocisdk::Client& client, Cloud& cloud,
                               Fleet& fleet, const base::Clock& clock)
    : settings_(settings),
      client_(client),
      cloud_(cloud),
      fleet_(fleet),
      clock_(clock),
      definitions_(fleet.queue(), clock,
                   [this](std::monostate, const auto& last) {
                     // They hardly change.
                     if (last.value && clock_.Now() < definitions_expire_)
                       return decltype(definitions_)::Result(last.value);
                     definitions_expire_ = clock_.Now() + absl::Hours(1);
                     return base::Shared(ReadDefinitions());
                   }),
      limits_(
          fleet.queue(), clock,
          [this](const auto& account, const auto&) { return base::Shared(ReadLimit(account)); }),
      reservations_(
          fleet.queue(), clock,
          [this](const auto& id, const auto&) { return base::Shared(ReadReservation(id)); }),
      reports_(fleet.queue(), clock, [this](const auto& subject, const auto&) {
        return base::Shared(ReadReport(subject));
      }) {}

bool OfferingReader::Update() {
  const GroupViews pools = fleet_.snapshot().Groups();
  // In this order, since the definitions say which limits there are.
  bool tried = !settings_.check_limits || UpdateDefinitions(pools);
  if (settings_.check_limits || settings_.expander.address ||
      std::ranges::any_of(pools,
                          [](const auto& pool) { return pool->profile->replace != nullptr; }))
    tried &= UpdateBalances(pools);
  if (settings_.expander.address) tried &= UpdateReports(pools);
  return tried;
}

bool OfferingReader::UpdateDefinitions(const GroupViews& pools) {
  definitions_.Add({}, {kComputeLane, BalanceInterval(settings_)});
  const base::Polled<LimitDefinitions> polled = definitions_.All().at({});
  std::string warning;
  if (polled.value) {
    std::set<std::string> unknown;
    for (const auto& pool : pools) unknown.merge(UnknownLimitsOf(*pool, *polled.value));
    if (!unknown.empty())
      warning = "OCI gives no usable limit for " + absl::StrJoin(unknown, ", ") +
                ", so that lowers no maximum";
  } else if (polled.outcome) {
    warning = absl::StrCat("service limits cannot be listed, so they lower no maximum: ",
                           polled.outcome->message());
  }
  fleet_.warnings().Set("definitions", warning);
  return polled.outcome.has_value();
}

bool OfferingReader::UpdateBalances(const GroupViews& pools) {
  std::set<LimitAccount> limits;
  std::set<ocisdk::ReservationId> reservations;
  for (const Account& account : fleet_.book().AccountsOf(pools)) {
    if (const auto* reserved = std::get_if<ReservedAccount>(&account)) {
      reservations.insert(reserved->reservation);
    } else {
      limits.insert(std::get<LimitAccount>(account));
    }
  }
  Outcomes outcomes;
  outcomes.Follow(limits_, limits, BalanceInterval(settings_));
  outcomes.Follow(reservations_, reservations, BalanceInterval(settings_));
  fleet_.warnings().Set(
      "balances", outcomes.Warning("a limit or reservation that cannot be read limits nothing: "));
  const std::string disproved = absl::StrJoin(fleet_.book().DisprovedLimits(), ", ");
  fleet_.warnings().Set("disproved", disproved.empty()
                                         ? ""
                                         : "OCI launched a machine though there seemed to be no "
                                           "room, so until a launch fails we ignore " +
                                               disproved);
  return outcomes.all_tried;
}

bool OfferingReader::UpdateReports(const GroupViews& pools) {
  const absl::Duration interval = std::min(absl::Minutes(2), 8 * settings_.list_interval);
  std::set<ReportSubject> wanted;
  for (const auto& [subject, pool] : QueriesFor(pools)) wanted.insert(subject);
  // One permission covers them all, and many users will not grant it. So until one is answered,
  // only one is asked for in each interval.
  const bool allowed = std::ranges::any_of(reports_.All(), [](const auto& entry) {
    const std::optional<absl::Status>& outcome = entry.second.outcome;
    return outcome && !absl::IsNotFound(*outcome) && !absl::IsPermissionDenied(*outcome);
  });
  if (!allowed && wanted.size() > 1)
    wanted = {*std::next(wanted.begin(),
                         (clock_.Now() - absl::UnixEpoch()) / interval % std::ssize(wanted))};
  Outcomes outcomes;
  outcomes.Follow(reports_, wanted, interval);
  if (outcomes.all_tried)
    fleet_.warnings().Set("reports",
                          outcomes.Warning("without capacity reports, the expander learns of a "
                                           "shortage only from a failed launch: "));
  return outcomes.all_tried && (allowed || wanted.empty() || !outcomes.failures.empty());
}

absl::StatusOr<LimitDefinitions> OfferingReader::ReadDefinitions() const {
  ASSIGN_OR_RETURN(const auto listed,
                   client_.limits.ListDefinitions({clock_.Now() + absl::Seconds(30)}));
  LimitDefinitions definitions;
  for (const ocisdk::LimitDefinition& limit : listed) definitions[limit.name] = limit;
  // Without the permission, a limit that a reservation has used up is found out by a trial.
  if (const auto defaults = client_.compute.ListDefaultReservations(Options()); defaults.ok())
    fleet_.book().SetDefaultReservations(*defaults);
  fleet_.book().SetDefinitions(definitions);
  return definitions;
}

void OfferingReader::Record(const Account& account, const absl::StatusOr<Balance>& balance,
                            absl::Time asked) const {
  if (balance.ok()) {
    fleet_.book().Record(account, *balance, asked, fleet_.snapshot().Groups());
  } else if (!OutcomeOf(balance.status()).transient()) {
    fleet_.book().Forget(account);
  }
}

absl::StatusOr<Balance> OfferingReader::ReadLimit(const LimitAccount& account) const {
  const absl::Time asked = clock_.Now();
  const auto limit =
      client_.limits.GetAvailability(account.name, account.compartment, account.domain, Options());
  absl::StatusOr<Balance> balance =
      absl::FailedPreconditionError("OCI gives no figure for " + account.name);
  if (!limit.ok()) balance = limit.status();
  if (limit.ok() && limit->available)
    balance = Balance{*limit->available, limit->used, limit->quota};
  Record(account, balance, asked);
  return balance;
}

absl::StatusOr<ocisdk::Reservation> OfferingReader::ReadReservation(
    const ocisdk::ReservationId& id) const {
  const absl::Time asked = clock_.Now();
  absl::StatusOr<ocisdk::Reservation> reservation = client_.compute.GetReservation(id, Options());
  // Machines of several kinds may share it.
  for (const Account& account : fleet_.book().AccountsOf(fleet_.snapshot().Groups())) {
    const auto* reserved = std::get_if<ReservedAccount>(&account);
    if (reserved == nullptr || reserved->reservation != id) continue;
    Record(account,
           reservation.ok() ? absl::StatusOr<Balance>(BalanceOf(*reserved, *reservation))
                            : reservation.status(),
           asked);
  }
  return reservation;
}

absl::StatusOr<bool> OfferingReader::ReadReport(const ReportSubject& subject) const {
  // Without a pool of that kind any more, the query is empty, and asks nothing.
  absl::StatusOr<bool> room =
      cloud_.HasRoom(QueriesFor(fleet_.snapshot().Groups())[subject], Options());
  if (room.ok()) fleet_.book().RecordReport(subject, *room);
  return room;
}

}  // namespace provider
