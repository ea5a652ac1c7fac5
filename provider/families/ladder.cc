#include "provider/families/ladder.h"

#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace provider {
namespace {

// A smaller node has next to nothing left for pods.
constexpr double kLeastUsefulGb = 4;
constexpr double kRatios[] = {1, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 10, 12, 14, 16, 24, 32, 48};
// In GB for each CPU.
constexpr double kUsualRatio = 4;
constexpr size_t kMostStandingSizes = 6;
constexpr const char* kCurrentShapes[] = {
    "VM.Standard.E4.Flex", "VM.Standard.E5.Flex", "VM.Standard.E6.Flex", "VM.Standard3.Flex",
    "VM.Standard.A1.Flex", "VM.Standard.A2.Flex", "VM.Standard.A4.Flex"};

// Four steps to each doubling: 1 to 8, then 10, 12, 14, 16, then 20, 24 and so on. The ends of the
// range are rungs too.
std::set<int> OcpusWithin(int least, int most) {
  std::set<int> rungs;
  if (least <= most) rungs = {least, most};
  for (int ocpus = 1, step = 1; ocpus < most; ocpus += step) {
    if (ocpus > least) rungs.insert(ocpus);
    if (ocpus == 8 * step) step *= 2;
  }
  return rungs;
}

absl::StatusOr<Ladder> LadderOf(const MemberMaker& maker, const Requirements& wanted,
                                const Combination& what, const ocisdk::Processor& processor) {
  const PriceList& prices = maker.config().catalog.prices;
  Ladder ladder{.what = what};
  absl::Status why_none =
      absl::FailedPreconditionError(what.shape + ": no size of it meets the requirements");
  for (const ocisdk::ShapeConfig& size : SizesFor(wanted, processor.vcpus_per_ocpu)) {
    absl::StatusOr<ocisdk::MachineShape> shape =
        maker.ShapeOf({what.shape, size, what.domain, what.preemptible});
    const absl::StatusOr<double> price =
        shape.ok() ? HourlyPrice(MachineType{*shape, "", what.preemptible}, prices)
                   : shape.status();
    if (!price.ok()) why_none = price.status();
    if (!price.ok() || !shape->flexible) continue;
    ladder.rungs.push_back({maker.IdOf(*shape, what), *shape, maker.MostPodsOn(*shape), *price});
  }
  if (ladder.rungs.empty()) return why_none;
  ASSIGN_OR_RETURN(ladder.smallest, maker.Make(ladder.CombinationOf(ladder.rungs.front())));
  // By one size that all ladders could have, so that those of one shape tie.
  MachineType usual{ladder.rungs.front().shape, "", what.preemptible};
  const double ratio = std::clamp(kUsualRatio, wanted.gb_per_cpu.min, wanted.gb_per_cpu.max);
  usual.shape.ocpus = 1.0 / processor.vcpus_per_ocpu;
  usual.shape.memory_gb = ratio;
  ASSIGN_OR_RETURN(ladder.rate, HourlyPrice(usual, prices));
  return ladder;
}

const Ladder::Rung& RungNear(const Ladder& ladder, double cpus) {
  return *std::ranges::min_element(ladder.rungs, {}, [&](const Ladder::Rung& rung) {
    return std::pair(std::abs(rung.shape.vcpus - cpus),
                     std::abs(rung.shape.memory_gb - kUsualRatio * rung.shape.vcpus));
  });
}

}  // namespace

Combination Ladder::CombinationOf(const Rung& rung) const {
  return {what.shape,
          {.ocpus = rung.shape.ocpus, .memory_gb = rung.shape.memory_gb},
          what.domain,
          what.preemptible};
}

std::vector<ocisdk::ShapeConfig> SizesFor(const Requirements& wanted, int vcpus_per_ocpu) {
  std::vector<ocisdk::ShapeConfig> sizes;
  for (const int ocpus : OcpusWithin(static_cast<int>(std::ceil(wanted.cpus.min / vcpus_per_ocpu)),
                                     static_cast<int>(wanted.cpus.max / vcpus_per_ocpu))) {
    const int cpus = ocpus * vcpus_per_ocpu;
    const double most = std::floor(wanted.gb_per_cpu.max * cpus);
    const double least =
        std::max(std::ceil(wanted.gb_per_cpu.min * cpus), std::min(kLeastUsefulGb, most));
    if (least > most) continue;
    std::set<double> memories = {least, most};
    for (const double ratio : kRatios)
      memories.insert(std::clamp(std::ceil(ratio * cpus), least, most));
    for (const double gb : memories) sizes.push_back({.ocpus = ocpus, .memory_gb = gb});
  }
  return sizes;
}

