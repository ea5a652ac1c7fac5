// Credentials that are traded for a machine's certificate or a pod's service-account token.
#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/digest.h"
#include "base/json.h"
#include "base/json_text.h"
#include "base/status.h"
#include "ocisdk/auth/config_file.h"
#include "ocisdk/auth/signer.h"
#include "ocisdk/auth/sources.h"
#include "ocisdk/connection/error.h"
#include "ocisdk/connection/retry.h"

namespace ocisdk {
namespace {

constexpr absl::Duration kTimeout = absl::Seconds(10);

absl::StatusOr<std::string> BodyOf(const http::Request& request, const SourceContext& context,
                                   absl::Time deadline) {
  ASSIGN_OR_RETURN(
      const http::Response response,
      context.transport.Send(request, std::min(kTimeout, deadline - context.clock.Now())));
  if (response.status == 200) return response.body;
  return base::WithContext(ErrorOf(response, context.clock.WallNow()),
                           request.origin.Authority() + request.target);
}

absl::StatusOr<std::string> Metadata(const std::string& path, const SourceContext& context,
                                     absl::Time deadline) {
  ASSIGN_OR_RETURN(const http::BaseUrl url,
                   base::WithContext(http::BaseUrl::Parse(MetadataBaseUrl(context.environment)),
                                     "OCI_METADATA_BASE_URL"));
  const http::Request request{
      "GET", url.origin, url.path + path, {{"authorization", "Bearer Oracle"}}};
  return base::WithContext(BodyOf(request, context, deadline), "instance metadata");
}

absl::StatusOr<Region> InstanceRegion(const SourceContext& context) {
  const absl::Time never = absl::InfiniteFuture();
  // Nothing asks again later, and a pod's network can be a moment late.
  ASSIGN_OR_RETURN(const http::Response name,
                   Retry({}, context.clock, never, [&]() -> absl::StatusOr<http::Response> {
                     ASSIGN_OR_RETURN(std::string body,
                                      Metadata("/instance/region", context, never));
                     return http::Response{.body = std::move(body)};
                   }));
  ASSIGN_OR_RETURN(Region region,
                   FindRegion(absl::StripAsciiWhitespace(name.body), context.environment));
  if (region.known) return region;
  const absl::StatusOr<std::string> info = Metadata("/instance/regionInfo", context, never);
  return info.ok() ? base::ReadJson(*info, ReadRegion) : region;
}

std::string ReadToken(const base::Json& json) { return json["token"].Required().String(); }

absl::StatusOr<Lease> InstanceLease(const http::Origin& federation, const SourceContext& context,
                                    absl::Time deadline) {
  // The certificates rotate, so they are read each time.
  ASSIGN_OR_RETURN(const std::string leaf_pem, Metadata("/identity/cert.pem", context, deadline));
  ASSIGN_OR_RETURN(const std::string key_pem, Metadata("/identity/key.pem", context, deadline));
  ASSIGN_OR_RETURN(const std::string issuer_pem,
                   Metadata("/identity/intermediate.pem", context, deadline));
  ASSIGN_OR_RETURN(const Certificate leaf, Certificate::FromPem(leaf_pem));
  ASSIGN_OR_RETURN(const Certificate issuer, Certificate::FromPem(issuer_pem));
  ASSIGN_OR_RETURN(const PrivateKey leaf_key, PrivateKey::FromPem(key_pem, ""));
  ASSIGN_OR_RETURN(const PrivateKey session_key, PrivateKey::Generate());
  std::string tenancy;
  for (absl::string_view value : leaf.subject) {
    if (absl::ConsumePrefix(&value, "opc-tenant:") || absl::ConsumePrefix(&value, "opc-identity:"))
      tenancy = std::string(value);
  }
  if (tenancy.empty())
    return absl::UnauthenticatedError("the instance's certificate names no tenancy");

  http::Request request{"POST", federation, "/v1/x509"};
  request.body = base::JsonText::Object(
                     {{"certificate", absl::Base64Escape(leaf.der)},
                      {"publicKey", absl::Base64Escape(session_key.PublicKeyDer())},
                      {"intermediateCertificates", std::vector{absl::Base64Escape(issuer.der)}},
                      {"fingerprintAlgorithm", "SHA256"}})
                     .str();
  const SigningKey signer{absl::StrCat(tenancy, "/fed-x509-sha256/", leaf.Fingerprint()), leaf_key};
  RETURN_IF_ERROR(Sign(request, signer, context.clock.WallNow(), SignHost::kNo));
  ASSIGN_OR_RETURN(const std::string reply, BodyOf(request, context, deadline));
  ASSIGN_OR_RETURN(const std::string token, base::ReadJson(reply, ReadToken));
  ASSIGN_OR_RETURN(Lease lease, LeaseForToken(token, session_key, context.clock.WallNow()));
  lease.key.tenancy = CompartmentId(tenancy);
  return lease;
}

absl::StatusOr<Lease> WorkloadLease(const http::Origin& issuer, const SourceContext& context,
                                    absl::Time deadline) {
  ASSIGN_OR_RETURN(const std::string ca,
                   base::ReadTextFile(context.environment.ServiceAccountCaPath()));
  ASSIGN_OR_RETURN(const std::string pod_token,
                   base::ReadTextFile(context.environment.ServiceAccountTokenPath()));
  ASSIGN_OR_RETURN(const PrivateKey session_key, PrivateKey::Generate());
  const http::Request request{
      "POST",
      issuer,
      "/resourcePrincipalSessionTokens",
      {{"authorization", absl::StrCat("Bearer ", absl::StripAsciiWhitespace(pod_token))},
       {"content-type", "application/json"},
       {"opc-request-id",
        absl::BytesToHexString(base::Sha256(session_key.PublicKeyDer()).substr(0, 16))}},
      base::JsonText::Object({{"podKey", absl::Base64Escape(session_key.PublicKeyDer())}}).str(),
      {.ca = ca, .direct = true}};
  const absl::StatusOr<std::string> reply = BodyOf(request, context, deadline);
  if (absl::IsPermissionDenied(reply.status())) {
    return base::WithContext(reply.status(), "workload identity needs an enhanced cluster");
  }
  RETURN_IF_ERROR(reply.status());
  // A JSON string that holds base64 that holds JSON.
  std::string decoded;
  absl::Base64Unescape(base::ReadJson(*reply, std::mem_fn(&base::Json::String)).value_or(""),
                       &decoded);
  ASSIGN_OR_RETURN(const std::string token, base::WithContext(base::ReadJson(decoded, ReadToken),
                                                              "workload identity's reply"));
  return LeaseForToken(token, session_key, context.clock.WallNow());
}

}  // namespace

std::string MetadataBaseUrl(const base::Environment& environment) {
  const std::string url = environment.Get("OCI_METADATA_BASE_URL");
  return url.empty() ? "http://169.254.169.254/opc/v2" : url;
}

absl::StatusOr<SignIn> WithInstancePrincipal(const SourceContext& context) {
  // A machine signs in at home, whichever region it goes on to call.
  ASSIGN_OR_RETURN(const Region home, InstanceRegion(context));
  ASSIGN_OR_RETURN(const Endpoints endpoints, EndpointsOf(home));
  ASSIGN_OR_RETURN(const Region region, context.region.empty() || context.region == home.name
                                            ? home
                                            : FindRegion(context.region, context.environment));
  http::Origin federation = context.endpoint.value_or(endpoints.federation);
  if (const std::string url = context.environment.Get("OCI_SDK_AUTH_CLIENT_REGION_URL");
      !url.empty()) {
    ASSIGN_OR_RETURN(federation,
                     base::WithContext(http::ParseEndpoint(url), "OCI_SDK_AUTH_CLIENT_REGION_URL"));
  }
  return SignIn{[=](absl::Time deadline) { return InstanceLease(federation, context, deadline); },
                region};
}

absl::StatusOr<SignIn> WithDelegationToken(const std::string& config_file,
                                           const std::string& profile,
                                           const SourceContext& context) {
  ASSIGN_OR_RETURN(const Profile values, LoadProfile(config_file, profile));
  ASSIGN_OR_RETURN(const std::string named, values.Require("delegation_token_file"));
  const std::string token_file = context.environment.ExpandHome(named);
  RETURN_IF_ERROR(base::ReadTextFile(token_file).status());
  // The machine is Oracle's, so the region and the tenancy that count are the profile's.
  SourceContext machine = context;
  if (machine.region.empty()) machine.region = values.Get("region");
  ASSIGN_OR_RETURN(SignIn sign_in, WithInstancePrincipal(machine));
  sign_in.source = [own = sign_in.source, token_file,
                    tenancy = values.Get("tenancy")](absl::Time deadline) -> absl::StatusOr<Lease> {
    ASSIGN_OR_RETURN(const std::string token, base::ReadTextFile(token_file));
    ASSIGN_OR_RETURN(Lease lease, own(deadline));
    lease.key.delegation_token = std::string(absl::StripAsciiWhitespace(token));
    if (lease.key.delegation_token.empty() ||
        !std::ranges::all_of(lease.key.delegation_token, absl::ascii_isgraph))
      return absl::FailedPreconditionError(token_file + " holds no delegation token");
    if (!tenancy.empty()) lease.key.tenancy = CompartmentId(tenancy);
    return lease;
  };
  return sign_in;
}

absl::StatusOr<SignIn> WithWorkloadIdentity(const SourceContext& context) {
  const std::string host = context.environment.Get("KUBERNETES_SERVICE_HOST");
  if (host.empty())
    return absl::FailedPreconditionError(
        "workload identity works only in a pod: KUBERNETES_SERVICE_HOST is not set");
  ASSIGN_OR_RETURN(const http::Origin issuer, http::Origin::ForApiServer(host, "12250"));
  const std::string own_region = context.environment.Get("OCI_RESOURCE_PRINCIPAL_REGION");
  ASSIGN_OR_RETURN(
      const Region region,
      FindRegion(context.region.empty() ? own_region : context.region, context.environment));
  return SignIn{[=](absl::Time deadline) { return WorkloadLease(issuer, context, deadline); },
                region};
}

}  // namespace ocisdk
