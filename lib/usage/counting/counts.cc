#include "usage/counting/counts.h"

#include <algorithm>
#include <utility>

namespace slurmlens::usage {

Counts& Counts::operator+=(const Counts& other) {
  for (size_t i = 0; i < by_state.size(); ++i) by_state[i] += other.by_state[i];
  return *this;
}

Counts Counts::Closed() const {
  Counts closed;
  closed[State::kAllocated] = (*this)[State::kAllocated];
  closed[State::kUnavailable] = total() - closed[State::kAllocated];
  return closed;
}

Counts Counts::Stranded() const {
  Counts stranded = *this;
  for (const State state : {State::kIdle, State::kPlanned})
    stranded[State::kStranded] += std::exchange(stranded[state], 0);
  return stranded;
}

void Resources::AddGpus(std::string_view model, const Counts& counts) {
  auto entry = std::ranges::lower_bound(models, model, std::less<>(), &ModelCounts::model);
  if (entry == models.end() || entry->model != model)
    entry = models.insert(entry, {.model = std::string(model)});
  entry->gpus += counts;
  gpus += counts;
}

void Resources::Add(const Resources& other, bool closed, bool stranded) {
  const auto seen = [closed](const Counts& counts) { return closed ? counts.Closed() : counts; };
  cpus += seen(other.cpus);
  memory_bytes += seen(other.memory_bytes);
  for (const ModelCounts& entry : other.models)
    AddGpus(entry.model, seen(stranded ? entry.gpus.Stranded() : entry.gpus));
}

}  // namespace slurmlens::usage
