// Only select/cons_tres takes GPUs in other ways than for each node.

#include "fit/rules/rule_list.h"

namespace slurmlens::fit {
namespace {

struct RefusedOption {
  std::string_view name;
};

Rejections CheckOptions(const Facts& facts) {
  if (facts.context.policy.scheduling().has_gpu_options) return {};
  const Size& size = facts.attempt.size;
  const std::pair<uint64_t, std::string_view> options[] = {{size.total_gpus, "--gpus"},
                                                           {size.gpus_per_task, "--gpus-per-task"},
                                                           {size.tasks_per_gpu, "--ntasks-per-gpu"},
                                                           {size.cpus_per_gpu, "--cpus-per-gpu"},
                                                           {size.memory_per_gpu, "--mem-per-gpu"}};
  for (const auto& [value, name] : options) {
    if (value > 0) return facts.Never(kOptionRule, RefusedOption{name});
  }
  return {};
}

std::string DescribeOption(const Rejection& rejection, const Listener&) {
  return fmt::format("This cluster refuses {}. Ask for GPUs on each node, with --gres.",
                     rejection.As<RefusedOption>()->name);
}

}  // namespace

const Rule kOptionRule{.name = "Option",
                       .subject = Subject::kPlace,
                       .before_search = CheckOptions,
                       .describe = DescribeOption};

}  // namespace slurmlens::fit
