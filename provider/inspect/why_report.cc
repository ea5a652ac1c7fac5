#include "provider/inspect/why_report.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/utc.h"
#include "provider/inspect/check.h"
#include "provider/inspect/folding.h"
#include "provider/inspect/render.h"
#include "provider/model/kube/well_known.h"
#include "provider/plan/architecture.h"
#include "provider/scheduling/fit.h"

namespace provider {
namespace {

using base::JsonText;

struct PoolVerdict {
  std::string name;
  GroupId id;
  // The Node that stands for a new one. Empty if the template does.
  std::string copied_node;
  std::vector<Obstacle> obstacles;
  // Empty unless it is a member.
  std::string family;
  double price = 0;
};

// The autoscaler uses a template only for a pool that has no sound Node to copy.
const Node* NodeToCopy(const Survey& survey, const PoolStatus& pool) {
  if (!survey.cluster || !survey.cluster->ok()) return nullptr;
  const ClusterSurvey& cluster = **survey.cluster;
  const auto unsound = [&](const Node::Taint& taint) {
    return IsStartupTaint(taint.key, survey.config->settings.startup_taints) ||
           (IsLifecycleTaint(taint.key) && taint.effect != "PreferNoSchedule");
  };
  for (const auto* nodes : {&cluster.nodes, &cluster.outdated_nodes}) {
    if (!nodes->contains(pool.id)) continue;
    for (const Node& node : nodes->at(pool.id)) {
      if (node.ready && !cluster.not_copied.contains(node.name) &&
          std::ranges::none_of(node.taints, unsound))
        return &node;
    }
  }
  return nullptr;
}

// Why the plan gives the pool no room to grow.
Obstacle ObstacleOf(Reason reason, const PoolStatus& pool, const FleetStatus& fleet) {
  const auto family = std::ranges::find(fleet.families, pool.family, &FamilyStatus::name);
  const Headroom room = pool.offering.room.headroom.value_or(Headroom());
  switch (reason) {
    case Reason::kPaused:
      return {"pause", "the pool is paused", "set paused to false"};
    case Reason::kRetired:
      return {"maximum", "it is retired, and can only shrink", "use the family's members"};
    case Reason::kFamily:
      if (family == fleet.families.end()) break;
      if (family->size < family->max && family->outcome && !family->outcome->ok())
        return {"base", std::string(family->outcome->message()), "run the check command"};
      if (family->size < family->max) break;
      return {
          "maximum",
          absl::StrCat("its family has ", family->size, " node(s), and a maximum of ", family->max),
          "raise the family's max"};
    case Reason::kHeadroom:
      return {"limit",
              absl::StrCat(room.Describe(), " leaves room for ", room.machines, " more machine(s)"),
              room.kind == "service-limit" ? "ask Oracle to raise it"
                                           : "have your tenancy's administrator raise it"};
    case Reason::kLimit:
      return {"limits", pool.offering.allowed.by + " leaves no room for another machine",
              "raise it"};
    case Reason::kGpuLabel:
      return {"gpu-label", pool.view->profile->useless, "run the check command"};
    case Reason::kStaleCopy:
      return {"change", "it has changed while it grows",
              "wait for the machines that are on their way"};
    case Reason::kConfigured:
    case Reason::kReplacement:
    case Reason::kSurge:
    case Reason::kSizedToPods:
    case Reason::kArchitecture:
    case Reason::kRestart:
    case Reason::kOtherJob:
    case Reason::kOneNetwork:
    case Reason::kStartingNode:
    case Reason::kZoneSearch:
      break;
  }
  return {"maximum",
          absl::StrCat("its size is ", pool.view->target, ", and its maximum ", pool.spec.max),
          "raise the maximum"};
}

void AddPoolObstacles(const Survey& survey, const PoolStatus& pool,
                      std::vector<Obstacle>& obstacles) {
  const Bound& max = pool.bounds.max;
  if (max.value <= pool.view->target)
    obstacles.push_back(ObstacleOf(max.reason, pool, survey.fleet));
  // Or it would come as a surprise once the pause has ended.
  if (max.reason == Reason::kPaused && pool.view->target >= pool.spec.max)
    obstacles.push_back(
        ObstacleOf(pool.retired ? Reason::kRetired : Reason::kConfigured, pool, survey.fleet));
  if (const absl::StatusOr<NodeTemplate>& node = pool.view->profile->node;
      node.ok() && survey.totals) {
    AutoscalerArgs caps = survey.config->settings.autoscaler;
    // How much is left of that is not known.
    caps.limits_gpus = false;
    if (const std::string flag = survey.totals->Exceeded(caps, *node, 1); !flag.empty())
      obstacles.push_back(
          {"autoscaler", "another such node would pass the autoscaler's " + flag, "raise it"});
  }
  const auto failed = survey.launch_failures.find(pool.id);
  if (failed == survey.launch_failures.end()) return;
  const LaunchFailure& failure = failed->second;
  obstacles.push_back(
      {"launch",
       absl::StrCat(failure.ongoing ? "launches are failing"
                                    : "a launch failed at " + base::FormatUtc(failure.time),
                    ": ", failure.error.code, ": ", failure.error.message),
       absl::StrCat("the autoscaler tries again within 5 to 30 minutes; ",
                    failure.error.IsOutOfResources()
                        ? "add a pool of another shape or domain, or have the limit raised"
                        : "mend what OCI names")});
}

bool IsOfOke(const PoolStatus& pool) {
  return pool.kind == PoolKind::kNodePool ||
         (pool.view && pool.view->profile->node.ok() &&
          pool.view->profile->node->labels.contains("oci.oraclecloud.com/node.info.byon"));
}

// As the admission plugin ExtendedResourceToleration makes it, which OKE runs.
PodSpec ToleratingItsResources(PodSpec pod) {
  for (const auto& [name, amount] : pod.requests) {
    if (IsExtendedResource(name)) pod.tolerations.push_back({name, "Exists", "", "NoSchedule"});
  }
  return pod;
}

PoolVerdict Judge(const Survey& survey, const PoolStatus& pool, const PodSpec& pod,
                  const Manifests& manifests) {
  PoolVerdict verdict{pool.view ? pool.view->name : base::Printable(pool.id.str()), pool.id};
  verdict.family = pool.family;
  verdict.price = pool.hourly_price().value_or(0);
  const Node* real = pool.view ? NodeToCopy(survey, pool) : nullptr;
  if (!pool.view || pool.view->gone || (real == nullptr && !pool.view->profile->node.ok())) {
    verdict.obstacles = {{"pool", ProblemsOf(pool).at(0), "run the check command"}};
    return verdict;
  }
  if (real != nullptr) verdict.copied_node = real->name;
  NodeTemplate node = real != nullptr ? real->AsTemplate() : *pool.view->profile->node;
  node.labels["kubernetes.io/hostname"] = "(a new name)";
  std::erase_if(node.taints, [](const auto& taint) { return IsLifecycleTaint(taint.first.first); });
  verdict.obstacles = ObstaclesOn(node, pod, manifests);
  // With Kubernetes access, a running provider offers a pending pod each of the pool's zones.
  if (const PoolProfile& profile = *pool.view->profile;
      survey.cluster && profile.zones.size() > 1 && profile.split_outdated) {
    for (const std::string& zone : profile.zones) {
      node.labels[kZoneLabel] = node.labels[kOldZoneLabel] = zone;
      std::vector<Obstacle> there = ObstaclesOn(node, pod, manifests);
      if (there.size() < verdict.obstacles.size()) verdict.obstacles = std::move(there);
    }
  }
  if (!Asks(SelectionsOf(pod.node_selector, pod.affinity), pool.asked_for_by)) {
    const std::string& architecture = pool.asked_for_by.at(kArchitectureLabel);
    verdict.obstacles.push_back({"architecture", "the pod does not ask for " + architecture,
                                 absl::StrCat("select ", kArchitectureLabel, "=", architecture,
                                              ", or set the family's multiArch")});
  }
  AddPoolObstacles(survey, pool, verdict.obstacles);
  return verdict;
}

JsonText ObstaclesJson(const std::vector<Obstacle>& obstacles) {
  std::vector<JsonText> entries;
  entries.reserve(obstacles.size());
  for (const Obstacle& one : obstacles) {
    entries.push_back(JsonText::Object({{"rule", one.rule},
                                        {"message", base::Printable(one.message, 2000)},
                                        {"fix", base::Printable(one.fix)}}));
  }
  return entries;
}

void AddRows(const std::string& subject, const std::vector<Obstacle>& obstacles,
             std::vector<Row>& rows) {
  for (const Obstacle& obstacle : obstacles) {
    rows.push_back({&obstacle == obstacles.data() ? subject : "", obstacle.rule, obstacle.message});
    rows.push_back({"", "", "fix: " + obstacle.fix});
  }
}

// The members of one family, by what keeps them.
class Digest {
 public:
  void Add(const PoolVerdict& verdict) {
    ++members_;
    if (verdict.obstacles.empty() && (++fitting_ == 1 || verdict.price < cheapest_->price))
      cheapest_ = &verdict;
    std::set<std::string> seen;
    for (const Obstacle& obstacle : verdict.obstacles) {
      Kept& kept = by_rule_[obstacle.rule];
      kept.members += seen.insert(obstacle.rule).second ? 1 : 0;
      // The nearest miss, and of those the largest.
      const auto rank = [](const PoolVerdict* one) {
        return std::pair(one->obstacles.size(), -one->price);
      };
      if (kept.example == nullptr || rank(&verdict) < rank(kept.example))
        kept = {kept.members, &verdict, &obstacle};
    }
  }

