#pragma once

// When each node is kept for a reservation, or for a waiting job.
//
// The backfill scheduler promises whole nodes to waiting jobs, in the order of the queue. A later
// job may have such a node only if it ends before that.

#include <vector>

#include "fit/placement/selection.h"

namespace slurmlens::fit {

// A job takes a moment to submit, and the backfill scheduler runs only now and then.
inline constexpr int64_t kSecondsToStart = 45;

struct Promise {
  int64_t start;
  int64_t end;
  Rank rank;
  bool firm;  // Slurm makes no promise beyond its window, but the job still comes first.
};

struct Promises {
  explicit Promises(const Inventory& inventory)
      : by_node(inventory.nodes.size()), nodes(inventory.NoNodes()) {}

  void Add(NodeId node, const Promise& promise);

  std::vector<std::vector<Promise>> by_node;  // By their start.
  NodeSet nodes;                              // Those that have one, or that Slurm calls PLANNED.
};

// The calendar as one job finds it.
struct Calendar {
  // The reservation that is next to keep the job off the node, and when. One that Slurm reports
  // and the daemon has not read is null, and holds from now.
  std::pair<int64_t, const ReservedNodes*> NextReservation(NodeId node) const;
  // When the node is first promised to a job that comes before this one, or kNoEnd.
  int64_t NextPromise(NodeId node, bool firm_only = true) const;

  // The first time from `from` at which the node is free of both for `seconds`. It may stop at any
  // time from `enough` on.
  int64_t FirstGap(NodeId node, int64_t from, int64_t seconds, int64_t enough) const;

  const Inventory& inventory;
  const Promises& promises;
  int64_t now;
  Rank rank;
  const ReservedNodes* own_reservation = nullptr;
  // By position. No result tells when a reservation that is not shown ends. Null shows all.
  const std::vector<bool>* shown_reservations = nullptr;
  bool yields_to_itself = false;  // As an array's later task does to its earlier ones.

  bool Keeps(const ReservedNodes& reserved) const;
  bool Keeps(const Promise& promise) const;
};

struct Start {
  int64_t time = kNoEnd;
  std::vector<NodeId> nodes;
};

// The first time from `from` at which `count` nodes of the scope are free together for `seconds`.
// `free_at` says for each node when its running jobs leave room. Only a start before `before` is of
// use.
Start FirstStart(const Calendar& calendar, const NodeScope& scope, std::span<const int64_t> free_at,
                 uint64_t count, int64_t from, int64_t seconds, int64_t before = kNoEnd);

}  // namespace slurmlens::fit
