#include "fit/search/nearest.h"

#include <queue>

#include "fit/search/answer.h"
#include "fit/search/submissions.h"

namespace slurmlens::fit {
namespace {

using Kind = Rejection::Kind;

constexpr int kMaxTrials = 200;
constexpr uint64_t kMaxVisits = 30'000;  // Of nodes.
constexpr int kMaxSteps = 5;

// FindNearest's scores. A smaller size or time scores its ratio to the requested one.
constexpr double kKeptElsewhere = 0.95;     // In another partition, account, QOS or reservation.
constexpr double kKeptWithTimeLimit = 0.9;  // For a request that named none.
constexpr double kKeptWithOtherModel = 0.45;

double Ratio(uint64_t a, uint64_t b) {
  return a == b ? 1 : static_cast<double>(std::min(a, b)) / static_cast<double>(std::max(a, b));
}

Room Smaller(const Room& a, const Room& b) {
  return {std::min(a.cpus, b.cpus), std::min(a.memory, b.memory), std::min(a.gpus, b.gpus)};
}

double Kept(const Room& need, const Room& room) {
  const Room got = Smaller(need, room);
  return Ratio(need.cpus, got.cpus) * Ratio(need.memory, got.memory) * Ratio(need.gpus, got.gpus);
}

// Leaves a few minutes, so that the time limit still holds when someone has pasted it.
int64_t Rounded(int64_t seconds) { return seconds > 900 ? (seconds - 120) / 300 * 300 : seconds; }

// `size` on `nodes` nodes that each have `room`, where it had `share` of each.
Size Shrunk(Size size, Share share, const Room& need, const Room& room, uint64_t nodes,
            bool same_nodes) {
  uint64_t tasks = share.tasks;
  const uint64_t gpus = std::min<uint64_t>(share.gpus, room.gpus);
  if (size.gpus_per_task > 0) {
    size.gpus_per_task = std::min(size.gpus_per_task, room.gpus);
    tasks = std::min(tasks, room.gpus / size.gpus_per_task);
  }
  tasks = std::min(tasks, room.cpus);
  size.gpus = std::min(size.gpus, gpus);
  size.total_gpus = std::min(size.total_gpus, gpus * nodes);
  size.tasks_per_node = std::min(size.tasks_per_node, tasks);
  size.tasks = std::min(size.tasks, tasks * nodes);
  size.cpus = std::min(size.cpus, room.cpus);
  size.cpus_per_task = std::min(size.cpus_per_task, room.cpus / tasks);
  if (gpus > 0)
    size.cpus_per_gpu = std::min(size.cpus_per_gpu, std::max<uint64_t>(room.cpus / gpus, 1));
  // Memory that goes by CPUs or GPUs has shrunk with them, and may be enough now.
  const bool has_shrunk =
      size.memory == 0 && !size.all_memory && (room.cpus < need.cpus || room.gpus < need.gpus);
  if (need.memory > room.memory && !has_shrunk) {
    size.memory = room.memory;
    size.memory_per_cpu = size.memory_per_gpu = 0;
    size.all_memory = false;
  }
  if (!same_nodes) {
    size.nodes = nodes;
    size.max_nodes = 0;
  }
  return size;
}

class Changes {
 public:
  Changes(Search& search, const Score& score) : search_(search), score_(score) {}

  void Add(const Change& change, int steps = 0) {
    const double score = score_(change);
    if (score <= 0 || steps > kMaxSteps) return;
    queue_.emplace(score, steps, -static_cast<int64_t>(all_.size()));
    all_.push_back(change);
  }

  // Among equal scores, it prefers an offer that disturbs no one.
  std::optional<Offer> Best() {
    std::optional<Offer> best;
    double best_score = 0;
    for (int trials = 0; !queue_.empty() && trials < 2 * kMaxTrials; ++trials) {
      const auto [score, steps, position] = queue_.top();
      if (score < best_score) break;
      queue_.pop();
      // Near the bound, only what has been begun is finished.
      if (steps == 0 && (trials >= kMaxTrials || visits_ >= kMaxVisits)) {
        --trials;
        continue;
      }
      const Change change = all_[-position];
      Verdict verdict = search_.Judge(change.attempt);
      if (!verdict.offer) {
        if (!best) Suggest(change, verdict, steps + 1);
      } else if (verdict.offer->how <= How::kReservation) {
        return std::move(verdict.offer);
      } else if (!best || verdict.offer->how < best->how) {
        best = std::move(verdict.offer);
        best_score = score;
      }
    }
    return best;
  }

