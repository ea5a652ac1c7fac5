// All that families ask of OCI. Thread-safe.
#pragma once

#include <memory>

#include "cache/image_getter.h"
#include "provider/families/resolved_family.h"
#include "provider/oci/member_backend.h"

namespace provider {

class FamilyCloud {
 public:
  // The references must outlive it.
  FamilyCloud(const ocisdk::Client& client, Cloud& cloud, const base::Clock& clock)
      : client_(client), cloud_(cloud), clock_(clock) {}

  // Returns `last`, which may be null, if the base is still as it was then. `summary` is set if it
  // could be read, even if it cannot be copied.
  absl::StatusOr<std::shared_ptr<const ResolvedFamily>> Resolve(
      const FamilySpec& family, const Config& config, std::shared_ptr<const ResolvedFamily> last,
      PoolSummary* summary = nullptr);
  std::unique_ptr<PoolBackend> Open(std::shared_ptr<FamilyMember> member) const {
    return MakeMemberBackend(std::move(member), client_, cloud_, clock_);
  }

 private:
  ocisdk::CallOptions Options() const { return {clock_.Now() + absl::Minutes(1)}; }
  absl::Status ReadDomains(const FamilySpec& family, FamilyFacts& facts);
  absl::Status FindRegionalSubnet(FamilyFacts& facts);
  absl::Status ReadImages(FamilyFacts& facts);

  const ocisdk::Client& client_;
  Cloud& cloud_;
  const base::Clock& clock_;

  // Each keeps its last good answer, so that members do not come and go with OCI's health.
  cache::ExpiringCache<std::pair<ocisdk::CompartmentId, std::string>, std::vector<ocisdk::Shape>>
      shapes_{clock_, absl::Seconds(5)};
  cache::ExpiringCache<ocisdk::SubnetId, ocisdk::Subnet> subnets_{clock_, absl::Seconds(5)};
  cache::ExpiringCache<std::pair<ocisdk::ClusterId, ocisdk::ImageId>,
                       std::vector<ocisdk::NodeImage>>
      oke_images_{clock_, absl::Seconds(5)};
  cache::ImageGetter images_{client_.compute, clock_};
};

}  // namespace provider
