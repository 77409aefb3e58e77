#include "slurm/commands/sacctmgr.h"

#include "base/text.h"
#include "slurm/commands/limit_columns.h"
#include "slurm/text/bar_table.h"
#include "slurm/text/config_lines.h"
#include "slurm/values/private_data.h"
#include "slurm/values/scalars.h"

namespace slurmlens::slurm {

absl::StatusOr<AccountingConfig> ParseAccountingConfig(std::string_view output) {
  AccountingConfig config;
  const std::vector<std::string_view> versions = ConfigValues(output, "SLURMDBD_VERSION");
  // While slurmdbd is down, 26.05 prints only slurm.conf's part, and exits with 0. A recording may
  // have neither version.
  if (versions.empty() && !ConfigValues(output, "SLURM_VERSION").empty())
    return Unavailable("slurmdbd did not give its part of the configuration");
  ASSIGN_OR_RETURN(output, WholeConfig(output, "SLURMDBD_VERSION"));
  ASSIGN_OR_RETURN(config.private_data, ParsePrivateData(output));
  for (const std::string_view text : versions) {
    const std::optional<SlurmVersion> version = ParseVersion(text);
    config.private_data_unreported = !version || version->release >= 2605;
  }
  return config;
}

absl::StatusOr<Associations> ParseAssociations(std::string_view output) {
  Associations table;
  const auto add = [&](Fields titles, Fields fields) -> absl::Status {
    ASSIGN_OR_RETURN(Limits limits, ReadLimits(titles, fields));
    table.has_limits = Contains(titles, "GrpTRES");
    const std::string account = ToLower(fields[0]);
    auto& list =
        fields[1].empty() ? table.of_accounts[account] : table.of_users[ToLower(fields[1])];
    list.push_back({.cluster = std::string(fields.size() > 6 ? fields[6] : ""),
                    .account = account,
                    .partition = std::string(fields[2]),
                    .qos = SplitCopy(ToLower(fields[3]), ","),
                    .default_qos = ToLower(fields[4]),
                    .parent = ToLower(fields[5]),
                    .user = ToLower(fields[1]),
                    .limits = std::move(limits)});
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(table.skipped, ReadBarTable(output, "Account|User|Partition|QOS|Def QOS|", add));
  return table;
}

absl::StatusOr<AccountingUsers> ParseAccountingUsers(std::string_view output,
                                                     std::string_view daemon_user) {
  AccountingUsers users;
  const auto add = [&](Fields, Fields fields) {
    users.by_name[ToLower(fields[0])] = {ToLower(fields[1]),
                                         fields[2] == "Operator" || fields[2] == "Administrator"};
    return absl::OkStatus();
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
