#include "provider/replacement/search/trial.h"

namespace provider {

int Exchange::pods() const {
  int total = 0;
  for (const Candidate* one : old) total += one->pods;
  return total;
}

std::optional<double> Exchange::hourly_saving() const {
  if (offer != nullptr && !offer->price) return std::nullopt;
  double saving = offer != nullptr ? -count * *offer->price : 0;
  for (const Offer* twin : twins) saving -= twin->price.value_or(0);
  for (const Candidate* one : old) {
    if (!one->price) return std::nullopt;
    saving += IsReserved(one->group()) ? 0 : *one->price;
  }
  // A reservation's place passes from the old machine to the new.
  return offer != nullptr && offer->group == &old[0]->group() && IsReserved(*offer->group) ? 0
                                                                                           : saving;
}

int Exchange::CountIn(const GroupView& group) const {
  return static_cast<int>(std::ranges::count_if(
      old, [&](const Candidate* one) { return one->group().id == group.id; }));
}

std::vector<Simulation::PodIndex> Trial::Run(const Exchange& exchange,
                                             const std::vector<const NodeTemplate*>& delivery,
                                             bool smallest_first) {
  Simulation& simulation = census_.simulation();
  std::vector<Simulation::NodeIndex> added;
  added.reserve(delivery.size());
  for (const NodeTemplate* node : delivery) added.push_back(simulation.Add(*node));
  std::vector<bool> was_open;
  was_open.reserve(exchange.old.size());
  for (const Candidate* old : exchange.old)
    was_open.push_back(simulation.SetOpen(old->host, false));
  std::vector<Simulation::PodIndex> homeless;
  for (const Candidate* old : exchange.old) {
    Simulation::DrainOptions options = census_.DrainOptionsFor(*old);
    options.smallest_first = smallest_first;
    // Packing the other nodes tighter is a saving, which the user may not have asked for.
    options.only_onto_empty = !old->policy->cheaper || old->policy->only_moves_back;
    // With a purchase, one pod without a place is answer enough.
    if (homeless.empty() || delivery.empty())
      std::ranges::copy(simulation.Drain(old->host, options), std::back_inserter(homeless));
  }
  for (size_t at = 0; at < was_open.size(); ++at)
    simulation.SetOpen(exchange.old[at]->host, was_open[at]);
  // They may never be bought, so no other replacement may count on them.
  for (const Simulation::NodeIndex host : added) simulation.SetOpen(host, false);
  return homeless;
}

std::vector<Simulation::PodIndex> Trial::Try(const Exchange& exchange,
                                             const std::vector<const NodeTemplate*>& delivery,
                                             bool smallest_first) {
  const Simulation::Checkpoint before = census_.simulation().Save();
  std::vector<Simulation::PodIndex> homeless = Run(exchange, delivery, smallest_first);
  census_.simulation().Restore(before);
  return homeless;
}

std::vector<std::vector<const NodeTemplate*>> Trial::DeliveriesOf(const Exchange& exchange) const {
  if (exchange.offer == nullptr) return {{}};
  auto deliveries = market_.Deliveries(*exchange.offer, exchange.count);
  for (std::vector<const NodeTemplate*>& nodes : deliveries) {
    for (const Offer* twin : exchange.twins) nodes.push_back(&twin->nodes.begin()->second);
  }
  return deliveries;
}

Need Trial::NeedOf(const std::vector<const Candidate*>& old) {
  std::vector<Simulation::PodIndex> homeless = Try({old}, {}, false);
  if (homeless.empty()) homeless = Try({old}, {}, true);
  Need need;
  for (const Simulation::PodIndex pod : homeless) need.Add(census_.simulation().pod(pod));
  return need;
}

bool Trial::Works(const Exchange& exchange) {
  return std::ranges::all_of(DeliveriesOf(exchange), [&](const auto& delivery) {
    return Try(exchange, delivery, true).empty() && Try(exchange, delivery, false).empty();
  });
}

void Trial::Commit(const Exchange& exchange) {
  Run(exchange, DeliveriesOf(exchange).front(), false);
  for (const Candidate* old : exchange.old) census_.NoteChange(old->group().id, -1);
  if (exchange.offer != nullptr) census_.NoteChange(exchange.offer->group->id, exchange.count);
  for (const Offer* twin : exchange.twins) census_.NoteChange(twin->group->id, 1);
}

}  // namespace provider
