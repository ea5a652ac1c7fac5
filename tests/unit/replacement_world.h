// Pools, Nodes and pods around the real planner and search, with a crude OCI, scheduler and
// autoscaler, and a clock that the test moves. The autoscaler removes only what it is offered.
// Not thread-safe.
#pragma once

#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "provider/fleet/planner.h"
#include "provider/model/kube/well_known.h"
#include "provider/model/pod_reader.h"
#include "provider/replacement/search/search.h"
#include "tests/support/fake_clock.h"
#include "tests/support/node_edits.h"
#include "tests/support/status.h"

namespace provider {

class ReplacementWorld {
 public:
  static constexpr absl::Duration kLoop = absl::Seconds(10);

  struct Pool {
    int cpus = 4;
    double price = 0.4;
    SizeRange limits{0, 100};
    std::string family;
    std::optional<ReplacePolicy> policy = ReplacePolicy();
    int revision = 1;
    std::vector<std::string> zones = {"1"};
    Labels labels = {{kArchitectureLabel, "amd64"}};
    Taints taints;
    int priority = 0;
    bool retired = false;
    bool cycling = false;
    bool launches_fail = false;
    std::optional<Shortage> shortage;
    std::vector<Slot> slots;
    std::string ocid;
  };
  struct Host {
    std::string pool;
    MachineView machine;
    std::optional<Node> node;
    // When it next changes by itself: it registers, or it has gone.
    absl::Time due;
  };

  ReplacementWorld() { Restart(); }

  // As after kill -9.
  void Restart() {
    planner_.emplace(
        Settings{.in_cluster = true}, snapshot_, book_, events_, clock,
        [this](Loop& loop, absl::Duration) {
          loop.nodes = Matched();
          for (const auto& [name, host] : hosts) {
            if (!host.node) loop.without_node.insert(host.machine.id);
          }
        },
        [] {});
  }

  // A day old, and with a pod for each of those requests.
  std::string AddNode(const std::string& pool, const std::vector<double>& cpus = {}) {
    const std::string name = Launch(pool);
    Register(hosts.at(name));
    hosts.at(name).machine.born -= absl::Hours(24);
    hosts.at(name).node->ready_changed = hosts.at(name).node->created -= absl::Hours(24);
    for (const double amount : cpus) AddPod(name, amount);
    return name;
  }

  // `spec` and `metadata` are JSON members, each followed by a comma. They replace the defaults.
  std::string AddPod(const std::string& node, double cpus, const std::string& spec = "",
                     const std::string& metadata = kOwned) {
    const std::string name = absl::StrCat("pod", ++serial_);
    pods[name] = Read(
        reader_,
        absl::Substitute(
            R"({"metadata":{$0 "name":"$1"},"spec":{$2 "nodeName":"$3","containers":[{"resources":{"requests":{"cpu":"$4"}}}]}})",
            metadata, name, spec, node, cpus));
    pods[name].created = clock.WallNow();
    return name;
  }
  static constexpr char kOwned[] =
      R"("namespace":"n","labels":{"app":"web"},"ownerReferences":[{"kind":"ReplicaSet","controller":true}],)";

  template <typename Reader>
  static std::invoke_result_t<Reader&, const base::Json&> Read(Reader& reader,
                                                               const std::string& json) {
    return testing_support::Must(base::ReadJson(json, std::ref(reader)));
  }
  void AddBudget(const std::string& name, int allowed) {
    budgets.push_back(std::make_shared<DisruptionBudget>(DisruptionBudget{
        "n/" + name, {{"n"}, std::vector<Requirement>{{"app", "In", {"web"}}}}, allowed}));
  }

  void Pass(absl::Duration time) {
    for (const absl::Time end = clock.Now() + time; clock.Now() < end;) Step();
  }
  void Step() {
    clock.SleepFor(kLoop);
    PlayCloud();
    Schedule();
    Publish();
    planner_->OnRefresh();
    plan = planner_->OnListing();
    if (drains) PlayAutoscaler();
    PlaceOrders();
    Mark();
    Publish();
    SearchResult result = Search(Inputs(), true);
    const auto amended = std::make_shared<std::vector<Proposal>>(*result.proposals);
    std::ranges::for_each(*amended, amend);
    result.proposals = amended;
    planner_->WithReplacements([&](Replacements& all) { all.SetSearchResult(std::move(result)); });
  }

