#include "base/text.h"
#include "base/utf8.h"
#include "slurm/commands/statistics.h"
#include "slurm/text/key_values.h"

namespace slurmlens::slurm {

absl::StatusOr<Licenses> ParseLicenses(std::string_view output) {
  Licenses read;
  const auto add = [&](const KeyValues& record) {
    const auto number = [&](std::string_view key) { return ParseNumber<uint64_t>(record[key]); };
    const std::string name(record["LicenseName"]);
    if (!number("Total") || !number("Used") || !number("Free"))
      return Invalid("licence {} has no counts", Quoted(name));
    // A hierarchical resource has one record for each set of nodes.
    auto row = std::ranges::find(read.rows, name, &License::name);
    if (row == read.rows.end()) row = read.rows.insert(row, {name});
    row->is_remote = record["Remote"] == "yes";
    row->total += *number("Total");
    row->used += *number("Used");
    row->free += *number("Free");
    if (number("Reserved")) row->reserved = row->reserved.value_or(0) + *number("Reserved");
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(read.skipped, ReadRecords(output, "LicenseName", " Free=", add));
  return read;
}

}  // namespace slurmlens::slurm
