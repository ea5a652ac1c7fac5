// A family's members, as they follow from its settings and its base. Value type and pure functions.
#pragma once

#include "provider/families/ladder.h"

namespace provider {

struct ResolvedFamily {
  // Null unless it is on one of the ladders.
  std::shared_ptr<const MemberSpec> MakeMember(const std::string& id) const;

  // Without its size or state.
  PoolSummary base;
  Revision base_revision;
  // With requirements, only the standing ones.
  std::vector<MemberSpec> members;
  // A warning for each reason that some combinations cannot exist.
  std::set<std::string> left_out;
  // Some may be left out only because OCI refused a read.
  bool incomplete = false;
  // That of pods which name none, as Nodes' labels spell it. Arm only if the whole family is.
  std::string usual_architecture;

  // The rest only with requirements.
  std::vector<Ladder> ladders;
  std::shared_ptr<const MemberMaker> maker;
  // By member. See MemberSpec.
  std::map<std::string, std::map<std::string, bool>> other_copies;
};

absl::StatusOr<ResolvedFamily> ResolveFamily(const FamilySpec& family, const FamilyFacts& facts,
                                             const Config& config);

}  // namespace provider