  // What a search finds now, a line for each proposal.
  std::string Proposals() {
    Publish();
    planner_->OnRefresh();
    std::vector<std::string> lines;
    for (const auto found = Search(Inputs(), true).proposals; const Proposal& one : *found) {
      lines.push_back(absl::StrCat(
          absl::StrJoin(one.AsEvent({}).nodes, "+"), " ", NameOf(one.cause), ": ",
          !one.obstacle.empty()   ? one.obstacle
          : one.purchases.empty() ? "removed"
                                  : absl::StrCat(one.AsEvent({}).count, " ", one.AsEvent({}).to),
          one.wait.empty() ? "" : ", waits for ", one.wait));
    }
    return absl::StrJoin(lines, "\n");
  }
  // The events since the last call, a line for each.
  std::string News() {
    std::string lines;
    for (const EventRecord& record : events_.History(heard_)) {
      lines += record.message + "\n";
      heard_ = record.serial;
    }
    return lines;
  }
  std::string GroupOf(const std::string& host) const {
    return plan->GroupOf(snapshot_.MachinesWithId(host).at(0))->id.str();
  }
  Replacements replacements() {
    return planner_->WithReplacements([](const Replacements& all) { return all; });
  }
  int SizeOf(const std::string& pool) const {
    const auto counts = [&](const auto& entry) {
      return entry.second.pool == pool && !entry.second.machine.leaving;
    };
    return static_cast<int>(std::ranges::count_if(hosts, counts) +
                            std::ssize(pools.at(pool).slots));
  }
  // As the autoscaler would.
  int Grow(const std::string& pool) {
    const int coming = planner_->Claim(GroupId(pool));
    if (coming == 0) Launch(pool);
    return coming;
  }
  void Kill(const std::string& host) {
    hosts.at(host).node->ready = false;
    hosts.at(host).node->ready_changed = clock.WallNow();
  }

  testing_support::FakeClock clock;
  std::map<std::string, Pool> pools;
  std::map<std::string, Host> hosts;
  std::map<std::string, Pod> pods;
  Objects<DisruptionBudget> budgets;
  Objects<DaemonSet> daemon_sets;
  Objects<PersistentVolumeClaim> claims;
  Objects<PersistentVolume> volumes;
  AutoscalerArgs autoscaler{.delay_is_local = true};
  int family_max = 100;
  absl::Duration boot_time = absl::Minutes(3);
  bool drains = true;
  bool patches = true;
  std::function<void(Proposal&)> amend = [](Proposal&) {};
  // Called before the autoscaler removes a node.
  std::function<void(const std::string& host)> on_removal = [](const std::string&) {};

  std::shared_ptr<const Plan> plan;
  int bought = 0;
  int evictions = 0;

 protected:
  std::string Launch(const std::string& name) {
    const Pool& pool = pools.at(name);
    const std::string zone = std::ranges::min(pool.zones, {}, [&](const std::string& one) {
      return std::ranges::count_if(hosts, [&](const auto& entry) {
        return entry.second.pool == name && entry.second.machine.stays() &&
               entry.second.machine.availability_domain.str() == "x:" + one;
      });
    });
    std::string id = absl::StrCat(name, ++launches_[name]);
    hosts[id] = {name,
                 {.id = InstanceId(id),
                  .state = MachineState::kBooting,
                  .same_sizing = true,
                  .availability_domain = DomainName("x:" + zone),
                  .revision = Revision::Of(absl::StrCat(pool.revision)),
                  .born = clock.Now()},
                 std::nullopt,
                 clock.Now() + boot_time};
    return id;
  }

