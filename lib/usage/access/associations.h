#pragma once

#include <string_view>
#include <vector>

#include "model/site/accounting.h"

namespace slurmlens::usage {

// One cluster's part of slurmdbd's associations. Names may be in any case. Results point into the
// table.
class AccountTree {
 public:
  // `all` may be null.
  AccountTree(const Associations* all, std::string_view cluster) : all_(all), cluster_(cluster) {}

  std::vector<const Association*> OfUser(std::string_view user) const;
  // Null if there is none, as for the next.
  const Association* OfAccount(std::string_view account) const;
  // The one that a job charges: the partition's own, or else the account's general one.
  const Association* OfJob(std::string_view user, std::string_view account,
                           std::string_view partition) const;

  // `association` itself, and then each account above it.
  std::vector<const Association*> Lineage(const Association& association) const;

  bool IsHere(const Association& association) const;

 private:
  const Associations* all_;
  std::string_view cluster_;
};

}  // namespace slurmlens::usage
