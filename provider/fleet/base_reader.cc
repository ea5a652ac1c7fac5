#include "provider/fleet/base_reader.h"

#include <glog/logging.h>

#include <algorithm>

#include "provider/fleet/lanes.h"

namespace provider {
namespace {

// A listing shows no user data, so a base is read after this many even if none shows a change.
constexpr int kListingsPerReadOfBase = 8;

}  // namespace

BaseReader::BaseReader(FamilyCloud* cloud, base::WorkQueue& queue, const base::Clock& clock,
                       Callbacks callbacks)
    : cloud_(cloud),
      clock_(clock),
      callbacks_(std::move(callbacks)),
      poller_(
          queue, clock,
          [this](const auto& family, const auto& last) {
            return base::Shared(Resolve(family, last));
          },
          [this](const auto& family, const auto& read) {
            callbacks_.on_resolution(family, read.value ? read.value->family : nullptr,
                                     read.outcome);
          }) {}

void BaseReader::SetFamilies(const Settings& settings) {
  poller_.RemoveUnless([&](const std::string& name) {
    return std::ranges::count(settings.families, name, &FamilySpec::name) > 0;
  });
  poller_.ReadAllAgain();
  for (const FamilySpec& family : settings.families)
    poller_.Add(family.name, {kOkeLane, settings.list_interval});
}

absl::StatusOr<BaseReader::Resolution> BaseReader::Resolve(
    const std::string& family, const base::Polled<Resolution>& last) const {
  const auto [config, to_compare, listed, owes_writes] = callbacks_.circumstances(family);
  const Settings& settings = config->settings;
  const auto spec = std::ranges::find(settings.families, family, &FamilySpec::name);
  if (spec == settings.families.end()) return absl::CancelledError("it has left the settings");
  const absl::Time now = clock_.Now();
  const bool holds =
      !to_compare && last.value && last.value->config == config && now < last.value->expires;
  // A growth that finds the base changed is owed until we have read it.
  if (holds && !last.failing() && listed && listed == last.value->listed && !owes_writes &&
      now - last.value->read < kListingsPerReadOfBase * settings.list_interval)
    return *last.value;
  PoolSummary read;
  const auto resolved =
      cloud_->Resolve(*spec, *config, holds ? last.value->family : nullptr, &read);
  if (!read.id.empty()) callbacks_.on_base(family, read);
  LOG_IF(WARNING, !resolved.ok() && !last.failing() && !absl::IsCancelled(resolved.status()))
      << "the family " << family << " cannot grow: " << resolved.status().message();
  RETURN_IF_ERROR(resolved.status());
  const bool same = holds && *resolved == last.value->family;
  return Resolution{*resolved, config, same ? last.value->expires : now + settings.refresh_interval,
                    now, listed};
}

}  // namespace provider
