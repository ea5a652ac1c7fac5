// A kubeconfig's credential plugin, such as OKE's `oci ce cluster generate-token`, run as kubectl
// runs it. What it gives is kept until it expires or is refused. Thread-safe.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/clock.h"
#include "base/files.h"
#include "base/mutex.h"
#include "base/subprocess.h"
#include "provider/config/yaml.h"

namespace provider {

// Never log it.
struct ExecCredential {
  std::string token;
  // PEM.
  std::string certificate;
  std::string key;
  // On the wall clock.
  absl::Time expires = absl::InfiniteFuture();
};

class ExecPlugin {
 public:
  struct Config {
    base::Command command;
    std::string api_version;
    std::string install_hint;
  };
  using Runner = std::function<absl::StatusOr<std::string>(base::Command, absl::Duration limit)>;

  // From a user's `exec`, on which a mistake is recorded. `folder` holds the kubeconfig, and
  // `cluster` is what a plugin that asks is told of it.
  static Config Read(const Yaml& exec, const std::string& folder, const base::JsonText& cluster,
                     const base::Environment& environment);

  // `clock` must outlive the plugin.
  ExecPlugin(Config config, const base::Clock& clock, Runner run = base::OutputOf)
      : config_(std::move(config)), clock_(clock), run_(std::move(run)) {}

  absl::StatusOr<ExecCredential> Get();
  // The API server answered 401.
  void Reject();

 private:
  absl::StatusOr<ExecCredential> Run() const;

  const Config config_;
  const base::Clock& clock_;
  const Runner run_;
  // Held during a run, so that there is one at a time.
  base::Mutex mutex_;
  absl::StatusOr<ExecCredential> last_ ABSL_GUARDED_BY(mutex_);
  absl::Time kept_until_ ABSL_GUARDED_BY(mutex_) = absl::InfinitePast();
};

}  // namespace provider
