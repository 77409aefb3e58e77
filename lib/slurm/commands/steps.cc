#include "slurm/commands/steps.h"

#include "base/hostlist.h"
#include "model/jobs/job_id.h"
#include "slurm/text/table.h"
#include "slurm/values/scalars.h"

namespace slurmlens::slurm {
namespace {

constexpr std::string_view kStepFields[] = {"StepID", "StepName", "StepState", "Nodes",
                                            "StartTime"};

}  // namespace

Fields StepFields() { return kStepFields; }

std::string StepsFormat(std::string_view separator) { return TableFormat(kStepFields, separator); }

absl::StatusOr<Step> ReadStep(std::string_view id, std::string_view name, std::string_view state,
                              std::string_view nodes, std::string_view start_time) {
  ASSIGN_OR_RETURN(const StepId step_id, ParseStepId(id));
  Step step{.job = step_id.job,
            .number = std::string(step_id.step),
            .name = std::string(name),
            .state = std::string(StateWord(state)),
            .start_time = ParseTime(start_time)};
  ASSIGN_OR_RETURN(step.nodes, ExpandHostlist(ValueOrEmpty(nodes)));
  return step;
}

absl::StatusOr<std::vector<Step>> ParseSteps(std::string_view output) {
  std::vector<Step> steps;
  TableReader table(std::size(kStepFields), [&](Fields row) {
    absl::StatusOr<Step> step = ReadStep(row[0], row[1], row[2], row[3], row[4]);
    if (step.ok()) steps.push_back(std::move(step.value()));
    return step.status();
  });
  table.Feed(output);
  RETURN_IF_ERROR(table.Finish().status());
  return steps;
}

}  // namespace slurmlens::slurm
