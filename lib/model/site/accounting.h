#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "model/site/layout.h"
#include "model/site/limits.h"

namespace slurmlens {

// A user's right to charge an account, or an account's place in the tree. Names of accounts and
// QOS are in lower case.
struct Association {
  std::string cluster;  // Empty if the input does not say.
  std::string account;
  std::string partition;  // Empty if it holds for all.
  std::vector<std::string> qos;
  std::string default_qos;
  std::string parent;  // Only of an account.
  std::string user;    // Empty for an account.
  Limits limits;       // Those for one job or user include what it inherits.
};

// Those of every cluster that shares the slurmdbd.
struct Associations {
  using ByName = absl::flat_hash_map<std::string, std::vector<Association>>;

  ByName of_users;          // By the user's name in lower case.
  ByName of_accounts;       // One for each cluster.
  bool has_limits = false;  // An older recording lacks their columns.
  Skipped skipped;
};

struct AccountingUser {
  std::string default_account;
  bool is_operator = false;  // Has that AdminLevel or a higher one.
};

struct AccountingUsers {
  absl::flat_hash_map<std::string, AccountingUser> by_name;  // In lower case.
  std::optional<bool> daemon_is_operator;                    // Absent if the list cannot tell.
  Skipped skipped;
};

struct AccountingConfig {
  PrivateData private_data;  // slurmdbd's own.
  // From 26.05, `sacctmgr show config` prints slurm.conf's PrivateData in place of slurmdbd's.
  bool private_data_unreported = false;

  bool operator==(const AccountingConfig&) const = default;
};

// The slowly changing facts from slurmdbd. A part that is not known is null.
struct Accounting {
  std::shared_ptr<const AccountingConfig> config;
  std::shared_ptr<const Associations> associations;
  std::shared_ptr<const AccountingUsers> users;
  std::shared_ptr<const QosTable> qos;
  std::shared_ptr<const PastUses> past_uses;

  bool operator==(const Accounting&) const = default;
};

}  // namespace slurmlens
