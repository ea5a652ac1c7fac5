// How to reach the Kubernetes API server, and the calls that we make to it. Thread-safe.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/files.h"
#include "http/transport.h"
#include "provider/cluster/exec_plugin.h"
#include "provider/model/kube/object_name.h"
#include "provider/model/node.h"

namespace provider {

struct KubeAccess {
  http::Origin server;
  // Some gateways put the API under a path.
  std::string path;
  http::PeerOptions peer;
  // The name in its certificate, if that is not its host's.
  std::string tls_name;
  std::string token;
  // Read for each call, since the kubelet rotates it.
  std::string token_file;
  // Null unless the kubeconfig has one. Copies share it.
  std::shared_ptr<ExecPlugin> plugin;
  // That of the kubeconfig's context.
  std::string default_namespace = "default";

  static absl::StatusOr<KubeAccess> InCluster(const base::Environment& environment);
  // The current context. `clock` must outlive the result.
  static absl::StatusOr<KubeAccess> FromKubeconfig(const std::string& file,
                                                   const base::Environment& environment,
                                                   const base::Clock& clock);

  // Targets here begin at the API's root, as "/api/v1/pods" does.
  absl::StatusOr<std::string> Get(http::Transport& transport, const http::Target& target) const;
  // Returns the resource version from which a watch can follow.
  absl::StatusOr<std::string> List(http::Transport& transport, const http::Target& target,
                                   const std::function<void(const base::Json& item)>& visit) const;
  absl::Status Create(http::Transport& transport, const http::Target& target,
                      const base::JsonText& object) const;
  // A JSON merge patch. ABORTED if its resourceVersion is stale.
  absl::Status Patch(http::Transport& transport, const http::Target& target,
                     const std::string& patch) const;
  absl::Status Delete(http::Transport& transport, const http::Target& target) const;

  absl::StatusOr<Node> GetNode(http::Transport& transport, const std::string& name) const;
  absl::Status PatchNode(http::Transport& transport, const std::string& name, bool status,
                         const std::string& patch) const;

  using Data = std::map<std::string, std::string>;
  absl::StatusOr<Data> GetConfigMap(http::Transport& transport, const ObjectName& name) const;
  // Leaves its other keys alone, and creates the ConfigMap if need be.
  absl::Status ApplyConfigMap(http::Transport& transport, const ObjectName& name,
                              const std::string& key, const std::string& value, bool dry_run) const;

  // The same for a TLS Secret, whose values are given and returned decoded.
  absl::StatusOr<Data> GetSecret(http::Transport& transport, const ObjectName& name) const;
  absl::Status ApplyTlsSecret(http::Transport& transport, const ObjectName& name,
                              const Data& data) const;
  absl::Status DeleteSecret(http::Transport& transport, const ObjectName& name) const;
};

}  // namespace provider
