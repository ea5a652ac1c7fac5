// The real transport against a raw socket that misbehaves.
#include "http/transport.h"

#include <arpa/inet.h>
#include <openssl/ssl.h>
#include <sys/inotify.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

#include "absl/time/clock.h"
#include "tests/support/scratch.h"
#include "tests/support/status.h"

namespace http {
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
  const base::Environment environment(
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
      base::Environment({{"HTTPS_PROXY", "proxy:3128"},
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
  const Request request{"GET", server.origin, "/"};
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

// It takes LeakSanitizer to see work that was left on the library's queue.
TEST(TransportDeathTest, LeavesNoWorkBehindAtExit) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto abandon_calls_and_exit = [] {
    const RawServer server([](RawServer& self, int socket) {
      while (self.Receive(socket)) {
      }
    });
    auto transport = MakeTransport({});
    for (int i = 0; i < 10; ++i)
      transport->Send({"GET", server.origin, "/"}, absl::Nanoseconds(1)).IgnoreError();
    transport.reset();
    std::exit(0);  // NOLINT(concurrency-mt-unsafe): only this thread calls it.
  };
  for (int i = 0; i < 5; ++i) EXPECT_EXIT(abandon_calls_and_exit(), testing::ExitedWithCode(0), "");
}

// A server whose certificate comes from an intermediate CA, which it presents too.
class TlsTest : public testing::Test {
 protected:
  TlsTest() {
    scratch_.MakeCertificate("ca");
    scratch_.MakeCertificate("intermediate", "ca");
    scratch_.MakeCertificate("server", "intermediate");
    scratch_.Shell("cat intermediate.crt >>server.crt");
    SSL_CTX_use_certificate_chain_file(context_.get(), scratch_.Path("server.crt").c_str());
    SSL_CTX_use_PrivateKey_file(context_.get(), scratch_.Path("server.key").c_str(),
                                SSL_FILETYPE_PEM);
  }

  // TLS takes "127.1" for a name, and it resolves to loopback even without /etc/hosts.
  std::string Write(Transport& transport, const char* host = "127.1", PeerOptions peer = {}) const {
    return Text(transport.Send(
        {"DELETE", {true, host, server_.origin.port}, "/", {}, "", std::move(peer)}, kAmple));
  }
  std::unique_ptr<Transport> Trusting(const std::string& name) const {
    return MakeTransport({.ca_file = scratch_.Path(name)});
  }

  const testing_support::Scratch scratch_;
  const std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context_{SSL_CTX_new(TLS_server_method()),
                                                              SSL_CTX_free};
  const RawServer server_{[this](RawServer&, int socket) {
    const std::unique_ptr<SSL, void (*)(SSL*)> tls(SSL_new(context_.get()), SSL_free);
    SSL_set_fd(tls.get(), socket);
    std::string request(4096, '\0');
    if (SSL_accept(tls.get()) == 1 && SSL_read(tls.get(), request.data(), 4096) > 0) {
      SSL_write(tls.get(), kOk, sizeof kOk - 1);
    }
  }};
};

TEST_F(TlsTest, ChecksTheServersCertificateAndName) {
  EXPECT_EQ(Write(*Trusting("ca.crt")), "OK");
  EXPECT_THAT(Write(*Trusting("ca.crt"), "127.0.0.1"), HasSubstr("handshake"));
  EXPECT_THAT(Write(*MakeTransport({})), HasSubstr("handshake"));
}

TEST_F(TlsTest, TrustsAnIntermediateCertificateButNotItsSibling) {
  EXPECT_EQ(Write(*Trusting("intermediate.crt")), "OK");
  EXPECT_EQ(Write(*MakeTransport({}), "127.1", {.ca = scratch_.Read("intermediate.crt")}), "OK");
  scratch_.MakeCertificate("sibling", "ca");
  EXPECT_THAT(Write(*Trusting("sibling.crt")), HasSubstr("handshake"));
}

TEST_F(TlsTest, OpensTheCaFileOnlyWhenItHasChanged) {
  scratch_.MakeCertificate("other");
  scratch_.Shell("cp ca.crt roots");
  const int watcher = inotify_init1(IN_NONBLOCK);
  inotify_add_watch(watcher, scratch_.Path("roots").c_str(), IN_OPEN);
  const auto was_opened = [&] {
    std::array<char, 4096> events{};
    return read(watcher, events.data(), events.size()) > 0;
  };
  const auto transport = Trusting("roots");
  EXPECT_EQ(Write(*transport), "OK");
  EXPECT_TRUE(was_opened());
  EXPECT_EQ(Write(*transport), "OK");
  EXPECT_FALSE(was_opened());
  close(watcher);

  scratch_.Shell("mv other.crt roots");
  EXPECT_THAT(Write(*transport), HasSubstr("handshake"));
  scratch_.Shell("cat ca.crt >>roots");
  EXPECT_EQ(Write(*transport), "OK");
}

TEST(UrlTest, TakesAHostWithAPortAndAPathAndNothingElse) {
  const auto read = [](const char* text) {
    const absl::StatusOr<BaseUrl> url = BaseUrl::Parse(text);
    return url.ok() ? url->origin.Url() + " " + url->path : "refused";
  };
  EXPECT_EQ(read("https://Example.org:443/"), "https://example.org ");
  EXPECT_EQ(read("HTTP://example.org:443/k8s/c-1/"), "http://example.org:443 /k8s/c-1");
  EXPECT_EQ(read("https://[::1]:6443"), "https://[::1]:6443 ");
  EXPECT_EQ(read("https://[::1]"), "https://[::1] ");
  for (const char* text : {"", "example.org", "ftp://h", "https://", "https://h:", "https://h:0",
                           "https://h:65536", "https://h:99999999999", "https://h:x", "https://u@h",
                           "https://h?q", "https://h#f", "https://a b", "https://[h]"}) {
    EXPECT_EQ(read(text), "refused") << text;
  }
  EXPECT_FALSE(Origin::Parse("https://h/path").ok());
  EXPECT_EQ(Target("").Segment("..").Segment("a.b/c d").Query("k", "x&y").str(),
            "/%2E%2E/a.b%2Fc%20d?k=x%26y");
}

TEST(TransportTest, ReleasesTheConnectionOfARotatedCertificate) {
  std::promise<void> closed;
  std::atomic<int> connections = 0;
  RawServer server([&](RawServer& self, int socket) {
    const bool first = connections++ == 0;
    while (self.Receive(socket)) Write(socket, kOk);
    if (first) closed.set_value();
  });
  const auto transport = MakeTransport({});
  for (const char* certificate : {"old", "new"}) {
    Request request{"GET", server.origin, "/"};
    request.peer.client_certificate = certificate;
    EXPECT_EQ(Text(transport->Send(request, kAmple)), "OK");
  }
  // Sooner than the library closes an idle one.
  EXPECT_EQ(closed.get_future().wait_for(absl::ToChronoSeconds(kAmple)), std::future_status::ready);
}

}  // namespace
}  // namespace http
