#include "api/messages/runs.h"

#include "api/messages/freshness.h"
#include "api/messages/jobs.h"
#include "jobs/remembered_job.h"
#include "usage/descriptions/job_end.h"

namespace slurmlens::api {
namespace {

constexpr size_t kMaxRuns = 1000;
constexpr size_t kMaxNodesOfRuns = 50000;

void PrependToExplanation(std::string sentence, v1::Job& out) {
  if (out.has_explanation()) sentence += ' ';
  const auto code_points =
      std::ranges::count_if(sentence, [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
  for (v1::Mention& mention : *out.mutable_mentions())
    mention.set_start(mention.start() + code_points);
  out.mutable_explanation()->insert(0, sentence);
}

}  // namespace

void Fill(const Context& context, const JobRun& run, v1::Run& out) {
  CompactArena arena;
  const Job job = WithoutPrivateParts(context, run, arena);
  out.set_job_id(ToString(job.id));
  out.set_number(run.number);
  out.mutable_name()->assign(job.name);
  out.mutable_user()->assign(job.user);
  if (job.uid) out.set_uid(*job.uid);
  if (!job.account.empty()) out.mutable_account()->assign(job.account);
  if (!job.qos.empty()) out.mutable_qos()->assign(job.qos);
  if (!job.partitions.empty()) out.mutable_partition()->assign(job.partitions[0]);
  out.mutable_state()->assign(job.state);
  out.set_requeued(run.stage == RunStage::kRequeued);
  if (job.submit_time) out.mutable_submit_time()->set_seconds(*job.submit_time);
  if (job.start_time) out.mutable_start_time()->set_seconds(*job.start_time);
  if (job.end_time) out.mutable_end_time()->set_seconds(*job.end_time);
  if (const auto seconds = RunSeconds(job, context.history().now);
      seconds && run.stage != RunStage::kLost)
    out.set_run_seconds(*seconds);
  for (const std::string_view node : job.nodes) out.add_nodes()->assign(node);
  if (KnowsGpus(context, job)) out.set_gpus(job.gpus);
  if (!job.extras->failed_node.empty()) out.mutable_failed_node()->assign(job.extras->failed_node);
  if (job.exit_code) out.set_exit_code(*job.exit_code);
  if (job.exit_code_uncertain) out.set_exit_code_uncertain(true);
  if (std::string cause = usage::EndCause(job); !cause.empty()) out.set_end_cause(std::move(cause));
}

void AddRuns(const Context& context, const jobs::Resolved& resolved, v1::Snapshot& snapshot,
             v1::Job& out) {
  const JobId& id = resolved.description.job.id;
  const Job& job = resolved.records[0];
  if (!resolved.description.members.empty() ||
      (IsRemainder(job) && id.kind != JobId::Kind::kArrayTask))
    return;
  CompactArena arena;
  const jobs::RunsOfJob found = jobs::FindRuns(context, id, job, arena);
  if (!found.is_whole)
    AddWarning("runs_unknown", "not all of its earlier runs and their outcomes are known",
               snapshot);
  if (found.first_submit_time && found.first_submit_time < out.submit_time().seconds())
    out.mutable_submit_time()->set_seconds(*found.first_submit_time);
  if (found.runs.empty()) return;

  const JobRun& last = found.runs.back();
  const size_t most =
      std::clamp<size_t>(kMaxNodesOfRuns / std::max<size_t>(last.nodes.size(), 1), 1, kMaxRuns);
  if (found.runs.size() > most)
    AddWarning("reply_cut", fmt::format("only the last {} runs are listed", most), snapshot);
  for (const JobRun& run : std::span(found.runs).last(std::min(most, found.runs.size())))
    Fill(context, run, *out.add_runs());

  if (last.stage == RunStage::kEnded && !last.extras->failed_node.empty()) {
    out.set_explanation(usage::ExplainEnd(last));
    out.set_end_cause(usage::EndCause(last));
  }
  const auto requeued = std::ranges::find(found.runs.rbegin(), found.runs.rend(),
                                          RunStage::kRequeued, &JobRun::stage);
  if (requeued != found.runs.rend() && !IsFinal(job.phase))
    PrependToExplanation(fmt::format("It {}.", usage::DescribeRequeue(*requeued)), out);
}

}  // namespace slurmlens::api
