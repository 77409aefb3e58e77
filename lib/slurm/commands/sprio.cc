#include "slurm/commands/sprio.h"

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/text/bar_table.h"

namespace slurmlens::slurm {
namespace {

constexpr size_t kFirstFactorColumn = 3;
constexpr int64_t kMaxPoints = int64_t{1} << 40;

// A number, or for TRES a list to sum: "cpu=3,gres/gpu=25".
absl::StatusOr<int64_t> ReadPoints(std::string_view cell) {
  int64_t sum = 0;
  for (const std::string_view item : Split(Trim(cell), ",")) {
    const auto points = ParseNumber<int64_t>(item.substr(item.rfind('=') + 1));
    if (!points || *points > kMaxPoints || *points < -kMaxPoints)
      return Invalid("bad priority {}", Quoted(cell));
    sum = std::clamp(sum + *points, -kMaxPoints, kMaxPoints);
  }
  return sum;
}

absl::StatusOr<JobPriority> ReadJobPriority(Fields cells) {
  const auto id = ParseNumber<uint32_t>(Trim(cells[0]));
  JobPriority row{id.value_or(0), std::string(Trim(cells[1]))};
  if (!id || cells.size() != kFirstFactorColumn + row.points.size())
    return Invalid("cannot read the priority of job {}", Quoted(cells[0]));
  ASSIGN_OR_RETURN(row.total, ReadPoints(cells[2]));
  for (size_t i = 0; i < row.points.size(); ++i) {
    ASSIGN_OR_RETURN(row.points[i], ReadPoints(cells[kFirstFactorColumn + i]));
  }
  return row;
}

}  // namespace

absl::StatusOr<PriorityTable> ParseSprio(std::string_view output) {
  PriorityTable table;
  if (output.empty()) return table;  // Some releases print no header if no job waits.
  const auto add = [&](Fields /*titles*/, Fields cells) {
    absl::StatusOr<JobPriority> row = ReadJobPriority(cells);
    if (row.ok()) table.rows.push_back(std::move(row.value()));
    return row.status();
  };
  RETURN_IF_ERROR(ReadBarTable(output, kSprioHeader, add).status());
  std::ranges::stable_sort(table.rows, {}, &JobPriority::raw_id);
  return table;
}

}  // namespace slurmlens::slurm
