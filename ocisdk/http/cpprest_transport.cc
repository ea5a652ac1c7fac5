// The only file that uses cpprestsdk's HTTP client.
#include <cpprest/http_client.h>
#include <openssl/ssl.h>
#include <pplx/threadpool.h>

#include <condition_variable>
#include <mutex>
#include <optional>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "ocisdk/base/clock.h"
#include "ocisdk/base/status.h"
#include "ocisdk/http/transport.h"

namespace ocisdk {
namespace {

namespace http = web::http;

// Outlives the caller, who may give up while the library still works on the request.
class Exchange {
 public:
  void Finish(absl::StatusOr<http::http_response> result) {
    const std::lock_guard lock(mutex_);
    if (!result_) result_ = std::move(result);
    finished_.notify_all();
  }

  // The library's own timeout measures only silence, and cannot interrupt a name lookup.
  absl::StatusOr<http::http_response> Await(absl::Duration timeout) {
    std::unique_lock lock(mutex_);
    if (!finished_.wait_for(lock, BoundedWait(timeout), [this] { return result_.has_value(); })) {
      return absl::DeadlineExceededError(absl::StrCat(
          "no reply within ", absl::FormatDuration(absl::Trunc(timeout, absl::Milliseconds(1)))));
    }
    return *std::move(result_);
  }

 private:
  std::mutex mutex_;
  std::condition_variable finished_;
  std::optional<absl::StatusOr<http::http_response>> result_;
};

absl::Status ExchangeError(const std::exception& error) {
  const bool handshake = absl::StrContains(error.what(), "handshake");
  return absl::UnavailableError(absl::StrCat(
      Printable(error.what()),
      handshake ? " (is the server's CA trusted, and its certificate for this name?)" : ""));
}

// An uncollected failure would kill the process, so this runs even after a cancellation.
absl::StatusOr<http::http_response> Collect(const pplx::task<http::http_response>& finished) {
  try {
    return finished.get();
  } catch (const std::exception& error) {
    return ExchangeError(error);
  }
}

// Waits on the library's threads, so on one of those it would deadlock.
absl::StatusOr<HttpResponse> Unpack(const absl::StatusOr<http::http_response>& result) {
  RETURN_IF_ERROR(result.status());
  try {
    const http::http_response& reply = *result;
    HttpResponse response{.status = reply.status_code()};
    for (const auto& [name, value] : reply.headers()) {
      response.headers[absl::AsciiStrToLower(name)] = value;
    }
    const std::vector<unsigned char> body = reply.extract_vector().get();
    response.body.assign(body.begin(), body.end());
    return response;
  } catch (const std::exception& error) {
    return ExchangeError(error);
  }
}

// What cannot be loaded is left out, so that the handshake fails.
void ConfigureTls(const std::string& ca_file, const PeerOptions& peer,
                  boost::asio::ssl::context& tls) {
  boost::system::error_code ignored;
  if (!peer.ca.empty() || !ca_file.empty()) {
    SSL_CTX_set_cert_store(tls.native_handle(), X509_STORE_new());
    ignored = peer.ca.empty()
                  ? tls.load_verify_file(ca_file, ignored)
                  : tls.add_certificate_authority(boost::asio::buffer(peer.ca), ignored);
  }
  if (peer.client_certificate.empty()) return;
  ignored = tls.use_certificate_chain(boost::asio::buffer(peer.client_certificate), ignored);
  ignored = tls.use_private_key(boost::asio::buffer(peer.client_key),
                                boost::asio::ssl::context::pem, ignored);
}

class CpprestTransport final : public Transport {
 public:
  explicit CpprestTransport(TransportOptions options) : options_(std::move(options)) {}

