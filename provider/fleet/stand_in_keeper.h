// Lets a resource claim wake an empty pool. The protocol's templates carry no devices, so it
// publishes a stand-in ResourceSlice for each such pool, which only that pool's template matches.
// But for a clean-up at the start, it acts only after a loop of the autoscaler, so a replica that
// stands by leaves the leader's stand-ins alone. Thread-safe.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "provider/cluster/resource_slices.h"
#include "provider/fleet/fleet.h"
#include "provider/plan/wakes.h"

namespace provider {

class StandInKeeper final : public base::Job {
 public:
  // `owner` is as for ResourceSlices::Create. The references must outlive the keeper.
  StandInKeeper(const KubeAccess& access, http::Transport& transport, std::string owner,
                Fleet& fleet, const base::Clock& clock)
      : slices_(access, transport), owner_(std::move(owner)), fleet_(fleet), clock_(clock) {}

  // These three are for the autoscaler's calls, and never wait for the network.
  void Step(const Wakes::Groups& groups);
  SizeRange Restrain(const GroupView& group, const SizeRange& limits) const;
  // What the group's template needs in order to match its stand-in.
  static Labels TemplateLabelsOf(const GroupView& group);

  // Finds out, without writing, what Warnings would say.
  void Probe();
  std::vector<std::string> Warnings() const;

  Due NextDue() const override;
  void RunTurn() override;

 private:
  Wakes::Groups DraGroups() const;
  absl::Status List();
  absl::Status CleanUp();
  absl::Status Publish(const Wakes::Groups& groups);
  void LookForDevices(const GroupView& group);
  void Report(const absl::Status& status);

  const ResourceSlices slices_;
  const std::string owner_;
  Fleet& fleet_;
  const base::Clock& clock_;

  mutable base::Mutex mutex_;
  Wakes wakes_ ABSL_GUARDED_BY(mutex_);
  // There has been a loop since the last turn.
  bool stepped_ ABSL_GUARDED_BY(mutex_) = false;
  // The cluster has no ResourceSlices, or we may not read them.
  bool blind_ ABSL_GUARDED_BY(mutex_) = false;
  absl::Status status_ ABSL_GUARDED_BY(mutex_);

  // Used only by the turn in progress.
  bool cleaned_ = false;
  absl::Time not_before_ = absl::InfinitePast();
  absl::Time list_due_ = absl::InfinitePast();
  std::set<std::string> existing_;
  std::string labelled_node_;
};

}  // namespace provider
