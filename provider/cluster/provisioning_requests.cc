#include "provider/cluster/provisioning_requests.h"

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "base/utc.h"
#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

using base::JsonText;

constexpr char kRequestApi[] = "autoscaling.x-k8s.io/v1";
constexpr char kRequestKind[] = "ProvisioningRequest";

http::Target RequestsIn(const std::string& in_namespace) {
  return http::Target(absl::StrCat("/apis/", kRequestApi, "/namespaces"))
      .Segment(in_namespace)
      .Segment("provisioningrequests");
}

absl::Status UnlessOvertaken(const absl::Status& status, const ProvisioningRequest& request) {
  if (absl::IsAborted(status) || absl::IsNotFound(status)) return absl::OkStatus();
  return base::WithContext(status, request.name.in_namespace + "/" + request.name.name);
}

}  // namespace

absl::StatusOr<PodTemplate> ProvisioningApi::GetTemplate(const ObjectName& name) const {
  ASSIGN_OR_RETURN(const std::string text,
                   access_.Get(transport_, http::Target("/api/v1/namespaces")
                                               .Segment(name.in_namespace)
                                               .Segment("podtemplates")
                                               .Segment(name.name)));
  return base::ReadJson(text, PodTemplate::From);
}

absl::Status ProvisioningApi::SetConditions(const ProvisioningRequest& request,
                                            const Conditions& conditions) const {
  std::vector<JsonText> list;
  for (const auto& [type, condition] : conditions) {
    list.push_back(JsonText::Object({{"type", type},
                                     {"status", condition.holds ? "True" : "False"},
                                     {"reason", condition.reason},
                                     {"message", condition.message},
                                     {"lastTransitionTime", base::FormatUtc(condition.since)}}));
  }
  const JsonText patch = JsonText::Object(
      {{"metadata", JsonText::Object({{"resourceVersion", request.resource_version}})},
       {"status", JsonText::Object({{"conditions", list}})}});
  return UnlessOvertaken(
      access_.Patch(
          transport_,
          RequestsIn(request.name.in_namespace).Segment(request.name.name).Segment("status"),
          patch.str()),
      request);
}

absl::Status ProvisioningApi::CreateAttemptFor(const ProvisioningRequest& request) const {
  std::vector<JsonText> pod_sets;
  pod_sets.reserve(request.pod_sets.size());
  for (const auto& [name, count] : request.pod_sets) {
    pod_sets.push_back(JsonText::Object(
        {{"podTemplateRef", JsonText::Object({{"name", name}})}, {"count", count}}));
  }
  const JsonText owner = JsonText::Object({{"apiVersion", kRequestApi},
                                           {"kind", kRequestKind},
                                           {"name", request.name.name},
                                           {"uid", request.uid}});
  const JsonText metadata =
      JsonText::Object({{"name", "attempt-" + request.uid},
                        {"labels", JsonText::Object({{kManagedByLabel, kManager}})},
                        {"annotations", JsonText::Object({{"oci-autoscaler/format", "v1"}})},
                        {"ownerReferences", std::vector<JsonText>(1, owner)}});
  const JsonText spec = JsonText::Object(
      {{"provisioningClassName", "best-effort-atomic-scale-up.autoscaling.x-k8s.io"},
       {"podSets", pod_sets}});
  return UnlessOvertaken(access_.Create(transport_, RequestsIn(request.name.in_namespace),
                                        JsonText::Object({{"apiVersion", kRequestApi},
                                                          {"kind", kRequestKind},
                                                          {"metadata", metadata},
                                                          {"spec", spec}})),
                         request);
}

absl::Status ProvisioningApi::Delete(const ProvisioningRequest& attempt) const {
  return UnlessOvertaken(
      access_.Delete(transport_, RequestsIn(attempt.name.in_namespace).Segment(attempt.name.name)),
      attempt);
}

}  // namespace provider
