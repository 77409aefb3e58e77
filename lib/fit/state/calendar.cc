#include "fit/state/calendar.h"

namespace slurmlens::fit {
namespace {

constexpr int kMaxRounds = 12;

using TimedNode = std::pair<int64_t, NodeId>;

// The `count` nodes whose first gaps come first, the last of them at the front.
std::vector<TimedNode> FirstNodes(const Calendar& calendar, const NodeSet& nodes,
                                  std::span<const int64_t> room_at, uint64_t count, int64_t from,
                                  int64_t seconds, int64_t enough) {
  std::vector<TimedNode> heap;
  if (count == 0) return heap;
  nodes.While([&](NodeId node) {
    if (room_at[node] >= enough) return true;
    const int64_t time = calendar.FirstGap(node, std::max(room_at[node], from), seconds, enough);
    if (time >= enough) return true;
    heap.emplace_back(time, node);
    std::ranges::push_heap(heap);
    if (heap.size() > count) {
      std::ranges::pop_heap(heap);
      heap.pop_back();
    }
    if (heap.size() == count) enough = heap.front().first;
    return enough > from;
  });
  return heap;
}

}  // namespace

void Promises::Add(NodeId node, const Promise& promise) {
  std::vector<Promise>& all = by_node[node];
  all.insert(std::ranges::upper_bound(all, promise.start, {}, &Promise::start), promise);
  nodes.Add(node);
}

bool Calendar::Keeps(const ReservedNodes& reserved) const {
  if (reserved.end <= now || !reserved.cores.empty() || &reserved == own_reservation) return false;
  if (own_reservation == nullptr) return true;
  const Reservation& own = *own_reservation->reservation;
  return !own.maintenance && (!own.overlaps_others || reserved.reservation->maintenance);
}

bool Calendar::Keeps(const Promise& promise) const {
  return promise.rank.job_number == rank.job_number
             ? yields_to_itself
             : inventory.policy.ComesBefore(promise.rank, rank);
}

std::pair<int64_t, const ReservedNodes*> Calendar::NextReservation(NodeId id) const {
  const NodeState& node = inventory.nodes[id];
  bool explained = !node.reserved;
  for (const uint32_t position : node.reservations) {
    const ReservedNodes& reserved = inventory.reservations[position];
    explained = explained || (reserved.start <= now && now < reserved.end);
    if (Keeps(reserved) && explained) return {reserved.start, &reserved};
  }
  return {explained ? kNoEnd : now, nullptr};
}

int64_t Calendar::NextPromise(NodeId node, bool firm_only) const {
  for (const Promise& promise : promises.by_node[node]) {
    if ((promise.firm || !firm_only) && Keeps(promise)) return promise.start;
  }
  return kNoEnd;
}

int64_t Calendar::FirstGap(NodeId id, int64_t from, int64_t seconds, int64_t enough) const {
  const bool has_reservations = inventory.with_reservations.Has(id);
  if (has_reservations &&
      NextReservation(id) == std::pair<int64_t, const ReservedNodes*>(now, nullptr))
    return kNoEnd;
  if (!has_reservations && !promises.nodes.Has(id)) return from;
  int64_t time = from;
  // Both lists are by their start, so they are walked together.
  auto reserved = inventory.nodes[id].reservations.begin();
  const auto last_reserved = inventory.nodes[id].reservations.end();
  auto promise = promises.by_node[id].begin();
  const auto last_promise = promises.by_node[id].end();
  while (time < enough) {
    if (reserved != last_reserved && inventory.reservations[*reserved].start < time + seconds) {
      const ReservedNodes& one = inventory.reservations[*reserved];
      const bool shown = shown_reservations == nullptr || (*shown_reservations)[*reserved];
      if (one.end > time && Keeps(one)) time = shown ? one.end : kNoEnd;
      ++reserved;
    } else if (promise != last_promise && promise->start < time + seconds) {
      if (promise->end > time && Keeps(*promise)) time = promise->end;
      ++promise;
    } else {
      break;
    }
  }
  return time;
}

// The nodes' first gaps need not meet, so it tries again from the last of them.
Start FirstStart(const Calendar& calendar, const Scope& scope, std::span<const int64_t> room_at,
                 uint64_t count, int64_t from, int64_t seconds, int64_t before) {
  Start start;
  for (int round = 0; round < kMaxRounds; ++round, from = start.time) {
    std::vector<TimedNode> chosen;
    NodeSet left = scope.nodes;
    const auto take = [&](const NodeSet& among, uint64_t wanted) {
      const std::vector<TimedNode> first =
          FirstNodes(calendar, among, room_at, wanted, from, seconds, before);
      for (const TimedNode& one : first) left.Remove(one.second);
      chosen.insert(chosen.end(), first.begin(), first.end());
      return first.size() == wanted;
    };
    if (!scope.required.empty()) {
      NodeSet required = calendar.inventory.NoNodes();
      for (const NodeId node : scope.required) required.Add(node);
      if (!take(left & required, required.size())) return {};
    }
    for (const CountedNodes& counted : scope.counted) {
      if (!take(left & counted.nodes, counted.count)) return {};
    }
    if (!take(left, Less(count, chosen.size())) || chosen.empty()) return {};
    std::ranges::sort(chosen);
    start = {chosen.back().first};
    for (const TimedNode& one : chosen) start.nodes.push_back(one.second);
    const auto is_free = [&](NodeId node) {
      return calendar.FirstGap(node, start.time, seconds, kNoEnd) == start.time;
    };
    if (std::ranges::all_of(start.nodes, is_free)) break;
  }
  return start;
}

}  // namespace slurmlens::fit
