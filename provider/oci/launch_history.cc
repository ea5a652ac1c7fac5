#include "provider/oci/launch_history.h"

#include <algorithm>

#include "absl/hash/hash.h"

namespace provider {
namespace {

// A machine in another compartment is never listed, and must not cost listings for ever.
constexpr int kMostMisses = 60;
constexpr absl::Duration kUnlistedKeptFor = absl::Minutes(30);

// Whatever its image.
bool WasLaunchedFrom(const ocisdk::Instance& instance, const PoolDescription& pool) {
  const auto fits = [](const auto& actual, const auto& wanted) {
    return !actual || !wanted || *actual == *wanted;
  };
  const bool size_fits = fits(instance.ocpus, std::optional(pool.shape.ocpus)) &&
                         fits(instance.memory_gb, std::optional(pool.shape.memory_gb));
  // OKE adds metadata of its own.
  const std::vector<size_t> metadata = ocisdk::HashEntries(pool.metadata);
  return (pool.several_shapes || instance.shape == pool.shape.name) &&
         (pool.several_shapes || pool.several_sizes || !pool.shape.flexible || size_fits) &&
         fits(instance.boot_volume_gb, pool.boot_volume_gb) &&
         (pool.kind == PoolKind::kNodePool ? std::ranges::includes(instance.metadata, metadata)
                                           : instance.metadata == metadata);
}

}  // namespace

bool LaunchHistory::OnPoll(const PoolDescription& pool, const Observation& poll,
                           const Evidence& evidence) {
  if (const Revision key = RevisionOf(pool); key != present_) {
    present_ = key;
    present_sizing_ = SizingOf(pool);
    was_full_ = false;
    // The pool may have been changed back to what those were launched with.
    for (auto& [id, entry] : machines_) {
      if (entry.revision == Revision::Superseded()) entry.revision = Revision();
    }
  }
  if (const std::optional<MachineType> type = pool.Type(); !type) {
    present_type_ = {};
  } else if (!present_type_ || *present_type_ != *type) {
    present_type_ = *type;
  }

  bool answered = true;
  machines_.reserve(poll.machines->size());
  for (size_t i = 0; i < poll.machines->size(); ++i) {
    const Machine& machine = (*poll.machines)[i];
    const bool arrived = !machines_.contains(machine.id);
    Entry& entry = machines_[machine.id];
    entry.last_listed = poll.server_time;
    if (!IsLive(machine.state)) continue;
    const std::string version = evidence.other_version ? evidence.other_version(i) : "";
    if (!entry.revision.known() && !version.empty()) {
      entry.revision = Revision::Superseded();
      // Until OCI's record of the machine shows more.
      entry.sizing = present_sizing_;
      entry.type = {};
    }
    if (!entry.revision.known()) {
      const std::optional<bool> stated =
          evidence.has_present_configuration ? evidence.has_present_configuration(i) : std::nullopt;
      if (stated.value_or(arrived && was_full_)) {
        entry.revision = present_;
        entry.sizing = present_sizing_;
        entry.type = present_type_;
      }
    }
    if ((!entry.revision.known() || !entry.type) && entry.misses < kMostMisses)
      answered &= Identify(machine.id, version, pool, evidence);
  }
  was_full_ |= !poll.HasEmptyPlaces();
  const auto forgotten = [&](const auto& entry) {
    return poll.server_time - entry.second.last_listed > kUnlistedKeptFor;
  };
  machines_.erase(std::remove_if(machines_.begin(), machines_.end(), forgotten), machines_.end());
  return answered;
}

bool LaunchHistory::Identify(const InstanceId& id, const std::string& other_version,
                             const PoolDescription& pool, const Evidence& evidence) {
  Entry& entry = machines_.at(id);
  const auto [instance, pending] = evidence.look_up(id);
  if (pending && !instance) return false;
  if (instance) {
    if (!entry.revision.known() || entry.revision == Revision::Superseded()) {
      // The pool as it was, if it has only been upgraded since.
      std::optional<PoolDescription> before;
      const bool other_image =
          !pool.image_id.empty() && !instance->image.empty() && instance->image != pool.image_id;
      if (other_image || !other_version.empty()) before = pool;
      if (other_image) before->image_id = instance->image;
      if (!other_version.empty()) before->kubernetes_version = other_version;
      entry.inferred = WasLaunchedFrom(*instance, pool);
      entry.sizing = entry.inferred ? present_sizing_ : Revision();
      entry.revision = !entry.inferred ? Revision::Superseded()
                       : before        ? RevisionOf(*before)
                                       : present_;
    }
    if (entry.revision == present_) entry.type = present_type_;
    if (!entry.type && evidence.type_of) entry.type = evidence.type_of(*instance);
  }
  if (!instance || !entry.type) ++entry.misses;
  return true;
}

void LaunchHistory::Stamp(Observation& read) const {
  if (!read.machines) return;
  for (Machine& machine : *read.machines) {
    if (const auto found = machines_.find(machine.id); found != machines_.end()) {
      machine.revision = found->second.revision;
      machine.revision_inferred = found->second.inferred;
      machine.type = found->second.type;
      machine.same_sizing = found->second.sizing == present_sizing_;
    }
  }
}

LaunchHistory::Evidence EvidenceIn(const ocisdk::CompartmentId& compartment, Getters& getters,
                                   const ocisdk::CallOptions& options) {
  const auto type_of = [&](const ocisdk::Instance& instance) -> base::Boxed<MachineType> {
    const absl::StatusOr<ocisdk::MachineShape> shape = getters.shapes.Get(
        compartment, {instance.shape, {.ocpus = instance.ocpus, .memory_gb = instance.memory_gb}},
        options);
    if (!shape.ok()) return {};
    return MachineType{*shape, instance.baseline, instance.preemptible};
  };
  return {.look_up = [&](const InstanceId& id) { return getters.instances.Get(compartment, id); },
          .type_of = type_of};
}

}  // namespace provider
