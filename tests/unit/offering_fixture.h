// Pools in a snapshot, with an offering book and a planner over them, and a clock that the test
// moves.
#pragma once

#include <gmock/gmock.h>

#include "provider/fleet/admission.h"
#include "provider/fleet/planner.h"
#include "tests/support/fake_clock.h"
#include "tests/support/status.h"

namespace provider {

class OfferingFixture : public testing::Test {
 protected:
  static constexpr char kCores[] = "standard-e4-core-count";
  static constexpr char kMemory[] = "standard-e4-memory-count";
  static constexpr char kAd1[] = "Uocm:AD-1";
  static constexpr char kAd2[] = "Uocm:AD-2";

  // Of 4 OCPUs and 32 GB, in the first domain.
  static PoolProfile E4() {
    PoolProfile profile;
    profile.hourly_price = 0.148;
    profile.launch_spec = {.shape = {.name = "VM.Standard.E4.Flex",
                                     .flexible = true,
                                     .ocpus = 4,
                                     .memory_gb = 32,
                                     .quota_names = {kCores, kMemory}},
                           .placements = {{.availability_domain = kAd1}}};
    return profile;
  }

  // Its machines are old.
  void Add(const std::string& name, const PoolProfile& profile = E4(), int size = 0,
           const std::string& compartment = "c") {
    snapshot_.Publish({.id = GroupId(name),
                       .name = name,
                       .compartment = ocisdk::CompartmentId(compartment),
                       .limits = {0, 100},
                       .target = size,
                       .machines = std::make_shared<std::vector<MachineView>>(),
                       .profile = std::make_shared<PoolProfile>(profile)});
  }
  void Change(const std::string& name, const std::function<void(GroupView&)>& change) {
    GroupView view = *snapshot_.Group(GroupId(name));
    change(view);
    snapshot_.Publish(view);
  }

  void Record(const Account& account, const Balance& balance) {
    book_.Record(account, balance, clock_.Now(), snapshot_.Groups());
  }
  Offerings CurrentOfferings() { return book_.OfferingsOf(snapshot_.Groups()); }

  testing_support::FakeClock clock_;
  Snapshot snapshot_;
  OfferingBook book_{clock_};
  EventLog events_{[](const InstanceId&) { return ""; }};
  // What each loop sees of the cluster.
  std::function<void(Loop&)> look_ = [](Loop&) {};
  Planner planner_{{.in_cluster = true},
                   snapshot_,
                   book_,
                   events_,
                   clock_,
                   [this](Loop& loop, absl::Duration) { look_(loop); },
                   [] {}};
  Admission admission_{snapshot_, book_, true};
};

}  // namespace provider
