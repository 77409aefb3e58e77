#include "slurm/job_id.h"

#include "base/text.h"
#include "base/utf8.h"

namespace slurmlens::slurm {
namespace {

// Larger values are Slurm's markers, such as NO_VAL, and its commands reject them.
constexpr uint32_t kLargestId = 0xffffffef;

std::optional<TaskRange> ParseTaskRange(std::string_view text) {
  const auto [bounds, step_text] = Cut(text, ':');
  const auto [first_text, last_text] = Cut(bounds, '-');
  const auto first = ParseNumber<uint32_t>(first_text);
  const auto last = first_text.size() == bounds.size() ? first : ParseNumber<uint32_t>(last_text);
  const auto step = bounds.size() == text.size() ? 1U : ParseNumber<uint32_t>(step_text);
  if (!first || !last || !step || *last < *first || *step == 0) return std::nullopt;
  return TaskRange{*first, *last, *step};
}

}  // namespace

absl::StatusOr<JobId> ParseJobId(std::string_view text) {
  const size_t mark = text.find_first_of("_+ ");
  const auto number = ParseNumber<uint32_t>(text.substr(0, mark));
  const auto index = mark == text.npos ? 0U : ParseNumber<uint32_t>(text.substr(mark + 1));
  if (!number || *number == 0 || *number > kLargestId || !index || *index > kLargestId) {
    return Invalid("{} is not a job id; ids look like 7, 14_5 or 17+1", Quoted(text));
  }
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

absl::StatusOr<TaskList> ParseTaskList(std::string_view text) {
  TaskList list;
  std::string_view ranges = Cut(text, '%').first;
  if (ranges.ends_with("...")) {
    // The dots overwrite the list's end, so the last item may be only the start of a number.
    list.cut = true;
    const size_t comma = ranges.rfind(',');
    ranges = ranges.substr(0, comma == ranges.npos ? 0 : comma);
  }
  uint64_t count = 0;
  for (const std::string_view item : Split(ranges, ",")) {
    const std::optional<TaskRange> range = ParseTaskRange(item);
    if (!range) return Invalid("bad array tasks {}", Quoted(text));
    count += uint64_t{range->last - range->first} / range->step + 1;
    list.ranges.push_back(*range);
  }
  if (count > UINT32_MAX || (count == 0 && !list.cut)) {
    return Invalid("bad array tasks {}", Quoted(text));
  }
  list.count = static_cast<uint32_t>(std::max<uint64_t>(count, 1));
  return list;
}

}  // namespace slurmlens::slurm
