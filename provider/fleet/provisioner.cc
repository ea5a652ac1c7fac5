#include "provider/fleet/provisioner.h"

#include <glog/logging.h>

#include "absl/strings/str_cat.h"
#include "provider/fleet/replacer.h"

namespace provider {

void Provisioner::Step() {
  // Without the definition or the rights, the autoscaler begins no loop either.
  if (const absl::Status listing = ListingStatus(); !listing.ok()) return Report(listing);
  if (const int64_t loop = fleet_.planner().loops(); std::exchange(last_loop_, loop) != loop)
    Report(Serve());
}

void Provisioner::Probe() {
  absl::Status status = ListingStatus();
  if (const absl::Status read = api_.GetTemplate({"default", "none"}).status();
      absl::IsPermissionDenied(read))
    status.Update(read);
  Report(status);
}

absl::Status Provisioner::ListingStatus() const {
  const absl::Status status = cluster_.requests.status();
  return absl::IsNotFound(status)
             ? absl::NotFoundError("the cluster lacks their CustomResourceDefinition; install it")
             : status;
}

void Provisioner::Report(const absl::Status& status) {
  if (absl::IsCancelled(status)) return;
  fleet_.warnings().Set(
      "provisioning-requests",
      status.ok() ? "" : absl::StrCat("ProvisioningRequests are not served: ", status.message()));
}

absl::Status Provisioner::Serve() {
  const std::shared_ptr<const Objects<ProvisioningRequest>> all = cluster_.requests.objects();
  if (!all || all->empty()) {
    fleet_.SetRequestedPods({});
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const SearchInputs inputs, GatherSearchInputs(config_, cluster_, fleet_));
  std::map<std::string, PodTemplate> known = std::exchange(templates_, {});
  const auto find_template = [&](const ObjectName& name) -> absl::StatusOr<PodTemplate> {
    const std::string key = name.in_namespace + "/" + name.name;
    templates_.insert(known.extract(key));
    if (templates_.contains(key)) return templates_.at(key);
    ASSIGN_OR_RETURN(PodTemplate read, api_.GetTemplate(name));
    return templates_[key] = std::move(read);
  };
  ProvisioningRequests::Plan plan = requests_.Step(*all, find_template, inputs);
  fleet_.SetRequestedPods(std::move(plan.waiting));

  absl::Status status;
  for (const ProvisioningRequest* attempt : plan.to_delete) status.Update(api_.Delete(*attempt));
  for (const ProvisioningRequest* request : plan.to_attempt)
    status.Update(api_.CreateAttemptFor(*request));
  // Each attempt is judged by the templates as the autoscaler reads them for it.
  if (!plan.to_attempt.empty()) templates_.clear();
  for (const auto& [request, conditions] : plan.to_update) {
    status.Update(api_.SetConditions(*request, conditions));
    for (const auto& [type, condition] : conditions) {
      const auto before = request->conditions.find(type);
      LOG_IF(INFO, before == request->conditions.end() || before->second.reason != condition.reason)
          << "ProvisioningRequest " << request->name.in_namespace << "/" << request->name.name
          << ": " << type << (condition.holds ? "=True: " : "=False: ")
          << base::Printable(condition.message);
    }
  }
  return status;
}

}  // namespace provider
