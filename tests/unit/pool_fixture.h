// A pool to build a profile from, and short ways to look at the result.
#pragma once

#include "provider/templates/profile.h"
#include "tests/support/status.h"

namespace provider {

class PoolFixture : public testing::Test {
 protected:
  PoolFixture() { Use("VM.Standard.E4.Flex", 4, 32); }

  void Use(const char* shape, double ocpus, double memory_gb, int gpus = 0) {
    pool_.shape = testing_support::Must(
        ocisdk::ResolveShape({.config = {.ocpus = ocpus, .memory_gb = memory_gb}},
                             {.name = shape,
                              .flexible = gpus == 0,
                              .ocpus = ocpus,
                              .memory_gb = memory_gb,
                              .gpus = gpus},
                             config_.catalog.processors));
  }
  void SelfManaged() { pool_.kind = PoolKind::kInstancePool; }
  void Tag(const std::string& name, const std::string& value) {
    summary_.tags["cluster-autoscaler/node-template/" + name] = value;
  }

  PoolProfile Profile() const {
    return BuildProfile(summary_, pool_, config_, LearntFor(summary_, pool_, learnt_));
  }
  NodeTemplate NewNode() const { return testing_support::Must(Profile().node); }
  std::string Warnings() const {
    std::string all;
    for (const std::string& warning : Profile().ErrorsAndWarnings()) all += warning + "\n";
    return all;
  }
  // "capacity/allocatable"
  std::string Amounts(const char* resource) const {
    const NodeTemplate node = NewNode();
    return node.capacity.at(resource).Format(resource) + "/" +
           node.allocatable.at(resource).Format(resource);
  }

  LearntTemplates learnt_;
  Config config_{{}, testing_support::Must(LoadCatalog("")), "us-ashburn-1"};
  PoolSummary summary_{.id = ocisdk::PoolId("ocid1.nodepool.oc1.iad.a"), .name = "a"};
  PoolDescription pool_{.kind = PoolKind::kNodePool, .placements = {{"Uocm:US-ASHBURN-AD-2"}}};
};

}  // namespace provider
