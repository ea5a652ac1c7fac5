// Keeps learnt templates in a ConfigMap. Thread-safe.
#pragma once

#include <string>

#include "provider/cluster/kube_access.h"
#include "provider/templates/stored_format.h"

namespace provider {

class TemplateStore {
 public:
  // `transport` must outlive the store.
  TemplateStore(KubeAccess access, http::Transport& transport, ObjectName config_map)
      : access_(std::move(access)), transport_(transport), config_map_(std::move(config_map)) {}

  // None if there is no such ConfigMap. DATA_LOSS if it is corrupt.
  absl::StatusOr<LearntTemplates> Load() const;
  absl::Status Save(const LearntTemplates& templates) const { return Write(templates, false); }
  // Whether Save would be allowed. It changes nothing.
  absl::Status TrySaving() const { return Write({}, true); }

 private:
  absl::Status Write(const LearntTemplates& templates, bool dry_run) const;
  std::string Context() const;

  const KubeAccess access_;
  http::Transport& transport_;
  const ObjectName config_map_;
};

}  // namespace provider
