#include "display/job_table.h"

#include "base/text.h"
#include "base/units.h"
#include "squeue/fields.h"

namespace slurmlens::cli {

namespace {

bool HasRoomForStates(const Style& style) { return style.width >= 100; }

}  // namespace

Table EmptyJobTable(const Style& style) {
  return Table({Fixed("JOBID"), Elastic("PARTITION"), Elastic("USER"), Elastic("NAME"),
                Fixed(HasRoomForStates(style) ? "STATE" : "ST"), Elastic("GPUS"), Number("TIME"),
                Note("NODES(REASON)")});
}

std::vector<Text> JobRow(const v1::Job& job, const Style& style) {
  const std::string gpus = GpusOf(job);
  return {
      ShortIdOf(job),
      Join(job.partitions(), ","),
      job.user(),
      job.name(),
      {HasRoomForStates(style) ? job.state() : CodeOfState(job.state()), ColorOfPhase(job.phase())},
      {gpus, gpus == "0" ? Color::kDim : Color::kPlain},
      job.has_run_seconds() ? FormatSeconds(job.run_seconds()) : Text("-", Color::kDim),
      job.phase() == "PENDING" ? "(" + (job.has_reason() ? job.reason() : "None") + ")"
                               : Hostlist(job.nodes())};
}

Lines JobTable(const google::protobuf::RepeatedPtrField<v1::Job>& jobs, const Style& style) {
  Table table = EmptyJobTable(style);
  for (const v1::Job& job : jobs) table.Add(JobRow(job, style));
  return table.Draw(style);
}

Color ColorOfPhase(std::string_view phase) {
  if (phase == "RUNNING") return Color::kGreen;
  if (IsFailure(phase)) return Color::kRed;
  return phase == "SUCCEEDED" ? Color::kPlain : Color::kYellow;
}

}  // namespace slurmlens::cli
