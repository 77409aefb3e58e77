#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "model/layout.h"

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
};

// Those of every cluster that shares the slurmdbd.
struct Associations {
  using ByName = absl::flat_hash_map<std::string, std::vector<Association>>;

  ByName of_users;     // By the user's name in lower case.
  ByName of_accounts;  // One for each cluster.
  Skipped skipped;
};

struct AccountingUser {
  std::string default_account;
  bool is_operator = false;  // Has that AdminLevel or a higher one.
};

using AccountingUsers = absl::flat_hash_map<std::string, AccountingUser>;  // As of_users.

// The slowly changing facts from slurmdbd. A part that was never read is null.
struct Accounting {
  std::optional<PrivateData> private_data;  // slurmdbd's own.
  bool private_data_unreported = false;     // slurmdbd may hide more than `private_data` says.
  bool daemon_is_operator = false;          // Its account has that AdminLevel or a higher one.
  std::shared_ptr<const Associations> associations;
  std::shared_ptr<const AccountingUsers> users;
};

}  // namespace slurmlens
