#pragma once

// The tables of `sacctmgr --parsable2 show`. A cut-off or mostly unreadable one fails.

#include <string_view>

#include "base/status.h"
#include "model/site/accounting.h"

namespace slurmlens::slurm {

inline constexpr char kAssociationsFormat[] =
    "format=Account,User,Partition,QOS,DefaultQOS,ParentName,Cluster,GrpJobs,GrpTRES,GrpSubmit,"
    "GrpWall,"
    "GrpTRESMins,GrpTRESRunMins,MaxJobs,MaxTRES,MaxTRESPerNode,MaxSubmit,MaxWall,MaxTRESMins";
inline constexpr char kAccountingUsersFormat[] = "format=User,DefaultAccount,AdminLevel";

absl::StatusOr<AccountingConfig> ParseAccountingConfig(std::string_view output);

// The columns from Cluster on may be missing.
absl::StatusOr<Associations> ParseAssociations(std::string_view output);
// `daemon_user` is the name of the account that ran the command, or empty if that is not known.
absl::StatusOr<AccountingUsers> ParseAccountingUsers(std::string_view output,
                                                     std::string_view daemon_user);

}  // namespace slurmlens::slurm
