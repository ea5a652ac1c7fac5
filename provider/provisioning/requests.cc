#include "provider/provisioning/requests.h"

#include "absl/strings/str_cat.h"

namespace provider {
namespace {

// The autoscaler must first have seen the failure, or it would count on the same machines again.
constexpr absl::Duration kFirstPause = absl::Seconds(10);
constexpr absl::Duration kLongestPause = absl::Minutes(10);

// One of our class, during a step.
struct Served {
  void Set(const char* type, bool holds, const char* reason, const std::string& message) {
    Condition& condition = conditions[type];
    const bool changed = condition.reason.empty() || condition.holds != holds;
    condition = {holds, reason, message, changed ? wall_now : condition.since};
  }

  const ProvisioningRequest* request;
  Conditions conditions;
  absl::Time wall_now;
  // Null if there is none.
  const ProvisioningRequest* attempt = nullptr;
  // Those that have no node yet.
  Objects<Pod> pods;
};

int64_t CountBound(const ProvisioningRequest& request, const Objects<Pod>& pods) {
  return std::ranges::count_if(pods, [&](const auto& pod) {
    return pod->rules->provisioning_request == request.name.name &&
           pod->rules->in_namespace == request.name.in_namespace && !pod->node.empty();
  });
}

// False if it cannot be served now, as its conditions then say.
bool ReadPods(Served& served, const ProvisioningRequests::FindTemplate& find_template) {
  const ProvisioningRequest& request = *served.request;
  if (request.CountPods() > ProvisioningRequests::kMostPods) {
    served.Set(kFailed, true, "TooManyPods",
               absl::StrCat("it asks for ", request.CountPods(), " pods, and at most ",
                            ProvisioningRequests::kMostPods, " are served; split the job"));
    return false;
  }
  for (const auto& [name, count] : request.pod_sets) {
    const absl::StatusOr<PodTemplate> found = find_template({request.name.in_namespace, name});
    if (!found.ok()) {
      served.Set(
          kProvisioned, false, "PodTemplateUnreadable",
          absl::StrCat("waiting for the PodTemplate ", name, ": ", found.status().message()));
      return false;
    }
    if (found->has_resource_claims) {
      served.Set(kFailed, true, "ResourceClaims",
                 absl::StrCat("the PodTemplate ", name,
                              " has resource claims, for which the autoscaler cannot provision "
                              "ahead; create such pods without a request"));
      return false;
    }
    served.pods.insert(served.pods.end(), static_cast<size_t>(count), found->pod);
  }
  return true;
}

// False once its nodes need not be kept for it any more.
bool FollowBooking(Served& served, const ProvisioningRequests::FindTemplate& find_template,
                   const SearchInputs& inputs) {
  if (served.wall_now - served.conditions.at(kProvisioned).since >=
      ProvisioningRequests::kBookedFor) {
    served.Set(kBookingExpired, true, "BookingExpired", "its idle nodes may now be removed");
    return false;
  }
  // The autoscaler would go on booking room for pods that have theirs.
  const int64_t bound = CountBound(*served.request, *inputs.workloads.pods);
  if (served.attempt == nullptr || bound >= served.request->CountPods()) return false;
  if (Served read = served; ReadPods(read, find_template))
    served.pods.assign(read.pods.begin() + bound, read.pods.end());
  return true;
}

// False if the attempt has failed, and the request with it.
bool FollowAttempt(Served& served) {
  const Conditions& attempt = served.attempt->conditions;
  if (served.attempt->Is(kFailed)) {
    served.Set(kFailed, true, "AttemptFailed", attempt.at(kFailed).message);
    return false;
  }
  if (attempt.contains(kProvisioned) && !served.attempt->Is(kProvisioned)) {
    served.Set(kProvisioned, false, "NoCapacity",
               "no pool can grow for all the pods now; the autoscaler will try again");
  }
  return true;
}

// The oldest first, after those that have their nodes already.
std::vector<Served> OursAmong(const Objects<ProvisioningRequest>& requests, absl::Time wall_now,
                              std::vector<const ProvisioningRequest*>& orphans) {
  std::map<std::string, Served> by_uid;
  for (const auto& one : requests) {
    if (one->provisioning_class == kOurProvisioningClass && !one->Is(kFailed) &&
        !one->Is(kBookingExpired))
      by_uid.emplace(one->uid, Served{one.get(), one->conditions, wall_now});
  }
  for (const auto& one : requests) {
    if (one->attempt_for.empty()) continue;
    if (const auto parent = by_uid.find(one->attempt_for); parent != by_uid.end()) {
      parent->second.attempt = one.get();
    } else {
      orphans.push_back(one.get());
    }
  }
  std::vector<Served> ours;
  ours.reserve(by_uid.size());
  for (auto& [uid, served] : by_uid) ours.push_back(std::move(served));
  std::ranges::stable_sort(ours, {}, [](const Served& one) {
    return std::pair(!one.request->Is(kProvisioned), one.request->created);
  });
  return ours;
}

}  // namespace

ProvisioningRequests::Plan ProvisioningRequests::Step(const Objects<ProvisioningRequest>& requests,
                                                      const FindTemplate& find_template,
                                                      const SearchInputs& inputs) {
  const absl::Time now = inputs.situation.now;
  Plan plan;
  std::vector<Served> ours = OursAmong(requests, inputs.situation.wall_now, plan.to_delete);
  std::map<std::string, base::Backoff> pauses_before = std::exchange(pauses_, {});
  std::vector<Served*> booked;
  for (Served& one : ours) {
    const ProvisioningRequest& request = *one.request;
    if (request.Is(kProvisioned)) {
      if (FollowBooking(one, find_template, inputs)) {
        booked.push_back(&one);
      } else if (one.attempt != nullptr) {
        plan.to_delete.push_back(one.attempt);
      }
      continue;
    }
    pauses_.insert(pauses_before.extract(request.uid));
    const base::Backoff& pause =
        pauses_.try_emplace(request.uid, kFirstPause, kLongestPause).first->second;
    one.Set(kAccepted, true, "Accepted", "served by oci-autoscaler-provider");
    if (!ReadPods(one, find_template)) continue;
    std::ranges::unique_copy(one.pods, std::back_inserter(plan.waiting));
    if (one.attempt == nullptr) {
      if (now < pause.until()) continue;
      plan.to_attempt.push_back(&request);
      one.Set(kProvisioned, false, "Requested", "waiting for the autoscaler to choose a pool");
    } else if (FollowAttempt(one) && one.attempt->Is(kProvisioned)) {
      booked.push_back(&one);
    }
  }

  std::vector<Objects<Pod>> jobs;
  jobs.reserve(booked.size());
  for (const Served* one : booked) jobs.push_back(one->pods);
  const std::vector<NodesFor> found = FindRoom(jobs, inputs);
  for (size_t i = 0; i < booked.size(); ++i) {
    Served& one = *booked[i];
    if (one.request->Is(kProvisioned)) continue;
    if (found[i] == NodesFor::kLacking) {
      plan.to_delete.push_back(one.attempt);
      pauses_.at(one.request->uid).Failed(now);
      one.Set(kProvisioned, false, "Shortfall", "not all the machines came; trying again");
    } else if (found[i] == NodesFor::kComing) {
      // Even if the attempt's booking has expired. The autoscaler may have lost count of these
      // machines, and would buy them again for a new one.
      one.Set(kProvisioned, false, "NodesComing", "the machines are starting");
    } else {
      one.Set(kProvisioned, true, "NodesReady", "every pod has room on a Ready Node");
    }
  }
  for (Served& one : ours) {
    if (one.conditions != one.request->conditions)
      plan.to_update.emplace_back(one.request, std::move(one.conditions));
  }
  return plan;
}

}  // namespace provider
