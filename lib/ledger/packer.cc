#include "ledger/packer.h"

#include "store/runs.h"
#include "usage/counting/job_gpus.h"

namespace slurmlens::ledger {
namespace {

constexpr size_t kRunsPackedAtOnce = 20000, kRunsLikeOneChunk = 10;
// Most late news of a run, such as why it was requeued, has come by then.
constexpr uint32_t kSecondsBeforePacking = 120;
// One user's jobs of one name that are submitted within this are taken for one batch.
constexpr uint32_t kBatchSeconds = 600;

// It is stored, so it must not differ between processes, as absl::Hash does. This is FNV-1a.
uint32_t BatchOf(const JobRun& run) {
  const bool is_task = run.id.kind == JobId::Kind::kArrayTask;
  uint32_t hash = 2166136261;
  for (const unsigned char byte :
       fmt::format("{} {} {}", run.user, is_task ? "" : run.name.view(),
                   is_task ? run.id.number : run.first_submit_time() / kBatchSeconds))
    hash = (hash ^ byte) * 16777619;
  return hash >> 2;
}

// Running out of time or memory is the job's own doing.
bool MayBeNodesFault(const JobRun& run) {
  return OutcomeOf(run) == RunOutcome::kNodeFailed ||
         (run.state == "FAILED" && run.cause != Cause::kOutOfMemory);
}

}  // namespace

uint32_t Packer::IdOfGroup(const JobRun& run, std::string_view gpu_model) {
  const std::string_view partition = run.partitions.empty() ? "" : run.partitions[0];
  const int64_t uid = run.uid ? int64_t{*run.uid} : -1;
  key_.assign(reinterpret_cast<const char*>(&uid), sizeof(uid));
  key_ += static_cast<char>(2 * int{run.from_accounting} + int{run.is_public});
  // UTF-8 never has this byte.
  for (const std::string_view part : {run.user.view(), run.account.view(), partition, gpu_model})
    key_.append(part).push_back('\xff');
  const auto [group, is_new] = groups_.try_emplace(key_, names_.groups.size());
  if (is_new) {
    names_.groups.push_back({std::string(run.user), uid, std::string(run.account),
                             std::string(partition), std::string(gpu_model), run.from_accounting,
                             run.is_public});
  }
  return group->second;
}

void Packer::AddWords(const JobRun& run, store::LedgerChunk& chunk) {
  const bool is_blamed = MayBeNodesFault(run);
  const std::string_view failed_node = run.extras->failed_node;
  chunk.words.push_back({run.has_outcome() ? BatchOf(run) : 0, is_blamed, false});
  for (const std::string_view name : run.nodes) {
    const auto [node, is_new] = nodes_.try_emplace(key_.assign(name), names_.nodes.size());
    if (is_new) names_.nodes.push_back(key_);
    chunk.words.push_back(
        {node->second, is_blamed && (failed_node.empty() || name == failed_node), false});
  }
  chunk.words.back().is_last = true;
}

void Packer::Add(const JobRun& run, UnixTime end, const usage::Analysis& data,
                 store::LedgerChunk& chunk) {
  const UnixTime start = std::min(*run.start_time, end);
  const uint32_t seconds = std::min(RunSeconds(run, end).value_or(end - start), end - start);
  // Neither a suspension nor a resize has its time, so each is spread over the run.
  const double resized =
      static_cast<double>(run.extras->released_gpu_seconds) / std::max(run.gpus, 1U);
  const double share = end > start ? (seconds + resized) / (end - start) : 1;
  const UnixTime submitted = run.submit_time.value_or(start);
  store::LedgerEntry entry{.outcome = static_cast<uint32_t>(OutcomeOf(run)),
                           .begins_run = true,
                           .follows_requeue = run.number > 0,
                           .start = start,
                           .wait_seconds = WaitSeconds(run).value_or(store::kNoWait),
                           .end = static_cast<uint16_t>(end - chunk.start),
                           .delay_seconds = static_cast<uint16_t>(std::clamp<int64_t>(
                               int64_t{run.eligible_time.value_or(0)} - submitted, 0, UINT16_MAX))};
  const auto by_class = run.sampled.ByClass(run.gpus, seconds);
  for (const TypedGpus& model : usage::GpusByModel(run, data.cluster.get(), data.rules)) {
    entry.group = IdOfGroup(run, model.type);
    entry.begins_model = true;
    for (uint32_t use = 0; use < by_class.size(); ++use) {
      if (by_class[use] == 0) continue;
      entry.use = use;
      entry.gpus = static_cast<float>(share * by_class[use] * model.count / run.gpus);
      chunk.entries.push_back(entry);
      entry.begins_run = entry.begins_model = false;
    }
  }
  if (run.gpus == 0) {
    entry.group = IdOfGroup(run, "");
    chunk.entries.push_back(entry);
  }
  AddWords(run, chunk);
}

void UpdateLedger(store::Connection& connection, const Coverage& coverage,
                  const usage::Analysis& data) {
  const UnixTime until = coverage.now - std::min(coverage.now, kSecondsBeforePacking);
  for (size_t packed = 0; packed < kRunsPackedAtOnce;) {
    const std::optional<UnixTime> start = store::LastUnpackedChunk(connection, until);
    if (!start) return;
    Packer packer;
    store::LedgerChunk chunk{*start};
    const auto add = [&](const JobRun& run) { packer.Add(run, run.time, data, chunk); };
    for (UnixTime from = *start; from < *start + store::kChunkSeconds;)
      from = store::VisitStartedRuns(connection, {from, *start + store::kChunkSeconds}, add);
    packed += chunk.entries.size() + kRunsLikeOneChunk;
    store::SaveChunk(connection, std::move(chunk), packer.names());
  }
}

}  // namespace slurmlens::ledger
