#include "simulator/front_door.h"

#include <httplib.h>

#include <mutex>
#include <optional>
#include <random>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

#include "simulator/rest.h"

namespace sim {
namespace {

// A kept-alive connection holds a thread, and so does a delayed request.
constexpr size_t kThreads = 128;

Reply ErrorReply(int status, const std::string& code, const std::string& message) {
  return {status, {{"code", code}, {"message", message}}};
}

}  // namespace

class FrontDoor::Implementation {
 public:
  Implementation(const std::string& tenancy_file, const std::string& credentials_folder) {
    Extend(tenancy_, ReadYamlFile(tenancy_file), absl::Now());
    tenancy_.credentials_folder = credentials_folder;
    tenancy_.identity.WriteCredentials(credentials_folder, tenancy_.region, absl::Now());
    for (const auto& routes : {CapacityRoutes(), CreationRoutes(), ComputeRoutes(),
                               ContainerEngineRoutes(), IdentityRoutes(), ControlRoutes()}) {
      for (const Route& route : routes) Register(server, route);
    }
    server.new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
    server.set_keep_alive_max_count(100000).set_keep_alive_timeout(60).set_tcp_nodelay(true);
  }

  void ServePods(const std::string& host) {
    if (!host.starts_with("127.")) throw std::invalid_argument(host + " is not a loopback address");
    const std::string base = tenancy_.credentials_folder + "/";
    // TLS takes no shorter one.
    const Key key = GenerateKey(2048);
    WriteSecretFile(base + "pod-server.pem", PrivatePem(key));
    WriteSecretFile(base + "ca.crt", MakeCertificate(key, "sim", host));
    WriteSecretFile(base + "pod-token", kPodToken);
    pod_server_.emplace((base + "ca.crt").c_str(), (base + "pod-server.pem").c_str());
    Register(*pod_server_, IdentityRoutes().back());
    if (!pod_server_->bind_to_port(host, 12250))
      throw std::runtime_error("cannot listen on " + host);
    // It serves until the process is killed.
    std::thread([this] { pod_server_->listen_after_bind(); }).detach();
  }

  httplib::Server server;

 private:
  void Register(httplib::Server& on, const Route& route) {
    const auto handler = [this, route](const httplib::Request& in, httplib::Response& out) {
      Handle(route, in, out);
    };
    if (route.method == "GET") on.Get(route.pattern, handler);
    if (route.method == "POST") on.Post(route.pattern, handler);
    if (route.method == "PUT") on.Put(route.pattern, handler);
    if (route.method == "DELETE") on.Delete(route.pattern, handler);
  }

  // Counts the request and picks its fault. Needs mutex_.
  Fault Admit(const Route& route, const httplib::Request& in) {
    ++tenancy_.requests[route.operation];
    Fault chosen{.mode = "delay"};
    for (Fault& fault : tenancy_.faults) {
      if ((fault.operation.empty() || fault.operation == route.operation) &&
          in.target.find(fault.resource) != std::string::npos && fault.count != 0 &&
          std::bernoulli_distribution(fault.probability)(random_)) {
        if (fault.count > 0) --fault.count;
        chosen = fault;
        break;
      }
    }
    chosen.delay += tenancy_.latency;
    return chosen;
  }

  // Needs mutex_.
  Reply Dispatch(const Route& route, const httplib::Request& in) {
    const std::string token = route.takes_retry_token ? in.get_header_value("opc-retry-token") : "";
    if (const auto earlier = replies_.find(token); earlier != replies_.end()) {
      if (earlier->second.first == in.target + in.body) return earlier->second.second;
      return ErrorReply(409, "InvalidatedRetryToken", "The token was used for another request.");
    }
    try {
      if (token.size() > 64) throw Refusal(400, "InvalidParameter", "The retry token is too long.");
      Request request{.query = {in.params.begin(), in.params.end()},
                      .if_match = in.get_header_value("if-match"),
                      .authorization = in.get_header_value("authorization"),
                      .body = in.body.empty() ? Json() : Json::parse(in.body),
                      .now = absl::Now() + tenancy_.clock_skew};
      for (size_t i = 1; i < in.matches.size(); ++i) request.ids.push_back(in.matches[i]);
      Reply reply = route.handle(tenancy_, request);
      if (!token.empty()) replies_[token] = {in.target + in.body, reply};
      return reply;
    } catch (const Refusal& refusal) {
      return ErrorReply(refusal.status, refusal.code, refusal.what());
    } catch (const std::exception& error) {
      return ErrorReply(400, "InvalidParameter", error.what());
    }
  }