  void Register(Host& host) {
    const Pool& pool = pools.at(host.pool);
    const std::map<std::string, std::string> amounts = {
        {"cpu", absl::StrCat(pool.cpus)}, {"memory", "64Gi"}, {"pods", "110"}};
    Node node{.name = host.machine.id.str(),
              .labels = pool.labels,
              .capacity = amounts,
              .allocatable = amounts,
              .ready = true,
              .ready_changed = clock.WallNow(),
              .created = clock.WallNow()};
    Put(node.labels, kZoneLabel, ZoneOf(host.machine.availability_domain.str()));
    Put(node.labels, "kubernetes.io/hostname", node.name);
    for (const auto& [taint, value] : pool.taints)
      node.taints.push_back({taint.first, value, taint.second});
    host.node = std::move(node);
    host.machine.state = MachineState::kRunning;
    host.due = absl::InfiniteFuture();
  }

  void PlayCloud() {
    for (auto& [name, host] : hosts) {
      if (!host.node && !host.machine.leaving && clock.Now() >= host.due) Register(host);
    }
    std::erase_if(hosts, [&](const auto& entry) {
      return entry.second.machine.leaving && clock.Now() >= entry.second.due;
    });
  }

  double FreeOn(const Host& host) const {
    double free = std::stod(host.node->allocatable.Get("cpu"));
    for (const auto& [name, pod] : pods)
      free -= pod.node == host.node->name ? pod.rules->requests.at("cpu").value() : 0;
    return free;
  }

  // On the node that has the most room, and a marked one last.
  bool Place(Pod& pod) {
    std::optional<std::tuple<bool, double, std::string>> best;
    for (const auto& [name, host] : hosts) {
      if (!host.node || !host.node->ready ||
          !pod.rules->nodes.Tolerates(host.node->AsTemplate().taints))
        continue;
      const double left = FreeOn(host) - pod.rules->requests.at("cpu").value();
      if (left >= 0)
        best = std::max(
            best, std::optional(std::tuple(!host.node->HasTaint(kReplacementMark), left, name)));
    }
    pod.node = best ? std::get<2>(*best) : "";
    return best.has_value();
  }

  void Schedule() {
    for (auto& [name, pod] : pods) {
      const auto host = hosts.find(pod.node);
      const bool lost = host == hosts.end() ||
                        (!host->second.node->ready &&
                         clock.WallNow() - host->second.node->ready_changed > absl::Minutes(5));
      if (lost) Place(pod);
    }
  }

  bool Drain(const std::string& name) {
    const std::map<std::string, Pod> before = pods;
    int evicted = 0;
    bool fit = true;
    for (auto& [key, pod] : pods) {
      if (pod.node != name) continue;
      ++evicted;
      fit &= pod.rules->safe_to_evict != "false" && Place(pod);
    }
    if (fit) {
      evictions += evicted;
    } else {
      pods = before;
    }
    return fit;
  }

  void PlayAutoscaler() {
    for (auto& [name, host] : hosts) {
      const auto held = plan->holdings.find(host.machine.id);
      if (held == plan->holdings.end() || held->second == Holding::kParked || host.machine.leaving)
        continue;
      const auto is_there = [&own = name](const auto& entry) { return entry.second.node == own; };
      host.node->taints.push_back({kDeletionTaint, "", "NoSchedule"});
      if (held->second == Holding::kBroken ? std::ranges::any_of(pods, is_there) : !Drain(name)) {
        host.node->taints.pop_back();
        continue;
      }
      // The pool's node group would refuse, after the drain.
      EXPECT_GT(SizeOf(host.pool), pools.at(host.pool).limits.min) << name;
      on_removal(name);
      planner_->WithReplacements(
          [&id = host.machine.id](Replacements& all) { all.OnDeletion(id); });
      host.machine.leaving = true;
      host.due = clock.Now() + 3 * kLoop;
    }
  }

  void PlaceOrders() {
    for (const auto& [mark, order] :
         planner_->WithReplacements(std::mem_fn(&Replacements::TakeOrders))) {
      Pool& pool = pools.at(order.group.str());
      for (const std::string& id : order.slots)
        std::erase_if(pool.slots, [&](const Slot& slot) { return slot.id == id; });
      if (order.count == 0) continue;
      for (int one = 0; one < order.count; ++one, ++bought) {
        if (pool.launches_fail) {
          pool.slots.push_back(
              {absl::StrCat("slot", ++serial_), {}, LaunchError{"InternalError", "no"}});
        } else {
          Launch(order.group.str());
        }
      }
      planner_->WithReplacements([&, &own = mark, &group = order.group](Replacements& all) {
        all.OnPurchase(own, group, absl::OkStatus(), clock.Now());
      });
    }
  }

