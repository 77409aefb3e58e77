#pragma once

// Judges a job as Slurm would, for one submission and one kind of GPUs at a time.

#include <deque>
#include <map>

#include <absl/container/node_hash_map.h>

#include "fit/placement/choices.h"
#include "fit/placement/node_search.h"
#include "fit/state/context.h"

namespace slurmlens::fit {

// From the way that is least in anyone's way.
enum class How : uint8_t { kIdle, kBackfill, kReservation, kBoot, kOversubscription, kPreemption };
inline constexpr std::array<std::string_view, 6> kHowNames = {
    "idle", "backfill", "reservation", "boot", "oversubscription", "preemption"};

// What is tried.
struct Attempt {
  Size size;
  int64_t seconds = 0;
  const Submission* submission = nullptr;
  const GpuKind* kind = nullptr;  // Null for a job without GPUs.
};

// What a job must name to start there, although it was not asked for.
struct Additions {
  int64_t seconds = 0;
  uint64_t memory = 0;
  uint64_t nodes = 0;
  bool node_list = false;
  bool oversubscribe = false;
  std::vector<NodeId> excluded_nodes;
};

struct Offer {
  Attempt attempt;
  How how = How::kIdle;
  std::vector<NodeId> nodes;
  size_t matching_nodes = 0;
  std::string_view gpu_model;  // Empty if Slurm may give it several.
  int64_t seconds = 0;         // The time limit that it would have.
  usage::MemoryPolicy::Default default_memory = usage::MemoryPolicy::Default::kAmount;
  Additions additions;
  int64_t start = 0;  // Only of an estimate.
};

struct Verdict {
  bool is_permanent() const { return !rejections.empty() && rejections[0].permanent; }

  std::optional<Offer> offer;
  std::vector<Rejection> rejections;  // If any is permanent, all are.
  uint64_t nodes = 1;                 // How many it would have on an empty cluster.
  uint64_t named_nodes = 0;           // If it must name that many, although it was not asked for.
};

// What does not depend on a job's account and QOS: its nodes in one partition, reservation and
// choice of the constraint.
struct Hardware {
  NodeSet allowed;                     // By the partition, the reservation and the request.
  NodeSet capable;                     // Those of them that would have room if they were empty.
  std::optional<Placement> placement;  // On an empty cluster.
  Demand demand;                       // Of that placement.
  std::optional<Rejection> rejection;  // Without a placement.

  // For one rank and time limit, which a user's accounts mostly share.
  using Turn = std::tuple<const Qos*, std::pair<uint64_t, uint32_t>, int64_t>;
  std::vector<std::pair<Turn, Rejection>> without_room;
  std::vector<std::pair<Turn, int64_t>> estimated_from;
};

// Keeps what it has worked out about nodes for the next attempt. Not thread-safe.
class Search {
 public:
  // Of `request`, it takes the constraint, the lists of nodes and --oversubscribe. `constraint` is
  // that text as read. The arguments must outlive it.
  Search(const FitContext& context, const Request& request, const Constraint& constraint);

  const FitContext& context() const { return context_; }
  const Constraint& constraint() const { return constraint_; }

  // Whether some choices of the constraint were not tried.
  bool has_skipped_choices() const { return choices_.has_skipped(); }

  // Once the context is abandoned, it rejects every attempt at once.
  Verdict Judge(const Attempt& attempt);
  // For an attempt that `verdict` rejects: when it could start, if that can be told and is before
  // `before`. Nothing also if an earlier call was about the same nodes, rank and times.
  std::optional<Offer> Estimate(Attempt attempt, const Verdict& verdict, int64_t before);

  // The nodes that take this job now, whatever their room, and how to measure that.
  std::pair<NodeSet, const NodeSearch*> OpenNodes(const Attempt& attempt);

 private:
  friend class Trial;
  using RankKey = std::pair<const Qos*, std::pair<uint64_t, uint32_t>>;

  std::span<const NodeSet* const> ChoicesFor(const Attempt& attempt);
  Verdict JudgeAsAsked(const Attempt& attempt);
  NodeSearch& NodeSearchFor(const Attempt& attempt, bool oversubscribe);
  const Backlog& BacklogOf(const Rank& rank);
  const Preemptor& PreemptorOf(const Rank& rank);

  const FitContext& context_;
  const Request& request_;
  const Constraint& constraint_;
  NodeSet not_excluded_;
  Choices choices_;
  const NodeSet* const any_choice_;
  std::deque<Preemptor> preemptors_;
  std::deque<NodeSearch> searches_;
  // By the node search, partition, reservation and choice.
  absl::node_hash_map<std::array<const void*, 4>, Hardware> hardware_;
  std::map<RankKey, Backlog> backlogs_;
  std::map<RankKey, const Preemptor*> preemptor_of_;
};

}  // namespace slurmlens::fit
