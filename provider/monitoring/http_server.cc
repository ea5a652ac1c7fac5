#include "provider/monitoring/http_server.h"

#include <civetweb.h>

#include "absl/strings/str_cat.h"

namespace provider {
namespace {

Page PageFor(const Pages& pages, const mg_request_info& request) {
  if (absl::string_view(request.request_method) != "GET") return {405, "only GET is served\n"};
  const auto found = pages.find(request.local_uri == nullptr ? "" : request.local_uri);
  if (found != pages.end()) return found->second();
  Page index{404, "there is no such page; these exist:\n"};
  for (const auto& page : pages) absl::StrAppend(&index.body, page.first, "\n");
  return index;
}

// Takes every request, so civetweb never serves a file.
int Respond(mg_connection* connection) {
  const mg_request_info& request = *mg_get_request_info(connection);
  const Page page = PageFor(*static_cast<const Pages*>(request.user_data), request);
  const std::string reply = absl::StrCat(
      "HTTP/1.1 ", page.status, " ", mg_get_response_code_text(connection, page.status),
      "\r\nContent-Type: ", page.content_type, "\r\nContent-Length: ", page.body.size(),
      "\r\nConnection: close\r\n\r\n", page.body);
  mg_write(connection, reply.data(), reply.size());
  return page.status;
}

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const ListenAddress& address,
                                                              Pages pages) {
  auto server = std::make_unique<HttpServer>(std::move(pages));
  // "+" is both IP versions, which a machine without IPv6 refuses.
  if (address.host.empty() ? server->Listen(absl::StrCat("+", address.port)) ||
                                 server->Listen(absl::StrCat(address.port))
                           : server->Listen(absl::StrCat(address.host, ":", address.port))) {
    return server;
  }
  return absl::FailedPreconditionError(absl::StrCat("--metrics-address: cannot listen on ",
                                                    address.host, ":", address.port,
                                                    "; is the port taken, or the host not ours?"));
}

bool HttpServer::Listen(const std::string& ports) {
  const mg_callbacks callbacks{.begin_request = Respond};
  // A silent client holds a thread, and must not starve the liveness probe.
  const char* options[] = {"listening_ports",    ports.c_str(), "num_threads", "8",
                           "request_timeout_ms", "2000",        nullptr};
  context_ = mg_start(&callbacks, &pages_, options);
  return context_ != nullptr;
}

HttpServer::~HttpServer() {
  if (context_ != nullptr) mg_stop(context_);
}

int HttpServer::port() const {
  mg_server_port listening{};
  mg_get_server_ports(context_, 1, &listening);
  return listening.port;
}

}  // namespace provider
