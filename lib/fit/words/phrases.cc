#include "fit/words/phrases.h"

namespace slurmlens::fit {

std::string ListInWords(std::vector<std::string> items) {
  const std::string last = std::move(items.back());
  items.pop_back();
  return items.empty() ? last : Join(items, ", ") + " and " + last;
}

std::string GpusInWords(uint64_t count, std::string_view model) {
  return Plural(count, model.empty() ? "GPU" : std::string(model) + " GPU");
}

std::string PlaceOf(const Rejection& rejection) {
  if (rejection.reservation != nullptr) return "reservation " + rejection.reservation->name;
  return rejection.charge.partition != nullptr
             ? "partition " + MarkPartition(rejection.charge.partition->name())
             : "any partition that this job may use";
}

std::vector<std::string> Shortfalls(const NodeResources& need, const NodeResources& most,
                                    const GpuKind* gpus) {
  std::vector<std::string> parts;
  if (most.gpus < need.gpus) parts.push_back(GpusInWords(most.gpus, gpus->model));
  if (most.cpus < need.cpus) parts.push_back(Plural(most.cpus, "CPU"));
  if (most.memory < need.memory) parts.push_back(FormatBytes(most.memory * kMiB) + " of memory");
  return parts;
}

std::string WithLongestTime(std::string text, const Rejection& rejection) {
  if (rejection.longest_seconds)
    text += fmt::format(" A job of at most {} would end in time.",
                        FormatSeconds(*rejection.longest_seconds));
  return text;
}

}  // namespace slurmlens::fit
