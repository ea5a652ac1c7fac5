#include "ocisdk/values/machine_shape.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace ocisdk {
namespace {

Processor ProcessorOf(const Shape& shape, const Processors& processors) {
  if (const Processor* known = FindForShape(processors, shape.name)) return *known;
  if (absl::StrContains(shape.processor, "Ampere") || absl::StrContains(shape.processor, "Grace")) {
    return {Architecture::kArm64, 1};
  }
  return {Architecture::kAmd64, 2};
}

int CountVcpus(const ShapeRequest& request, const Shape& listed, Processor processor,
               double ocpus) {
  const double cores = request.percentage_of_cores
                           ? std::ceil(ocpus * std::min(*request.percentage_of_cores, 100) / 100)
                           : ocpus;
  const bool one_thread =
      processor.architecture == Architecture::kAmd64 &&
      !request.multithreading.value_or(listed.default_multithreading.value_or(true));
  return std::max(1, static_cast<int>(cores * (one_thread ? 1 : processor.vcpus_per_ocpu)));
}

}  // namespace

absl::StatusOr<MachineShape> ResolveShape(const ShapeRequest& request, const Shape& listed,
                                          const Processors& processors) {
  const Processor processor = ProcessorOf(listed, processors);
  MachineShape shape{.name = listed.name,
                     .flexible = listed.flexible,
                     .architecture = processor.architecture,
                     .ocpus = listed.ocpus.value_or(0),
                     .memory_gb = listed.memory_gb.value_or(0),
                     .gpus = listed.gpus,
                     .gpu_description = listed.gpu_description,
                     .local_disks_gb = listed.local_disks_gb,
                     .max_vnics = listed.max_vnics,
                     .quota_names = listed.quota_names};
  if (listed.flexible) {
    const ShapeConfig& config = request.config;
    const double gb_per_ocpu = listed.default_memory_gb_per_ocpu.value_or(
        shape.ocpus > 0 ? shape.memory_gb / shape.ocpus : 0);
    if (config.vcpus) shape.ocpus = static_cast<double>(*config.vcpus) / processor.vcpus_per_ocpu;
    shape.ocpus = config.ocpus.value_or(shape.ocpus);
    shape.memory_gb = config.memory_gb.value_or(shape.ocpus * gb_per_ocpu);
    // Dense I/O shapes have one 6.8 TB drive per 8 OCPUs unless told otherwise.
    if (listed.local_disks_gb > 0) {
      shape.local_disks_gb = 6800 * (config.nvmes ? *config.nvmes : shape.ocpus / 8);
    }
    shape.max_vnics = static_cast<int>(
        std::max(2.0, std::min<double>(shape.ocpus * listed.vnics_per_ocpu.value_or(1),
                                       listed.max_vnics_when_flexible.value_or(24))));
  }
  if (shape.ocpus <= 0 || shape.ocpus > 1e4 || shape.memory_gb <= 0 || shape.memory_gb > 1e6 ||
      shape.gpus > 1000) {
    return absl::FailedPreconditionError(
        absl::StrCat("shape ", base::Printable(listed.name), " comes to ", shape.ocpus, " OCPUs, ",
                     shape.memory_gb, " GB and ", shape.gpus,
                     " GPUs; state OCPUs and memory in the pool's shape configuration"));
  }
  shape.vcpus = CountVcpus(request, listed, processor, shape.ocpus);
  return shape;
}

}  // namespace ocisdk
