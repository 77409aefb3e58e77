#include "slurm/sacctmgr.h"

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/key_values.h"
#include "slurm/private_data.h"
#include "slurm/table.h"
#include "slurm/values.h"

namespace slurmlens::slurm {
namespace {

// Calls `on_row` with the fields of each line after the one that starts with `header`.
template <typename OnRow>
absl::StatusOr<Skipped> ReadBarTable(std::string_view output, std::string_view header,
                                     OnRow on_row) {
  if (!output.ends_with('\n')) return CutOff(output);
  Skipped skipped;
  size_t columns = 0;
  size_t rows = 0;
  std::vector<std::string> fields;
  for (std::string_view line : Split(output, "\r\n")) {
    const size_t count = std::ranges::count(line, '|') + 1;
    if (columns == 0) {
      if (line.starts_with(header)) columns = count;
    } else if (count != columns || line.starts_with('|')) {
      if (skipped.count++ == 0) skipped.first_error = "cannot read the row " + Quoted(line);
    } else {
      fields.clear();
      while (fields.size() < columns) {
        const auto [field, rest] = Cut(line, '|');
        fields.emplace_back(field);
        line = rest;
      }
      on_row(fields);
      ++rows;
    }
  }
  if (columns == 0) return absl::DataLossError("the output has no header");
  if (skipped.count > rows) return absl::DataLossError(skipped.first_error);
  return skipped;
}

}  // namespace

absl::StatusOr<AccountingConfig> ParseAccountingConfig(std::string_view output) {
  AccountingConfig config;
  ASSIGN_OR_RETURN(config.private_data, ParsePrivateData(output));
  const std::vector<std::string_view> versions = ConfigValues(output, "SLURMDBD_VERSION");
  // While slurmdbd is down, 26.05 prints only slurm.conf's part, and exits with 0. A recording may
  // have neither version.
  if (versions.empty() && !ConfigValues(output, "SLURM_VERSION").empty()) {
    return Unavailable("slurmdbd did not give its part of the configuration");
  }
  for (const std::string_view text : versions) {
    const std::optional<SlurmVersion> version = ParseVersion(text);
    config.private_data_unreported = !version || version->release >= 2605;
  }
  return config;
}

absl::StatusOr<Associations> ParseAssociations(std::string_view output) {
  Associations table;
  const auto add = [&](const std::vector<std::string>& fields) {
    const std::string account = ToLower(fields[0]);
    auto& list =
        fields[1].empty() ? table.of_accounts[account] : table.of_users[ToLower(fields[1])];
    list.push_back({.cluster = fields.size() > 6 ? fields[6] : "",
                    .account = account,
                    .partition = fields[2],
                    .qos = SplitCopy(ToLower(fields[3]), ","),
                    .default_qos = ToLower(fields[4]),
                    .parent = ToLower(fields[5])});
  };
  ASSIGN_OR_RETURN(table.skipped, ReadBarTable(output, "Account|User|Partition|QOS|Def QOS|", add));
  return table;
}

absl::StatusOr<AccountingUsers> ParseAccountingUsers(std::string_view output,
                                                     std::string_view daemon_user) {
  AccountingUsers users;
  const auto add = [&](const std::vector<std::string>& fields) {
    users.by_name[ToLower(fields[0])] = {ToLower(fields[1]),
                                         fields[2] == "Operator" || fields[2] == "Administrator"};
  };
  ASSIGN_OR_RETURN(users.skipped, ReadBarTable(output, "User|Def Acct|Admin", add));
  if (const auto own = users.by_name.find(ToLower(daemon_user)); own != users.by_name.end()) {
    users.daemon_is_operator = own->second.is_operator;
  } else if (!daemon_user.empty() && users.skipped.count == 0) {
    users.daemon_is_operator = false;
  }
  return users;
}

}  // namespace slurmlens::slurm
