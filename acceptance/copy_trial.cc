#include "acceptance/copy_trial.h"

#include "absl/strings/str_cat.h"

namespace acceptance {
namespace {

using provider::PoolId;

constexpr absl::Duration kPatience = absl::Minutes(10);

absl::StatusOr<PoolId> AwaitPool(const ocisdk::WorkRequestId& id, provider::Session& session,
                                 const ocisdk::CallOptions& options) {
  while (session.clock.Now() < options.deadline) {
    ASSIGN_OR_RETURN(const auto work, session.client.oke_work_requests.Get(id, options));
    if (work.value.status == "SUCCEEDED") return work.value.node_pool;
    if (work.value.finished)
      return absl::FailedPreconditionError(
          absl::StrCat("the work request ", id.str(), " is ", work.value.status));
    session.clock.SleepFor(absl::Seconds(1));
  }
  return absl::DeadlineExceededError("the work request " + id.str() + " did not end in time");
}

}  // namespace

absl::Status TryCopy(const PoolId& base, provider::Session& session, std::ostream& out) {
  const ocisdk::ContainerEngineClient& pools = session.client.node_pools;
  const absl::Time start = session.clock.Now();
  const ocisdk::CallOptions options{start + kPatience};
  ASSIGN_OR_RETURN(const auto family, session.families.Resolve({.name = "trial", .base = base},
                                                               *session.config, nullptr));
  if (family->members.empty()) return absl::FailedPreconditionError(*family->left_out.begin());
  const provider::MemberSpec& plan = family->members.front();

  const std::string token = absl::StrCat("trial-", absl::ToUnixMicros(session.clock.WallNow()));
  ASSIGN_OR_RETURN(const ocisdk::ReplyInfo first,
                   pools.Create(plan.id(), plan.request, token, options));
  ASSIGN_OR_RETURN(const PoolId id, AwaitPool(first.work_request, session, options));
  out << "Made " << id << " in " << absl::ToInt64Seconds(session.clock.Now() - start) << " s\n";

  int broken = 0;
  const auto assume = [&](const char* assumption, bool holds) {
    out << (holds ? "holds:  " : "BROKEN: ") << assumption << '\n';
    broken += holds ? 0 : 1;
  };
  std::set<PoolId> made = {id};
  const absl::StatusOr<ocisdk::ReplyInfo> again =
      pools.Create(plan.id(), plan.request, token, options);
  if (again.ok()) made.insert(AwaitPool(again->work_request, session, options).value_or(id));
  assume("a retry token leads to the same pool again", again.ok() && made.size() == 1);
  const auto listing =
      session.cloud->List(provider::PoolKind::kNodePool, plan.summary.compartment, options);
  assume("a listing shows the copy with its tags",
         listing.ok() && made.contains(provider::FindPoolOf(plan, *listing)));
  const auto copy = pools.Get(id, options);
  assume("the copy is empty, and set up as planned",
         copy.ok() && copy->value.size == 0 &&
             provider::SetupOf(provider::DescriptionOf(copy->value)).str() ==
                 provider::SetupOf(plan.description).str());

  for (const PoolId& pool : made) {
    ASSIGN_OR_RETURN(const auto last, pools.Get(pool, options));
    RETURN_IF_ERROR(pools.Delete(pool, last.info.etag, options).status());
    out << "Deleted " << pool << '\n';
  }
  return broken == 0
             ? absl::OkStatus()
             : absl::FailedPreconditionError("OCI broke an assumption; do not use families");
}

}  // namespace acceptance
