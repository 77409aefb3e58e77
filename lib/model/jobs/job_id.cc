#include "model/jobs/job_id.h"

#include "base/text.h"
#include "base/utf8.h"

namespace slurmlens {
namespace {

// Larger values are Slurm's markers, such as NO_VAL, and its commands reject them.
constexpr uint32_t kLargestId = 0xffffffef;

}  // namespace

absl::StatusOr<JobId> ParseJobId(std::string_view text) {
  const size_t mark = text.find_first_of("_+ ");
  const auto number = ParseNumber<uint32_t>(text.substr(0, mark));
  const auto index = mark == text.npos ? 0U : ParseNumber<uint32_t>(text.substr(mark + 1));
  if (!number || *number == 0 || *number > kLargestId || !index || *index > kLargestId)
    return Invalid("{} is not a job id; ids look like 7, 14_5 or 17+1", Quoted(text));
  if (mark == text.npos) return JobId{*number};
  return JobId{*number, text[mark] == '_' ? JobId::Kind::kArrayTask : JobId::Kind::kComponent,
               *index};
}

absl::StatusOr<StepId> ParseStepId(std::string_view text) {
  const auto [job_text, step] = Cut(text, '.');
  if (step.empty()) return Invalid("{} is not a step id", Quoted(text));
  ASSIGN_OR_RETURN(const JobId job, ParseJobId(job_text));
  return StepId{job, step};
}

}  // namespace slurmlens
