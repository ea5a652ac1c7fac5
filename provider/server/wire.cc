#include "provider/server/wire.h"

#include "absl/strings/str_cat.h"

namespace provider {
namespace {

constexpr int kOutOfResourcesErrorClass = 1;
constexpr int kOtherErrorClass = 99;

NodeRef::Lookup LookupIn(const google::protobuf::Map<std::string, std::string>& map) {
  return [&map](const char* key) {
    const auto found = map.find(key);
    return found == map.end() ? nullptr : &found->second;
  };
}

pb::InstanceStatus::InstanceState ToWire(InstanceView::State state) {
  switch (state) {
    case InstanceView::State::kCreating:
      return pb::InstanceStatus::instanceCreating;
    case InstanceView::State::kDeleting:
      return pb::InstanceStatus::instanceDeleting;
    case InstanceView::State::kRunning:
      break;
  }
  return pb::InstanceStatus::instanceRunning;
}

}  // namespace

NodeRef FromWire(const pb::ExternalGrpcNode& node) {
  return {node.providerid(), node.name(), LookupIn(node.labels()), LookupIn(node.annotations())};
}

void ToWire(const GroupView& group, pb::NodeGroup& out) {
  out.set_id(group.id.str());
  out.set_minsize(group.limits.min);
  out.set_maxsize(group.limits.max);
  out.set_debug(group.name);
}

void ToWire(const InstanceView& instance, pb::Instance& out) {
  out.set_id(instance.id);
  out.mutable_status()->set_instancestate(ToWire(instance.state));
  if (!instance.error) return;
  pb::InstanceErrorInfo& error = *out.mutable_status()->mutable_errorinfo();
  error.set_errorcode(instance.error->code);
  error.set_errormessage(instance.error->message);
  error.set_instanceerrorclass(instance.error->IsOutOfResources() ? kOutOfResourcesErrorClass
                                                                  : kOtherErrorClass);
}

void ToWire(const PoolId& pool, const NodeTemplate& node, k8s::Node& out) {
  out.mutable_metadata()->set_name(absl::StrCat("template-", pool.str()));
  out.mutable_metadata()->mutable_labels()->insert(node.labels.begin(), node.labels.end());
  k8s::NodeStatus& status = *out.mutable_status();
  for (const auto& [name, amount] : node.resources) {
    (*status.mutable_capacity())[name].set_string(amount);
    (*status.mutable_allocatable())[name].set_string(amount);
  }
  k8s::NodeCondition& ready = *status.add_conditions();
  ready.set_type("Ready");
  ready.set_status("True");
}

}  // namespace provider
