#include "provider/cluster/kube_access.h"

#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/json_text.h"
#include "base/status.h"
#include "http/status.h"
#include "provider/config/yaml.h"

namespace provider {
namespace {

// Twice the pods that Kubernetes supports.
constexpr int kMaxPages = 1500;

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
    const absl::StatusOr<std::string> text = base::ReadTextFile(path);
    if (!text.ok()) owner[key].Check(absl::InvalidArgumentError("names no readable file"));
    return text.value_or("");
  }
  std::string pem;
  if (!absl::Base64Unescape(owner[key + "-data"].String(), &pem))
    owner[key + "-data"].Check(absl::InvalidArgumentError("not base64"));
  return pem;
}

http::Target Nodes() { return http::Target("/api/v1/nodes"); }

http::Target Named(const char* resource, const ObjectName& name) {
  return http::Target("/api/v1/namespaces")
      .Segment(name.in_namespace)
      .Segment(resource)
      .Segment(name.name);
}

absl::StatusOr<std::string> Call(const KubeAccess& access, http::Transport& transport,
                                 const char* method, const http::Target& target,
                                 const std::string& body = "",
                                 const char* body_type = "application/json") {
  http::Request request{method, access.server, access.path + target.str(), {}, body, access.peer};
  // The HTTP library takes the name that it sends and verifies from this header.
  if (!access.tls_name.empty()) request.headers["host"] = access.tls_name;
  if (!body.empty()) request.headers["content-type"] = body_type;
  ASSIGN_OR_RETURN(std::string token, access.token_file.empty()
                                          ? access.token
                                          : base::ReadTextFile(access.token_file));
  if (access.plugin) {
    ASSIGN_OR_RETURN(ExecCredential credential, access.plugin->Get());
    token = std::move(credential.token);
    request.peer.client_certificate = std::move(credential.certificate);
    request.peer.client_key = std::move(credential.key);
  }
  if (!token.empty())
    request.headers["authorization"] = absl::StrCat("Bearer ", absl::StripAsciiWhitespace(token));
  ASSIGN_OR_RETURN(http::Response response, transport.Send(request, absl::Seconds(10)));
  if (response.status == 401 && access.plugin) access.plugin->Reject();
  if (response.status / 100 == 2) return std::move(response.body);
  return absl::Status(http::StatusCodeOf(response.status),
                      absl::StrCat("HTTP ", response.status,
                                   " from the API server: ", base::Printable(response.body)));
}

// A server-side apply, since RBAC can limit a creation to one name only if that is in the path.
absl::Status Apply(const KubeAccess& access, http::Transport& transport, http::Target target,
                   const base::JsonText& object,
                   const std::string& manager = "oci-autoscaler-provider") {
  target.Query("fieldManager", manager).Query("force", "true");
  return Call(access, transport, "PATCH", target, object.str(), "application/apply-patch+yaml")
      .status();
}

}  // namespace

absl::StatusOr<KubeAccess> KubeAccess::InCluster(const base::Environment& environment) {
  const std::string host = environment.Get("KUBERNETES_SERVICE_HOST");
  if (host.empty())
    return absl::FailedPreconditionError(
        "--in-cluster works only in a pod: KUBERNETES_SERVICE_HOST is not set");
  KubeAccess access{.peer = {.direct = true}, .token_file = environment.ServiceAccountTokenPath()};
  ASSIGN_OR_RETURN(access.server,
                   http::Origin::ForApiServer(host, environment.Get("KUBERNETES_SERVICE_PORT")));
  ASSIGN_OR_RETURN(access.peer.ca, base::ReadTextFile(environment.ServiceAccountCaPath()));
  return access;
}

absl::StatusOr<KubeAccess> KubeAccess::FromKubeconfig(const std::string& file,
                                                      const base::Environment& environment,
                                                      const base::Clock& clock) {
  ASSIGN_OR_RETURN(const Yaml yaml, Yaml::Load(file));
  const Yaml context = Named(yaml["contexts"], yaml["current-context"], "context");
  const Yaml cluster = Named(yaml["clusters"], context["cluster"], "cluster");
  const Yaml user = Named(yaml["users"], context["user"], "user");
  if (user["auth-provider"].present()) {
    user["auth-provider"].Check(
        absl::InvalidArgumentError("not supported; use exec, a token or a client certificate"));
  }
  if (!cluster["proxy-url"].String().empty())
    cluster["proxy-url"].Check(
        absl::InvalidArgumentError("not supported; set HTTPS_PROXY instead"));
  for (const char* key : {"as", "as-uid", "as-groups", "as-user-extra"}) {
    if (user[key].present())
      user[key].Check(absl::InvalidArgumentError("not supported; use that user's own credentials"));
  }
  const http::BaseUrl url =
      cluster["server"].Check(http::BaseUrl::Parse(cluster["server"].String()));
  cluster["server"].Check(http::CheckMayGetCredentials(url.origin));
  KubeAccess access{.server = url.origin,
                    .path = url.path,
                    .peer = {Pem(file, cluster, "certificate-authority"),
                             Pem(file, user, "client-certificate"), Pem(file, user, "client-key"),
                             cluster["insecure-skip-tls-verify"].Bool().value_or(false)},
                    .tls_name = cluster["tls-server-name"].String(),
                    .token = user["token"].String(),
                    .token_file = PathIn(file, user["tokenFile"])};
  if (context["namespace"].present()) access.default_namespace = context["namespace"].String();
  // As for kubectl, a credential in the file wins over a plugin.
  if (user["exec"].present() && access.token.empty() && access.token_file.empty() &&
      access.peer.client_key.empty()) {
    const auto about = base::JsonText::Object(
        {{"server", cluster["server"].String()},
         {"certificate-authority-data", absl::Base64Escape(access.peer.ca)}});
    access.plugin = std::make_shared<ExecPlugin>(
        ExecPlugin::Read(user["exec"], std::filesystem::path(file).parent_path(), about,
                         environment),
        clock);
  }
  RETURN_IF_ERROR(yaml.status());
  return access;
}

