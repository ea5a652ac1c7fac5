// Who may call the provider.
#include "tests/integration/stack.h"

namespace testing_support {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class MutualTls : public Stack {
 protected:
  MutualTls() {
    scratch_.MakeCertificate("ca");
    for (const char* name : {"server", "client"}) scratch_.MakeCertificate(name, "ca");
    pool_ = AddPool("main", R"("size":0)", "nodepool");
  }

  std::vector<std::string> Flags(const std::string& cert, const std::string& key,
                                 const std::string& ca) {
    return {"--nodes=0:1:" + pool_, "--cert=" + scratch_.Path(cert),
            "--key-cert=" + scratch_.Path(key), "--ca-cert=" + scratch_.Path(ca)};
  }

  std::string CallAs(const std::string& certificate, const std::string& trusting = "ca") {
    ConnectWithTls(trusting, certificate);
    return Plain("Refresh");
  }
};

TEST_F(MutualTls, AdmitsOnlyTheCasCurrentClients) {
  scratch_.MakeCertificate("stranger");
  scratch_.MakeExpiredCertificate("expired", "ca");
  scratch_.MakeExpiredCertificate("retired", "stranger");
  scratch_.Shell("cat retired.crt ca.crt > bundle.crt");
  StartProvider(Flags("server.crt", "server.key", "bundle.crt"));
  EXPECT_THAT(Plain("Refresh"), StartsWith("UNAVAILABLE"));
  for (const char* certificate : {"", "stranger", "expired"}) {
    EXPECT_THAT(CallAs(certificate), StartsWith("UNAVAILABLE")) << certificate;
  }
  EXPECT_EQ(CallAs("client"), "OK");
}

TEST_F(MutualTls, FollowsASecretThatIsReplaced) {
  scratch_.MakeCertificate("ca2");
  for (const char* name : {"server2", "client2"}) scratch_.MakeCertificate(name, "ca2");
  // As the kubelet does it: new files in a new folder, and one link that moves.
  const auto mount = [&](const std::string& n) {
    scratch_.Shell("mkdir v" + n + " && cp server" + n + ".crt v" + n + "/tls.crt && cp server" +
                   n + ".key v" + n + "/tls.key && cp ca" + n + ".crt v" + n +
                   "/ca.crt && ln -s v" + n + " next && mv -T next data");
  };
  mount("");
  StartProvider(Flags("data/tls.crt", "data/tls.key", "data/ca.crt"));
  ASSERT_EQ(CallAs("client"), "OK");
  mount("2");
  EXPECT_TRUE(Eventually([&] { return CallAs("client2", "ca2") == "OK"; }));
  EXPECT_THAT(CallAs("client", "ca2"), StartsWith("UNAVAILABLE"));

  const std::string end = scratch_.Shell(
      "date +%s -d \"$(openssl x509 -enddate -noout -in server2.crt | cut -d= -f2)\"");
  EXPECT_THAT(Page("/metrics").body,
              HasSubstr("certificate_expiry_timestamp_seconds{certificate=\"server\"} " + end));
}

TEST_F(MutualTls, DoesNotStartOnUnusableFilesOrOpenPlaintext) {
  scratch_.MakeExpiredCertificate("old", "ca");
  const auto refusal = [&](std::vector<std::string> flags,
                           const std::string& address = "127.0.0.1:0") {
    flags.push_back("--address=" + address);
    const Outcome outcome = Run(flags);
    EXPECT_NE(outcome.status, 0);
    return outcome.output;
  };
  EXPECT_THAT(refusal(Flags("old.crt", "old.key", "ca.crt")), HasSubstr("old.crt expired at"));
  EXPECT_THAT(refusal(Flags("server.crt", "server.key", "old.crt")),
              HasSubstr("old.crt expired at"));
  EXPECT_THAT(refusal(Flags("server.crt", "client.key", "ca.crt")),
              HasSubstr("not the unencrypted PEM key"));
  EXPECT_THAT(refusal(Flags("server.crt", "server.key", "none")), HasSubstr("none is unreadable"));
  EXPECT_THAT(refusal({"--nodes=0:1:" + pool_, "--cert=x"}), HasSubstr("needs all of"));
  EXPECT_THAT(refusal({"--nodes=0:1:" + pool_}, ":0"),
              HasSubstr("plaintext is served only on loopback"));
}

}  // namespace
}  // namespace testing_support
