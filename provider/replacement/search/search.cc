#include "provider/replacement/search/search.h"

#include <array>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "provider/model/kube/well_known.h"
#include "provider/replacement/search/pacing.h"
#include "provider/replacement/search/review.h"
#include "provider/replacement/search/savings.h"
#include "provider/replacement/search/successor.h"

namespace provider {
namespace {

// Only one begins at a time, so it is enough to work out the first few of each scope.
constexpr size_t kProposalsInAll = 200;
constexpr size_t kLeastProposalsPerScope = 4;
// For each of those, how many nodes may turn out to have no successor.
constexpr size_t kFailuresPerProposal = 5;
constexpr size_t kMostPartners = 4;

class Proposer {
 public:
  Proposer(Census& census, const Market& market)
      : census_(census),
        market_(market),
        trial_(census, market),
        most_(std::max(kLeastProposalsPerScope,
                       kProposalsInAll / std::max<size_t>(1, census.scopes().size()))) {}

  std::vector<Proposal> Run() {
    std::vector<std::pair<Cause, Candidate*>> due;
    std::vector<Candidate*> others;
    for (Candidate& candidate : census_.candidates()) {
      if (const std::optional<Cause> cause = CauseOf(candidate); cause == Cause::kCheaper) {
        others.push_back(&candidate);
      } else if (cause) {
        due.emplace_back(*cause, &candidate);
        // Pods that went there would soon be evicted again.
        census_.simulation().SetOpen(candidate.host, false);
      }
    }
    std::ranges::sort(due, {}, [](const auto& one) {
      return std::tie(one.first, one.second->node->created, one.second->node->name);
    });
    for (const auto& [cause, candidate] : due) ProposeSuccessor(*candidate, cause);
    CloseIdleNodes();
    ProposeSavings(std::move(others));
    return std::move(proposals_);
  }

 private:
  struct Tally {
    size_t proposed = 0;
    size_t failed = 0;
    int unhindered = 0;
  };
  // Nodes that might be merged, in the order of the search.
  struct Queue {
    std::vector<const Candidate*> nodes;
    size_t next = 0;
  };

  std::optional<Cause> CauseOf(const Candidate& candidate) const {
    if (!candidate.policy || candidate.busy) return std::nullopt;
    for (const Cause cause : kCauses) {
      if (Applies(cause, *candidate.node, candidate.match, *candidate.policy,
                  census_.inputs().situation.wall_now))
        return cause;
    }
    return std::nullopt;
  }

  Proposal& Add(const Exchange& exchange, Cause cause) {
    const Candidate& first = *exchange.old[0];
    Proposal& proposal = proposals_.emplace_back(Proposal{.cause = cause,
                                                          .group = first.group().id,
                                                          .pool_name = first.group().name,
                                                          .scope = first.scope,
                                                          .policy = first.policy});
    for (const Candidate* old : exchange.old)
      proposal.old.push_back({old->match.machine->id, old->node->name});
    return proposal;
  }

  Proposal& AddWorkedOut(const Exchange& exchange, Cause cause) {
    Proposal& proposal = Add(exchange, cause);
    if (exchange.offer != nullptr)
      proposal.purchases = {
          {exchange.offer->group->id, exchange.offer->group->name, exchange.count}};
    for (const Offer* twin : exchange.twins)
      proposal.purchases.push_back({twin->group->id, twin->group->name, 1});
    // The autoscaler may have bought a node for a dead one's pods.
    if (cause != Cause::kUnhealthy) proposal.hourly_saving = exchange.hourly_saving();
    proposal.pods = exchange.pods();
    return proposal;
  }

  void Accept(const Exchange& exchange, Cause cause) {
    Proposal& proposal = AddWorkedOut(exchange, cause);
    Tally& tally = tallies_[proposal.scope];
    ++tally.proposed;
    proposal.wait = WaitOf(proposal, census_, census_.inputs().preview ? tally.unhindered : 0);
    tally.unhindered += proposal.wait.empty() ? 1 : 0;
    trial_.Commit(exchange);
  }

  std::string ObstacleTo(const Candidate& candidate, Cause cause) const {
    const SearchInputs& inputs = census_.inputs();
    const Setbacks& setbacks = inputs.replacements.setbacks();
    if ((cause == Cause::kUnhealthy ? setbacks.dead_nodes : setbacks.nodes)
            .Holds(candidate.match.machine->id, inputs.situation.now))
      return "the last attempt did not take, so it is left alone for a while";
    return census_.ObstacleTo(candidate, cause);
  }

  void ProposeSuccessor(const Candidate& old, Cause cause) {
    Tally& tally = tallies_[old.scope];
    if (std::string obstacle = ObstacleTo(old, cause); !obstacle.empty()) {
      Add({{&old}}, cause).obstacle = std::move(obstacle);
    } else if (tally.proposed >= most_ || tally.failed >= kFailuresPerProposal * most_) {
      Proposal& proposal = Add({{&old}}, cause);
      proposal.queued = true;
      proposal.wait = "its turn";
    } else if (const absl::StatusOr<Exchange> exchange =
                   SuccessorOf(old, cause, census_, market_, trial_);
               exchange.ok()) {
      Accept(*exchange, cause);
    } else {
      ++tally.failed;
      Add({{&old}}, cause).obstacle = std::string(exchange.status().message());
    }
  }

