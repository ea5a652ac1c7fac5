#include "provider/gpu/stack.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status.h"

namespace provider {
namespace {

using Kind = GpuStack::Kind;

// They suit any stack.
constexpr const char* kCommonFlags[] = {"discovery", "networkOperator", "computeDomains"};

template <typename Named>
std::string Names(const std::vector<Named>& items) {
  return absl::StrJoin(items, ", ", [](std::string* out, const Named& item) { *out += item.name; });
}

absl::StatusOr<GpuStack> StackOf(const GpuSettings& settings) {
  const std::vector<GpuStack> stacks = {DevicePluginStack(), TimeSlicingStack(),  MpsStack(),
                                        MigSingleStack(),    MigMixedStack(),     HamiStack(),
                                        BirenStack(),        TensorFusionStack(), DraStack()};
  const std::string name = settings.Text("stack", stacks.front().name);
  const auto found = std::ranges::find(stacks, name, &GpuStack::name);
  if (found != stacks.end()) return *found;
  return absl::InvalidArgumentError(absl::StrCat(
      "there is no GPU stack \"", base::Printable(name, 60), "\"; choose from ", Names(stacks)));
}

// Empty if the value fits.
std::string Expected(Kind kind, const std::string& value) {
  int count = 0;
  double factor = 0;
  switch (kind) {
    case Kind::kCount:
      return absl::SimpleAtoi(value, &count) && count >= 1 && count <= 1'000'000
                 ? ""
                 : "a whole number from 1 to 1000000";
    case Kind::kFactor:
      return absl::SimpleAtod(value, &factor) && factor >= 0.01 && factor <= 1024
                 ? ""
                 : "a number from 0.01 to 1024";
    case Kind::kFlag:
      return value == "true" || value == "false" ? "" : "true or false";
    case Kind::kText:
      break;
  }
  return !value.empty() && value == base::Printable(value, 100) ? "" : "a short text";
}

}  // namespace

absl::StatusOr<GpuSettings> GpuSettings::Make(std::map<std::string, std::string> values) {
  GpuSettings settings;
  settings.values_ = std::move(values);
  ASSIGN_OR_RETURN(GpuStack stack, StackOf(settings));
  for (const char* flag : kCommonFlags) stack.parameters.push_back({flag, Kind::kFlag});
  stack.parameters.push_back({"stack", Kind::kText});
  for (const auto& [name, value] : settings.values_) {
    const auto parameter = std::ranges::find(stack.parameters, name, &GpuStack::Parameter::name);
    if (parameter == stack.parameters.end()) {
      return absl::InvalidArgumentError(absl::StrCat(stack.name, " has no setting \"",
                                                     base::Printable(name, 60), "\"; it has ",
                                                     Names(stack.parameters)));
    }
    if (const std::string expected = Expected(parameter->kind, value); !expected.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat(name, " must be ", expected, ", not \"", base::Printable(value, 60), "\""));
    }
  }
  for (const GpuStack::Parameter& parameter : stack.parameters) {
    if (parameter.required && !settings.values_.contains(parameter.name)) {
      return absl::InvalidArgumentError(
          absl::StrCat(stack.name, " needs the setting ", parameter.name));
    }
  }
  return settings;
}

void GpuSettings::Apply(const GpuSettings& over) {
  if (over.values_.contains("stack"))
    std::erase_if(values_, [](const auto& entry) {
      return std::ranges::count(kCommonFlags, entry.first) == 0;
    });
  Overlay(values_, over.values_);
}

std::string GpuSettings::Text(const std::string& name, const std::string& otherwise) const {
  return values_.contains(name) ? values_.at(name) : otherwise;
}

int GpuSettings::Count(const std::string& name, int otherwise) const {
  int count = 0;
  return absl::SimpleAtoi(Text(name), &count) ? count : otherwise;
}

double GpuSettings::Factor(const std::string& name) const {
  double factor = 0;
  return absl::SimpleAtod(Text(name), &factor) ? factor : 1;
}

absl::StatusOr<GpuOffer> OfferGpus(const GpuHardware& hardware, const GpuSettings& settings) {
  ASSIGN_OR_RETURN(const GpuStack stack, StackOf(settings));
  if (stack.needs_nvidia && (hardware.cards == 0 || hardware.model.vendor != GpuVendor::kNvidia)) {
    return absl::InvalidArgumentError(absl::StrCat(stack.name, " needs a shape with NVIDIA GPUs"));
  }
  ASSIGN_OR_RETURN(GpuOffer offer, stack.offer(hardware, settings));
  if (settings.Flag("discovery")) offer.labels.merge(offer.discovered);
  return offer;
}

}  // namespace provider
