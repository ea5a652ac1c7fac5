#include "ocisdk/auth/crypto.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"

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

std::string Sha256(absl::string_view data) { return Digest(EVP_sha256(), data); }

}  // namespace ocisdk
