#include "display/job_table.h"

#include "base/text.h"
#include "base/units.h"
#include "squeue/fields.h"

namespace slurmlens::cli {

Lines JobTable(const google::protobuf::RepeatedPtrField<v1::Job>& jobs, const Style& style) {
  const bool narrow = style.width < 100;
  Table table({Fixed("JOBID"), Elastic("PARTITION"), Elastic("USER"), Elastic("NAME"),
               Fixed(narrow ? "ST" : "STATE"), Elastic("GPUS"), Number("TIME"),
               Note("NODES(REASON)")});
  for (const v1::Job& job : jobs) {
    table.Add({ShortIdOf(job),
               Join(job.partitions(), ","),
               job.user(),
               job.name(),
               {narrow ? CodeOfState(job.state()) : job.state(), ColorOfPhase(job.phase())},
               {GpusOf(job), GpusOf(job) == "0" ? Color::kDim : Color::kPlain},
               job.has_run_seconds() ? FormatSeconds(job.run_seconds()) : Text("-", Color::kDim),
               job.phase() == "PENDING" ? "(" + (job.has_reason() ? job.reason() : "None") + ")"
                                        : Hostlist(job.nodes())});
  }
  return table.Draw(style);
}

Color ColorOfPhase(std::string_view phase) {
  if (phase == "RUNNING") return Color::kGreen;
  if (IsFailure(phase)) return Color::kRed;
  return phase == "SUCCEEDED" ? Color::kPlain : Color::kYellow;
}

}  // namespace slurmlens::cli
