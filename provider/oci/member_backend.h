// A member as a pool like any other. Until it has a node pool it reads as an empty one, without a
// request to OCI. Its first growth creates the pool at size 0 and counts as stale, so that the node
// group reads again and grows it by the usual path. Not thread-safe.
#pragma once

#include <memory>

#include "provider/oci/backend.h"
#include "provider/oci/family_member.h"

namespace provider {

// The references must outlive the result.
std::unique_ptr<PoolBackend> MakeMemberBackend(std::shared_ptr<FamilyMember> member,
                                               const ocisdk::Client& client, Cloud& cloud,
                                               const base::Clock& clock);

// Fills in `other_copies`. A tag's hash also changes with things that no node would show, so the
// pool itself must say.
absl::Status CompareCopies(MemberSpec& member, const std::vector<PoolSummary>& listing,
                           const ocisdk::Client& client, const ocisdk::CallOptions& options);

}  // namespace provider
