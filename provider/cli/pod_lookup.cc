#include "provider/cli/pod_lookup.h"

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "provider/inspect/read_manifests.h"

namespace provider {
namespace {

http::Target Namespaced(const char* resource, const ObjectName& name) {
  return http::Target("/api/v1/namespaces")
      .Segment(name.in_namespace)
      .Segment(resource)
      .Segment(name.name);
}

}  // namespace

absl::Status LookUpPod(const KubeAccess& access, http::Transport& transport,
                       const std::string& name, Manifests& manifests) {
  const bool whole = name.find('/') != std::string::npos;
  ASSIGN_OR_RETURN(const ObjectName pod,
                   ParseObjectName(whole ? name : KeyOf({access.default_namespace, name})));
  const absl::StatusOr<std::string> text = access.Get(transport, Namespaced("pods", pod));
  if (absl::IsNotFound(text.status())) return absl::NotFoundError("there is no pod " + KeyOf(pod));
  return base::WithContext(
      text.ok() ? ReadManifests(manifests, *text, "the API server") : text.status(),
      "pod " + KeyOf(pod));
}

absl::Status LookUpSurroundings(const KubeAccess& access, http::Transport& transport,
                                Manifests& manifests) {
  absl::Status status;
  const auto list = [&](const char* path, const char* kind) {
    status.Update(base::WithContext(access
                                        .List(transport, http::Target(path),
                                              [&](const base::Json& item) {
                                                status.Update(ReadManifests(
                                                    manifests, item.Serialize(), kind, kind));
                                              })
                                        .status(),
                                    absl::StrCat("listing each ", kind)));
  };
  // One that is missing is reported with its pod.
  const auto get = [&](const http::Target& target) {
    const absl::StatusOr<std::string> text = access.Get(transport, target);
    if (!absl::IsNotFound(text.status()))
      status.Update(text.ok() ? ReadManifests(manifests, *text, target.str()) : text.status());
  };
  list("/apis/apps/v1/daemonsets", "DaemonSet");
  bool any_claim = false;
  for (const PodSpec& pod : std::vector(manifests.pods)) {
    any_claim |= !pod.claims.empty() || !pod.claim_templates.empty();
    if (!pod.priority && !pod.priority_class.empty())
      get(http::Target("/apis/scheduling.k8s.io/v1/priorityclasses").Segment(pod.priority_class));
    for (const std::string& claim : pod.claims)
      get(Namespaced("persistentvolumeclaims", {pod.name.in_namespace, claim}));
  }
  for (const auto& [key, claim] : manifests.claims) {
    if (!claim.volume.empty()) get(http::Target("/api/v1/persistentvolumes").Segment(claim.volume));
  }
  if (any_claim) list("/apis/storage.k8s.io/v1/storageclasses", "StorageClass");
  return status;
}

}  // namespace provider
