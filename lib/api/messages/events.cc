#include "api/messages/events.h"

#include "api/messages/jobs.h"
#include "api/messages/runs.h"
#include "base/utf8.h"
#include "store/database.h"
#include "usage/descriptions/job_end.h"

namespace slurmlens::api {
namespace {

using enum EventKind;

struct StateWords {
  CompactArena arena;
  const CompactText pending = arena.Copy(std::string_view("PENDING"));
  const CompactText running = arena.Copy(std::string_view("RUNNING"));
};

void UndoEnd(JobRun& run, RunStage stage) {
  static const auto* const kWords = new StateWords;
  const bool waits = stage == RunStage::kWaiting;
  run.stage = stage;
  run.state = waits ? kWords->pending : kWords->running;
  run.phase = waits ? Phase::kPending : Phase::kRunning;
  run.reason = {};
  run.cause = Cause::kNone;
  run.end_time.reset();
  run.exit_code = run.signal = std::nullopt;
  run.exit_code_uncertain = false;
  if (!waits) return;
  run.start_time.reset();
  run.nodes = {};
}

std::string Where(const Job& job) {
  return job.nodes.size() == 1 ? Printable(job.nodes[0]) : Plural(job.nodes.size(), "node");
}

std::string DescribeEnd(const Job& job) {
  if (job.phase == Phase::kSucceeded) return "completed";
  std::string cause = usage::EndCause(job);
  if (job.phase == Phase::kCancelled)
    return cause.empty() ? "was cancelled" : "was cancelled " + cause;
  if (cause.ends_with('.')) cause.pop_back();
  if (job.state == "PREEMPTED") return "was preempted";
  return fmt::format("ended as {}{}{}", job.state, cause.empty() ? "" : ": ", cause);
}

// What follows the job's name.
std::string WhatJobDid(const Event& event, const Job& job) {
  switch (event.kind) {
    case kJobSubmitted:
      return IsRemainder(job) ? "was submitted with " + Plural(job.tasks, "task") : "was submitted";
    case kJobStarted:
      return "started on " + Where(job);
    case kJobRequeued:
      return usage::DescribeRequeue(*event.run);
    case kJobRequeuedUnseen:
      return "was requeued";
    case kJobEnded:
      return DescribeEnd(job);
    case kJobNearLimit:
      return "nears its time limit, with " + event.detail + " left";
    case kJobNeverStarts:
      return "will never start as it is: " + event.detail;
    case kJobGpusUnused:
      return "has not used " + event.detail;
    default:
      return "left the queue unseen, and its end is not known";
  }
}

std::string WhatNodeDid(const Event& event) {
  return fmt::format("Node {} {}{}{}.", event.node,
                     event.kind == kNodeDown      ? "is down"
                     : event.kind == kNodeDrained ? "takes no new jobs"
                                                  : "is back in service",
                     event.detail.empty() ? "" : ": ", event.detail);
}

}  // namespace

JobRun JobAtEvent(const Event& event) {
  JobRun job = *event.run;
  job.observed = event.time;
  if (event.kind == kJobEnded || event.kind == kGap) return job;
  const bool runs =
      event.kind == kJobStarted || event.kind == kJobNearLimit || event.kind == kJobGpusUnused;
  UndoEnd(job, runs ? RunStage::kRunning : RunStage::kWaiting);
  job.restart_count = job.number + (event.kind == kJobRequeued ? 1 : 0);
  if (event.kind == kJobRequeued) job.eligible_time.reset();
  return job;
}

EventFields::EventFields(const wire::FieldMask& mask)
    : has_cursor_(mask.Has(v1::Event::kCursorFieldNumber)),
      has_run_(mask.Has(v1::Event::kRunFieldNumber)) {
  if (mask.Has(v1::Event::kJobFieldNumber)) of_job_.emplace(mask.Of(v1::Event::kJobFieldNumber));
}

void EventFields::Fill(const Context& context, const Event& event, v1::Event& out) const {
  if (has_cursor_) out.set_cursor(context.history().database->cursors().Of(event.position));
  out.mutable_time()->set_seconds(event.time);
  out.mutable_kind()->assign(NameOf(event.kind));
  if (!event.node.empty()) {
    out.mutable_node()->set_name(event.node);
    if (!event.detail.empty()) out.mutable_node()->set_reason(event.detail);
    return out.set_message(Printable(WhatNodeDid(event)));
  }
  if (!event.run) return out.set_message(event.detail);

  CompactArena arena;
  JobRun job = JobAtEvent(event);
  if (!IsFinal(job.phase)) {
    JobExtras& extras = arena.Edit(job.extras);
    extras.cancelled_by = extras.run_seconds = {};
    extras.failed_node = {};
    if (job.nodes.empty()) arena.Edit(job.script).batch_node = 0;
  }
  if (of_job_) {
    of_job_->FillRecord(context, job, std::chrono::system_clock::from_time_t(job.observed),
                        *out.mutable_job());
  }
  if (event.kind == kJobNeverStarts) out.mutable_job()->set_reason(event.detail);
  if (const JobRun& run = event.kind == kJobRequeued ? *event.run : job;
      has_run_ && run.has_started())
    api::Fill(context, run, *out.mutable_run());
  out.set_message(
      Printable(fmt::format("Job {} ({}) {}.", ToString(job.id), job.name,
                            WhatJobDid(event, WithoutPrivateParts(context, job, arena)))));
}

}  // namespace slurmlens::api
