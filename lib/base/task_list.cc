#include "base/task_list.h"

#include "base/text.h"
#include "base/utf8.h"

namespace slurmlens {
namespace {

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

absl::StatusOr<TaskList> ParseTaskList(std::string_view text) {
  TaskList list{.limit = ParseNumber<uint32_t>(Cut(text, '%').second).value_or(0)};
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
  if (count > UINT32_MAX || (count == 0 && !list.cut))
    return Invalid("bad array tasks {}", Quoted(text));
  list.count = static_cast<uint32_t>(std::max<uint64_t>(count, 1));
  return list;
}

std::string FormatTasks(std::vector<TaskRange> ranges) {
  std::ranges::sort(ranges, {}, &TaskRange::first);
  std::vector<std::string> items;
  for (auto next = ranges.begin(); next != ranges.end();) {
    TaskRange range = *next++;
    while (next != ranges.end() && range.step == 1 && next->step == 1 &&
           next->first == range.last + 1)
      range.last = (next++)->last;
    std::string& item = items.emplace_back(std::to_string(range.first));
    if (range.last > range.first) item += fmt::format("-{}", range.last);
    if (range.last > range.first && range.step > 1) item += fmt::format(":{}", range.step);
  }
  return Join(items, ",");
}

std::vector<uint32_t> ExpandTasks(std::span<const TaskRange> ranges) {
  std::vector<uint32_t> tasks;
  for (const TaskRange& range : ranges) {
    for (uint64_t task = range.first; task <= range.last; task += range.step) tasks.push_back(task);
  }
  return tasks;
}

bool HasTask(std::span<const TaskRange> ranges, uint32_t task) {
  return std::ranges::any_of(ranges, [task](const TaskRange& range) { return range.Has(task); });
}

uint64_t CountTasksBelow(std::span<const TaskRange> ranges, uint32_t task) {
  uint64_t count = 0;
  for (const TaskRange& range : ranges) {
    if (range.first < task)
      count += (std::min(range.last, task - 1) - range.first) / range.step + 1;
  }
  return count;
}

bool Overlap(const TaskRange& a, const TaskRange& b) {
  const auto [dense, sparse] = a.step <= b.step ? std::pair(a, b) : std::pair(b, a);
  const uint64_t skipped = std::max(dense.first, sparse.first) - sparse.first;
  uint64_t task = sparse.first + (skipped + sparse.step - 1) / sparse.step * sparse.step;
  // After so many steps the remainders repeat.
  for (uint32_t i = 0; i < dense.step && task <= std::min(a.last, b.last); ++i) {
    if (dense.Has(task)) return true;
    task += sparse.step;
  }
  return false;
}

std::pair<std::string_view, std::optional<std::string_view>> CutTaskList(std::string_view id) {
  const auto [array, tasks] = Cut(id, '_');
  if (!tasks.starts_with('[') || !tasks.ends_with(']')) return {id, std::nullopt};
  return {array, tasks.substr(1, tasks.size() - 2)};
}

}  // namespace slurmlens
