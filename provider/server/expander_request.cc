#include "provider/server/expander_request.h"

#include <google/protobuf/wire_format_lite.h>
#include <grpcpp/support/proto_buffer_reader.h>
#include <unordered_map>

#include "absl/strings/str_cat.h"
#include "protos/expander.pb.h"
#include "provider/plan/architecture.h"
#include "provider/server/wire.h"

namespace provider {
namespace {

using google::protobuf::internal::WireFormatLite;
using google::protobuf::io::CodedInputStream;

// These bound the memory that reading takes. A real pod has a few kilobytes.
constexpr uint32_t kLargestPod = 256 << 10;
constexpr uint32_t kLongestGroupId = 1000;
constexpr size_t kMostPodsRemembered = 50'000;
constexpr size_t kMostPodsListed = 300'000;
constexpr size_t kMostSelectionBytes = size_t{8} << 20;

constexpr uint32_t TagOfBytes(int field) {
  return WireFormatLite::MakeTag(field, WireFormatLite::WIRETYPE_LENGTH_DELIMITED);
}

class Reader {
 public:
  Reader(CodedInputStream& input, const PodRates& rates) : input_(input), rates_(rates) {}

  // False if it is malformed.
  bool ReadOption(ScaleUpOption& option) {
    using grpcplugin::Option;
    // Some releases fill both fields of pods.
    ScaleUpOption as_messages;
    ++options_;
    const CodedInputStream::Limit limit = input_.ReadLengthAndPushLimit();
    bool sound = true;
    for (uint32_t tag = input_.ReadTag(); sound && tag != 0; tag = input_.ReadTag()) {
      if (tag == TagOfBytes(Option::kNodeGroupIdFieldNumber)) {
        sound = ReadBytes(kLongestGroupId);
        option.group = GroupId(bytes_);
      } else if (tag == WireFormatLite::MakeTag(Option::kNodeCountFieldNumber,
                                                WireFormatLite::WIRETYPE_VARINT)) {
        uint32_t count = 0;
        sound = input_.ReadVarint32(&count);
        option.nodes = static_cast<int>(count);
      } else if (tag == TagOfBytes(Option::kPodFieldNumber)) {
        sound = ReadPod(as_messages);
      } else if (tag == TagOfBytes(Option::kPodBytesFieldNumber)) {
        sound = ReadPod(option);
      } else {
        sound = WireFormatLite::SkipField(&input_, tag);
      }
    }
    if (option.pods == 0)
      option = {option.group,
                option.nodes,
                as_messages.pods,
                as_messages.work,
                std::move(as_messages.selections),
                false,
                std::move(as_messages.helped)};
    return sound && input_.BytesUntilLimit() == 0 &&
           input_.CheckEntireMessageConsumedAndPopLimit(limit);
  }

 private:
  struct Pod {
    Usage requests;
    Selections selections;
    // The last option that had it, and how often. Real pods differ at least in their names.
    std::pair<size_t, const ScaleUpOption*> seen_in;
    size_t copies = 0;
  };

  // Any that are longer are read as none.
  bool ReadBytes(uint32_t longest) {
    bytes_.clear();
    int size = 0;
    return input_.ReadVarintSizeAsInt(&size) &&
           (std::cmp_greater(size, longest) ? input_.Skip(size) : input_.ReadString(&bytes_, size));
  }

  // Once too many have been kept, a pod is taken to select nothing.
  bool HasRoomFor(const Selections& selections) {
    for (const auto& selection : selections)
      selection_bytes_ += sizeof selection + selection.first.size() + selection.second.size();
    return selection_bytes_ <= kMostSelectionBytes;
  }

  // One that cannot be read is worth nothing, which is no reason to give no answer.
  Pod Decode() {
    k8s::Pod decoded;
    if (!decoded.ParseFromString(bytes_)) return {};
    Selections selections = SelectionsOf(decoded);
    std::erase_if(selections, [](const auto& selection) { return !CanAsk(selection.first); });
    return {UsageOf(EffectiveRequests(RequestsOf(decoded).value_or(PodRequests())), rates_),
            HasRoomFor(selections) ? std::move(selections) : Selections()};
  }

  bool ReadPod(ScaleUpOption& option) {
    if (!ReadBytes(kLargestPod)) return false;
    // Most options hold the same pods.
    if (known_.size() == kMostPodsRemembered) known_.clear();
    const auto [known, is_new] = known_.try_emplace(std::hash<std::string>()(bytes_));
    if (is_new) known->second = Decode();
    Pod& pod = known->second;
    const std::pair<size_t, const ScaleUpOption*> here(options_, &option);
    pod.copies = std::exchange(pod.seen_in, here) == here ? pod.copies + 1 : 0;
    ++option.pods;
    option.work += pod.requests.hourly_price;
    if (++listed_ <= kMostPodsListed)
      option.helped.push_back({known->first + pod.copies, pod.requests});
    if (!option.selections.contains(pod.selections))
      option.selections.insert(HasRoomFor(pod.selections) ? pod.selections : Selections());
    return true;
  }

  CodedInputStream& input_;
  const PodRates& rates_;
  std::string bytes_;
  std::unordered_map<size_t, Pod> known_;
  size_t selection_bytes_ = 0;
  size_t options_ = 0;
  size_t listed_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<ScaleUpOption>> ReadOptions(grpc::ByteBuffer& request,
                                                       const PodRates& rates) {
  grpc::ProtoBufferReader stream(&request);
  CodedInputStream input(&stream);
  Reader reader(input, rates);
  std::vector<ScaleUpOption> options;
  bool sound = true;
  for (uint32_t tag = input.ReadTag(); sound && tag != 0; tag = input.ReadTag()) {
    if (tag != TagOfBytes(grpcplugin::BestOptionsRequest::kOptionsFieldNumber)) {
      sound = WireFormatLite::SkipField(&input, tag);
    } else if (options.size() == kMostOptions) {
      return absl::InvalidArgumentError(absl::StrCat("it has over ", kMostOptions, " options"));
    } else {
      sound = reader.ReadOption(options.emplace_back());
    }
  }
  if (!sound || !input.ConsumedEntireMessage())
    return absl::InvalidArgumentError("it is malformed");
  return options;
}

}  // namespace provider
