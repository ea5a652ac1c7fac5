// Grows, deletes from and shrinks an empty pool, with the provider's own calls but none of its
// caution, and prints what OCI did. Not thread-safe.
#pragma once

#include <functional>
#include <ostream>
#include <string>

#include "provider/oci/backend.h"

namespace acceptance {

class Trial {
 public:
  // The arguments must outlive it.
  Trial(provider::PoolBackend& pool, base::Clock& clock, std::ostream& out)
      : pool_(pool), clock_(clock), out_(out) {}

  // Refuses a pool that is not empty, and otherwise tries to leave it empty. Fails if a step does,
  // or if OCI breaks an assumption of the provider's.
  absl::Status Run();

 private:
  using Observation = provider::Observation;

  absl::Status Grow();
  absl::Status RemoveNewest();
  absl::Status ShrinkWithASlot();
  absl::Status Empty();

  // Reads until `holds`, and returns that reading.
  absl::StatusOr<Observation> Await(const std::string& what,
                                    const std::function<bool(const Observation&)>& holds);
  absl::StatusOr<Observation> AwaitSettled(int size);
  absl::StatusOr<Observation> AwaitSize(const char* write, int size);
  absl::Status Resize(int size, const std::string& etag);
  std::string NewToken();
  void Note(const std::string& question, const std::string& answer);
  void Assume(const std::string& assumption, bool holds);

  provider::PoolBackend& pool_;
  base::Clock& clock_;
  std::ostream& out_;
  Observation last_;
  int writes_ = 0;
  int broken_ = 0;
};

}  // namespace acceptance