 private:
  // A change must lift every rejection, so the first one's suggestions are enough.
  void Suggest(const Change& change, const Verdict& verdict, int steps) {
    const Rejection& rejection = verdict.rejections[0];
    if (rejection.seconds >= 60) {
      Change shorter = change;
      const bool is_fixed =
          rejection.kind == Kind::kLimit && rejection.limit.rule().pool == Pool::kJob;
      shorter.attempt.seconds = is_fixed ? *rejection.seconds : Rounded(*rejection.seconds);
      if (change.attempt.seconds > 0)
        shorter.kept_time *= Ratio(change.attempt.seconds, shorter.attempt.seconds);
      Add(shorter, steps);
    }
    if (rejection.kind == Kind::kLimit) {
      SuggestWithinLimit(change, verdict, steps);
    } else if (rejection.kind <= Kind::kResources || rejection.kind == Kind::kHardware) {
      SuggestWithinRoom(change, verdict, steps);
    }
  }

  Shape ShapeOf(const Attempt& attempt) const {
    return {attempt.size, attempt.kind, attempt.submission->partition(), search_.context().policy};
  }

  void AddShrunk(Change change, const Verdict& verdict, const Room& room, uint64_t nodes,
                 int steps) {
    const Shape shape = ShapeOf(change.attempt);
    const Share share = EvenShare(shape, verdict.nodes);
    const Room need = shape.Asked(share);
    if (nodes == 0 || room.cpus == 0 || room.memory == 0 || (need.gpus > 0 && room.gpus == 0))
      return;
    const Size size = Shrunk(change.attempt.size, share, need, room, nodes, nodes == verdict.nodes);
    if (size == change.attempt.size) return;
    change.attempt.size = size;
    const Shape shrunk = ShapeOf(change.attempt);
    change.kept_size *=
        Kept(need, shrunk.Asked(EvenShare(shrunk, nodes))) * Ratio(verdict.nodes, nodes);
    Add(change, steps);
  }

  void SuggestWithinLimit(const Change& change, const Verdict& verdict, int steps) {
    const Rejection& rejection = verdict.rejections[0];
    const Measure measure = rejection.limit.rule().measure;
    const Resource::Kind resource = rejection.limit.resource().kind;
    Room room{UINT32_MAX, kNoEnd, UINT32_MAX};
    if (resource == Resource::Kind::kNodes &&
        (measure == Measure::kAmount || measure == Measure::kLeastAmount))
      return AddShrunk(change, verdict, room, rejection.available, steps);
    if (measure != Measure::kAmount && measure != Measure::kAmountPerNode) return;
    if (measure == Measure::kAmount && verdict.nodes > 1)
      AddShrunk(change, verdict, room,
                rejection.available / DivideUp(rejection.needed, verdict.nodes), steps);
    const uint64_t each = rejection.available / (measure == Measure::kAmount ? verdict.nodes : 1);
    if (resource == Resource::Kind::kGres) room.gpus = each;
    if (resource == Resource::Kind::kMemory) room.memory = each;
    // CPUs count in whole cores, which mostly have two.
    if (resource == Resource::Kind::kCpus) room.cpus = each > 1 ? each / 2 * 2 : each;
    AddShrunk(change, verdict, room, verdict.nodes, steps);
  }

  void SuggestWithinRoom(const Change& change, const Verdict& verdict, int steps) {
    const auto [nodes, node_search] = search_.OpenNodes(change.attempt);
    visits_ += nodes.size();
    // A user's accounts and QOS mostly have the same nodes.
    std::vector<std::pair<NodeSet, MostRoom>>& known = most_room_[{node_search, verdict.nodes}];
    auto same = std::ranges::find(known, nodes, &std::pair<NodeSet, MostRoom>::first);
    if (same == known.end())
      same = known.emplace(same, nodes, FindMostRoom(nodes, *node_search, verdict.nodes));
    AddShrunk(change, verdict, same->second.room, same->second.nodes, steps);
  }

  struct MostRoom {
    uint64_t nodes;
    Room room;  // That each has.
  };

  // Each further node may cost some of the size.
  MostRoom FindMostRoom(const NodeSet& nodes, const NodeSearch& node_search,
                        uint64_t wanted) const {
    const Room need = node_search.shape().Asked(EvenShare(node_search.shape(), wanted));
    const RoomFinder& finder = node_search.finder();
    const Inventory& inventory = search_.context().inventory;
    std::vector<std::pair<double, Room>> ranked;
    nodes.ForEach([&](NodeId node) {
      Room room = finder.Idle(node).value_or(Room());
      room.cpus -= room.cpus % inventory.nodes[node].cpus_per_unit;
      if (const double kept = Kept(need, room); kept > 0 && room.memory > 0)
        ranked.emplace_back(-kept, room);
    });
    const size_t most = std::min<uint64_t>(wanted, ranked.size());
    std::partial_sort(ranked.begin(), ranked.begin() + static_cast<ptrdiff_t>(most), ranked.end());
    Room least = most > 0 ? ranked[0].second : Room();
    std::tuple<double, uint64_t, Room> best{};
    for (size_t count = 1; count <= most; ++count) {
      least = Smaller(least, ranked[count - 1].second);
      best = std::max(best, {Kept(need, least) * Ratio(wanted, count), count, least});
    }
    return {std::get<1>(best), std::get<2>(best)};
  }

