// Keys and certificates for the simulator, written apart from the provider's. Thread-safe.
#pragma once

#include <memory>
#include <string>

struct evp_pkey_st;

namespace sim {

using Key = std::shared_ptr<evp_pkey_st>;

// RSA. From 2,048 bits on OpenSSL takes three times as long, and every test starts a simulator.
Key GenerateKey(unsigned bits = 2040);
std::string PrivatePem(const Key& key);
std::string PublicDer(const Key& key);
// From PEM, with or without its armour. Null if it is no key.
Key ParsePublicKey(const std::string& text);
// Self-signed, in PEM. `address` may be empty.
std::string MakeCertificate(const Key& key, const std::string& unit, const std::string& address);

// The bytes of PEM, with or without its armour.
std::string Der(const std::string& text);
std::string Hash(const char* algorithm, const std::string& data);
// Colon-separated, in lower case.
std::string Fingerprint(const char* algorithm, const std::string& data);
bool SignatureMatches(const Key& key, const std::string& text, const std::string& base64);

}  // namespace sim
