#include "provider/server/wire.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include <cstring>

#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace provider {
namespace {

constexpr int kOutOfResourcesErrorClass = 1;
constexpr int kOtherErrorClass = 99;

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

// Both arguments arrive holding the autoscaler's default, or zero if it uses the other.
void SetBoth(std::optional<absl::Duration> given, k8s::Duration& old_form,
             google::protobuf::Duration& new_form) {
  absl::Duration value =
      given.value_or(old_form.duration() != 0
                         ? absl::Nanoseconds(old_form.duration())
                         : absl::Seconds(new_form.seconds()) + absl::Nanoseconds(new_form.nanos()));
  old_form.set_duration(absl::ToInt64Nanoseconds(value));
  new_form.set_seconds(absl::IDivDuration(value, absl::Seconds(1), &value));
  new_form.set_nanos(static_cast<int32_t>(absl::ToInt64Nanoseconds(value)));
}

template <typename Request>
absl::StatusOr<double> Hours(const Request& request) {
  const auto between = [](const auto& start, const auto& end) {
    return absl::Seconds(end.seconds()) - absl::Seconds(start.seconds()) +
           absl::Nanoseconds(end.nanos()) - absl::Nanoseconds(start.nanos());
  };
  const bool newer = request.has_starttimestamp() && request.has_endtimestamp();
  const absl::Duration period = newer ? between(request.starttimestamp(), request.endtimestamp())
                                      : between(request.starttime(), request.endtime());
  if ((!newer && !(request.has_starttime() && request.has_endtime())) ||
      period < absl::ZeroDuration()) {
    return absl::InvalidArgumentError("a price needs a start time, and an end time not before it");
  }
  return absl::ToDoubleHours(period);
}

absl::Status AddAmounts(const google::protobuf::Map<std::string, k8s::Quantity>& amounts,
                        Resources& out) {
  for (const auto& [name, amount] : amounts) {
    ASSIGN_OR_RETURN(out[name], Quantity::Parse(amount.string()));
  }
  return absl::OkStatus();
}

// A limit stands in for a missing request.
absl::StatusOr<Resources> RequestsOf(const k8s::Container& container) {
  Resources requests;
  RETURN_IF_ERROR(AddAmounts(container.resources().limits(), requests));
  RETURN_IF_ERROR(AddAmounts(container.resources().requests(), requests));
  return requests;
}

}  // namespace

absl::Status CheckFieldCount(absl::string_view request) {
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(request.data()),
                                               static_cast<int>(request.size()));
  // The nodes, the group's id, and the end of the message.
  for (int fields = 0; fields < kLargestPool + 2; ++fields) {
    const uint32_t tag = input.ReadTag();
    if (tag == 0 || !google::protobuf::internal::WireFormatLite::SkipField(&input, tag))
      return absl::OkStatus();
  }
  return absl::InvalidArgumentError("that is more nodes than a pool can have");
}

NodeRef FromWire(const pb::ExternalGrpcNode& node) {
  return {node.providerid(), node.name(), NodeRef::In(node.labels()),
          NodeRef::In(node.annotations())};
}

bool LazyNodeRequest::ParseFromArray(const char* bytes, int size) {
  bytes_ = {bytes, static_cast<size_t>(size)};
  return head_.ParseFromArray(bytes, size);
}

const pb::ExternalGrpcNode& LazyNodeRequest::NodeThatMayHold(const char* key) const {
  if (!whole_ && memmem(bytes_.data(), bytes_.size(), key, std::strlen(key)) != nullptr) {
    whole_.emplace().ParseFromArray(bytes_.data(), static_cast<int>(bytes_.size()));
  }
  return whole_ ? whole_->node() : pb::ExternalGrpcNode::default_instance();
}

NodeRef LazyNodeRequest::node() const {
  return {head_.node().provider_id(), head_.node().name(),
          [this](const char* key) { return NodeRef::In(NodeThatMayHold(key).labels())(key); },
          [this](const char* key) { return NodeRef::In(NodeThatMayHold(key).annotations())(key); }};
}