std::vector<Ladder> LaddersOf(const MemberMaker& maker, const Requirements& wanted,
                              std::vector<absl::Status>& left_out) {
  const bool named = !wanted.shapes.empty();
  std::set<ocisdk::Architecture> architectures = wanted.architectures;
  if (architectures.empty() && !named) architectures = {maker.base_shape().architecture};
  const ocisdk::Processors& processors = maker.config().catalog.processors;
  std::vector<Ladder> ladders;
  std::set<std::string> seen;
  for (const std::string& domain : DomainsOf(maker.family(), maker.facts().base.pool)) {
    const std::vector<ocisdk::Shape>& offered = maker.facts().shapes.at(domain);
    for (const bool preemptible : maker.CapacityTypesIn(domain)) {
      std::vector<absl::Status> refusals;
      const size_t before = ladders.size();
      for (const std::string& name :
           named ? wanted.shapes
                 : std::vector<std::string>(std::begin(kCurrentShapes), std::end(kCurrentShapes))) {
        const auto listed = std::ranges::find_if(offered, [&](const ocisdk::Shape& shape) {
          return absl::EqualsIgnoreCase(shape.name, name);
        });
        const std::string& shape = listed != offered.end() ? listed->name : name;
        const ocisdk::Processor* known = ocisdk::FindForShape(processors, shape);
        const ocisdk::Processor processor = known != nullptr ? *known : ocisdk::Processor();
        const bool unwanted =
            !architectures.empty() && !architectures.contains(processor.architecture);
        if (unwanted && named)
          left_out.push_back(
              absl::FailedPreconditionError(shape + ": it is not of its architectures"));
        if (unwanted || !seen.insert(absl::StrCat(shape, domain, preemptible)).second) continue;
        absl::StatusOr<Ladder> ladder =
            LadderOf(maker, wanted, {shape, {}, domain, preemptible}, processor);
        if (ladder.ok()) {
          ladders.push_back(*std::move(ladder));
        } else if (named || (listed != offered.end() && !preemptible)) {
          left_out.push_back(ladder.status());
        } else {
          refusals.push_back(ladder.status());
        }
      }
      // Few regions have every series, so that is news only where there is no other.
      if (ladders.size() == before && !refusals.empty()) left_out.push_back(refusals.front());
    }
  }
  std::ranges::stable_sort(ladders, {}, &Ladder::rate);
  return ladders;
}

std::vector<Combination> StandingMembers(const std::vector<Ladder>& ladders, size_t most) {
  std::map<std::tuple<ocisdk::Architecture, std::string, bool>, const Ladder*> cheapest;
  for (const Ladder& ladder : ladders)
    cheapest.emplace(
        std::tuple(ladder.rungs[0].shape.architecture, ladder.what.domain, ladder.what.preemptible),
        &ladder);
  // Any pod can run on demand, and none should have only the largest size to go to.
  if (most < 2 * cheapest.size()) {
    std::erase_if(cheapest, [&](const auto& entry) {
      const auto& [architecture, domain, preemptible] = entry.first;
      return preemptible && cheapest.contains({architecture, domain, false});
    });
  }
  std::vector<Combination> members;
  for (const auto& [place, ladder] : cheapest) {
    const size_t others = std::clamp<size_t>(most / cheapest.size(), 2, kMostStandingSizes) - 1;
    const double least = ladder->rungs.front().shape.vcpus;
    const double span = ladder->rungs.back().shape.vcpus / least;
    // Each is so many times the one before. A single one is in the middle.
    for (size_t step = 0; step < others; ++step) {
      const double along =
          others > 1 ? static_cast<double>(step) / static_cast<double>(others - 1) : 0.4;
      members.push_back(ladder->CombinationOf(RungNear(*ladder, least * std::pow(span, along))));
    }
    members.push_back(ladder->CombinationOf(ladder->rungs.back()));
  }
  return members;
}

}  // namespace provider
