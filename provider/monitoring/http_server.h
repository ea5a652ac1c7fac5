// A small HTTP server for pages that are only read. Thread-safe.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "provider/config/settings.h"

struct mg_context;

namespace provider {

struct Page {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
};

// By path. Each is called on any of the server's threads.
using Pages = std::map<std::string, std::function<Page()>>;

class HttpServer {
 public:
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const ListenAddress& address,
                                                           Pages pages);

  explicit HttpServer(Pages pages) : pages_(std::move(pages)) {}
  HttpServer(const HttpServer&) = delete;
  // Waits for the requests in progress.
  ~HttpServer();

  int port() const;

 private:
  bool Listen(const std::string& ports);

  Pages pages_;
  mg_context* context_ = nullptr;
};

}  // namespace provider