  // The autoscaler removes those by itself, and moves no pod or fewer for it.
  void CloseIdleNodes() {
    for (const Candidate& one : census_.candidates()) {
      if ((one.pods == 0 && census_.SettledSizeOf(one.group()) > one.group().limits.min) ||
          IsAboutToGo(one))
        census_.simulation().SetOpen(one.host, false);
    }
  }

  static bool IsAboutToGo(const Candidate& candidate) {
    return candidate.node->HasTaint("DeletionCandidateOfClusterAutoscaler");
  }

  // Some proposal has taken its pods, or counts on its room.
  bool IsSpokenFor(const Candidate& candidate) {
    const Simulation::Host& host = census_.simulation().hosts()[candidate.host];
    return host.drained || host.received > 0;
  }

  // The first queue has the nodes of its zone and with its taints, whose pods are likelier to suit
  // one node.
  std::array<Queue*, 2> QueuesOf(const Candidate& candidate) {
    const base::InternedMap& labels = candidate.node->labels;
    const std::string wide = absl::StrCat(candidate.scope, " ", labels.Get(kArchitectureLabel));
    std::string narrow = absl::StrCat(wide, " ", labels.Get(kZoneLabel), " ");
    for (const Node::Taint& taint : candidate.node->taints)
      absl::StrAppend(&narrow, taint.key, "=", taint.value, " ");
    return {&queues_[narrow], &queues_[wide]};
  }

  std::vector<std::vector<const Candidate*>> TakePartnersOf(const Candidate& candidate) {
    std::vector<std::vector<const Candidate*>> lists;
    for (Queue* queue : QueuesOf(candidate)) {
      std::vector<const Candidate*> partners;
      for (size_t at = ++queue->next; at < queue->nodes.size() && partners.size() < kMostPartners;
           ++at) {
        if (!IsSpokenFor(*queue->nodes[at])) partners.push_back(queue->nodes[at]);
      }
      if (lists.empty() || lists.back() != partners) lists.push_back(std::move(partners));
    }
    return lists;
  }

  void ProposeSavings(std::vector<Candidate*> candidates) {
    std::erase_if(candidates, [](const Candidate* one) {
      return one->pods == 0 || IsReserved(one->group()) || one->group().limits.paused;
    });
    Simulation& simulation = census_.simulation();
    std::ranges::stable_sort(
        candidates, {}, [&](const Candidate* one) { return simulation.Utilisation(one->host); });
    std::vector<const Candidate*> free;
    std::vector<std::pair<const Candidate*, std::string>> kept;
    for (const Candidate* one : candidates) {
      if (std::string obstacle = ObstacleTo(*one, Cause::kCheaper); !obstacle.empty()) {
        kept.emplace_back(one, std::move(obstacle));
        continue;
      }
      free.push_back(one);
      for (Queue* queue : QueuesOf(*one)) queue->nodes.push_back(one);
    }
    Savings savings(census_, market_, trial_);
    for (const Candidate* one : free) {
      const auto partners = TakePartnersOf(*one);
      if (IsSpokenFor(*one) || tallies_[one->scope].proposed >= most_) continue;
      if (const std::optional<Exchange> exchange = savings.For(*one, partners))
        Accept(*exchange, Cause::kCheaper);
    }
    // Only so that users see what their pods cost them.
    std::map<std::string, size_t> shown;
    for (auto& [one, obstacle] : kept) {
      if (IsSpokenFor(*one) || ++shown[one->scope] > most_) continue;
      if (!census_.UncheckedOn(*one).empty()) {
        Add({{one}}, Cause::kCheaper).obstacle = std::move(obstacle);
      } else if (const std::optional<Exchange> exchange = savings.For(*one, {})) {
        AddWorkedOut(*exchange, Cause::kCheaper).obstacle = std::move(obstacle);
      }
    }
  }

  Census& census_;
  const Market& market_;
  Trial trial_;
  // For each scope.
  const size_t most_;
  std::map<std::string, Tally> tallies_;
  std::map<std::string, Queue> queues_;
  std::vector<Proposal> proposals_;
};

}  // namespace

SearchResult Search(const SearchInputs& inputs, bool propose) {
  Census census(inputs);
  const Market market(census);
  SearchResult result{inputs.replacements.version(), inputs.situation.now, Review(census, market)};
  for (const Candidate& one : census.candidates()) {
    if (!one.busy && census.simulation().hosts()[one.host].received > 0)
      result.receivers.insert(one.match.machine->id);
  }
  if (propose)
    result.proposals =
        std::make_shared<const std::vector<Proposal>>(Proposer(census, market).Run());
  return result;
}

}  // namespace provider
