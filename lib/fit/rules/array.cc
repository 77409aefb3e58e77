// The controller takes arrays only up to a size, and only so many jobs in all.

#include "fit/rules/rule_list.h"

namespace slurmlens::fit {
namespace {

struct ArrayTooLarge {
  std::string_view sentence;  // With a place for the number.
  uint64_t most;
};

Rejections CheckArray(const Facts& facts) {
  const SchedulingConfig& site = facts.context.policy.scheduling();
  const Request& request = facts.request;
  if (facts.context.job != nullptr) return {};
  if (request.last_array_index >= site.max_array_size)
    return facts.Never(
        kArrayRule,
        ArrayTooLarge{"An array's indices must be below {} (MaxArraySize).", site.max_array_size});
  if (request.array_tasks > site.max_array_tasks)
    return facts.Never(kArrayRule, ArrayTooLarge{"An array may have {} tasks (max_array_tasks).",
                                                 site.max_array_tasks});
  if (facts.context.inventory.job_records + request.array_tasks <= site.max_job_count) return {};
  const ArrayTooLarge full{"The controller keeps at most {} jobs and tasks (MaxJobCount).",
                           site.max_job_count};
  return request.array_tasks > site.max_job_count ? facts.Never(kArrayRule, full)
                                                  : facts.NotNow(kArrayRule, full, kNoEnd);
}

std::string DescribeArray(const Rejection& rejection, const Listener&) {
  const auto& [sentence, most] = *rejection.As<ArrayTooLarge>();
  return fmt::format(fmt::runtime(sentence), most);
}

}  // namespace

const Rule kArrayRule{.name = "Array",
                      .subject = Subject::kPlace,
                      .before_search = CheckArray,
                      .describe = DescribeArray};

}  // namespace slurmlens::fit
