#include "provider/fleet/limit_reader.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "provider/oci/outcome_of.h"

namespace provider {
namespace {

// Short enough that one failed read does not make a balance too old.
constexpr absl::Duration kLongestInterval = absl::Seconds(45);
constexpr absl::Duration kLongestTurn = absl::Seconds(30);

}  // namespace

LimitReader::LimitReader(const Settings& settings, const ocisdk::Client& client, OfferingBook& book,
                         const base::Clock& clock)
    : interval_(std::min(kLongestInterval, 3 * settings.list_interval)),
      client_(client),
      book_(book),
      clock_(clock),
      accounts_(interval_),
      definitions_due_(settings.check_limits ? absl::InfinitePast() : absl::InfiniteFuture()) {}

ocisdk::CallOptions LimitReader::Options() const { return {clock_.Now() + absl::Seconds(10)}; }

void LimitReader::ReadDefinitions() {
  const auto listed = client_.limits.ListDefinitions({clock_.Now() + kLongestTurn});
  definitions_due_ = clock_.Now() + (listed.ok() ? absl::Hours(1) : interval_);
  if (listed.ok()) {
    definitions_.emplace();
    for (const ocisdk::LimitDefinition& limit : *listed) (*definitions_)[limit.name] = limit;
    book_.SetDefinitions(*definitions_);
  }
  // Definitions hardly change, so the last ones do for as long as it takes.
  if (absl::IsCancelled(listed.status())) return;
  book_.Warn("definitions",
             definitions_
                 ? ""
                 : absl::StrCat("service limits cannot be listed, so they lower no maximum: ",
                                listed.status().message()));
}

void LimitReader::WarnOfUnknownLimits() {
  if (!definitions_) return;
  std::set<std::string> unknown;
  for (const auto& pool : book_.Pools()) unknown.merge(UnknownLimitsOf(*pool, *definitions_));
  book_.Warn("unknown", unknown.empty()
                            ? ""
                            : "OCI gives no usable limit for " + absl::StrJoin(unknown, ", ") +
                                  ", so that lowers no maximum");
}

absl::StatusOr<Balance> LimitReader::ReadLimit(const LimitAccount& account) const {
  ASSIGN_OR_RETURN(
      const ocisdk::Availability limit,
      client_.limits.GetAvailability(account.name, account.compartment, account.domain, Options()));
  if (!limit.available)
    return absl::FailedPreconditionError("OCI gives no figure for " + account.name);
  return Balance{*limit.available, limit.used, limit.quota};
}

void LimitReader::RunTurn() {
  if (clock_.Now() >= definitions_due_) ReadDefinitions();
  WarnOfUnknownLimits();
  const absl::Time start = clock_.Now();
  // Machines of several kinds may share a reservation.
  std::map<ocisdk::ReservationId, absl::StatusOr<ocisdk::Reservation>> reservations;
  const auto read = [&](const Account& account) -> absl::StatusOr<Balance> {
    const auto* reserved = std::get_if<ReservedAccount>(&account);
    if (reserved == nullptr) return ReadLimit(std::get<LimitAccount>(account));
    const auto [reply, is_new] = reservations.try_emplace(reserved->reservation);
    if (is_new) reply->second = client_.compute.GetReservation(reserved->reservation, Options());
    RETURN_IF_ERROR(reply->second.status());
    return BalanceOf(*reserved, *reply->second);
  };
  for (const Account& account : accounts_.Due(book_.Accounts(), start)) {
    const absl::Time asked = clock_.Now();
    if (asked - start > kLongestTurn) break;
    const absl::StatusOr<Balance> balance = read(account);
    // The process is stopping.
    if (absl::IsCancelled(balance.status())) break;
    accounts_.Done(account, balance.status(), start);
    if (balance.ok()) {
      book_.Record(account, *balance, asked);
    } else if (!OutcomeOf(balance.status()).transient()) {
      book_.Forget(account);
    }
  }
  const std::string failures = accounts_.Failures();
  book_.Warn("balances",
             failures.empty()
                 ? ""
                 : "a limit or reservation that cannot be read limits nothing: " + failures);
  // A pool that joins or changes may need another account.
  due_ = clock_.Now() + absl::Seconds(1);
}

}  // namespace provider
