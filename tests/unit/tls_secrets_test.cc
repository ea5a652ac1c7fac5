// The renewal of the certificates, judged by OpenSSL's own verifier.
#include "provider/server/tls_secrets.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>

#include "tests/support/status.h"

namespace provider {
namespace {

using testing_support::Must;

// Whether the holder of `trusting` accepts the certificate in `shown`.
bool Accepts(const TlsSecrets::Files& trusting, const TlsSecrets::Files& shown, absl::Time now) {
  const auto reading = [](const std::string& text) {
    return std::shared_ptr<BIO>(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())),
                                BIO_free);
  };
  const auto next = [](const std::shared_ptr<BIO>& text) {
    return std::shared_ptr<X509>(PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr),
                                 X509_free);
  };
  const std::shared_ptr<X509_STORE> roots(X509_STORE_new(), X509_STORE_free);
  for (const auto bundle = reading(trusting.at("ca.crt")); const auto root = next(bundle);)
    X509_STORE_add_cert(roots.get(), root.get());
  const std::shared_ptr<X509> certificate = next(reading(shown.at("tls.crt")));
  const std::shared_ptr<X509_STORE_CTX> check(X509_STORE_CTX_new(), X509_STORE_CTX_free);
  X509_STORE_CTX_init(check.get(), roots.get(), certificate.get(), nullptr);
  X509_STORE_CTX_set_time(check.get(), 0, absl::ToTimeT(now));
  return X509_verify_cert(check.get()) == 1;
}

bool Connects(const TlsSecrets::Files& client, const TlsSecrets::Files& server, absl::Time now) {
  return Accepts(client, server, now) && Accepts(server, client, now);
}

constexpr absl::Duration kMonth = absl::Hours(24 * 30);

TEST(TlsSecretsTest, AnAutoscalerThatIsRestartedEveryTwoYearsConnectsForThirty) {
  absl::Time now = absl::FromUnixSeconds(1'800'000'000);
  TlsSecrets secrets;
  TlsSecrets::Files read_at_its_start;
  int changes = 0;
  for (int month = 0; month < 360; ++month, now += kMonth) {
    const TlsSecrets before = std::exchange(secrets, Must(Renew(secrets, "host", now)));
    changes += secrets == before ? 0 : 1;
    if (month % 23 == 0) read_at_its_start = secrets.client;
    ASSERT_TRUE(Connects(read_at_its_start, secrets.server, now)) << month;
  }
  EXPECT_EQ(changes, 8) << "made, and then two steps about every seven years";
}

TEST(TlsSecretsTest, ACrashBetweenTheTwoWritesOrALostSecretIsMadeUpFor) {
  const absl::Time start = absl::FromUnixSeconds(1'800'000'000);
  const absl::Time now = start + 90 * kMonth;
  const TlsSecrets first = Must(Renew({}, "host", start));
  const TlsSecrets renewed =
      Must(Renew({Must(Renew(first, "host", now)).server, first.client}, "host", now));
  EXPECT_TRUE(Connects(first.client, renewed.server, now));
  EXPECT_TRUE(Connects(renewed.client, Must(Renew(renewed, "host", now + 24 * kMonth)).server,
                       now + 24 * kMonth));
  for (const TlsSecrets& broken : {TlsSecrets{first.server, {}},
                                   {{}, first.client},
                                   {Must(Renew({}, "host", now)).server, first.client}}) {
    const TlsSecrets mended = Must(Renew(broken, "host", now));
    EXPECT_TRUE(Connects(mended.client, mended.server, now));
  }
}

}  // namespace
}  // namespace provider