void ToWire(const GroupPlan& group, pb::NodeGroup& out) {
  out.set_id(group.view->id.str());
  out.set_minsize(group.min.value);
  out.set_maxsize(group.max.value + (group.overstates_max ? 1 : 0));
  out.set_debug(group.view->name);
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

void ToWire(const GroupId& group, const NodeTemplate& node, k8s::Node& out) {
  k8s::ObjectMeta& metadata = *out.mutable_metadata();
  metadata.set_name(absl::StrCat(kTemplateNamePrefix, group.str()));
  metadata.mutable_labels()->insert(node.labels.begin(), node.labels.end());
  metadata.mutable_annotations()->insert(node.annotations.begin(), node.annotations.end());
  for (const auto& [key_and_effect, value] : node.taints) {
    k8s::Taint& taint = *out.mutable_spec()->add_taints();
    taint.set_key(key_and_effect.first);
    taint.set_value(value);
    taint.set_effect(key_and_effect.second);
  }
  k8s::NodeStatus& status = *out.mutable_status();
  for (const auto& [name, amount] : node.capacity) {
    (*status.mutable_capacity())[name].set_string(amount.Format(name));
    (*status.mutable_allocatable())[name].set_string(node.allocatable.at(name).Format(name));
  }
  k8s::NodeCondition& ready = *status.add_conditions();
  ready.set_type("Ready");
  ready.set_status("True");
}

void ToWire(const AutoscalingOptions& overrides, const pb::NodeGroupAutoscalingOptions& defaults,
            pb::NodeGroupAutoscalingOptions& out) {
  // Keeps any field that a newer autoscaler sends and we do not know.
  out = defaults;
  out.set_scaledownutilizationthreshold(
      overrides.scale_down_utilization.value_or(defaults.scaledownutilizationthreshold()));
  out.set_scaledowngpuutilizationthreshold(
      overrides.scale_down_gpu_utilization.value_or(defaults.scaledowngpuutilizationthreshold()));
  out.set_zeroormaxnodescaling(overrides.zero_or_max.value_or(defaults.zeroormaxnodescaling()));
  out.set_ignoredaemonsetsutilization(
      overrides.ignore_daemon_sets.value_or(defaults.ignoredaemonsetsutilization()));
  SetBoth(overrides.scale_down_unneeded, *out.mutable_scaledownunneededtime(),
          *out.mutable_scaledownunneededduration());
  SetBoth(overrides.scale_down_unready, *out.mutable_scaledownunreadytime(),
          *out.mutable_scaledownunreadyduration());
  SetBoth(overrides.max_provision, *out.mutable_maxnodeprovisiontime(),
          *out.mutable_maxnodeprovisionduration());
}

absl::StatusOr<double> HoursOf(const pb::PricingNodePriceRequest& request) {
  return Hours(request);
}
absl::StatusOr<double> HoursOf(const pb::PricingPodPriceRequest& request) { return Hours(request); }

absl::StatusOr<PodRequests> RequestsOf(const k8s::Pod& pod) {
  if (pod.spec().containers_size() + pod.spec().initcontainers_size() > 1000) {
    return absl::InvalidArgumentError("the Pod has over 1,000 containers");
  }
  PodRequests requests;
  RETURN_IF_ERROR(AddAmounts(pod.spec().overhead(), requests.overhead));
  RETURN_IF_ERROR(AddAmounts(pod.spec().resources().requests(), requests.whole));
  for (const k8s::Container& container : pod.spec().containers()) {
    ASSIGN_OR_RETURN(requests.containers.emplace_back(), RequestsOf(container));
  }
  for (const k8s::Container& container : pod.spec().initcontainers()) {
    ASSIGN_OR_RETURN(Resources amounts, RequestsOf(container));
    requests.init_containers.push_back({std::move(amounts), container.restartpolicy() == "Always"});
  }
  return requests;
}

absl::StatusOr<PodRequests> PodOf(const pb::PricingPodPriceRequest& request) {
  if (request.pod_bytes().empty()) return RequestsOf(request.pod());
  k8s::Pod pod;
  if (!pod.ParseFromString(request.pod_bytes()))
    return absl::InvalidArgumentError("pod_bytes is not an encoded Pod");
  return RequestsOf(pod);
}

Selections SelectionsOf(const k8s::Pod& pod) {
  Selections selected(pod.spec().nodeselector().begin(), pod.spec().nodeselector().end());
  const k8s::NodeSelector& required =
      pod.spec().affinity().nodeaffinity().requiredduringschedulingignoredduringexecution();
  for (const k8s::NodeSelectorTerm& term : required.nodeselectorterms()) {
    for (const k8s::NodeSelectorRequirement& one : term.matchexpressions())
      AddSelections(one.key(), one.operator_(), {one.values().begin(), one.values().end()},
                    selected);
  }
  std::ranges::sort(selected);
  return selected;
}

std::optional<AutoscalerTraits> TraitsOf(const pb::NodeGroupAutoscalingOptions& defaults) {
  // Those that lose the allowance are those that have dropped the older form of a duration.
  const absl::Duration old_form = absl::Nanoseconds(defaults.maxnodeprovisiontime().duration());
  const absl::Duration time =
      std::max(old_form, absl::Seconds(defaults.maxnodeprovisionduration().seconds()));
  if (time <= absl::ZeroDuration()) return std::nullopt;
  return AutoscalerTraits{time, old_form == absl::ZeroDuration()};
}

}  // namespace provider
