#include "api/requests/job_selection.h"

namespace slurmlens::api {

// Reads only the smallest index that the filter names.
std::vector<const Job*> SelectJobs(const Context& context, const usage::Queue& queue,
                                   const JobFilter& filter) {
  std::optional<usage::JobGroup> smallest;
  const auto narrow = [&](const usage::JobGroups& groups, const JobFilter::Words& keys) {
    if (keys.size() == 1 && (!smallest || groups[*keys.begin()].size() < smallest->size()))
      smallest = groups[*keys.begin()];
  };
  if (filter.only_user() != nullptr) narrow(queue.by_user, filter.users);
  narrow(queue.by_partition, filter.partitions);
  narrow(queue.by_node, filter.nodes);
  std::vector<const Job*> jobs;
  const auto consider = [&](const Job& job) {
    if (context.Sees(job) && filter.Matches(job)) jobs.push_back(&job);
  };
  if (!filter.ids.empty()) {
    for (const uint32_t number : filter.ids.numbers()) {
      for (const Job& job : queue.index.Find({number})) consider(job);
    }
  } else if (smallest) {
    for (const Job* job : *smallest) consider(*job);
  } else {
    for (const Job& job : queue.index.table().jobs) consider(job);
  }
  return jobs;
}

}  // namespace slurmlens::api
