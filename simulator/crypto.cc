#include "simulator/crypto.h"

#include <openssl/pem.h>
#include <openssl/rsa.h>
#include <openssl/x509v3.h>

#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace sim {
namespace {

const unsigned char* Unsigned(const std::string& text) {
  return reinterpret_cast<const unsigned char*>(text.c_str());
}

template <typename Write>
std::string Capture(Write write) {
  const std::unique_ptr<BIO, int (*)(BIO*)> buffer(BIO_new(BIO_s_mem()), BIO_free);
  write(buffer.get());
  char* data = nullptr;
  const auto size = static_cast<size_t>(BIO_get_mem_data(buffer.get(), &data));
  return {data, size};
}

}  // namespace

Key GenerateKey(unsigned bits) { return {EVP_RSA_gen(bits), EVP_PKEY_free}; }

std::string PrivatePem(const Key& key) {
  return Capture([&](BIO* out) {
    PEM_write_bio_PrivateKey_traditional(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
}

std::string PublicDer(const Key& key) {
  return Capture([&](BIO* out) { i2d_PUBKEY_bio(out, key.get()); });
}

std::string Der(const std::string& text) {
  std::string base64;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    if (!absl::StartsWith(line, "-----")) base64 += std::string(line);
  }
  std::string der;
  absl::Base64Unescape(base64, &der);
  return der;
}

Key ParsePublicKey(const std::string& text) {
  const std::string der = Der(text);
  const unsigned char* bytes = Unsigned(der);
  return {d2i_PUBKEY(nullptr, &bytes, static_cast<long>(der.size())), EVP_PKEY_free};
}

std::string MakeCertificate(const Key& key, const std::string& unit, const std::string& address) {
  const std::unique_ptr<X509, void (*)(X509*)> owner(X509_new(), X509_free);
  X509* certificate = owner.get();
  X509_set_version(certificate, X509_VERSION_3);
  ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1);
  X509_gmtime_adj(X509_getm_notBefore(certificate), -3600);
  X509_gmtime_adj(X509_getm_notAfter(certificate), 86400);
  X509_NAME* name = X509_get_subject_name(certificate);
  X509_NAME_add_entry_by_txt(name, "OU", MBSTRING_ASC, Unsigned(unit), -1, -1, 0);
  X509_set_issuer_name(certificate, name);
  X509_set_pubkey(certificate, key.get());
  if (!address.empty()) {
    X509_EXTENSION* names =
        X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, ("IP:" + address).c_str());
    X509_add_ext(certificate, names, -1);
    X509_EXTENSION_free(names);
  }
  X509_sign(certificate, key.get(), EVP_sha256());
  return Capture([&](BIO* out) { PEM_write_bio_X509(out, certificate); });
}

std::string Hash(const char* algorithm, const std::string& data) {
  std::vector<unsigned char> hash(EVP_MAX_MD_SIZE);
  size_t length = 0;
  EVP_Q_digest(nullptr, algorithm, nullptr, data.data(), data.size(), hash.data(), &length);
  return {hash.begin(), hash.begin() + static_cast<ptrdiff_t>(length)};
}

std::string Fingerprint(const char* algorithm, const std::string& data) {
  return absl::StrJoin(
      absl::StrSplit(absl::BytesToHexString(Hash(algorithm, data)), absl::ByLength(2)), ":");
}

bool SignatureMatches(const Key& key, const std::string& text, const std::string& base64) {
  std::string signature;
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> check(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  return absl::Base64Unescape(base64, &signature) &&
         EVP_DigestVerifyInit(check.get(), nullptr, EVP_sha256(), nullptr, key.get()) == 1 &&
         EVP_DigestVerifyUpdate(check.get(), text.data(), text.size()) == 1 &&
         EVP_DigestVerifyFinal(check.get(), Unsigned(signature), signature.size()) == 1;
}

}  // namespace sim
