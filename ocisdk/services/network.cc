#include "ocisdk/services/network.h"

namespace ocisdk {
namespace {

std::string ReadAttachedVnic(const base::Json& json) {
  return json["lifecycleState"].Enum() == "ATTACHED" ? json["vnicId"].String() : "";
}

std::vector<std::string> ReadAddresses(const base::Json& json) {
  std::vector<std::string> addresses = json["ipv6Addresses"].Strings();
  addresses.insert(addresses.end(), {json["privateIp"].String(), json["publicIp"].String()});
  std::erase(addresses, "");
  return addresses;
}

Subnet ReadSubnet(const base::Json& json) {
  return {CompartmentId(json["compartmentId"].Word()), json["availabilityDomain"].String().empty()};
}

}  // namespace

absl::StatusOr<Subnet> NetworkClient::GetSubnet(const SubnetId& subnet,
                                                const CallOptions& options) const {
  const http::Target target = http::Target("/20160918/subnets").Segment(subnet.str());
  ASSIGN_OR_RETURN(const Reply<Subnet> reply,
                   connection_.Fetch({"GetSubnet", subnet.str(), {"GET", origin_, target.str()}},
                                     options, ReadSubnet));
  return reply.value;
}

absl::StatusOr<std::vector<std::string>> NetworkClient::AddressesOf(
    const CompartmentId& compartment, const InstanceId& instance,
    const CallOptions& options) const {
  const http::Target list = http::Target("/20160918/vnicAttachments")
                                .Query("compartmentId", compartment.str())
                                .Query("instanceId", instance.str());
  ASSIGN_OR_RETURN(
      const std::vector<std::string> vnics,
      connection_.List({"ListVnicAttachments", instance.str(), {"GET", origin_, list.str()}},
                       options, ReadAttachedVnic));
  std::vector<std::string> addresses;
  for (const std::string& vnic : vnics) {
    if (vnic.empty()) continue;
    const http::Target get = http::Target("/20160918/vnics").Segment(vnic);
    ASSIGN_OR_RETURN(
        const auto reply,
        connection_.Fetch({"GetVnic", vnic, {"GET", origin_, get.str()}}, options, ReadAddresses));
    addresses.insert(addresses.end(), reply.value.begin(), reply.value.end());
  }
  return addresses;
}

}  // namespace ocisdk
