#include "provider/fleet/node_index.h"

#include <tuple>

namespace provider {
namespace {

// The registry forgets a Node that it is no longer shown.
constexpr absl::Duration kMatchesKeptFor = absl::Minutes(1);

}  // namespace

std::shared_ptr<const MatchedNodes> NodeIndex::Of(std::shared_ptr<const Objects<Node>> nodes) {
  if (!nodes) return nullptr;
  const base::MutexLock lock(mutex_);
  if (nodes != nodes_ || version_ != snapshot_.version() ||
      clock_.Now() - made_ >= kMatchesKeptFor) {
    version_ = snapshot_.version();
    made_ = clock_.Now();
    nodes_ = std::move(nodes);
    matched_ = Match(*nodes_);
  }
  return matched_;
}

void NodeIndex::Invalidate() {
  const base::MutexLock lock(mutex_);
  version_ = -1;
}

std::shared_ptr<const MatchedNodes> NodeIndex::Match(const Objects<Node>& nodes) const {
  const auto matched = std::make_shared<MatchedNodes>();
  std::vector<Proof> proofs;
  std::unordered_map<absl::string_view, size_t, absl::Hash<absl::string_view>> best;
  const auto rank = [&](size_t at) { return std::tuple(proofs[at], nodes[at]->ready); };
  for (size_t at = 0; at < nodes.size(); ++at) {
    const NodeMatch match = identify_(nodes[at]->Ref());
    matched->all.push_back({nodes[at], match});
    proofs.push_back(match.proof);
    if (match.machine == nullptr) continue;
    size_t& holder = best.try_emplace(match.machine->id.str(), at).first->second;
    if (rank(at) > rank(holder)) holder = at;
  }
  // A leftover Node may have the name of a machine that is at work under another Node. It matches
  // nothing, since with that machine's id its removal would terminate the machine.
  std::vector<size_t> leftovers;
  for (size_t at = 0; at < nodes.size(); ++at) {
    const MachineView* machine = matched->all[at].match.machine;
    if (machine == nullptr) continue;
    const size_t holder = best.at(machine->id.str());
    if (holder == at) matched->by_machine.emplace(machine->id.str(), nodes[at].get());
    if (proofs[at] < proofs[holder]) leftovers.push_back(at);
  }
  for (const size_t at : leftovers) matched->all[at].match = {};
  return matched;
}

}  // namespace provider
