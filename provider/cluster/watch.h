// Lists one kind of Kubernetes object, and then follows its changes. Each watch asks the API server
// to end it after two seconds, so it is an ordinary reply. Step is not thread-safe; the rest is.
#pragma once

#include <glog/logging.h>

#include <atomic>

#include "absl/strings/str_split.h"
#include "base/backoff.h"
#include "base/status.h"
#include "provider/cluster/kube_access.h"
#include "provider/model/cluster_state.h"

namespace provider {

template <typename T>
class Watch {
 public:
  static constexpr absl::Duration kStaleAfter = absl::Minutes(1);

  // Takes from an object the fields that are kept.
  using Read = std::function<T(const base::Json&)>;

  // A change shows within `delay`. The references must outlive it.
  Watch(const KubeAccess& access, http::Transport& transport, http::Target target, Read read,
        const base::Clock& clock, absl::Duration delay = absl::Seconds(2))
      : access_(access),
        transport_(transport),
        target_(std::move(target)),
        read_(std::move(read)),
        clock_(clock),
        delay_(delay) {}

  // Makes one listing or one watch. Returns how long to wait before the next.
  absl::Duration Step() {
    const absl::Time start = clock_.Now();
    const bool listing = version_.empty();
    absl::Status status = listing ? List() : Follow();
    // The version has expired, the changes are too many for one reply, or the role may only list. A
    // listing is dear, so a connection that breaks gets a second chance, and a busy server is
    // spared.
    if (!status.ok() && !absl::IsResourceExhausted(status) &&
        (!absl::IsUnavailable(status) || backoff_.failing()))
      version_.clear();
    const bool only_lists = !listing && absl::IsPermissionDenied(status);
    // Only a watch that works ends the pauses, or one that cannot would mean a listing every
    // second.
    if (only_lists || (status.ok() && !listing)) backoff_.Reset();
    if (!only_lists && !status.ok()) backoff_.Failed(start);

    std::shared_ptr<Objects<T>> changed;
    if (std::exchange(changed_, false)) {
      changed = std::make_shared<Objects<T>>();
      changed->reserve(by_key_.size());
      for (const auto& [key, object] : by_key_) changed->push_back(object);
    }
    const base::MutexLock lock(mutex_);
    LOG_IF(WARNING, listing && !status.ok() && status_.ok() && !absl::IsCancelled(status))
        << "cannot list " << target_.str() << ": " << status.message();
    if (changed) {
      objects_ = std::move(changed);
      ++changes_;
    }
    if (status.ok()) confirmed_ = clock_.Now();
    following_ = status.ok();
    ++steps_;
    stepped_.NotifyAll();
    if (listing) status_ = status;
    if (only_lists) return absl::Seconds(10);
    // A server that ends a watch at once must not be asked in a tight loop.
    return std::max(backoff_.until(), start + (listing ? absl::ZeroDuration() : absl::Seconds(1))) -
           clock_.Now();
  }

  // Null until they have been listed, and while they are stale.
  std::shared_ptr<const Objects<T>> objects() const {
    const base::MutexLock lock(mutex_);
    return clock_.Now() - confirmed_ < kStaleAfter ? objects_ : nullptr;
  }

  // Rises whenever they change. Takes no lock.
  int64_t changes() const { return changes_; }

  // Waits for the watch that is under way, if any, and so for all that has happened until now.
  void CatchUp(absl::Duration timeout) const {
    const base::MutexLock lock(mutex_);
    stepped_.WaitFor(mutex_, timeout,
                     [this, steps = steps_]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
                       return !following_ || steps_ > steps;
                     });
  }

  // Of the last listing.
  absl::Status status() const {
    const base::MutexLock lock(mutex_);
    return status_;
  }

 private:
  static std::string KeyIn(const base::Json& object) {
    return object["metadata"]["namespace"].String() + "/" + object["metadata"]["name"].String();
  }

  absl::Status List() {
    std::map<std::string, std::shared_ptr<const T>> listed;
    ASSIGN_OR_RETURN(version_, access_.List(transport_, target_, [&](const base::Json& item) {
      listed[KeyIn(item)] = std::make_shared<const T>(read_(item));
    }));
    if (version_.empty()) return absl::DataLossError("the list has no resourceVersion");
    by_key_ = std::move(listed);
    changed_ = true;
    return absl::OkStatus();
  }

  absl::Status Follow() {
    ASSIGN_OR_RETURN(
        const std::string events,
        access_.Get(transport_,
                    http::Target(target_)
                        .Query("watch", "true")
                        .Query("resourceVersion", version_)
                        .Query("allowWatchBookmarks", "true")
                        .Query("timeoutSeconds", std::to_string(absl::ToInt64Seconds(delay_)))));
    for (const absl::string_view line : absl::StrSplit(events, '\n', absl::SkipWhitespace())) {
      ASSIGN_OR_RETURN(
          const bool taken,
          base::ReadJson(std::string(line), [&](const base::Json& event) { return Take(event); }));
      if (!taken) return absl::AbortedError("the watch has expired");
    }
    return absl::OkStatus();
  }

  bool Take(const base::Json& event) {
    const std::string type = event["type"].String();
    const base::Json object = event["object"];
    if (type == "ERROR") return false;
    if (type == "DELETED") by_key_.erase(KeyIn(object));
    if (type == "ADDED" || type == "MODIFIED")
      by_key_[KeyIn(object)] = std::make_shared<const T>(read_(object));
    changed_ |= type != "BOOKMARK";
    version_ = object["metadata"]["resourceVersion"].Required().String();
    return true;
  }

  const KubeAccess& access_;
  http::Transport& transport_;
  const http::Target target_;
  const Read read_;
  const base::Clock& clock_;
  const absl::Duration delay_;

  // Used only by Step. The version is empty when a listing is due.
  std::string version_;
  std::map<std::string, std::shared_ptr<const T>> by_key_;
  bool changed_ = false;
  base::Backoff backoff_{absl::Seconds(1), absl::Seconds(30)};

  std::atomic<int64_t> changes_ = 0;
  mutable base::Mutex mutex_;
  std::shared_ptr<const Objects<T>> objects_ ABSL_GUARDED_BY(mutex_);
  absl::Time confirmed_ ABSL_GUARDED_BY(mutex_) = absl::InfinitePast();
  mutable base::CondVar stepped_;
  int64_t steps_ ABSL_GUARDED_BY(mutex_) = 0;
  bool following_ ABSL_GUARDED_BY(mutex_) = false;
  absl::Status status_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace provider
