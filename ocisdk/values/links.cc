#include "ocisdk/values/links.h"

#include "absl/strings/ascii.h"

namespace ocisdk {

void Links::Read(const base::Json& json) {
  for (const auto& [name, tags] : json["definedTags"].Members())
    tag_namespaces.insert(absl::AsciiStrToLower(name));
  if (const std::string key = json["kmsKeyId"].String(); !key.empty()) kms_keys.insert(key);
  for (const base::Json& id :
       {json["subnetId"], json["primarySubnetId"], json["primaryVnicSubnets"]["subnetId"]})
    subnets.insert(id.String());
  for (const std::string& id : json["podSubnetIds"].Strings()) subnets.insert(id);
  for (const base::Json& vnic : json["secondaryVnicSubnets"].Items())
    subnets.insert(vnic["subnetId"].String());
  subnets.erase("");
  dedicated_host |= !json["dedicatedVmHostId"].String().empty();
  placement_group |= !json["clusterPlacementGroupId"].String().empty();
  security_groups |= !json["nsgIds"].Items().empty() || !json["podNsgIds"].Items().empty();
  if (const std::string id = json["computeClusterId"].String(); !id.empty())
    compute_clusters.insert(id);
  host_group |=
      !json["hostGroupId"].String().empty() || !json["computeHostGroupId"].String().empty();
}

void Links::Add(const Links& other) {
  tag_namespaces.insert(other.tag_namespaces.begin(), other.tag_namespaces.end());
  kms_keys.insert(other.kms_keys.begin(), other.kms_keys.end());
  security_groups |= other.security_groups;
  compute_clusters.insert(other.compute_clusters.begin(), other.compute_clusters.end());
  host_group |= other.host_group;
  dedicated_host |= other.dedicated_host;
  placement_group |= other.placement_group;
  subnets.insert(other.subnets.begin(), other.subnets.end());
}

}  // namespace ocisdk
