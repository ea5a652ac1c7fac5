#include "provider/oci/member_backend.h"

#include <glog/logging.h>

#include "provider/oci/creation.h"
#include "provider/oci/outcome_of.h"
#include "provider/oci/prune.h"

namespace provider {
namespace {

// Within this, a failure is news, and a pool that cannot be read may only be too new.
constexpr absl::Duration kJustNow = absl::Minutes(2);
constexpr int kMostBroken = 3;

class OkeCreationCalls final : public CreationCalls {
 public:
  OkeCreationCalls(const MemberSpec& spec, const ocisdk::Client& client, Cloud& cloud,
                   const ocisdk::CallOptions& options)
      : spec_(spec), client_(client), cloud_(cloud), options_(options) {}

  absl::StatusOr<PoolId> Find() override {
    ASSIGN_OR_RETURN(const auto listing,
                     cloud_.List(PoolKind::kNodePool, spec_.summary.compartment, options_));
    // Another replica may have made it since the member was planned.
    MemberSpec spec = spec_;
    RETURN_IF_ERROR(CompareCopies(spec, listing, client_, options_));
    PoolId found = FindPoolOf(spec, listing);
    if (found.empty()) RETURN_IF_ERROR(DeleteBroken(listing));
    return found;
  }

  absl::StatusOr<ocisdk::WorkRequestId> Create(const std::string& retry_token) override {
    ASSIGN_OR_RETURN(const ocisdk::ReplyInfo reply,
                     client_.node_pools.Create(spec_.id(), spec_.request, retry_token, options_));
    if (reply.work_request.empty())
      return absl::UnavailableError("OCI's reply to CreateNodePool names no work request");
    return reply.work_request;
  }

  absl::StatusOr<CreationProgress> Follow(const ocisdk::WorkRequestId& id) override {
    ASSIGN_OR_RETURN(const auto reply, client_.oke_work_requests.Get(id, options_));
    const ocisdk::WorkRequest& work = reply.value;
    const bool recent =
        reply.info.server_time - work.finished.value_or(reply.info.server_time) < kJustNow;
    if (work.status == "FAILED" || work.status == "CANCELED")
      return CreationProgress{.over = true,
                              .failure = recent ? std::optional(ErrorOf(id)) : std::nullopt};
    if (work.status != "SUCCEEDED") return CreationProgress();
    if (work.node_pool.empty()) return absl::NotFoundError("the work request names no node pool");
    if (spec_.named->contains(work.node_pool)) return CreationProgress{.over = true};
    const auto pool = client_.node_pools.Get(work.node_pool, options_);
    if (absl::IsNotFound(pool.status())) return CreationProgress{.over = !recent};
    RETURN_IF_ERROR(pool.status());
    const PoolSummary summary = Summarize(pool->value);
    return summary.gone || summary.broken ? CreationProgress{.over = true}
                                          : CreationProgress{work.node_pool};
  }

 private:
  // Each failed creation can leave one, and they must not pile up.
  absl::Status DeleteBroken(const std::vector<PoolSummary>& listing) const {
    int left = 0;
    for (const PoolSummary& pool : listing) {
      if (!pool.broken || !spec_.IsTaggedOn(pool)) continue;
      // The listing may lag.
      const auto read = client_.node_pools.Get(pool.id, options_);
      if (read.ok() && !Summarize(read->value).broken) continue;
      if (read.ok() && DeleteIfEmpty(pool.id, true, client_, options_).ok()) {
        LOG(INFO) << spec_.id() << ": deleted its empty node pool " << pool.id
                  << ", which had failed";
      } else if (++left == kMostBroken) {
        return absl::FailedPreconditionError(
            "failed creations have left node pools that could not be deleted; run prune");
      }
    }
    return absl::OkStatus();
  }

  LaunchError ErrorOf(const ocisdk::WorkRequestId& id) const {
    const auto errors =
        client_.oke_work_requests.ListErrors(spec_.summary.compartment, id, options_);
    if (!errors.ok() || errors->empty())
      return MakeLaunchError("", "see the work request " + id.str());
    return MakeLaunchError(errors->front().code, errors->front().message);
  }

