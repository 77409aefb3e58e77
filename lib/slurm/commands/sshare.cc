#include <cmath>
#include <set>

#include "base/text.h"
#include "slurm/commands/statistics.h"
#include "slurm/text/bar_table.h"

namespace slurmlens::slurm {

absl::StatusOr<FairShares> ParseSshare(std::string_view output) {
  FairShares read;
  std::set<std::pair<std::string, std::string>> seen;
  const auto add = [&](Fields titles, Fields cells) {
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
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(read.skipped, ReadBarTable(output, "Account|", add));
  return read;
}

}  // namespace slurmlens::slurm