  absl::StatusOr<HttpResponse> Send(const HttpRequest& request, absl::Duration timeout) override {
    if (timeout <= absl::ZeroDuration()) return absl::DeadlineExceededError("no time was left");
    for (const auto& [name, value] : request.headers) {
      if (value.find_first_of("\r\n") != std::string::npos) {
        return absl::InvalidArgumentError(absl::StrCat("header ", name, " holds a line break"));
      }
    }
    const auto exchange = std::make_shared<Exchange>();
    if (const std::lock_guard lock(mutex_); stopped_) {
      return Stopping();
    } else {
      open_.insert(exchange);
    }
    const pplx::cancellation_token_source cancel;
    try {
      ClientFor(request)
          .request(Convert(request), cancel.get_token())
          .then([](const http::http_response& reply) { return reply.content_ready(); })
          .then([exchange](const pplx::task<http::http_response>& task) {
            exchange->Finish(Collect(task));
          });
    } catch (const std::exception& error) {
      exchange->Finish(ExchangeError(error));
    }
    absl::StatusOr<HttpResponse> response = Unpack(exchange->Await(timeout));
    if (!response.ok()) cancel.cancel();
    const std::lock_guard lock(mutex_);
    open_.erase(exchange);
    return WithContext(std::move(response), request.origin.Authority());
  }

  void Shutdown() override {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
    for (const auto& exchange : open_) exchange->Finish(Stopping());
  }

 private:
  static absl::Status Stopping() { return absl::CancelledError("the process is stopping"); }

  // The library silently repeats a request whose reused connection closes before the reply. That
  // is harmless for a GET; anything else gets a client, and so a connection, of its own.
  http::client::http_client ClientFor(const HttpRequest& request) {
    const std::string url = request.origin.Url();
    if (request.method != "GET") return {url, Config(request)};
    const std::lock_guard lock(mutex_);
    const auto key = std::make_pair(url, request.peer);
    auto found = readers_.find(key);
    if (found == readers_.end()) found = readers_.try_emplace(key, url, Config(request)).first;
    return found->second;
  }

  http::client::http_client_config Config(const HttpRequest& request) const {
    http::client::http_client_config config;
    // A redirect would carry the signature to another host, and turn a POST into a GET.
    config.set_max_redirects(0);
    config.set_timeout(std::chrono::minutes(2));
    config.set_validate_certificates(!request.peer.skip_verification);
    config.set_ssl_context_callback(
        [file = options_.ca_file, peer = request.peer](boost::asio::ssl::context& tls) {
          ConfigureTls(file, peer, tls);
        });
    if (const auto& wanted = options_.proxy;
        wanted && !request.peer.direct && wanted->AppliesTo(request.origin)) {
      const Origin& via = wanted->origin;
      web::web_proxy proxy(absl::StrCat("http://", via.host, ":", via.port == 0 ? 80 : via.port));
      if (!wanted->user.empty()) proxy.set_credentials({wanted->user, wanted->password});
      config.set_proxy(proxy);
    }
    return config;
  }

  http::http_request Convert(const HttpRequest& request) const {
    http::http_request converted(request.method);
    converted.set_request_uri(request.target);
    for (const auto& [name, value] : request.headers) converted.headers().add(name, value);
    if (request.headers.contains("content-type")) {
      // Given a string, the library casts its buffer to an unrelated type.
      converted.set_body(std::vector<unsigned char>(request.body.begin(), request.body.end()));
    }
    converted.set_progress_handler(
        [limit = options_.max_body_bytes](http::message_direction::direction way, uint64_t bytes) {
          if (way == http::message_direction::download && bytes > limit) {
            throw std::length_error(absl::StrCat("the reply is over ", limit, " bytes"));
          }
        });
    return converted;
  }

  const TransportOptions options_;
  std::mutex mutex_;
  std::map<std::pair<std::string, PeerOptions>, http::client::http_client> readers_;
  std::set<std::shared_ptr<Exchange>> open_;
  bool stopped_ = false;
};

}  // namespace

std::unique_ptr<Transport> MakeTransport(TransportOptions options) {
  static std::once_flag once;
  std::call_once(once, [] {
    // What starts first ends last: at exit, the threads below may still be inside OpenSSL.
    OPENSSL_init_ssl(0, nullptr);
    // The library would start 40 threads. Ours never block on them.
    crossplat::threadpool::initialize_with_threads(4);
  });
  return std::make_unique<CpprestTransport>(std::move(options));
}

}  // namespace ocisdk