  Search& search_;
  const Score& score_;
  std::vector<Change> all_;
  // The score, the number of steps, and the negated position in all_.
  std::priority_queue<std::tuple<double, int, int64_t>> queue_;
  uint64_t visits_ = 0;
  std::map<std::pair<const NodeSearch*, uint64_t>, std::vector<std::pair<NodeSet, MostRoom>>>
      most_room_;
};

}  // namespace

std::optional<Offer> FindLeastChange(Search& search, const Request& request,
                                     std::span<const Submission> submissions, const Score& score) {
  const Inventory& inventory = search.context().inventory;
  const std::vector<const GpuKind*> named = KindsNamed(inventory, request.gpu_models);
  const bool wants_slices =
      !request.gpu_models.empty() && std::ranges::all_of(request.gpu_models, IsSlice);
  std::vector<const GpuKind*> kinds;
  for (const GpuKind* kind : KindsNamed(inventory, {})) {
    const bool is_asked_for = !request.gpu_models.empty() && Contains(named, kind);
    if (is_asked_for || wants_slices || !IsSlice(kind->model)) kinds.push_back(kind);
  }
  if (!request.size.has_gpus()) kinds = {nullptr};
  Changes changes(search, score);
  for (const bool is_default : {true, false}) {
    for (const Submission& submission : submissions) {
      if ((submission.partition().partition->is_default == true) != is_default) continue;
      for (const GpuKind* kind : kinds) {
        if (kind == nullptr || kind->nodes.Overlaps(inventory.NodesOf(submission.partition())))
          changes.Add({{request.size, request.seconds, &submission, kind}});
      }
    }
  }
  return changes.Best();
}

std::optional<Nearest> FindNearest(Search& search, const Request& request,
                                   std::vector<Submission> submissions) {
  const std::vector<const GpuKind*> named =
      KindsNamed(search.context().inventory, request.gpu_models);
  if (!request.partitions.empty() || !request.account.empty() || !request.qos.empty() ||
      !request.reservation.empty()) {
    for (Submission& other : SubmissionsFor(search, SentAnywhere(request)))
      submissions.push_back(std::move(other));
  }
  // Only what was named and is not kept changes.
  const auto moved = [&](const Attempt& attempt) {
    const Submission& submission = *attempt.submission;
    const std::string& partition = submission.partition().name();
    return std::array{!request.partitions.empty() && !Contains(request.partitions, partition),
                      !request.account.empty() && request.account != submission.options.account,
                      !request.qos.empty() && request.qos != submission.options.qos,
                      !request.reservation.empty() &&
                          (submission.reservation == nullptr ||
                           submission.reservation->reservation->name != request.reservation)};
  };
  const auto has_other_model = [&](const Attempt& attempt) {
    return attempt.kind != nullptr && !Contains(named, attempt.kind);
  };
  const std::optional<Offer> offer =
      FindLeastChange(search, request, submissions, [&](const Change& change) {
        double score = change.kept_size * change.kept_time;
        for (const bool is_moved : moved(change.attempt)) score *= is_moved ? kKeptElsewhere : 1;
        if (request.seconds == 0 && change.attempt.seconds > 0) score *= kKeptWithTimeLimit;
        return score * (has_other_model(change.attempt) ? kKeptWithOtherModel : 1);
      });
  if (!offer) return std::nullopt;
  const Attempt& attempt = offer->attempt;
  Request nearest = request;
  nearest.size = attempt.size;
  nearest.seconds = attempt.seconds;
  const auto [partition, account, qos, reservation] = moved(attempt);
  if (partition) nearest.partitions = {attempt.submission->partition().name()};
  if (account) nearest.account = attempt.submission->options.account;
  if (qos) nearest.qos = attempt.submission->options.qos;
  if (reservation) nearest.reservation.clear();
  // Without a model, the smaller request might be offered MIG slices.
  const auto is_slice = [](const GpuKind* kind) { return IsSlice(kind->model); };
  if (has_other_model(attempt) || (attempt.kind != nullptr && request.gpu_models.empty() &&
                                   std::ranges::any_of(named, is_slice)))
    nearest.gpu_models = {std::string(attempt.kind->model)};
  return Nearest{std::move(nearest), &attempt.submission->partition()};
}

}  // namespace slurmlens::fit
