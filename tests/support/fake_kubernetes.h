// An API server for Nodes, as a transport. It lists, watches, reads and takes patches, which it
// records and does not apply. It has no pods. Thread-safe.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "http/transport.h"

namespace testing_support {

class FakeKubernetes final : public http::Transport {
 public:
  // `metadata` is JSON members, and `taints` JSON objects. It is Ready.
  void SetNode(const std::string& name, const std::string& provider_id,
               const std::string& metadata = R"("labels":{})", const std::string& address = "",
               const std::string& taints = "") {
    const std::lock_guard lock(mutex_);
    nodes_[name] = absl::Substitute(
        R"({"metadata":{"name":"$0","resourceVersion":"$4",$2},"spec":{"providerID":"$1","taints":[$5]},)"
        R"("status":{"addresses":[{"address":"$3"}],"conditions":[{"type":"Ready","status":"True"}]}})",
        name, provider_id, metadata, address, ++version_, taints);
    absl::StrAppend(&events_, R"({"type":"MODIFIED","object":)", nodes_[name], "}\n");
  }

  // The status for a request about one Node. By default 200.
  void SetVerdict(std::function<int(const std::string& name)> verdict) {
    const std::lock_guard lock(mutex_);
    verdict_ = std::move(verdict);
  }

  std::map<std::string, std::vector<std::string>> patches() const {
    const std::lock_guard lock(mutex_);
    return patches_;
  }

  absl::StatusOr<http::Response> Send(const http::Request& request, absl::Duration) override {
    const std::lock_guard lock(mutex_);
    const std::string& target = request.target;
    const bool of_nodes = target.starts_with("/api/v1/nodes");
    if (absl::StrContains(target, "watch=true"))
      return http::Response{200, {}, of_nodes ? std::exchange(events_, "") : ""};
    if (absl::StrContains(target, '?')) {
      const auto node = [](std::string* out, const auto& entry) { *out += entry.second; };
      return http::Response{200,
                            {},
                            absl::StrCat(R"({"metadata":{"resourceVersion":"1"},"items":[)",
                                         of_nodes ? absl::StrJoin(nodes_, ",", node) : "", "]}")};
    }
    const std::string name = target.substr(target.rfind('/') + 1);
    if (!nodes_.contains(name)) return http::Response{404};
    if (request.method == "PATCH") patches_[name].push_back(request.body);
    return http::Response{verdict_(name), {}, nodes_.at(name)};
  }
  void Shutdown() override {}

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::string> nodes_;
  std::string events_;
  int version_ = 0;
  std::map<std::string, std::vector<std::string>> patches_;
  std::function<int(const std::string&)> verdict_ = [](const std::string&) { return 200; };
};

}  // namespace testing_support
