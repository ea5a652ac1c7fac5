// The real transport against a raw socket that misbehaves.
#include "ocisdk/http/transport.h"

#include <arpa/inet.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

#include "absl/time/clock.h"
#include "tests/support/scratch.h"
#include "tests/support/status.h"

namespace ocisdk {
namespace {

using testing::HasSubstr;
using testing_support::Must;
using testing_support::Text;

constexpr absl::Duration kAmple = absl::Seconds(20);
constexpr char kOk[] = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nETag: e\r\n\r\nok";

bool Write(int socket, const std::string& text) {
  return send(socket, text.data(), text.size(), MSG_NOSIGNAL) > 0;
}

class RawServer {
 public:
  // `serve` gets each connection on a thread of its own.
  explicit RawServer(const std::function<void(RawServer&, int socket)>& serve) {
    std::signal(SIGPIPE, SIG_IGN);
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    if (listener_ < 0 || bind(listener_, generic, size) != 0 || listen(listener_, 16) != 0) {
      throw std::runtime_error("cannot listen");
    }
    getsockname(listener_, generic, &size);
    origin = {false, "127.0.0.1", ntohs(address.sin_port)};
    acceptor_ = std::thread([this, serve] {
      for (int socket; (socket = accept(listener_, nullptr, nullptr)) >= 0;) {
        connections_.emplace_back(socket, std::thread([this, serve, socket] {
                                    serve(*this, socket);
                                    shutdown(socket, SHUT_RDWR);
                                  }));
      }
    });
  }

  ~RawServer() {
    shutdown(listener_, SHUT_RDWR);
    acceptor_.join();
    for (auto& [socket, thread] : connections_) {
      shutdown(socket, SHUT_RDWR);
      thread.join();
      close(socket);
    }
    close(listener_);
  }

  // Reads one request's head. False once the client has gone.
  bool Receive(int socket) {
    std::string head;
    for (char c; !head.ends_with("\r\n\r\n"); head += c) {
      if (read(socket, &c, 1) != 1) return false;
    }
    const std::lock_guard lock(mutex_);
    requests_.push_back(head.substr(0, head.find(" HTTP/")));
    return true;
  }

  std::vector<std::string> requests() {
    const std::lock_guard lock(mutex_);
    return requests_;
  }

  Origin origin;

