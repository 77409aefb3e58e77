#include <cmath>
#include <set>

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/statistics.h"
#include "slurm/table.h"

namespace slurmlens::slurm {
namespace {

std::vector<std::string_view> ShareCells(std::string_view line) {
  std::vector<std::string_view> cells;
  for (; Contains(line, '|'); line = Cut(line, '|').second) cells.push_back(Cut(line, '|').first);
  cells.push_back(line);
  return cells;
}

}  // namespace

absl::StatusOr<FairShares> ParseSshare(std::string_view output) {
  const size_t start = output.find("Account|");
  if (start == output.npos)
    return absl::DataLossError("the output is not a table: " + Quoted(output));
  if (!output.ends_with('\n')) return CutOff(output);
  const std::vector<std::string_view> lines = Split(output.substr(start), "\r\n");
  const std::vector<std::string_view> titles = ShareCells(lines[0]);
  FairShares read;
  RecordCount count;
  std::set<std::pair<std::string, std::string>> seen;
  for (size_t i = 1; i < lines.size(); ++i) {
    const std::vector<std::string_view> cells = ShareCells(lines[i]);
    const bool whole = cells.size() == titles.size() && !Trim(cells[0]).empty();
    count.Add(whole ? absl::OkStatus() : Invalid("bad line {}", Quoted(lines[i])));
    if (!whole) continue;
    const auto cell = [&](std::string_view title) {
      const size_t column = std::ranges::find(titles, title) - titles.begin();
      return column < cells.size() ? Trim(cells[column]) : "";
    };
    const auto ratio = [&](std::string_view title) {
      const std::optional<double> value = ParseNumber<double>(cell(title));
      return value && std::isfinite(*value) ? value : std::nullopt;
    };
    FairShare row{std::string(cell("Account")),    std::string(cell("User")),
                  cells[0].find_first_not_of(' '), ratio("NormShares"),
                  ratio("EffectvUsage"),           ratio("FairShare")};
    // A user has one more row for each association that names a partition.
    if (seen.emplace(row.account, row.user).second) read.rows.push_back(std::move(row));
  }
  ASSIGN_OR_RETURN(read.skipped, count.Finish());
  return read;
}

}  // namespace slurmlens::slurm
