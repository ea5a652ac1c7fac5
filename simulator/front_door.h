// What every request passes through: latency, the signature check, faults, retry tokens and
// counting. Thread-safe.
#pragma once

#include <memory>
#include <string>

namespace sim {

class FrontDoor {
 public:
  // Loads a tenancy file and writes credentials for it. Throws on a bad file.
  FrontDoor(const std::string& tenancy_file, const std::string& credentials_folder);
  ~FrontDoor();

  // On loopback only; 0 picks a free port. Returns the port, or throws.
  int Bind(int port);
  // Starts OKE's workload-identity service, on its fixed port of a loopback address.
  void ServePods(const std::string& host);
  // Does not return unless the socket fails.
  void Serve();

 private:
  class Implementation;
  const std::unique_ptr<Implementation> implementation_;
};

}  // namespace sim