 private:
  const int listener_ = socket(AF_INET, SOCK_STREAM, 0);
  std::thread acceptor_;
  std::vector<std::pair<int, std::thread>> connections_;
  std::mutex mutex_;
  std::vector<std::string> requests_;
};

TEST(TransportTest, NeverRepeatsAWriteWhenAConnectionCloses) {
  // Answers a connection's first request, and hangs up on the second.
  RawServer server([](RawServer& self, int socket) {
    if (self.Receive(socket) && Write(socket, kOk)) self.Receive(socket);
  });
  const auto transport = MakeTransport({});
  EXPECT_EQ(Must(transport->Send({"GET", server.origin, "/a%2Fb?c=%20"}, kAmple)).headers["etag"],
            "e");
  EXPECT_EQ(Must(transport->Send({"DELETE", server.origin, "/1"}, kAmple)).body, "ok");
  EXPECT_EQ(Must(transport->Send({"DELETE", server.origin, "/2"}, kAmple)).body, "ok");
  EXPECT_THAT(server.requests(),
              testing::ElementsAre("GET /a%2Fb?c=%20", "DELETE /1", "DELETE /2"));
}

TEST(TransportTest, ServesMoreCallersAtOnceThanTheLibraryHasThreads) {
  RawServer server([](RawServer& self, int socket) {
    while (self.Receive(socket)) Write(socket, kOk);
  });
  const auto transport = MakeTransport({});
  std::vector<std::jthread> callers(16);
  for (auto& caller : callers) {
    caller = std::jthread([&] {
      for (int i = 0; i < 200; ++i)
        ASSERT_EQ(Text(transport->Send({"GET", server.origin, "/"}, kAmple)), "OK");
    });
  }
}

TEST(TransportTest, TunnelsThroughTheProxyWithItsPassword) {
  std::promise<std::string> head;
  RawServer server([&](RawServer&, int socket) {
    std::string text(4096, '\0');
    text.resize(std::max<ssize_t>(0, read(socket, text.data(), text.size())));
    head.set_value(text);
    Write(socket, "HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  const Environment environment(
      {{"https_proxy", "http://me:p%40ss@" + server.origin.Authority()}, {"NO_PROXY", "other"}});
  const auto transport = MakeTransport({.proxy = Must(Proxy::FromEnvironment(environment))});
  EXPECT_FALSE(transport->Send({"GET", {true, "oci.invalid"}, "/"}, kAmple).ok());
  auto received = head.get_future();
  ASSERT_EQ(received.wait_for(std::chrono::seconds(0)), std::future_status::ready);
  EXPECT_THAT(received.get(), testing::AllOf(HasSubstr("CONNECT oci.invalid:443"),
                                             HasSubstr("Basic bWU6cEBzcw==")));
}

TEST(ProxyTest, HonoursNoProxy) {
  const Proxy proxy = *Must(Proxy::FromEnvironment(
      Environment({{"HTTPS_PROXY", "proxy:3128"},
                   {"NO_PROXY", ".Oraclecloud.com, exact.org:8443,10.0.0.0/8"}})));
  const auto used = [&](const char* url) { return proxy.AppliesTo(Must(Origin::Parse(url))); };
  for (const char* url : {"https://iaas.r.oraclecloud.com", "https://exact.org:8443",
                          "https://10.9.8.7", "https://localhost", "http://169.254.169.254"}) {
    EXPECT_FALSE(used(url)) << url;
  }
  for (const char* url : {"https://notoraclecloud.com", "https://exact.org", "https://11.0.0.1"})
    EXPECT_TRUE(used(url)) << url;
}

TEST(TransportTest, DoesNotFollowARedirect) {
  RawServer server([](RawServer& self, int socket) {
    while (self.Receive(socket)) {
      Write(socket, "HTTP/1.1 302 Found\r\nLocation: /elsewhere\r\nContent-Length: 0\r\n\r\n");
    }
  });
  EXPECT_EQ(Must(MakeTransport({})->Send({"GET", server.origin, "/"}, kAmple)).status, 302);
  EXPECT_EQ(server.requests().size(), 1);
}

TEST(TransportTest, GivesUpOnATrickleAtTheDeadline) {
  RawServer server([](RawServer& self, int socket) {
    self.Receive(socket);
    Write(socket, "HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\n");
    for (int i = 0; i < 500 && Write(socket, "x"); ++i) absl::SleepFor(absl::Milliseconds(20));
  });
  EXPECT_THAT(Text(MakeTransport({})->Send({"GET", server.origin, "/"}, absl::Milliseconds(300))),
              HasSubstr("DEADLINE_EXCEEDED"));
}

TEST(TransportTest, RefusesABodyThatIsTooLargeOrCutShort) {
  RawServer server([](RawServer& self, int socket) {
    self.Receive(socket);
    Write(socket, "HTTP/1.1 200 OK\r\nContent-Length: 900000\r\n\r\n" + std::string(800000, 'x'));
  });
  const HttpRequest request{"GET", server.origin, "/"};
  EXPECT_THAT(Text(MakeTransport({.max_body_bytes = 1000})->Send(request, kAmple)),
              HasSubstr("over 1000 bytes"));
  EXPECT_THAT(Text(MakeTransport({})->Send(request, kAmple)), HasSubstr("UNAVAILABLE"));
}

TEST(TransportTest, ShutdownEndsACallThatHangs) {
  std::promise<void> arrived;
  RawServer server([&](RawServer& self, int socket) {
    while (self.Receive(socket)) arrived.set_value();
  });
  const auto transport = MakeTransport({});
  auto call = std::async([&] { return transport->Send({"GET", server.origin, "/"}, kAmple); });
  arrived.get_future().wait();
  transport->Shutdown();
  EXPECT_THAT(Text(call.get()), HasSubstr("CANCELLED"));
}

TEST(TransportTest, ChecksTheServersCertificateAndName) {
  const testing_support::Scratch scratch;
  scratch.MakeCertificate("ca");
  scratch.MakeCertificate("server", "ca");
  const std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context(SSL_CTX_new(TLS_server_method()),
                                                             SSL_CTX_free);
  SSL_CTX_use_certificate_chain_file(context.get(), scratch.Path("server.crt").c_str());
  SSL_CTX_use_PrivateKey_file(context.get(), scratch.Path("server.key").c_str(), SSL_FILETYPE_PEM);
  const RawServer server([&](RawServer&, int socket) {
    const std::unique_ptr<SSL, void (*)(SSL*)> tls(SSL_new(context.get()), SSL_free);
    SSL_set_fd(tls.get(), socket);
    std::string request(4096, '\0');
    if (SSL_accept(tls.get()) == 1 && SSL_read(tls.get(), request.data(), 4096) > 0) {
      SSL_write(tls.get(), kOk, sizeof kOk - 1);
    }
  });
  const auto get = [&](const std::string& ca_file, const char* host) {
    return Text(MakeTransport({.ca_file = ca_file})
                    ->Send({"GET", {true, host, server.origin.port}, "/"}, kAmple));
  };
  // TLS takes "127.1" for a name, and it resolves to loopback even without /etc/hosts.
  EXPECT_EQ(get(scratch.Path("ca.crt"), "127.1"), "OK");
  EXPECT_THAT(get(scratch.Path("ca.crt"), "127.0.0.1"), HasSubstr("handshake"));
  EXPECT_THAT(get("", "127.1"), HasSubstr("handshake"));
}

}  // namespace
}  // namespace ocisdk
