#include "fit/state/backfill_caps.h"

namespace slurmlens::fit {

std::array<BackfillCaps::Cap, 4> BackfillCaps::CapsOn(const Rank& rank, Owner owner) const {
  return {
      {{"bf_max_job_user", config_.per_user, {nullptr, owner.user, {}}},
       {"bf_max_job_assoc", config_.per_association, {nullptr, owner.user, owner.account}},
       {"bf_max_job_user_part", config_.per_user_in_partition, {rank.partition, owner.user, {}}},
       {"bf_max_job_part", config_.per_partition, {rank.partition, {}, {}}}}};
}

uint32_t BackfillCaps::Try(const Rank& rank, Owner owner, uint32_t wanted) {
  const std::array<Cap, 4> caps = CapsOn(rank, owner);
  for (size_t i = 0; i < caps.size(); ++i) {
    if (caps[i].most > 0) wanted = std::min(wanted, caps[i].most - tries_[i][caps[i].group].count);
  }
  for (size_t i = 0; i < caps.size() && wanted > 0; ++i) {
    if (caps[i].most == 0) continue;
    Tries& tries = tries_[i][caps[i].group];
    tries = {rank, tries.count + wanted};
  }
  return wanted;
}

std::string_view BackfillCaps::CapReached(const Rank& rank, Owner owner) const {
  const std::array<Cap, 4> caps = CapsOn(rank, owner);
  for (size_t i = 0; i < caps.size(); ++i) {
    const auto found = tries_[i].find(caps[i].group);
    if (found == tries_[i].end()) continue;
    const auto& [last, count] = found->second;
    if (count >= caps[i].most && policy_.ComesBefore(last, rank)) return caps[i].name;
  }
  return {};
}

}  // namespace slurmlens::fit
