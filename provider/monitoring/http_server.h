// A small HTTP server for pages that are only read. Thread-safe.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "provider/config/settings.h"

struct mg_connection;
struct mg_context;
struct mg_request_info;

namespace provider {

struct Page {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
};

// By path. Each is called on any of the server's threads, and is told whether the caller is on this
// host, which for a pod means in the pod.
using Pages = std::map<std::string, std::function<Page(bool local)>>;

class HttpServer {
 public:
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const ListenAddress& address,
                                                           Pages pages);

  HttpServer(std::string host, Pages pages) : host_(std::move(host)), pages_(std::move(pages)) {}
  HttpServer(const HttpServer&) = delete;
  // Waits for the requests in progress.
  ~HttpServer();

  int port() const;

 private:
  bool Listen(const std::string& ports);
  Page PageFor(const mg_request_info& request) const;
  static int Respond(mg_connection* connection);

  const std::string host_;
  const Pages pages_;
  mg_context* context_ = nullptr;
};

}  // namespace provider
