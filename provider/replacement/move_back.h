// Replaces dear nodes by cheaper ones, one at a time, by what it has the autoscaler told. First the
// cheaper group's minimum is raised by one. Once that machine runs, the dearer group's utilisation
// threshold is raised too, and the autoscaler drains a node by its own rules. Nothing is written
// anywhere, so a restart undoes a move. Time is passed in. Not thread-safe.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "provider/config/families.h"
#include "provider/model/event.h"
#include "provider/offerings/offering.h"

namespace provider {

class MoveBack {
 public:
  struct News {
    // The dearer group's.
    GroupId group;
    std::string name;
    event::Move event;
  };
  static constexpr absl::Duration kLongestPause = absl::Hours(24);

  explicit MoveBack(std::vector<MoveBackSpec> specs = {})
      : specs_(std::make_shared<std::vector<MoveBackSpec>>(std::move(specs))) {}

  // Once for each loop of the autoscaler.
  std::optional<News> Step(const FleetSnapshot& fleet, const Offerings& offerings, absl::Time now);

  // 0 unless a move raises it.
  int MinimumOf(const GroupId& group) const {
    return move_ && move_->to->id == group ? move_->to->target + 1 : 0;
  }
  // The autoscaler is to consider its nodes however full they are.
  bool Drains(const GroupId& group) const {
    return move_ && move_->arrived && move_->from->id == group;
  }

 private:
  struct Move {
    const MoveBackSpec* spec;
    // Both are as they were when it began.
    std::shared_ptr<const GroupView> from;
    std::shared_ptr<const GroupView> to;
    double hourly_saving;
    absl::Time began;
    bool bought = false;
    bool arrived = false;
  };
  struct Setbacks {
    int count = 0;
    absl::Time pause_ends = absl::InfinitePast();
  };

  // The best that begins at that group.
  std::optional<Move> Propose(const MoveBackSpec& spec,
                              const std::shared_ptr<const GroupView>& from,
                              const FleetSnapshot& fleet, const Offerings& offerings,
                              absl::Time now) const;
  std::optional<News> Follow(Move& move, const FleetSnapshot& fleet, absl::Time now);
  News Undo(const Move& move, std::string why, absl::Time now);
  static News NewsOf(const Move& move, event::Move::Stage stage);

  // Copies share it, since a move points into it.
  std::shared_ptr<const std::vector<MoveBackSpec>> specs_;
  // Shortages before this are unknown.
  absl::Time first_step_ = absl::InfiniteFuture();
  std::optional<Move> move_;
  // By dearer group, since its last move that took.
  std::map<GroupId, Setbacks> setbacks_;
};

}  // namespace provider
