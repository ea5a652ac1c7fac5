// Everything that the simulator knows. Not thread-safe: the front door holds one lock over it.
#pragma once

#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "simulator/identity.h"
#include "simulator/pool.h"

namespace sim {

using Json = nlohmann::json;

struct PoolResource {
  bool is_node_pool = false;
  // The fields that do not change by themselves, named as OCI names them.
  Json fields;
  std::unique_ptr<Pool> pool;
  // Overrides the lifecycle state, such as STOPPED or TERMINATED.
  std::string forced_state;
  // The OCID of its cluster network, if it has one.
  std::string cluster_network;
  // By machine: the fields as they were at its launch, if they have changed since.
  std::map<std::string, std::shared_ptr<const Json>> earlier_fields;
  // Of one that CreateNodePool made.
  absl::Time created = absl::InfinitePast();
  int size_at_deletion = 0;

  const Json& FieldsAtLaunchOf(const Machine& machine) const {
    const auto found = earlier_fields.find(machine.id);
    return found == earlier_fields.end() ? fields : *found->second;
  }
};

struct Fault {
  // Empty matches any.
  std::string operation;
  std::string resource;
  // "reject" answers with `error`; "lose-reply" acts and then breaks the connection; "delay" only
  // waits; "garble" answers 200 with `body`.
  std::string mode = "reject";
  Error error;
  absl::Duration delay;
  // How many more requests it hits; negative for all.
  int count = -1;
  double probability = 1;
  std::string body;
  // Each garbled reply names a next page.
  bool endless = false;
};

// The work request of a CreateNodePool.
struct Creation {
  std::string pool;
  std::string compartment;
  absl::Time accepted;
  absl::Time finishes;
  // If set, the pool is useless.
  std::optional<Error> error;
};

struct Tenancy {
  std::string compartment = "ocid1.compartment.oc1..sim";
  std::string region = "us-ashburn-1";
  Json shapes = Json::array();
  std::map<std::string, Json> images;
  std::map<std::string, Json> configurations;
  std::map<std::string, PoolResource> pools;
  // One that is not listed is regional.
  std::map<std::string, Json> subnets;
  std::map<std::string, Creation> creations;
  absl::Duration creation_time = absl::Milliseconds(200);
  // Each creation is accepted, and then fails with this.
  std::optional<Error> creation_error;
  // By name, and by OCID.
  std::map<std::string, Json> limits;
  std::map<std::string, Json> reservations;
  // Where OCI is out of hosts.
  Json shortages = Json::array();

  Identity identity;
  std::string credentials_folder;
  // How far OCI's clock is ahead of the machine's.
  absl::Duration clock_skew;
  Behaviour behaviour;
  absl::Duration latency;
  size_t page_size = 50;
  std::vector<Fault> faults;
  // By operation.
  std::map<std::string, int> requests;
};

// Adds what a tenancy document lists, and applies its settings.
// These four throw on a malformed document.
void Extend(Tenancy& tenancy, const Json& document, absl::Time now);
void ApplySettings(Tenancy& tenancy, const Json& settings);
Json ReadYamlFile(const std::string& path);
PoolResource& AddPool(Tenancy& tenancy, Json fields, bool is_node_pool, absl::Time now);

Error ErrorFrom(const Json& fields, const Error& defaults);
absl::Duration DurationFrom(const Json& value);
// Throws if `object` has any other key.
void RequireOnly(const Json& object, const std::set<std::string>& keys);

}  // namespace sim
