// Which of a pool's machines were launched from the pool as it is now. A change to a pool leaves
// its machines as they are, and OKE does not say what each was launched with. Not thread-safe.
#pragma once

#include <boost/container/flat_map.hpp>
#include <functional>
#include <optional>

#include "provider/model/description.h"
#include "provider/model/observation.h"
#include "provider/oci/getters.h"

namespace provider {

class LaunchHistory {
 public:
  struct Evidence {
    // Whether the machine at that index of the poll names the pool's present configuration.
    // Empty if it names none.
    std::function<std::optional<bool>(size_t)> has_present_configuration;
    // The version of Kubernetes that OCI says it runs. Empty unless that is not the pool's.
    std::function<std::string(size_t)> other_version;
    // Called only for a machine whose launch is known in no other way.
    std::function<cache::InstanceGetter::Answer(const InstanceId&)> look_up;
    // Empty if it cannot be told.
    std::function<base::Boxed<MachineType>(const ocisdk::Instance&)> type_of;
  };

  // False if an answer is pending, so that a later poll may tell more.
  bool OnPoll(const PoolDescription& pool, const Observation& poll, const Evidence& evidence);
  // Sets what is known of each machine's launch.
  void Stamp(Observation& read) const;

 private:
  struct Entry {
    Revision revision;
    Revision sizing;
    base::Boxed<MachineType> type;
    bool inferred = false;
    // Look-ups that came to nothing.
    int misses = 0;
    // On OCI's clock.
    absl::Time last_listed;
  };

  // False if the answer is pending.
  bool Identify(const InstanceId& id, const std::string& other_version, const PoolDescription& pool,
                const Evidence& evidence);

  Revision present_;
  Revision present_sizing_;
  // Empty if the pool launches several.
  base::Boxed<MachineType> present_type_;
  // The pool has been full since it last changed, so a machine that arrives was launched after.
  bool was_full_ = false;
  boost::container::flat_map<InstanceId, Entry> machines_;
};

// What OCI can say of any machine in the compartment. It borrows the arguments.
LaunchHistory::Evidence EvidenceIn(const ocisdk::CompartmentId& compartment, Getters& getters,
                                   const ocisdk::CallOptions& options);

}  // namespace provider
