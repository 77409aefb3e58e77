#include "ledger/failure_search.h"

namespace slurmlens::ledger {
namespace {

// Of one node. When it has more, the older half is dropped.
constexpr size_t kMaxRunsKept = 2000;

// Whether it failed by itself, as far as Slurm says.
bool IsOwnFailure(const WeighedRun& run) { return run.blamed_nodes > 0 && !run.is_node_failure; }

void AddIfListed(uint32_t key, const WeighedRun& run,
                 absl::flat_hash_map<uint32_t, Tally>& tallies) {
  if (const auto tally = tallies.find(key); tally != tallies.end())
    tally->second.Add(IsOwnFailure(run));
}

}  // namespace

FailureSearch::FailureSearch(UnixTime since) : since_(since) {
  scan_.emplace(TimeRange{since, kStillWaiting}, /*with_nodes=*/true);
}

void FailureSearch::Keep(const WeighedRun& run, bool has_failed, Node& node) {
  std::vector<WeighedRun>& runs = node.suspect.runs;
  if (!has_failed && runs.empty()) return;
  node.most_evidence = MostEvidenceAfter(node.most_evidence, has_failed);
  if (node.most_evidence == 0) return runs.clear();
  if (runs.size() == kMaxRunsKept) runs.erase(runs.begin(), runs.begin() + kMaxRunsKept / 2);
  runs.push_back(run);
}

void FailureSearch::Count(const WeighedRun& run, Node& node) {
  AddIfListed(run.user, run, node.by_user);
  AddIfListed(run.batch, run, node.by_batch);
}

void FailureSearch::Read(const Scan::Part& part, const SelectGroup& selects) {
  const std::span<const store::LedgerEntry> entries = part.chunk.entries;
  std::span<const store::LedgerWord> words = part.chunk.words;
  for (size_t i = 0; i < entries.size();) {
    const store::LedgerEntry& entry = entries[i];
    float gpus = 0;
    do gpus += entries[i++].gpus;
    while (i < entries.size() && !entries[i].begins_run);
    const std::span<const store::LedgerWord> own = TakeRun(words), nodes = own.subspan(1);
    const UnixTime end = part.chunk.start + entry.end;
    const auto outcome = static_cast<RunOutcome>(entry.outcome);
    if (end < since_ || (!own[0].is_blamed && outcome != RunOutcome::kSucceeded)) continue;
    const std::optional<uint32_t> user = user_of_group_.Get(part, entry.group, [&] {
      const store::LedgerGroup& group = part.names.groups[entry.group];
      if (!selects(group)) return std::optional<uint32_t>();
      by_user_.resize(user_ids_.size() + 1);
      return std::optional(user_ids_.try_emplace(group.user, user_ids_.size()).first->second);
    });
    if (!user) continue;
    const WeighedRun run{.id = static_cast<uint32_t>(all_.runs),
                         .start = entry.start,
                         .end = end,
                         .user = *user,
                         .batch = own[0].value,
                         .blamed_nodes = static_cast<uint32_t>(std::ranges::count_if(
                             nodes, [](auto node) { return node.is_blamed; })),
                         .is_node_failure = outcome == RunOutcome::kNodeFailed,
                         .gpu_seconds = gpus * static_cast<float>(end - entry.start)};
    if (is_second_pass_) {
      by_user_[run.user].Add(IsOwnFailure(run));
      AddIfListed(run.batch, run, by_batch_);
      if (!own[0].is_blamed && by_batch_.contains(run.batch))
        last_good_starts_[run.batch] = std::max(last_good_starts_[run.batch], run.start);
    } else {
      all_.Add(IsOwnFailure(run));
      node_failures_ += run.is_node_failure ? 1 : 0;
    }
    for (const store::LedgerWord word : nodes) {
      if (own[0].is_blamed && !word.is_blamed) continue;
      Node& node =
          *node_of_id_.Get(part, word.value, [&] { return &nodes_[part.names.nodes[word.value]]; });
      is_second_pass_ ? Count(run, node) : Keep(run, word.is_blamed, node);
    }
  }
}

bool FailureSearch::ChooseSuspects() {
  for (auto& [name, node] : nodes_) {
    if (node.most_evidence < kLeastEvidence) node = {};
    for (const WeighedRun& run : node.suspect.runs)
      node.by_user[run.user] = node.by_batch[run.batch] = by_batch_[run.batch] = {};
  }
  return !by_batch_.empty();
}

bool FailureSearch::Step(store::Connection& connection, const SelectGroup& selects) {
  static const usage::Analysis kNoCluster;  // The models of GPUs do not matter.
  if (scan_->Step(connection, kNoCluster, [&](const Scan::Part& part) { Read(part, selects); }))
    return true;
  if (std::exchange(is_second_pass_, true) || !ChooseSuspects()) return false;
  scan_.emplace(TimeRange{since_, kStillWaiting}, /*with_nodes=*/true);
  user_of_group_ = {};
  node_of_id_ = {};
  return true;
}

std::vector<FailingNode> FailureSearch::Finish() {
  std::vector<Suspect> suspects;
  for (auto& [name, node] : nodes_) {
    if (node.suspect.runs.empty()) continue;
    for (WeighedRun& run : node.suspect.runs) {
      run.of_user = by_user_[run.user] - node.by_user[run.user];
      run.of_batch = by_batch_[run.batch] - node.by_batch[run.batch];
      run.last_good_start = last_good_starts_[run.batch];
    }
    suspects.push_back({name, std::move(node.suspect.runs)});
  }
  return Weigh(suspects, all_, node_failures_, nodes_.size());
}

}  // namespace slurmlens::ledger
