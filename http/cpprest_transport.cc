// The only file that uses cpprestsdk's HTTP client.
#include <cpprest/http_client.h>
#include <openssl/ssl.h>
#include <pplx/threadpool.h>

#include <cstdlib>
#include <mutex>
#include <optional>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/files.h"
#include "base/mutex.h"
#include "base/status.h"
#include "http/transport.h"
#include "http/trust_store.h"

namespace http {
namespace {

// Outlives the caller, who may give up while the library still works on the request.
class Exchange {
 public:
  void Finish(absl::StatusOr<web::http::http_response> result) {
    const base::MutexLock lock(mutex_);
    if (!result_) result_ = std::move(result);
    finished_.NotifyAll();
  }

  // The library's own timeout measures only silence, and cannot interrupt a name lookup.
  absl::StatusOr<web::http::http_response> Await(absl::Duration timeout) {
    const base::MutexLock lock(mutex_);
    const auto finished = [this]()
                              ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return result_.has_value(); };
    if (!finished_.WaitFor(mutex_, timeout, finished)) {
      return absl::DeadlineExceededError(absl::StrCat(
          "no reply within ", absl::FormatDuration(absl::Trunc(timeout, absl::Milliseconds(1)))));
    }
    return *std::move(result_);
  }

 private:
  base::Mutex mutex_;
  base::CondVar finished_;
  std::optional<absl::StatusOr<web::http::http_response>> result_ ABSL_GUARDED_BY(mutex_);
};

absl::Status ExchangeError(const std::exception& error) {
  const bool handshake = absl::StrContains(error.what(), "handshake");
  return absl::UnavailableError(absl::StrCat(
      base::Printable(error.what()),
      handshake ? " (is the server's CA trusted, and its certificate for this name?)" : ""));
}

// An uncollected failure would kill the process, so this runs even after a cancellation.
absl::StatusOr<web::http::http_response> Collect(
    const pplx::task<web::http::http_response>& finished) {
  try {
    return finished.get();
  } catch (const std::exception& error) {
    return ExchangeError(error);
  }
}

// Waits on the library's threads, so on one of those it would deadlock.
absl::StatusOr<Response> Unpack(const absl::StatusOr<web::http::http_response>& result) {
  RETURN_IF_ERROR(result.status());
  try {
    const web::http::http_response& reply = *result;
    Response response{.status = reply.status_code()};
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
void ConfigureTls(TrustStore& roots, const PeerOptions& peer, boost::asio::ssl::context& tls) {
  boost::system::error_code ignored;
  if (peer.ca.empty()) {
    roots.InstallIn(*tls.native_handle());
  } else {
    SSL_CTX_set_cert_store(tls.native_handle(), X509_STORE_new());
    ignored = tls.add_certificate_authority(boost::asio::buffer(peer.ca), ignored);
  }
  // As in Go, and so in Oracle's SDK and kubectl, an intermediate certificate may be the anchor.
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(tls.native_handle()), X509_V_FLAG_PARTIAL_CHAIN);
  if (peer.client_certificate.empty()) return;
  ignored = tls.use_certificate_chain(boost::asio::buffer(peer.client_certificate), ignored);
  ignored = tls.use_private_key(boost::asio::buffer(peer.client_key),
                                boost::asio::ssl::context::pem, ignored);
}

class CpprestTransport final : public Transport {
 public:
  CpprestTransport(TransportOptions options, std::shared_ptr<TrustStore> roots)
      : options_(std::move(options)), roots_(std::move(roots)) {}

  absl::StatusOr<Response> Send(const Request& request, absl::Duration timeout) override {
    if (timeout <= absl::ZeroDuration()) return absl::DeadlineExceededError("no time was left");
    for (const auto& [name, value] : request.headers) {
      if (value.find_first_of("\r\n") != std::string::npos) {
        return absl::InvalidArgumentError(absl::StrCat("header ", name, " holds a line break"));
      }
    }
    const auto exchange = std::make_shared<Exchange>();
    if (const base::MutexLock lock(mutex_); stopped_) {
      return Stopping();
    } else {
      open_.insert(exchange);
    }
    const pplx::cancellation_token_source cancel;
    try {
      ClientFor(request)
          .request(Convert(request), cancel.get_token())
          .then([](const web::http::http_response& reply) { return reply.content_ready(); })
          .then([exchange](const pplx::task<web::http::http_response>& task) {
            exchange->Finish(Collect(task));
          });
    } catch (const std::exception& error) {
      exchange->Finish(ExchangeError(error));
    }
    absl::StatusOr<Response> response = Unpack(exchange->Await(timeout));
    if (!response.ok()) cancel.cancel();
    const base::MutexLock lock(mutex_);
    open_.erase(exchange);
    return base::WithContext(std::move(response), request.origin.Authority());
  }

  void Shutdown() override {
    const base::MutexLock lock(mutex_);
    stopped_ = true;
    for (const auto& exchange : open_) exchange->Finish(Stopping());
  }

 private:
  struct Reader {
    PeerOptions peer;
    web::http::client::http_client client;
  };

  static absl::Status Stopping() { return absl::CancelledError("the process is stopping"); }

  // The library silently repeats a request whose reused connection closes before the reply. That
  // is harmless for a GET; anything else gets a client, and so a connection, of its own.
  web::http::client::http_client ClientFor(const Request& request) {
    const std::string url = request.origin.Url();
    if (request.method != "GET") return {url, Config(request)};
    const base::MutexLock lock(mutex_);
    auto found = readers_.find(url);
    // Certificates are rotated, and a client with the old one is of no more use.
    if (found == readers_.end() || found->second.peer != request.peer)
      found = readers_.insert_or_assign(url, Reader{request.peer, {url, Config(request)}}).first;
    return found->second.client;
  }

  web::http::client::http_client_config Config(const Request& request) const {
    web::http::client::http_client_config config;
    // A redirect would carry the signature to another host, and turn a POST into a GET.
    config.set_max_redirects(0);
    config.set_timeout(std::chrono::minutes(2));
    config.set_validate_certificates(!request.peer.skip_verification);
    config.set_ssl_context_callback(
        [roots = roots_, peer = request.peer](boost::asio::ssl::context& tls) {
          ConfigureTls(*roots, peer, tls);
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

  web::http::http_request Convert(const Request& request) const {
    web::http::http_request converted(request.method);
    converted.set_request_uri(request.target);
    for (const auto& [name, value] : request.headers) converted.headers().add(name, value);
    if (request.headers.contains("content-type")) {
      // Given a string, the library casts its buffer to an unrelated type.
      converted.set_body(std::vector<unsigned char>(request.body.begin(), request.body.end()));
    }
    converted.set_progress_handler(
        [limit = options_.max_body_bytes](web::http::message_direction::direction way,
                                          uint64_t bytes) {
          if (way == web::http::message_direction::download && bytes > limit) {
            throw std::length_error(absl::StrCat("the reply is over ", limit, " bytes"));
          }
        });
    return converted;
  }

  const TransportOptions options_;
  const std::shared_ptr<TrustStore> roots_;
  base::Mutex mutex_;
  std::map<std::string, Reader> readers_ ABSL_GUARDED_BY(mutex_);
  std::set<std::shared_ptr<Exchange>> open_ ABSL_GUARDED_BY(mutex_);
  bool stopped_ ABSL_GUARDED_BY(mutex_) = false;
};

// For every connection cpprestsdk has OpenSSL parse the default CA file, before we get a say. So
// this notes where that file is, and makes an empty one the process's default.
std::shared_ptr<TrustStore> TakeOverSystemRoots() {
  const auto environment = base::Environment::OfProcess();
  const auto named = [&](const char* variable, const char* otherwise) {
    return environment.Get(variable).empty() ? otherwise : environment.Get(variable);
  };
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the first transport is made before any thread.
  setenv(X509_get_default_cert_file_env(), "/dev/null", 1);
  return std::make_shared<TrustStore>(
      named(X509_get_default_cert_file_env(), X509_get_default_cert_file()),
      named(X509_get_default_cert_dir_env(), X509_get_default_cert_dir()));
}

// The library works on a request after it has answered or been cancelled. At exit it stops its
// threads with that work still queued, which then leaks, or schedules more on the dying queue.
void AwaitIdleThreads() {
  auto& queue = crossplat::threadpool::shared_instance().service();
  // Without the pool's own claim on it, the queue stops when it runs out of work.
  queue.get_executor().on_work_finished();
  // A name lookup, or a proxy that is slow to open its tunnel, cannot be cancelled.
  const absl::Time deadline = absl::Now() + absl::Seconds(5);
  while (!queue.stopped() && absl::Now() < deadline) absl::SleepFor(absl::Milliseconds(1));
  queue.get_executor().on_work_started();
}

}  // namespace

std::unique_ptr<Transport> MakeTransport(TransportOptions options) {
  static std::once_flag once;
  static std::shared_ptr<TrustStore>* system_roots = nullptr;
  std::call_once(once, [] {
    // What starts first ends last: at exit, the threads below may still be inside OpenSSL.
    OPENSSL_init_ssl(0, nullptr);
    // Never destroyed, for the same reason.
    system_roots = new std::shared_ptr(TakeOverSystemRoots());
    // The library would start 40 threads. Ours never block on them.
    crossplat::threadpool::initialize_with_threads(4);
    std::atexit(AwaitIdleThreads);
  });
  auto roots =
      options.ca_file.empty() ? *system_roots : std::make_shared<TrustStore>(options.ca_file, "");
  return std::make_unique<CpprestTransport>(std::move(options), std::move(roots));
}

}  // namespace http
