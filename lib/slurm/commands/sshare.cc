#include <cmath>
#include <map>
#include <set>

#include "base/text.h"
#include "slurm/commands/statistics.h"
#include "slurm/text/bar_table.h"

namespace slurmlens::slurm {

absl::StatusOr<FairShares> ParseSshare(std::string_view output) {
  FairShares read;
  std::map<std::pair<std::string, std::string>, std::set<std::string>> partitions;
  const auto add = [&](Fields titles, Fields cells) {
    const auto cell = [&](std::string_view title) {
      const size_t column = std::ranges::find(titles, title) - titles.begin();
      return column < cells.size() ? Trim(cells[column]) : "";
    };
    const auto ratio = [&](std::string_view title) {
      const std::optional<double> value = ParseNumber<double>(cell(title));
      return value && std::isfinite(*value) ? value : std::nullopt;
    };
    FairShare row{std::string(cell("Account")),
                  std::string(cell("User")),
                  cells[0].find_first_not_of(' '),
                  ratio("NormShares"),
                  ratio("EffectvUsage"),
                  ratio("FairShare"),
                  ParseNumber<uint64_t>(cell("RawShares")),
                  ParseNumber<uint64_t>(cell("RawUsage")),
                  std::string(cell("Partition"))};
    // A user has one more row for each association that names a partition.
    std::set<std::string>& seen = partitions[{row.account, row.user}];
    row.is_further = !seen.empty();
    if (seen.insert(row.partition).second) read.rows.push_back(std::move(row));
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(read.skipped, ReadBarTable(output, "Account|", add));
  return read;
}

}  // namespace slurmlens::slurm
