// A GPU stack is the software that turns a machine's cards into Kubernetes resources. Each is one
// file in this folder. Value types and pure functions.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "provider/model/dra.h"
#include "provider/model/kube/labels.h"
#include "provider/model/kube/quantity.h"

namespace provider {

enum class GpuVendor { kNvidia, kAmd };

struct GpuModel {
  GpuVendor vendor = GpuVendor::kNvidia;
  // As the driver reports them. Empty and 0 when unknown.
  std::string product;
  int memory_mib = 0;
  // Further labels that feature discovery gives the card.
  Labels labels;
  // Instances per card, by MIG profile.
  std::map<std::string, int> mig;
};

struct GpuHardware {
  int cards = 0;
  // The catalogue's name for the model; empty if it has none.
  std::string type;
  GpuModel model;
  // The virtual functions that NVIDIA's network operator makes of its RDMA cards. 0 if unknown.
  int rdma_vfs = 0;
};

// The `gpu` tag or YAML entry: "stack", its own parameters, and flags for what runs beside any.
class GpuSettings {
 public:
  GpuSettings() = default;
  // Checks all that can be checked without knowing the hardware.
  static absl::StatusOr<GpuSettings> Make(std::map<std::string, std::string> values);

  // `over` replaces the stack only if it names one. Those flags hold until they are denied.
  void Apply(const GpuSettings& over);

  std::string Text(const std::string& name, const std::string& otherwise = "") const;
  int Count(const std::string& name, int otherwise) const;
  double Factor(const std::string& name) const;
  bool Flag(const std::string& name) const { return Text(name) == "true"; }

 private:
  std::map<std::string, std::string> values_;
};

// What a stack adds to a Node.
struct GpuOffer {
  Resources resources;
  Labels labels;
  // Only where the user says that feature discovery runs.
  Labels discovered;
  std::map<std::string, std::string> annotations;
  std::optional<DraDevices> dra;
};

struct GpuStack {
  enum class Kind { kCount, kFactor, kFlag, kText };
  struct Parameter {
    std::string name;
    Kind kind;
    bool required = false;
  };

  std::string name;
  std::vector<Parameter> parameters;
  bool needs_nvidia;
  absl::StatusOr<GpuOffer> (*offer)(const GpuHardware&, const GpuSettings&);
};

GpuStack DevicePluginStack();
GpuStack TimeSlicingStack();
GpuStack MpsStack();
GpuStack MigSingleStack();
GpuStack MigMixedStack();
GpuStack HamiStack();
GpuStack BirenStack();
GpuStack TensorFusionStack();
GpuStack DraStack();

// NVIDIA's feature-discovery labels for whole, unshared cards.
Labels NvidiaLabels(const GpuHardware& hardware);

// A stand-in's channels for NVIDIA's compute domains.
DraDevices ComputeDomainChannels();

// Fails if the stack that the settings name cannot run on that hardware.
absl::StatusOr<GpuOffer> OfferGpus(const GpuHardware& hardware, const GpuSettings& settings);

}  // namespace provider
