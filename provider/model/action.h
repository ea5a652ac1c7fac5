// What a node group asks to have done in OCI. Value types.
#pragma once

#include <string>
#include <variant>

#include "provider/model/observation.h"

namespace provider {

enum class DeleteReason {
  // A real Node, which the autoscaler has drained.
  kScaleDown,
  // The autoscaler believes that it has no Node, and so has drained nothing.
  kUnregistered,
  // An all-or-nothing group is being emptied.
  kWholeGroup,
};

// A resize, or the removal of one machine, which lowers the size by one.
struct Write {
  bool removes() const { return !instance.empty(); }
  bool shrinks() const { return !removes() && to < from; }

  // Empty for a resize.
  InstanceId instance;
  int from = 0;
  int to = 0;
  // The same each time that this write is sent.
  std::string retry_token;
};

struct ReadAction {
  ReadFor purpose;
};
struct WriteAction {
  Write write;
  // Of the read that a resize was computed from.
  std::string etag;
  // Only for a removal.
  DeleteReason reason = DeleteReason::kScaleDown;
};
using Action = std::variant<ReadAction, WriteAction>;

}  // namespace provider
