#include "fit/state/calendar.h"

namespace slurmlens::fit {
namespace {

constexpr int kMaxRounds = 12;
// Two reservations that recur may leave no gap at all.
constexpr int64_t kLongestWait = 2 * kYear;

using TimedNode = std::pair<int64_t, NodeId>;

// The first time from `from` at which a job of this length does not meet the reservation.
int64_t FirstTimeBeside(const ReservedNodes& reserved, int64_t now, int64_t from, int64_t seconds) {
  const Reservation& reservation = *reserved.reservation;
  if (reservation.floats) return seconds <= reserved.start - now ? from : kNoEnd;
  if (from + seconds <= reserved.start) return from;
  const int64_t length = reserved.end - reserved.start;
  const int64_t period = reservation.period_seconds;
  if (period > 0 && seconds + length > reservation.longest_period_seconds) return kNoEnd;
  if (period == 0 || seconds + length > period || from < reserved.end)
    return std::max(from, reserved.end);
  const int64_t next_end = reserved.end + ((from - reserved.end) / period + 1) * period;
  return from + seconds <= next_end - length ? from : next_end;
}

// The `count` nodes whose first gaps come first, the last of them at the front.
std::vector<TimedNode> FirstNodes(const Calendar& calendar, const NodeSet& nodes,
                                  std::span<const int64_t> free_at, uint64_t count, int64_t from,
                                  int64_t seconds, int64_t enough) {
  std::vector<TimedNode> heap;
  if (count == 0) return heap;
  nodes.While([&](NodeId node) {
    if (free_at[node] >= enough) return true;
    const int64_t time = calendar.FirstGap(node, std::max(free_at[node], from), seconds, enough);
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
  if (reserved.end <= now || !reserved.parts.empty() || &reserved == own_reservation) return false;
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
  const ReservedNodes* next = nullptr;
  for (const uint32_t position : node.reservations) {
    const ReservedNodes& reserved = inventory.reservations[position];
    explained |= reserved.reservation->floats || (reserved.start <= now && now < reserved.end);
    if (next == nullptr && Keeps(reserved)) next = &reserved;
  }
  if (!explained) return {now, nullptr};
  return {next != nullptr ? next->start : kNoEnd, next};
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
  // Each thing that is in the way moves the time on, until none is.
  int64_t time = from;
  auto promise = promises.by_node[id].begin();
  for (int64_t last = -1; time != last && time < enough;) {
    last = time;
    for (; promise != promises.by_node[id].end() && promise->start < time + seconds; ++promise) {
      if (promise->end > time && Keeps(*promise)) time = promise->end;
      if (time >= enough) return time;
    }
    for (const uint32_t position : inventory.nodes[id].reservations) {
      const ReservedNodes& reserved = inventory.reservations[position];
      const int64_t after = Keeps(reserved) ? FirstTimeBeside(reserved, now, time, seconds) : time;
      const bool shown = shown_reservations == nullptr || (*shown_reservations)[position];
      if (after > time) time = shown && after < from + kLongestWait ? after : kNoEnd;
    }
  }
  return time;
}

// The nodes' first gaps need not meet, so it tries again from the last of them.
Start FirstStart(const Calendar& calendar, const NodeScope& scope, std::span<const int64_t> free_at,
                 uint64_t count, int64_t from, int64_t seconds, int64_t before) {
  Start start;
  for (int round = 0; round < kMaxRounds; ++round, from = start.time) {
    std::vector<TimedNode> chosen;
    NodeSet left = scope.nodes;
    const auto take = [&](const NodeSet& among, uint64_t wanted) {
      const std::vector<TimedNode> first =
          FirstNodes(calendar, among, free_at, wanted, from, seconds, before);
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
