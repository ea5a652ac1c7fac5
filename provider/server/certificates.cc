#include "provider/server/certificates.h"

#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include <memory>

namespace provider {
namespace {

template <typename T>
using Freed = std::unique_ptr<T, void (*)(T*)>;

Freed<BIO> Reading(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free_all};
}

Freed<EVP_PKEY> KeyIn(const std::string& pem) {
  const auto no_passphrase = [](char*, int, int, void*) { return 0; };
  return {PEM_read_bio_PrivateKey(Reading(pem).get(), nullptr, no_passphrase, nullptr),
          EVP_PKEY_free};
}

// Empty if it cannot be written.
template <typename Write>
std::string TextFrom(Write write) {
  const Freed<BIO> out(BIO_new(BIO_s_mem()), BIO_free_all);
  BUF_MEM* buffer = nullptr;
  if (!out || write(out.get()) != 1 || BIO_get_mem_ptr(out.get(), &buffer) != 1) return "";
  return {buffer->data, buffer->length};
}

bool Extend(X509* certificate, int nid, const std::string& value) {
  const Freed<X509_EXTENSION> extension(X509V3_EXT_conf_nid(nullptr, nullptr, nid, value.c_str()),
                                        X509_EXTENSION_free);
  return extension && X509_add_ext(certificate, extension.get(), -1) == 1;
}

bool Fill(X509* certificate, const CertificateRequest& request, absl::Time wall_now) {
  uint64_t serial = 0;
  return RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1 &&
         X509_set_version(certificate, X509_VERSION_3) == 1 &&
         ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial | 1) == 1 &&
         ASN1_TIME_set(X509_getm_notBefore(certificate),
                       absl::ToTimeT(wall_now - absl::Hours(24))) != nullptr &&
         ASN1_TIME_set(X509_getm_notAfter(certificate),
                       absl::ToTimeT(wall_now + kCertificateLifetime)) != nullptr &&
         X509_NAME_add_entry_by_txt(
             X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
             reinterpret_cast<const unsigned char*>(request.common_name.c_str()), -1, -1, 0) == 1 &&
         (request.hosts.empty() || Extend(certificate, NID_subject_alt_name, request.hosts)) &&
         (!request.is_ca || (Extend(certificate, NID_basic_constraints, "critical,CA:TRUE") &&
                             Extend(certificate, NID_key_usage, "critical,keyCertSign")));
}

}  // namespace

absl::StatusOr<KeyPair> MakeCertificate(const CertificateRequest& request, const KeyPair* issuer,
                                        absl::Time wall_now) {
  const Freed<EVP_PKEY> key =
      request.key.empty()
          ? Freed<EVP_PKEY>(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free)
          : KeyIn(request.key);
  const KeyPair signer = issuer != nullptr ? *issuer : KeyPair();
  const Freed<EVP_PKEY> issuers_key = KeyIn(signer.key);
  const Freed<X509> issuers_own(
      PEM_read_bio_X509(Reading(signer.certificate).get(), nullptr, nullptr, nullptr), X509_free);
  const Freed<X509> made(X509_new(), X509_free);
  if (!key || !made || (issuer != nullptr && !(issuers_key && issuers_own)) ||
      !Fill(made.get(), request, wall_now) || X509_set_pubkey(made.get(), key.get()) != 1 ||
      X509_set_issuer_name(made.get(),
                           X509_get_subject_name((issuers_own ? issuers_own : made).get())) != 1 ||
      X509_sign(made.get(), (issuers_key ? issuers_key : key).get(), EVP_sha256()) <= 0)
    return absl::FailedPreconditionError("cannot sign a certificate for " + request.common_name);
  return KeyPair{TextFrom([&](BIO* out) { return PEM_write_bio_X509(out, made.get()); }),
                 TextFrom([&](BIO* out) {
                   return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr,
                                                   nullptr);
                 })};
}

}  // namespace provider
