// All the fleet's replacements: which proposals have lasted and begin, which are under way, and
// what came of them. Time is passed in. Not thread-safe.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "provider/replacement/pauses.h"
#include "provider/replacement/replacement.h"

namespace provider {

// What a look at the pods has found. It takes a while, so it is made between loops.
struct SearchResult {
  // Of the replacements that were under way then.
  int64_t version = -1;
  absl::Time time = absl::InfinitePast();
  Verdicts verdicts;
  // The other nodes whose room those count on. The autoscaler might remove them as unneeded.
  std::set<InstanceId> receivers;
  // In the order in which they are to begin. Null if only the verdicts were looked for.
  std::shared_ptr<const std::vector<Proposal>> proposals;
};

class Replacements {
 public:
  struct News {
    GroupId group;
    std::string pool_name;
    event::Move event;
  };
  struct Totals {
    std::map<Cause, int> done;
    std::map<Cause, int> undone;
    double hourly_saving = 0;
  };
  // The text of the annotation, by machine.
  using Marks = std::map<InstanceId, std::string>;

  Replacements() = default;
  explicit Replacements(absl::Duration read_lag) : read_lag_(read_lag) {}

  // Once for each loop. With a new autoscaler, another replica may have been in charge.
  std::vector<News> Step(const Situation& situation, bool new_autoscaler);
  void SetSearchResult(SearchResult result);

  // Each with the mark of its replacement, under which a purchase's answer is to be given.
  std::vector<std::pair<std::string, Replacement::Order>> TakeOrders();
  void OnPurchase(const std::string& mark, const GroupId& group, const absl::Status& answer,
                  absl::Time now);
  void OnDeletion(const InstanceId& machine);
  void OnDeletionRefused(const InstanceId& machine, absl::Time now);
  // The autoscaler wants to grow the group. Returns how many machines are coming for that already.
  int OnGrowth(const GroupId& group, const std::string& scope, absl::Time now);

  const std::vector<Replacement>& under_way() const { return under_way_; }
  // As of the last search.
  const std::vector<Proposal>& proposals() const { return *proposals_; }
  // Until its reason has lasted.
  absl::Duration TimeToSettle(const Proposal& proposal, absl::Time now) const;
  // Nothing keeps it from beginning, if its purchases are groups.
  bool IsDue(const Proposal& proposal, absl::Time now) const;
  // The next step may show a node in another group.
  bool MayMoveNodes(absl::Time now) const;
  const Setbacks& setbacks() const { return setbacks_; }
  const Totals& totals() const { return totals_; }
  Holdings holdings() const;
  // Empty until the Nodes' own marks have been read, which must not be taken off before.
  std::optional<Marks> marks() const;
  int64_t version() const { return version_; }
  absl::Time first_step() const { return first_step_; }
  absl::Time last_growth() const { return last_growth_; }
  absl::Time last_done() const { return last_done_; }

 private:
  struct Lasting {
    absl::Time since;
    std::string obstacle;
    absl::Time obstacle_since;
    bool told = false;
  };

  void Resume(const Situation& situation);
  void Follow(const Situation& situation, std::vector<News>& news);
  void Conclude(const Proposal& proposal, Replacement::Change& change, absl::Time now);
  void WatchForPurchases(const Situation& situation);
  void Settle(absl::Time now, std::vector<News>& news);
  void Begin(const Situation& situation, std::vector<News>& news);

  absl::Duration read_lag_ = absl::Seconds(20);
  std::vector<Replacement> under_way_;
  int64_t version_ = 0;
  bool resumed_ = false;
  absl::Time first_step_ = absl::InfiniteFuture();

  SearchResult result_;
  std::shared_ptr<const std::vector<Proposal>> proposals_ =
      std::make_shared<std::vector<Proposal>>();
  // The version for which they were made, until a step has considered them.
  std::optional<int64_t> unconsidered_;
  // As of the last step.
  std::set<InstanceId> receivers_;
  std::map<std::pair<InstanceId, Cause>, Lasting> reasons_;

  Setbacks setbacks_;
  // By scope, until when a purchase of the autoscaler's would show that a saving was false.
  struct Probation {
    absl::Time until;
    absl::Duration pause;
  };
  std::map<std::string, Probation> probations_;
  std::set<GroupId> grown_;
  absl::Time last_growth_ = absl::InfinitePast();
  absl::Time last_done_ = absl::InfinitePast();
  Totals totals_;
};

}  // namespace provider
