#include "jobs/job_use.h"

#include "call/history_reads.h"

namespace slurmlens::jobs {

JobUses::JobUses(const Context& context, const Resolved& resolved) : context_(context) {
  const std::span<const Job> records = resolved.records;
  if (std::ranges::none_of(records,
                           [](const Job& job) { return IsFinal(job.phase) && job.start_time; }))
    return;
  CompactArena arena;
  store::Runs runs;
  ReadHistory(context, [&](store::Connection& connection) {
    runs = records.size() == 1 ? store::RunsWithRawId(connection, records[0].raw_id, arena)
                               : store::RunsOfMembers(connection, records[0].id.number, arena);
  }).IgnoreError();
  for (JobRun& run : runs) {
    if (!HaveOneOwner(run, records[0])) continue;
    if (run.gathered) gathered_[{run.raw_id, run.time}] = *run.gathered;
    if (!run.sampled.gpus.empty()) sampled_[{run.raw_id, run.time}] = std::move(run.sampled);
  }
  if (resolved.are_steps_cut) return;
  absl::flat_hash_map<RunId, std::vector<const Step*>> steps;
  for (const Step* step : resolved.steps) steps[{step->raw_id, step->run_end}].push_back(step);
  for (const auto& [run, of_run] : steps) {
    if (const std::optional<GatheredUse> use = SumSteps(of_run)) gathered_.try_emplace(run, *use);
  }
}

std::optional<GatheredUse> JobUses::GatheredOf(const Job& job) const {
  const auto found = gathered_.find({job.raw_id, job.end_time.value_or(0)});
  if (!job.end_time || found == gathered_.end() || !context_.CheckAccounted(job).ok())
    return std::nullopt;
  return found->second;
}

const SampledUse* JobUses::SampledOf(const Job& job) const {
  const auto found = sampled_.find({job.raw_id, job.end_time.value_or(0)});
  return found != sampled_.end() ? &found->second : context_.history().SamplesOf(job);
}

}  // namespace slurmlens::jobs
