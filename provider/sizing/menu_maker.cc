#include "provider/sizing/menu_maker.h"

#include <re2/re2.h>

namespace provider {
namespace {

class MenuMaker {
 public:
  MenuMaker(const ResolvedFamily& family, const Config& config, const LearntTemplates& learnt)
      : family_(family.maker->family()),
        config_(config),
        learnt_(learnt),
        boot_(ReadBootFacts(family.ladders.front().smallest.description.metadata)),
        base_most_pods_(family.maker->facts().base.pool.max_pods) {}

  void AddLine(const Ladder& ladder, Menu& menu) {
    // Without the size, so that no setting for one member is taken for all.
    PoolSummary summary = ladder.smallest.summary;
    RE2::Replace(&summary.name, R"(-\d+x\d+(-ad\d(?:-preemptible)?)$)", R"(\1)");
    PoolDescription pool = ladder.smallest.description;
    const auto profile = std::make_shared<const PoolProfile>(ProfileOf(summary, pool));
    if (!profile->node.ok() || !profile->useless.empty() || !profile->launch_spec) return;
    const auto sizes = std::make_shared<std::vector<MenuSize>>();
    for (const Ladder::Rung& rung : ladder.rungs) {
      std::shared_ptr<const NodeTemplate>& node =
          amounts_[{rung.shape.name, rung.shape.ocpus, rung.shape.memory_gb}];
      if (!node) node = AmountsOf(summary, rung, pool);
      sizes->push_back(
          {GroupId(rung.id), UsageOf(rung.shape, rung.price), Bulk::Of(node->allocatable), node});
    }
    std::ranges::stable_sort(*sizes, {},
                             [](const MenuSize& size) { return size.usage.hourly_price; });
    menu.push_back({.sample = std::make_shared<const GroupView>(GroupView{
                        .id = GroupId(summary.name),
                        .name = summary.name,
                        .compartment = summary.compartment,
                        .cluster = summary.cluster,
                        .limits = {0, std::min(family_.max, kLargestNodePool), profile->paused},
                        .machines = std::make_shared<const std::vector<MachineView>>(),
                        .profile = profile,
                        .family = family_.name}),
                    .sizes = sizes,
                    .rate = ladder.rate});
  }

 private:
  PoolProfile ProfileOf(const PoolSummary& summary, const PoolDescription& pool) const {
    return BuildProfile(summary, pool, config_, LearntFor(summary, pool, learnt_),
                        [this](const auto&) { return boot_; });
  }

  // `pool` is changed, since it holds the user data and is slow to copy.
  std::shared_ptr<const NodeTemplate> AmountsOf(const PoolSummary& summary,
                                                const Ladder::Rung& rung,
                                                PoolDescription& pool) const {
    pool.shape = rung.shape;
    pool.shape_config = {.ocpus = rung.shape.ocpus, .memory_gb = rung.shape.memory_gb};
    if (base_most_pods_)
      pool.max_pods = std::min(*base_most_pods_, rung.most_pods.value_or(*base_most_pods_));
    NodeTemplate node = ProfileOf(summary, pool).node.value_or(NodeTemplate());
    return std::make_shared<const NodeTemplate>(NodeTemplate{
        .capacity = std::move(node.capacity), .allocatable = std::move(node.allocatable)});
  }

  const FamilySpec& family_;
  const Config& config_;
  const LearntTemplates& learnt_;
  const BootFacts boot_;
  const std::optional<int> base_most_pods_;
  // They are the same in every domain, and for either capacity type.
  std::map<std::tuple<std::string, double, double>, std::shared_ptr<const NodeTemplate>> amounts_;
};

}  // namespace

Menu MenuOf(const ResolvedFamily& family, const Config& config, const LearntTemplates& learnt) {
  Menu menu;
  if (family.ladders.empty()) return menu;
  MenuMaker maker(family, config, learnt);
  for (const Ladder& ladder : family.ladders) maker.AddLine(ladder, menu);
  return menu;
}

}  // namespace provider
