#include "provider/inspect/node_gaps.h"

#include "tests/support/status.h"

namespace provider {
namespace {

TEST(NodeGaps, ALateDriverIsReportedAndNotCorrectedFor) {
  const NodeTemplate promised{
      .allocatable = {{"cpu", Quantity::Units(8)}, {"nvidia.com/gpu", Quantity::Units(2)}}};
  const Comparison comparison = CompareWithNodes(
      promised, {{.allocatable = {{"cpu", "7"}, {"nvidia.com/gpu", "2"}}, .ready = true},
                 {.allocatable = {{"cpu", "7"}}, .ready = true}});
  EXPECT_EQ(comparison.gaps.size(), 2);
  EXPECT_EQ(comparison.correction.allocatable, (Resources{{"cpu", Quantity::Units(7)}}));
}

}  // namespace
}  // namespace provider