absl::StatusOr<std::string> KubeAccess::Get(http::Transport& transport,
                                            const http::Target& target) const {
  return Call(*this, transport, "GET", target);
}

absl::StatusOr<std::string> KubeAccess::List(
    http::Transport& transport, const http::Target& target,
    const std::function<void(const base::Json&)>& visit) const {
  std::string version;
  const auto read_page = [&](const base::Json& page) {
    version = page["metadata"]["resourceVersion"].String();
    for (const base::Json& item : page["items"].Items()) visit(item);
    return page["metadata"]["continue"].String();
  };
  std::string next;
  for (int page = 0; page < kMaxPages; ++page) {
    ASSIGN_OR_RETURN(
        const std::string text,
        Get(transport, http::Target(target).Query("limit", "200").Query("continue", next)));
    ASSIGN_OR_RETURN(next, base::ReadJson(text, read_page));
    if (next.empty()) return version;
  }
  return absl::DataLossError("the API server's pages never end for " + target.str());
}

absl::Status KubeAccess::Create(http::Transport& transport, const http::Target& target,
                                const base::JsonText& object) const {
  return Call(*this, transport, "POST", target, object.str()).status();
}

absl::Status KubeAccess::Patch(http::Transport& transport, const http::Target& target,
                               const std::string& patch) const {
  return Call(*this, transport, "PATCH", target, patch, "application/merge-patch+json").status();
}

absl::Status KubeAccess::Delete(http::Transport& transport, const http::Target& target) const {
  return Call(*this, transport, "DELETE", target).status();
}

absl::StatusOr<Node> KubeAccess::GetNode(http::Transport& transport,
                                         const std::string& name) const {
  ASSIGN_OR_RETURN(const std::string text, Get(transport, Nodes().Segment(name)));
  return base::ReadJson(text, Node::From);
}

absl::Status KubeAccess::PatchNode(http::Transport& transport, const std::string& name, bool status,
                                   const std::string& patch) const {
  http::Target target = Nodes().Segment(name);
  if (status) target.Segment("status");
  return Patch(transport, target, patch);
}

absl::StatusOr<KubeAccess::Data> KubeAccess::GetConfigMap(http::Transport& transport,
                                                          const ObjectName& name) const {
  ASSIGN_OR_RETURN(const std::string text, Get(transport, Named("configmaps", name)));
  return base::ReadJson(text, [](const base::Json& json) { return json["data"].StringMap(); });
}

absl::Status KubeAccess::ApplyConfigMap(http::Transport& transport, const ObjectName& name,
                                        const std::string& key, const std::string& value,
                                        bool dry_run) const {
  using base::JsonText;
  // An apply removes whatever else its manager has set, so each key has a manager of its own.
  return Apply(*this, transport, Named("configmaps", name).Query("dryRun", dry_run ? "All" : ""),
               JsonText::Object({{"apiVersion", "v1"},
                                 {"kind", "ConfigMap"},
                                 {"metadata", JsonText::Object({{"name", name.name}})},
                                 {"data", Data{{key, value}}}}),
               "oci-autoscaler-provider/" + key);
}

absl::StatusOr<KubeAccess::Data> KubeAccess::GetSecret(http::Transport& transport,
                                                       const ObjectName& name) const {
  ASSIGN_OR_RETURN(const std::string text, Get(transport, Named("secrets", name)));
  return base::ReadJson(text, [](const base::Json& json) {
    Data data;
    for (const auto& [key, value] : json["data"].StringMap())
      absl::Base64Unescape(value, &data[key]);
    return data;
  });
}

absl::Status KubeAccess::ApplyTlsSecret(http::Transport& transport, const ObjectName& name,
                                        const Data& data) const {
  using base::JsonText;
  Data encoded;
  for (const auto& [key, value] : data) encoded[key] = absl::Base64Escape(value);
  const JsonText metadata = JsonText::Object(
      {{"name", name.name}, {"annotations", JsonText::Object({{"oci-autoscaler/format", "v1"}})}});
  return Apply(*this, transport, Named("secrets", name),
               JsonText::Object({{"apiVersion", "v1"},
                                 {"kind", "Secret"},
                                 {"type", "kubernetes.io/tls"},
                                 {"metadata", metadata},
                                 {"data", encoded}}));
}

absl::Status KubeAccess::DeleteSecret(http::Transport& transport, const ObjectName& name) const {
  return Delete(transport, Named("secrets", name));
}

}  // namespace provider
