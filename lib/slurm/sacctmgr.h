#pragma once

// The tables of `sacctmgr --parsable2 show`. A cut-off or mostly unreadable one fails.

#include <string_view>

#include "base/status.h"
#include "model/accounting.h"

namespace slurmlens::slurm {

inline constexpr char kAssociationsFormat[] =
    "format=Account,User,Partition,QOS,DefaultQOS,ParentName,Cluster";
inline constexpr char kAccountingUsersFormat[] = "format=User,DefaultAccount,AdminLevel";

struct AccountingConfig {
  PrivateData private_data;
  // From 26.05, `sacctmgr show config` prints slurm.conf's PrivateData in place of slurmdbd's.
  bool private_data_unreported = false;
};

absl::StatusOr<AccountingConfig> ParseAccountingConfig(std::string_view output);

// The last column may be missing.
absl::StatusOr<Associations> ParseAssociations(std::string_view output);
absl::StatusOr<AccountingUsers> ParseAccountingUsers(std::string_view output);

}  // namespace slurmlens::slurm
