#include "usage/access/associations.h"

#include <span>

namespace slurmlens::usage {
namespace {

constexpr size_t kMaxAccountDepth = 64;  // Ends a loop of parents.

std::span<const Association> Named(const Associations::ByName& all, std::string_view name) {
  const auto found = all.find(ToLower(name));
  if (found == all.end()) return {};
  return found->second;
}

}  // namespace

bool AccountTree::IsHere(const Association& association) const {
  return association.cluster.empty() || EqualsIgnoringCase(association.cluster, cluster_);
}

std::vector<const Association*> AccountTree::OfUser(std::string_view user) const {
  std::vector<const Association*> here;
  if (all_ == nullptr) return here;
  for (const Association& one : Named(all_->of_users, user)) {
    if (IsHere(one)) here.push_back(&one);
  }
  return here;
}

const Association* AccountTree::OfAccount(std::string_view account) const {
  if (all_ == nullptr) return nullptr;
  for (const Association& one : Named(all_->of_accounts, account)) {
    if (IsHere(one)) return &one;
  }
  return nullptr;
}

const Association* AccountTree::OfJob(std::string_view user, std::string_view account,
                                      std::string_view partition) const {
  const Association* general = nullptr;
  for (const Association* one : OfUser(user)) {
    if (!EqualsIgnoringCase(one->account, account)) continue;
    if (one->partition.empty()) {
      general = one;
    } else if (EqualsIgnoringCase(one->partition, partition)) {
      return one;
    }
  }
  return general;
}

std::vector<const Association*> AccountTree::Lineage(const Association& association) const {
  std::vector<const Association*> lineage;
  for (const Association* one = &association; one != nullptr && lineage.size() < kMaxAccountDepth;
       one = OfAccount(one->user.empty() ? one->parent : one->account)) {
    lineage.push_back(one);
  }
  return lineage;
}

}  // namespace slurmlens::usage
