// How to reach the Kubernetes API server, and the calls that we make to it. Thread-safe.
#pragma once

#include <string>

#include "ocisdk/base/files.h"
#include "ocisdk/http/transport.h"
#include "provider/nodes/kube_node.h"

namespace provider {

struct KubeAccess {
  ocisdk::Origin server;
  // Some gateways put the API under a path.
  std::string path;
  ocisdk::PeerOptions peer;
  std::string token;
  // Read for each call, since the kubelet rotates it.
  std::string token_file;

  static absl::StatusOr<KubeAccess> InCluster(const ocisdk::Environment& environment);
  // The current context. Tokens and client certificates work; exec plugins do not.
  static absl::StatusOr<KubeAccess> FromKubeconfig(const std::string& file);

  absl::StatusOr<KubeNode> GetNode(ocisdk::Transport& transport, const std::string& name) const;
  absl::StatusOr<std::vector<KubeNode>> ListNodes(ocisdk::Transport& transport) const;
  // A JSON merge patch. ABORTED if its resourceVersion is stale.
  absl::Status PatchNode(ocisdk::Transport& transport, const std::string& name, bool status,
                         const std::string& patch) const;
};

}  // namespace provider