  // Empty if none fits.
  std::string Fitting() const {
    if (fitting_ <= 1) return fitting_ == 1 ? cheapest_->name : "";
    return absl::StrCat(cheapest_->name, " and ", fitting_ - 1, " more of its family");
  }

  void AddTo(std::vector<Row>& rows, const std::string& family) const {
    const auto subject = [&](int count) {
      return absl::StrCat(family, ": ", count, " of ", members_);
    };
    if (fitting_ > 0)
      rows.push_back(
          {subject(fitting_), "ok", "the pod fits a new node; the cheapest is " + cheapest_->name});
    for (const auto& [rule, kept] : by_rule_) {
      rows.push_back({subject(kept.members), rule,
                      absl::StrCat("as in ", kept.example->name, ": ", kept.obstacle->message)});
      if (fitting_ == 0) rows.push_back({"", "", "fix: " + kept.obstacle->fix});
    }
  }

 private:
  struct Kept {
    int members = 0;
    const PoolVerdict* example = nullptr;
    const Obstacle* obstacle = nullptr;
  };

  int members_ = 0;
  int fitting_ = 0;
  const PoolVerdict* cheapest_ = nullptr;
  std::map<std::string, Kept> by_rule_;
};

Report ReportOn(const PodSpec& pod, const Survey& survey, const Manifests& manifests,
                Detail detail) {
  const std::vector<Obstacle> own = ObstaclesOf(pod, manifests);
  std::vector<PoolVerdict> verdicts;
  verdicts.reserve(survey.fleet.pools.size());
  for (const PoolStatus& pool : survey.fleet.pools)
    verdicts.push_back(Judge(survey, pool, pod, manifests));
  std::ranges::sort(verdicts, {},
                    [](const PoolVerdict& one) { return std::tie(one.name, one.id); });

  std::vector<Row> rows;
  AddRows("any pool", own, rows);
  std::vector<JsonText> pools;
  std::vector<std::string> open;
  Folding folding(detail);
  for (const PoolVerdict& verdict : verdicts) folding.Count(verdict.family);
  std::map<std::string, Digest> digests;
  for (const PoolVerdict& verdict : verdicts) {
    const bool wakes = own.empty() && verdict.obstacles.empty();
    if (folding.Folds(verdict.family)) {
      digests[verdict.family].Add(verdict);
    } else {
      if (wakes) open.push_back(verdict.name);
      if (verdict.obstacles.empty())
        rows.push_back({verdict.name, "ok", "the pod fits a new node"});
      AddRows(verdict.name, verdict.obstacles, rows);
      if (!verdict.copied_node.empty())
        rows.push_back({"", "", "(judged by a copy of the Node " + verdict.copied_node + ")"});
    }
    pools.push_back(JsonText::Object(
        {{"id", base::Printable(verdict.id.str())},
         {"name", verdict.name},
         {"wakes", wakes},
         {"copiedNode", verdict.copied_node.empty() ? JsonText() : verdict.copied_node},
         {"obstacles", ObstaclesJson(verdict.obstacles)}}));
  }
  for (const auto& [family, digest] : digests) {
    digest.AddTo(rows, family);
    if (own.empty() && !digest.Fitting().empty()) open.push_back(digest.Fitting());
  }
  std::vector<std::string> unchecked = pod.unchecked;
  if (!pod.priority && !pod.priority_class.empty())
    unchecked.push_back("the PriorityClass " + base::Printable(pod.priority_class) +
                        ", which is missing");
  for (const std::string& claim : UnknownClaimsOf(pod, manifests))
    unchecked.push_back("the claim " + base::Printable(claim) +
                        ", which is missing or has no known volume");

  const std::string name = base::Printable(KeyOf(pod.name));
  std::string text =
      absl::StrCat(base::Printable(pod.kind), " ", name,
                   open.empty() ? " can wake no pool" : " can wake " + absl::StrJoin(open, ", "),
                   ".\n\n", Table(rows), digests.empty() ? "" : "(--all shows each member)\n");
  if (!unchecked.empty())
    absl::StrAppend(&text, "\nIt uses what is not checked, and may be held by that: ",
                    absl::StrJoin(unchecked, "; "), ".\n");
  return {text,
          JsonText::Object({{"kind", base::Printable(pod.kind)},
                            {"name", name},
                            {"wakes", !open.empty()},
                            {"obstacles", ObstaclesJson(own)},
                            {"pools", pools},
                            {"usesUnchecked", unchecked}}),
          open.empty()};
}

}  // namespace

std::set<GroupId> MembersToJudge(const Menu& menu, const Manifests& manifests) {
  std::set<GroupId> members;
  for (const PodSpec& pod : manifests.pods) {
    const Bulk requests = Bulk::OfPod(pod.requests);
    for (const MenuLine& line : menu) {
      const auto fitting = std::ranges::find_if(*line.sizes, [&](const MenuSize& size) {
        return size.bulk.Holds(requests) &&
               std::ranges::count(ObstaclesOn(line.TemplateOf(size), pod, manifests), "resources",
                                  &Obstacle::rule) == 0;
      });
      members.insert(fitting != line.sizes->end() ? fitting->id : line.sizes->back().id);
    }
  }
  return members;
}

Report WhyReport(const Survey& survey, const Manifests& manifests, Detail detail) {
  std::vector<std::string> unchecked = {"pod affinity and anti-affinity",
                                        "topology spread",
                                        "host ports",
                                        "the number of attached volumes",
                                        "resource claims (DRA)",
                                        "static pods",
                                        "room on existing Nodes",
                                        "the autoscaler's back-off and --gpu-total",
                                        "its limits, unless the settings give them"};
  if (!std::ranges::all_of(manifests.pods, &PodSpec::is_live))
    unchecked.emplace_back("what LimitRanges and webhooks will add to a pod");
  if (!survey.cluster) {
    unchecked.emplace_back("DaemonSets, volumes and Nodes that are only in the cluster");
  } else if (!survey.cluster->ok()) {
    unchecked.push_back("real Nodes (" + base::Printable(survey.cluster->status().message()) + ")");
  }
  const bool oke = std::ranges::any_of(survey.fleet.pools, IsOfOke);
  Report report;
  std::vector<JsonText> pods;
  for (const PodSpec& pod : manifests.pods) {
    const Report one = ReportOn(oke && !pod.is_live ? ToleratingItsResources(pod) : pod, survey,
                                manifests, detail);
    absl::StrAppend(&report.text, one.text, "\n");
    pods.push_back(one.json);
    report.failed |= one.failed;
  }
  const std::vector<std::string> warnings = FleetWarnings(survey);
  for (const std::string& warning : warnings)
    absl::StrAppend(&report.text, "warning: ", base::Printable(warning, 2000), "\n");
  absl::StrAppend(&report.text, "Not checked: ", absl::StrJoin(unchecked, "; "), ".\n");
  report.json =
      JsonText::Object({{"pods", pods}, {"notChecked", unchecked}, {"warnings", warnings}});
  return report;
}

}  // namespace provider
