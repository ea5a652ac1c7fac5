#include "provider/families/launchable.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "re2/re2.h"

namespace provider {
namespace {

// Dense I/O shapes are listed with ranges, and come only in these sizes.
struct FixedSizes {
  std::set<double> ocpus;
  double gb_per_ocpu;
};

absl::Status CheckSize(const ocisdk::MachineShape& shape) {
  static const std::map<std::string, FixedSizes> kSizes = {
      {"VM.DenseIO.E4.Flex", {{8, 16, 32}, 16}},
      {"VM.DenseIO.E5.Flex", {{8, 16, 24, 32, 40, 48}, 12}}};
  const auto found = kSizes.find(shape.name);
  if (found == kSizes.end()) return absl::OkStatus();
  const auto& [ocpus, gb_per_ocpu] = found->second;
  if (ocpus.contains(shape.ocpus) && shape.memory_gb == gb_per_ocpu * shape.ocpus)
    return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat("it comes with ", absl::StrJoin(ocpus, ", "),
                                                    " OCPUs, and ", gb_per_ocpu, " GB for each"));
}

// From Oracle's page "Extended Memory VM Instances".
bool IsExtended(const ocisdk::MachineShape& shape) {
  if (shape.name == "VM.Standard3.Flex") return shape.ocpus > 32 || shape.memory_gb > 512;
  return (shape.name == "VM.Standard.E3.Flex" || shape.name == "VM.Standard.E4.Flex") &&
         (shape.ocpus > 64 || shape.memory_gb > 1024);
}

// From Oracle's page "Block Volume Encryption".
bool CanEncryptInTransit(const std::string& shape) {
  return !shape.starts_with("BM.") || shape == "BM.Standard.E3.128" ||
         shape == "BM.Standard.E4.128" || shape == "BM.DenseIO.E4.128";
}

}  // namespace

// From Oracle's page "Preemptible Instances".
bool CanBePreemptible(const std::string& shape) {
  static const RE2 kSeries(
      R"(VM\.(Standard[1-3]|Standard\.(B1|E[2-6]|A1|A4)|Optimized3|DenseIO[12]|GPU[23])\.(\d+|Flex))");
  return RE2::FullMatch(shape, kSeries);
}

absl::Status CheckLaunchable(const ocisdk::MachineShape& shape, bool preemptible,
                             bool encrypts_in_transit) {
  if (preemptible && IsExtended(shape))
    return absl::FailedPreconditionError("that is extended memory, which is never preemptible");
  if (encrypts_in_transit && !CanEncryptInTransit(shape.name)) {
    return absl::FailedPreconditionError(
        "it lacks the in-transit encryption that the base has; use a base without that for it");
  }
  return CheckSize(shape);
}

}  // namespace provider
