// The routes by which a machine or a pod signs in: instance metadata, federation and OKE's
// workload identity.
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "simulator/rest.h"

namespace sim {
namespace {

Reply GetMetadata(Tenancy& tenancy, const Request& request) {
  if (request.authorization != "Bearer Oracle")
    throw Refusal(401, "NotAuthenticated", "Unauthorized");
  const std::string& path = request.ids[0];
  if (path == "instance/region")
    return {.text = tenancy.region == "us-ashburn-1" ? "iad" : tenancy.region};
  if (path == "identity/key.pem") return {.text = PrivatePem(tenancy.identity.instance_key())};
  if (path == "identity/cert.pem" || path == "identity/intermediate.pem")
    return {.text = tenancy.identity.instance_certificate()};
  if (path != "instance/regionInfo") throw Refusal::NotFound();
  return {200,
          {{"realmKey", "oc99"},
           {"realmDomainComponent", "realm.invalid"},
           {"regionKey", "SIM"},
           {"regionIdentifier", tenancy.region}}};
}

std::string TokenFor(Tenancy& tenancy, const Json& public_key, absl::Time now) {
  const Key key = ParsePublicKey(public_key);
  if (!key) throw Refusal(400, "InvalidParameter", "Invalid public key");
  return tenancy.identity.IssueToken(key, now);
}

Reply Federate(Tenancy& tenancy, const Request& request) {
  const std::string der = Der(tenancy.identity.instance_certificate());
  if (Der(request.body.at("certificate")) != der ||
      Der(request.body.at("intermediateCertificates").at(0)) != der) {
    throw Refusal(401, "NotAuthenticated", "Unknown certificate");
  }
  return {200, {{"token", TokenFor(tenancy, request.body.at("publicKey"), request.now)}}};
}

Reply IssuePodToken(Tenancy& tenancy, const Request& request) {
  if (request.authorization != absl::StrCat("Bearer ", kPodToken))
    throw Refusal(403, "Forbidden", "Unknown pod");
  const Json token = {{"token", "ST$" + TokenFor(tenancy, request.body.at("podKey"), request.now)}};
  return {200, absl::Base64Escape(token.dump())};
}

}  // namespace

std::vector<Route> IdentityRoutes() {
  return {{"GET", "/opc/v2/(.*)", "GetMetadata", GetMetadata, false, Route::Signer::kNobody},
          {"POST", "/v1/x509", "Federate", Federate, false, Route::Signer::kInstance},
          {"POST", "/resourcePrincipalSessionTokens", "IssuePodToken", IssuePodToken, false,
           Route::Signer::kNobody}};
}

}  // namespace sim
