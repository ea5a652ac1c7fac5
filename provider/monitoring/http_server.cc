#include "provider/monitoring/http_server.h"

#include <civetweb.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace provider {

Page HttpServer::PageFor(const mg_request_info& request) const {
  if (absl::string_view(request.request_method) != "GET") return {405, "only GET is served\n"};
  // Not all of loopback: a service mesh hands on other pods' requests from 127.0.0.6.
  const absl::string_view peer = absl::StripPrefix(request.remote_addr, "::ffff:");
  const bool local = peer == "127.0.0.1" || peer == "::1" || peer == host_;
  const auto found = pages_.find(request.local_uri == nullptr ? "" : request.local_uri);
  if (found != pages_.end()) return found->second(local);
  Page index{404, "there is no such page; these exist:\n"};
  for (const auto& page : pages_) absl::StrAppend(&index.body, page.first, "\n");
  return index;
}

// Takes every request, so civetweb never serves a file.
int HttpServer::Respond(mg_connection* connection) {
  const mg_request_info& request = *mg_get_request_info(connection);
  const Page page = static_cast<const HttpServer*>(request.user_data)->PageFor(request);
  const std::string reply = absl::StrCat(
      "HTTP/1.1 ", page.status, " ", mg_get_response_code_text(connection, page.status),
      "\r\nContent-Type: ", page.content_type, "\r\nContent-Length: ", page.body.size(),
      "\r\nConnection: close\r\n\r\n", page.body);
  mg_write(connection, reply.data(), reply.size());
  return page.status;
}

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const ListenAddress& address,
                                                              Pages pages) {
  auto server = std::make_unique<HttpServer>(address.host, std::move(pages));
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
  context_ = mg_start(&callbacks, this, options);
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