  const MemberSpec& spec_;
  const ocisdk::Client& client_;
  Cloud& cloud_;
  const ocisdk::CallOptions& options_;
};

class MemberBackend final : public PoolBackend {
 public:
  MemberBackend(std::shared_ptr<FamilyMember> member, const ocisdk::Client& client, Cloud& cloud,
                const base::Clock& clock)
      : member_(std::move(member)),
        client_(client),
        cloud_(cloud),
        clock_(clock),
        creation_(DigestOf(member_->spec()->id() + member_->spec()->copy())) {}

  absl::StatusOr<PoolReading> Read(ReadFor purpose, const ocisdk::CallOptions& options) override {
    const std::shared_ptr<const MemberSpec> spec = member_->spec();
    if (const PoolId id = member_->pool(); !pool_ && !id.empty()) pool_ = cloud_.Open(id);
    if (!pool_) {
      return PoolReading{.observation = {.etag = kNoPoolEtag,
                                         .server_time = clock_.WallNow(),
                                         .machines = std::vector<Machine>()},
                         .summary = spec->summary,
                         .description = spec->description};
    }
    ASSIGN_OR_RETURN(PoolReading reading, pool_->Read(purpose, options));
    reading.summary.name = spec->summary.name;
    reading.summary.tags = spec->summary.tags;
    size_ = reading.observation.size;
    return reading;
  }

  Outcome Resize(int size, const std::string& etag, const std::string& retry_token,
                 const ocisdk::CallOptions& options) override {
    const std::shared_ptr<const MemberSpec> spec = member_->spec();
    if (size > size_) {
      if (Outcome base = CheckBaseIsAsPlanned(*spec, options); !base.status.ok()) return base;
    }
    // A listing may show the pool before its creation has ended, or failed.
    if (member_->pool().empty() || (creation_.pending() && size > size_)) {
      OkeCreationCalls calls(*spec, client_, cloud_, options);
      if (Outcome outcome = creation_.Advance(calls); !outcome.status.ok()) return outcome;
      member_->Adopt(creation_.pool());
    }
    if (pool_) return pool_->Resize(size, etag, retry_token, options);
    return {Outcome::Kind::kStale,
            absl::AbortedError("it now has its node pool, which is grown next")};
  }

  Outcome Remove(const InstanceId& instance, const std::string& retry_token,
                 const ocisdk::CallOptions& options) override {
    return pool_ ? pool_->Remove(instance, retry_token, options)
                 : OutcomeOf(absl::NotFoundError("it has no pool"));
  }

  bool HonoursRetryTokens() const override { return false; }

 private:
  // The family is planned again within one listing. No node may come from the old plan meanwhile.
  Outcome CheckBaseIsAsPlanned(const MemberSpec& spec, const ocisdk::CallOptions& options) const {
    const absl::StatusOr<ocisdk::WholeNodePool> base =
        client_.node_pools.GetWhole(spec.base, options);
    if (const absl::Status status = base.ok() ? CheckBase(base->pool) : base.status(); !status.ok())
      return NotSent(status);
    if (Compare(Revision::Of(base->node_fields), spec.base_revision) == Likeness::kSame) return {};
    return {Outcome::Kind::kBusy, absl::UnavailableError("its base has just changed")};
  }

  const std::shared_ptr<FamilyMember> member_;
  const ocisdk::Client& client_;
  Cloud& cloud_;
  const base::Clock& clock_;
  Creation creation_;
  // Null until a read has found the member to have a pool.
  std::unique_ptr<PoolBackend> pool_;
  // At the last read.
  int size_ = 0;
};

}  // namespace

absl::Status CompareCopies(MemberSpec& member, const std::vector<PoolSummary>& listing,
                           const ocisdk::Client& client, const ocisdk::CallOptions& options) {
  for (const PoolSummary& pool : listing) {
    if (!member.IsYetToCompare(pool)) continue;
    ASSIGN_OR_RETURN(const auto whole, client.node_pools.GetWhole(pool.id, options));
    member.other_copies[TagOf(pool, kCopyTag)] =
        Compare(Revision::Of(whole.node_fields), member.revision) == Likeness::kSame;
  }
  return absl::OkStatus();
}

std::unique_ptr<PoolBackend> MakeMemberBackend(std::shared_ptr<FamilyMember> member,
                                               const ocisdk::Client& client, Cloud& cloud,
                                               const base::Clock& clock) {
  return std::make_unique<MemberBackend>(std::move(member), client, cloud, clock);
}

}  // namespace provider
