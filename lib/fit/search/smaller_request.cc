#include "fit/search/smaller_request.h"

#include <queue>

#include "fit/search/answer.h"
#include "fit/search/submissions.h"

namespace slurmlens::fit {
namespace {

constexpr int kMaxAttempts = 200;
constexpr uint64_t kMaxVisits = 30'000;  // Of nodes.
constexpr int kMaxSteps = 5;

// FindSmallerRequest's scores. A smaller size or time scores its ratio to the requested one.
constexpr double kKeptElsewhere = 0.95;     // In another partition, account, QOS or reservation.
constexpr double kKeptWithTimeLimit = 0.9;  // For a request that named none.
constexpr double kKeptWithOtherModel = 0.45;

double Ratio(uint64_t a, uint64_t b) {
  return a == b ? 1 : static_cast<double>(std::min(a, b)) / static_cast<double>(std::max(a, b));
}

NodeResources Smaller(const NodeResources& a, const NodeResources& b) {
  return {std::min(a.cpus, b.cpus), std::min(a.memory, b.memory), std::min(a.gpus, b.gpus)};
}

double Kept(const NodeResources& need, const NodeResources& room) {
  const NodeResources got = Smaller(need, room);
  return Ratio(need.cpus, got.cpus) * Ratio(need.memory, got.memory) * Ratio(need.gpus, got.gpus);
}

// Leaves a few minutes, so that the time limit still holds when someone has pasted it.
int64_t Rounded(int64_t seconds) { return seconds > 900 ? (seconds - 120) / 300 * 300 : seconds; }

// CPUs count in whole cores, which mostly have two.
uint64_t RoundedCpus(const NodeResources& need) { return need.cpus + need.cpus % 2; }

// `size` on `nodes` nodes that each have `room`, where it had `share` of each.
Size Shrunk(Size size, NodeAllocation share, const NodeResources& need, const NodeResources& room,
            uint64_t nodes, bool same_nodes) {
  uint64_t tasks = share.tasks;
  const uint64_t gpus = std::min<uint64_t>(share.gpus, room.gpus);
  if (size.gpus_per_task > 0) {
    size.gpus_per_task = std::min(size.gpus_per_task, room.gpus);
    tasks = std::min(tasks, room.gpus / size.gpus_per_task);
  }
  tasks = std::min(tasks, room.cpus);
  if (size.tasks_per_gpu > 0) tasks = std::max<uint64_t>(gpus, 1) * size.tasks_per_gpu;
  size.gpus = std::min(size.gpus, gpus);
  size.total_gpus = std::min(size.total_gpus, gpus * nodes);
  size.tasks_per_node = std::min(size.tasks_per_node, tasks);
  size.tasks = std::min(size.tasks, tasks * nodes);
  size.cpus = std::min(size.cpus, room.cpus);
  size.cpus_per_task = std::min(size.cpus_per_task, std::max<uint64_t>(room.cpus / tasks, 1));
  if (gpus > 0)
    size.cpus_per_gpu = std::min(size.cpus_per_gpu, std::max<uint64_t>(room.cpus / gpus, 1));
  // Memory that goes by CPUs or GPUs has shrunk with them, and may be enough now.
  const bool has_shrunk =
      size.memory == 0 && !size.all_memory && (room.cpus < need.cpus || room.gpus < need.gpus);
  if (need.memory > room.memory && !has_shrunk) {
    // `sbatch` takes memory in only one way, and a script's cannot be taken back.
    size.memory_per_cpu =
        size.memory_per_cpu > 0 ? std::max<uint64_t>(room.memory / RoundedCpus(need), 1) : 0;
    size.memory_per_gpu =
        size.memory_per_gpu > 0 ? std::max<uint64_t>(room.memory / need.gpus, 1) : 0;
    size.memory = size.memory_per_cpu + size.memory_per_gpu > 0 ? 0 : room.memory;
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
    for (int attempts = 0; !queue_.empty() && attempts < 2 * kMaxAttempts; ++attempts) {
      const auto [score, steps, position] = queue_.top();
      if (score < best_score) break;
      queue_.pop();
      // Near the bound, only what has been begun is finished.
      if (steps == 0 && (attempts >= kMaxAttempts || visits_ >= kMaxVisits)) {
        --attempts;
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
    const auto* broken = rejection.As<BrokenLimit>();
    if (rejection.longest_seconds >= 60) {
      Change shorter = change;
      const bool is_fixed = broken != nullptr && broken->limit.rule().pool == Pool::kJob;
      shorter.attempt.seconds =
          is_fixed ? *rejection.longest_seconds : Rounded(*rejection.longest_seconds);
      if (change.attempt.seconds > 0)
        shorter.kept_time *= Ratio(change.attempt.seconds, shorter.attempt.seconds);
      Add(shorter, steps);
    }
    if (broken != nullptr) {
      SuggestWithinLimit(change, verdict, *broken, steps);
    } else if (rejection.rule->subject <= Subject::kSize) {
      SuggestWithinRoom(change, verdict, steps);
    }
  }

  Shape ShapeOf(const Attempt& attempt) const {
    return {attempt.size, attempt.kind, attempt.submission->partition(),
            search_.context().inventory};
  }

  void AddShrunk(Change change, const Verdict& verdict, const NodeResources& room, uint64_t nodes,
                 int steps) {
    const Shape shape = ShapeOf(change.attempt);
    const NodeAllocation share = EvenAllocation(shape, verdict.nodes);
    const NodeResources need = shape.Asked(share);
    if (nodes == 0 || room.cpus == 0 || room.memory == 0 || (need.gpus > 0 && room.gpus == 0))
      return;
    const Size size = Shrunk(change.attempt.size, share, need, room, nodes, nodes == verdict.nodes);
    if (size == change.attempt.size) return;
    change.attempt.size = size;
    const Shape shrunk = ShapeOf(change.attempt);
    change.kept_size *=
        Kept(need, shrunk.Asked(EvenAllocation(shrunk, nodes))) * Ratio(verdict.nodes, nodes);
    Add(change, steps);
  }

  void SuggestWithinLimit(const Change& change, const Verdict& verdict, const BrokenLimit& broken,
                          int steps) {
    const Measure measure = broken.limit.rule().measure;
    const Resource::Kind resource = broken.limit.resource().kind;
    NodeResources room{UINT32_MAX, kNoEnd, UINT32_MAX};
    if (resource == Resource::Kind::kNodes &&
        (measure == Measure::kAmount || measure == Measure::kLeastAmount))
      return AddShrunk(change, verdict, room, broken.available, steps);
    if (measure != Measure::kAmount && measure != Measure::kAmountPerNode) return;
    if (measure == Measure::kAmount && verdict.nodes > 1)
      AddShrunk(change, verdict, room, broken.available / DivideUp(broken.needed, verdict.nodes),
                steps);
    const uint64_t each = broken.available / (measure == Measure::kAmount ? verdict.nodes : 1);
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
    std::vector<std::pair<NodeSet, MostFree>>& known = most_free_[{node_search, verdict.nodes}];
    auto same = std::ranges::find(known, nodes, &std::pair<NodeSet, MostFree>::first);
    if (same == known.end())
      same = known.emplace(same, nodes, FindMostFree(nodes, *node_search, verdict.nodes));
    AddShrunk(change, verdict, same->second.room, same->second.nodes, steps);
  }

  struct MostFree {
    uint64_t nodes;
    NodeResources room;  // That each has.
  };

  // Each further node may cost some of the size.
  MostFree FindMostFree(const NodeSet& nodes, const NodeSearch& node_search,
                        uint64_t wanted) const {
    const NodeResources need =
        node_search.shape().Asked(EvenAllocation(node_search.shape(), wanted));
    const FreeResourceFinder& finder = node_search.finder();
    const Inventory& inventory = search_.context().inventory;
    std::vector<std::pair<double, NodeResources>> ranked;
    nodes.ForEach([&](NodeId node) {
      NodeResources room = finder.Idle(node).value_or(NodeResources());
      room.cpus -= room.cpus % inventory.nodes[node].cpus_per_unit;
      if (const double kept = Kept(need, room); kept > 0 && room.memory > 0)
        ranked.emplace_back(-kept, room);
    });
    const size_t most = std::min<uint64_t>(wanted, ranked.size());
    std::partial_sort(ranked.begin(), ranked.begin() + static_cast<ptrdiff_t>(most), ranked.end());
    NodeResources least = most > 0 ? ranked[0].second : NodeResources();
    std::tuple<double, uint64_t, NodeResources> best{};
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
  std::map<std::pair<const NodeSearch*, uint64_t>, std::vector<std::pair<NodeSet, MostFree>>>
      most_free_;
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

std::optional<SmallerRequest> FindSmallerRequest(Search& search, const Request& request,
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
  if (attempt.seconds > 0) nearest.min_seconds = std::min(nearest.min_seconds, attempt.seconds);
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
  return SmallerRequest{std::move(nearest), &attempt.submission->partition()};
}

}  // namespace slurmlens::fit
