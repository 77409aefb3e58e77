#pragma once

// Lists of an array's tasks, as `sbatch --array` takes them and `squeue` prints them.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace slurmlens {

// The array tasks first, first + step, ... up to last.
struct TaskRange {
  bool Has(uint32_t task) const {
    return task >= first && task <= last && (task - first) % step == 0;
  }

  uint32_t first = 0;
  uint32_t last = 0;
  uint32_t step = 1;
};

struct TaskList {
  std::vector<TaskRange> ranges;
  uint32_t count = 0;
  uint32_t limit = 0;  // How many may run at once, or 0.
  bool cut = false;    // The list ends in "...", so `count` is a lower bound.
};

// Counts an array's tasks, such as "1-100:3,200%4", without expanding them.
absl::StatusOr<TaskList> ParseTaskList(std::string_view text);

// In ascending order, with neighbours joined: "1-3,7,10-20:5". No task may be in two ranges.
std::string FormatTasks(std::vector<TaskRange> ranges);

std::vector<uint32_t> ExpandTasks(std::span<const TaskRange> ranges);

bool HasTask(std::span<const TaskRange> ranges, uint32_t task);
uint64_t CountTasksBelow(std::span<const TaskRange> ranges, uint32_t task);
// Whether any task is in both.
bool Overlap(const TaskRange& a, const TaskRange& b);

// "14" and "2-9%2" for "14_[2-9%2]". Any other id is returned whole, with no list.
std::pair<std::string_view, std::optional<std::string_view>> CutTaskList(std::string_view id);

}  // namespace slurmlens