  void Mark() {
    const auto marks = replacements().marks();
    for (auto& [name, host] : hosts) {
      if (!patches || !marks || !host.node || host.machine.leaving) continue;
      std::erase_if(host.node->taints,
                    [](const Node::Taint& taint) { return taint.key == kReplacementMark; });
      Put(host.node->annotations, kReplacementMark, std::nullopt);
      if (!marks->contains(host.machine.id)) continue;
      Put(host.node->annotations, kReplacementMark, marks->at(host.machine.id));
      host.node->taints.push_back({kReplacementMark, "", "PreferNoSchedule"});
    }
  }

  static std::shared_ptr<const PoolProfile> ProfileOf(const Pool& pool) {
    const auto profile = std::make_shared<PoolProfile>();
    const Resources amounts = {{"cpu", Quantity::Units(pool.cpus)},
                               {"memory", Quantity::Mebi(65536)},
                               {"pods", Quantity::Units(110)}};
    profile->node = NodeTemplate{
        .labels = pool.labels, .taints = pool.taints, .capacity = amounts, .allocatable = amounts};
    profile->node->labels[kZoneLabel] = pool.zones[0];
    profile->zones = {pool.zones.begin(), pool.zones.end()};
    profile->hourly_price = pool.price;
    profile->launch_spec = {.shape = {.name = absl::StrCat(pool.price)},
                            .placements = {{"x:" + pool.zones[0]}}};
    profile->priority = pool.priority;
    profile->revision = Revision::Of(absl::StrCat(pool.revision));
    profile->split_outdated = true;
    if (pool.policy) profile->replace = std::make_shared<ReplacePolicy>(*pool.policy);
    return profile;
  }

  void Publish() {
    std::map<std::string, Snapshot::Family> families;
    for (auto& [name, pool] : pools) {
      std::vector<MachineView> machines;
      for (const auto& [id, host] : hosts) {
        if (host.pool == name) machines.push_back(host.machine);
      }
      const auto profile = ProfileOf(pool);
      if (pool.shortage) pool.shortage->profile = profile;
      snapshot_.Publish({.id = GroupId(name),
                         .pool = PoolId(pool.ocid),
                         .name = name,
                         .limits = pool.limits,
                         .target = SizeOf(name),
                         .slots = pool.slots,
                         .machines = std::make_shared<std::vector<MachineView>>(machines),
                         .profile = profile,
                         .shortage = pool.shortage,
                         .family = pool.family,
                         .retired = pool.retired,
                         .cycling = pool.cycling});
      if (pool.family.empty()) continue;
      families[pool.family].max = family_max;
      families[pool.family].groups[GroupId(name)] = 0;
    }
    snapshot_.SetFamilies(families);
  }

  std::shared_ptr<const MatchedNodes> Matched() const {
    const auto matched = std::make_shared<MatchedNodes>();
    for (const auto& [name, host] : hosts) {
      if (!host.node) continue;
      const MatchedNode& one = matched->all.emplace_back(
          MatchedNode{std::make_shared<Node>(*host.node), snapshot_.MachinesWithId(name).at(0)});
      matched->by_machine[one.node->name] = one.node.get();
    }
    return matched;
  }

  SearchInputs Inputs() {
    SearchInputs inputs = planner_->InputsForSearch(Matched());
    const auto all = std::make_shared<Objects<Pod>>();
    for (const auto& [name, pod] : pods) all->push_back(std::make_shared<Pod>(pod));
    const auto shared = []<typename T>(const T& objects) {
      return std::make_shared<const T>(objects);
    };
    inputs.workloads = {all, shared(daemon_sets), shared(budgets), shared(claims), shared(volumes)};
    inputs.autoscaler = autoscaler;
    return inputs;
  }

  Snapshot snapshot_;
  OfferingBook book_{clock};
  EventLog events_{[](const InstanceId&) { return ""; }};
  std::optional<Planner> planner_;
  PodReader reader_;
  std::map<std::string, int> launches_;
  int serial_ = 0;
  int64_t heard_ = 0;
};

}  // namespace provider
