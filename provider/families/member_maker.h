// Makes any member of one family from its base. It keeps its own copy of what it goes by. Thread-
// safe.
#pragma once

#include "provider/families/members.h"

namespace provider {

struct Combination {
  std::string shape;
  // Empty for the base's.
  ocisdk::ShapeConfig size;
  std::string domain;
  bool preemptible = false;
};

class MemberMaker {
 public:
  // Fails if no member can be made.
  static absl::StatusOr<std::shared_ptr<const MemberMaker>> For(const FamilySpec& family,
                                                                const FamilyFacts& facts,
                                                                const Config& config);

  // Each error says why OCI cannot launch that.
  absl::StatusOr<MemberSpec> Make(const Combination& what) const;
  absl::StatusOr<ocisdk::MachineShape> ShapeOf(const Combination& what) const;

  // Such as "general.e4-2x16-ad1-preemptible".
  std::string IdOf(const ocisdk::MachineShape& shape, const Combination& what) const;
  // Empty if the base's figure holds.
  std::optional<int> MostPodsOn(const ocisdk::MachineShape& shape) const;
  // For each, whether it is preemptible.
  std::vector<bool> CapacityTypesIn(const std::string& domain) const;

  const FamilySpec& family() const { return family_; }
  const FamilyFacts& facts() const { return facts_; }
  const Config& config() const { return config_; }
  const ocisdk::MachineShape& base_shape() const { return base_shape_; }

  // For `For` alone.
  MemberMaker(FamilySpec family, FamilyFacts facts, Config config, ocisdk::MachineShape base_shape,
              std::map<std::string, std::string> metadata);
  MemberMaker(const MemberMaker&) = delete;
  MemberMaker& operator=(const MemberMaker&) = delete;

 private:
  std::optional<size_t> PlacementIn(const std::string& domain) const;
  bool IsTheBases(const ocisdk::MachineShape& shape) const;
  ocisdk::ImageId StatedImage(const ocisdk::MachineShape& shape) const;
  absl::StatusOr<ocisdk::NodeImage> ImageFor(const ocisdk::MachineShape& shape) const;

  const FamilySpec family_;
  const FamilyFacts facts_;
  const Config config_;
  const ocisdk::MachineShape base_shape_;
  // What differs from the base's.
  const std::map<std::string, std::string> metadata_;
  const ocisdk::NodePool& base_ = facts_.base.pool;
  const PoolSummary base_summary_ = SummaryOfBase(base_);
  const Revision base_revision_ = Revision::Of(facts_.base.node_fields);
  const std::shared_ptr<const std::set<ocisdk::PoolId>> named_ =
      std::make_shared<std::set<ocisdk::PoolId>>(NamedPools(config_.settings));
};

}  // namespace provider
