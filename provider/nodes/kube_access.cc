#include "provider/nodes/kube_access.h"

#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "ocisdk/base/status.h"
#include "ocisdk/http/error.h"
#include "provider/config/yaml.h"

namespace provider {
namespace {

constexpr int kMaxNodePages = 500;

// The entry of `list` with that name, or an absent value.
Yaml Named(const Yaml& list, const Yaml& name, const char* inner) {
  for (const Yaml& entry : list.Items()) {
    if (entry["name"].String() == name.String()) return entry[inner];
  }
  name.Check(absl::InvalidArgumentError(absl::StrCat("there is no such ", inner)));
  return Yaml::Parse("", "").value();
}

// A path in a kubeconfig is relative to that file.
std::string PathIn(const std::string& file, const Yaml& path) {
  return path.String().empty()
             ? ""
             : (std::filesystem::path(file).parent_path() / path.String()).string();
}

std::string Pem(const std::string& file, const Yaml& owner, const std::string& key) {
  if (const std::string path = PathIn(file, owner[key]); !path.empty()) {
    // The error would quote the path, which is the key itself if that was put in the wrong field.
    const absl::StatusOr<std::string> text = ocisdk::ReadTextFile(path);
    if (!text.ok()) owner[key].Check(absl::InvalidArgumentError("names no readable file"));
    return text.value_or("");
  }
  std::string pem;
  if (!absl::Base64Unescape(owner[key + "-data"].String(), &pem))
    owner[key + "-data"].Check(absl::InvalidArgumentError("not base64"));
  return pem;
}

ocisdk::Target Nodes(const KubeAccess& access) {
  return ocisdk::Target(access.path + "/api/v1/nodes");
}

// A GET, unless there is a patch.
absl::StatusOr<std::string> Call(const KubeAccess& access, ocisdk::Transport& transport,
                                 const ocisdk::Target& target, const std::string& patch = "") {
  ocisdk::HttpRequest request{
      patch.empty() ? "GET" : "PATCH", access.server, target.str(), {}, patch, access.peer};
  if (!patch.empty()) request.headers["content-type"] = "application/merge-patch+json";
  ASSIGN_OR_RETURN(const std::string token, access.token_file.empty()
                                                ? access.token
                                                : ocisdk::ReadTextFile(access.token_file));
  if (!token.empty())
    request.headers["authorization"] = absl::StrCat("Bearer ", absl::StripAsciiWhitespace(token));
  ASSIGN_OR_RETURN(ocisdk::HttpResponse response, transport.Send(request, absl::Seconds(10)));
  if (response.status == 200) return std::move(response.body);
  return ocisdk::ToStatus({response.status, "from the API server", response.body});
}

}  // namespace

absl::StatusOr<KubeAccess> KubeAccess::InCluster(const ocisdk::Environment& environment) {
  const std::string host = environment.Get("KUBERNETES_SERVICE_HOST");
  if (host.empty())
    return absl::FailedPreconditionError(
        "--in-cluster works only in a pod: KUBERNETES_SERVICE_HOST is not set");
  KubeAccess access{.peer = {.direct = true}, .token_file = environment.ServiceAccountTokenPath()};
  ASSIGN_OR_RETURN(access.server,
                   ocisdk::Origin::ForApiServer(host, environment.Get("KUBERNETES_SERVICE_PORT")));
  ASSIGN_OR_RETURN(access.peer.ca, ocisdk::ReadTextFile(environment.ServiceAccountCaPath()));
  return access;
}

absl::StatusOr<KubeAccess> KubeAccess::FromKubeconfig(const std::string& file) {
  ASSIGN_OR_RETURN(const Yaml yaml, Yaml::Load(file));
  const Yaml context = Named(yaml["contexts"], yaml["current-context"], "context");
  const Yaml cluster = Named(yaml["clusters"], context["cluster"], "cluster");
  const Yaml user = Named(yaml["users"], context["user"], "user");
  if (user["exec"].present() || user["auth-provider"].present()) {
    user.Check(absl::InvalidArgumentError(
        "credential plugins are not run; use a token or a client certificate"));
  }
  const std::string url = cluster["server"].String();
  const size_t root = std::min(url.find('/', url.find("//") + 2), url.size());
  KubeAccess access{.server = cluster["server"].Check(ocisdk::ParseEndpoint(url.substr(0, root))),
                    .path = std::string(absl::StripSuffix(url.substr(root), "/")),
                    .peer = {Pem(file, cluster, "certificate-authority"),
                             Pem(file, user, "client-certificate"), Pem(file, user, "client-key"),
                             cluster["insecure-skip-tls-verify"].Bool().value_or(false)},
                    .token = user["token"].String(),
                    .token_file = PathIn(file, user["tokenFile"])};
  RETURN_IF_ERROR(yaml.status());
  return access;
}

absl::StatusOr<KubeNode> KubeAccess::GetNode(ocisdk::Transport& transport,
                                             const std::string& name) const {
  ASSIGN_OR_RETURN(const std::string text, Call(*this, transport, Nodes(*this).Segment(name)));
  return ocisdk::ReadJson(text, KubeNode::From);
}

absl::StatusOr<std::vector<KubeNode>> KubeAccess::ListNodes(ocisdk::Transport& transport) const {
  std::vector<KubeNode> nodes;
  const auto read_page = [&](const ocisdk::Json& page) {
    for (const ocisdk::Json& item : page["items"].Items()) nodes.push_back(KubeNode::From(item));
    return page["metadata"]["continue"].String();
  };
  std::string next;
  for (int page = 0; page < kMaxNodePages; ++page) {
    ASSIGN_OR_RETURN(
        const std::string text,
        Call(*this, transport, Nodes(*this).Query("limit", "200").Query("continue", next)));
    ASSIGN_OR_RETURN(next, ocisdk::ReadJson(text, read_page));
    if (next.empty()) return nodes;
  }
  return absl::DataLossError("the API server's pages of Nodes never end");
}

absl::Status KubeAccess::PatchNode(ocisdk::Transport& transport, const std::string& name,
                                   bool status, const std::string& patch) const {
  ocisdk::Target target = Nodes(*this).Segment(name);
  if (status) target.Segment("status");
  return Call(*this, transport, target, patch).status();
}

}  // namespace provider
