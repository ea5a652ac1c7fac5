// Reads the options out of a request to the expander. A request repeats whole pods for each option,
// so it is read piece by piece and never copied. Pure function.
#pragma once

#include <grpcpp/support/byte_buffer.h>
#include <vector>

#include "provider/config/prices.h"
#include "provider/offerings/choice.h"

namespace provider {

inline constexpr size_t kMostOptions = 10'000;

absl::StatusOr<std::vector<ScaleUpOption>> ReadOptions(grpc::ByteBuffer& request,
                                                       const PodRates& rates);

}  // namespace provider
