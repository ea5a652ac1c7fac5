#include "ocisdk/auth/crypto.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>
#include <openssl/x509.h>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/digest.h"

namespace ocisdk {
namespace {

using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;

Bio Reader(absl::string_view text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free};
}

unsigned char* Bytes(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string Digest(const EVP_MD* algorithm, absl::string_view data) {
  std::string digest(EVP_MAX_MD_SIZE, '\0');
  unsigned int size = 0;
  EVP_Digest(data.data(), data.size(), Bytes(digest), &size, algorithm, nullptr);
  digest.resize(size);
  return digest;
}

std::string ColonHex(absl::string_view bytes) {
  std::string hex;
  for (const char byte : bytes) {
    absl::StrAppendFormat(&hex, "%s%02x", hex.empty() ? "" : ":", static_cast<unsigned char>(byte));
  }
  return hex;
}

absl::Status UnreadableKey(absl::string_view pem, bool has_pass_phrase) {
  if (absl::StrContains(pem, "ENCRYPTED")) {
    return absl::FailedPreconditionError(
        has_pass_phrase ? "the pass phrase does not decrypt the private key"
                        : "the private key is encrypted; give its pass phrase");
  }
  if (absl::StrContains(pem, "PUBLIC KEY")) {
    return absl::FailedPreconditionError("this is a public key; use the private half");
  }
  return absl::FailedPreconditionError("not a private key in PEM form");
}

}  // namespace

PrivateKey::PrivateKey(EVP_PKEY* key) : key_(key, EVP_PKEY_free) {}

absl::StatusOr<PrivateKey> PrivateKey::FromPem(absl::string_view pem,
                                               const std::string& pass_phrase) {
  // A non-null last argument is the pass phrase itself, which keeps OpenSSL from prompting.
  std::string phrase = pass_phrase;
  EVP_PKEY* parsed = PEM_read_bio_PrivateKey(Reader(pem).get(), nullptr, nullptr, phrase.data());
  ERR_clear_error();
  if (parsed == nullptr) return UnreadableKey(pem, !pass_phrase.empty());
  PrivateKey key(parsed);
  if (EVP_PKEY_is_a(parsed, "RSA") != 1) {
    return absl::FailedPreconditionError("OCI needs an RSA key, and this is another kind");
  }
  return key;
}

absl::StatusOr<std::string> PrivateKey::Sign(absl::string_view message) const {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                        EVP_MD_CTX_free);
  auto size = static_cast<size_t>(EVP_PKEY_get_size(key_.get()));
  std::string signature(size, '\0');
  if (!context ||
      EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key_.get()) != 1 ||
      EVP_DigestSign(context.get(), Bytes(signature), &size,
                     reinterpret_cast<const unsigned char*>(message.data()), message.size()) != 1) {
    ERR_clear_error();
    return absl::FailedPreconditionError("OpenSSL could not sign with the private key");
  }
  signature.resize(size);
  return signature;
}

std::string PrivateKey::PublicKeyDer() const {
  std::string der(static_cast<size_t>(std::max(0, i2d_PUBKEY(key_.get(), nullptr))), '\0');
  unsigned char* out = Bytes(der);
  i2d_PUBKEY(key_.get(), &out);
  return der;
}

std::string PrivateKey::Fingerprint() const { return ColonHex(Digest(EVP_md5(), PublicKeyDer())); }

absl::StatusOr<PrivateKey> PrivateKey::Generate() {
  EVP_PKEY* key = EVP_RSA_gen(2048);
  if (key == nullptr) return absl::InternalError("OpenSSL could not generate a key");
  return PrivateKey(key);
}

absl::StatusOr<Certificate> Certificate::FromPem(absl::string_view pem) {
  const std::unique_ptr<X509, decltype(&X509_free)> parsed(
      PEM_read_bio_X509(Reader(pem).get(), nullptr, nullptr, nullptr), X509_free);
  ERR_clear_error();
  if (!parsed) return absl::DataLossError("not a certificate in PEM form");
  Certificate certificate{
      std::string(static_cast<size_t>(std::max(0, i2d_X509(parsed.get(), nullptr))), '\0')};
  unsigned char* out = Bytes(certificate.der);
  i2d_X509(parsed.get(), &out);
  const X509_NAME* subject = X509_get_subject_name(parsed.get());
  for (int i = 0; i < X509_NAME_entry_count(subject); ++i) {
    const ASN1_STRING* value = X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, i));
    certificate.subject.emplace_back(value->data, value->data + value->length);
  }
  if (std::tm end{}; ASN1_TIME_to_tm(X509_get0_notAfter(parsed.get()), &end) == 1) {
    certificate.expires = absl::FromTM(end, absl::UTCTimeZone());
  }
  return certificate;
}

std::string Certificate::Fingerprint() const { return ColonHex(base::Sha256(der)); }

}  // namespace ocisdk
