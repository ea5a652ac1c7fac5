// The warnings that stand at present about background work, one for each topic. Thread-safe.
#pragma once

#include <glog/logging.h>
#include <map>
#include <string>
#include <vector>

#include "base/mutex.h"
#include "base/status.h"

namespace provider {

class WarningBoard {
 public:
  // Logs it if the topic had none. An empty text ends the topic's warning.
  void Set(const std::string& topic, const std::string& text) {
    const base::MutexLock lock(mutex_);
    const bool is_new = warnings_.erase(topic) == 0;
    if (text.empty()) return;
    warnings_[topic] = base::Printable(text, 2000);
    LOG_IF(WARNING, is_new) << warnings_[topic];
  }

  void AppendTo(std::vector<std::string>& texts) const {
    const base::MutexLock lock(mutex_);
    for (const auto& [topic, text] : warnings_) texts.push_back(text);
  }

 private:
  mutable base::Mutex mutex_;
  std::map<std::string, std::string> warnings_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace provider