  void Handle(const Route& route, const httplib::Request& in, httplib::Response& out) {
    const bool control = route.operation.empty();
    std::unique_lock lock(mutex_);
    const Fault fault = control ? Fault{.mode = "delay"} : Admit(route, in);
    out.set_header("opc-request-id", absl::StrCat("sim-", ++serial_));
    lock.unlock();

    absl::SleepFor(fault.delay);
    const auto header = [&](const std::string& name) { return in.get_header_value(name); };
    lock.lock();
    const absl::Time oci_now = absl::Now() + tenancy_.clock_skew;
    const std::string problem =
        control || route.signer == Route::Signer::kNobody
            ? ""
            : tenancy_.identity.Verify({in.method, in.target, in.body, header},
                                       route.signer == Route::Signer::kInstance, oci_now);
    Reply reply;
    if (in.get_header_value_count("content-type") > 1) {
      reply.status = 400;
    } else if (!problem.empty()) {
      reply = ErrorReply(401, "NotAuthenticated", "Failed to verify the request: " + problem);
    } else if (fault.mode == "reject") {
      reply = ErrorReply(fault.error.status, fault.error.code, fault.error.message);
    } else if (fault.mode == "garble") {
      reply.text = fault.body;
      reply.headers = {{"etag", "garbled"}};
      if (fault.endless) reply.headers.emplace("opc-next-page", absl::StrCat(++serial_));
    } else {
      reply = Dispatch(route, in);
    }
    lock.unlock();

    out.status = reply.status;
    out.set_header("date",
                   absl::FormatTime("%a, %d %b %Y %H:%M:%S GMT", oci_now, absl::UTCTimeZone()));
    for (const auto& [name, value] : reply.headers) out.set_header(name, value);
    if (fault.mode == "lose-reply") {
      // Promises a body and closes the connection instead.
      out.set_content_provider(1, "application/json",
                               [](size_t, size_t, httplib::DataSink&) { return false; });
    } else if (!reply.text.empty()) {
      out.set_content(reply.text, "text/plain");
    } else if (!reply.body.is_null()) {
      out.set_content(reply.body.dump(-1, ' ', false, Json::error_handler_t::replace),
                      "application/json");
    }
  }

  std::mutex mutex_;
  Tenancy tenancy_;
  std::optional<httplib::SSLServer> pod_server_;
  // By retry token: the request and its reply.
  std::map<std::string, std::pair<std::string, Reply>> replies_;
  std::mt19937 random_{std::random_device{}()};
  int64_t serial_ = 0;
};

FrontDoor::FrontDoor(const std::string& tenancy_file, const std::string& credentials_folder)
    : implementation_(std::make_unique<Implementation>(tenancy_file, credentials_folder)) {}

FrontDoor::~FrontDoor() = default;

int FrontDoor::Bind(int port) {
  httplib::Server& server = implementation_->server;
  socket_t listener = INVALID_SOCKET;
  // The library's own options would let two simulators share a port. This one only lets a restarted
  // simulator have its port back at once.
  server.set_socket_options([&listener](socket_t socket) {
    listener = socket;
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  const int bound = port == 0 ? server.bind_to_any_port("127.0.0.1")
                              : (server.bind_to_port("127.0.0.1", port) ? port : -1);
  server.set_socket_options(nullptr);
  if (bound < 0) throw std::runtime_error(absl::StrCat("cannot listen on port ", port));
  // Its backlog of five would drop connections that a client opens together.
  listen(listener, SOMAXCONN);
  return bound;
}

void FrontDoor::ServePods(const std::string& host) { implementation_->ServePods(host); }

void FrontDoor::Serve() { implementation_->server.listen_after_bind(); }

}  // namespace sim
