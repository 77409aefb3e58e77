#include "fit/rules/rule_list.h"

namespace slurmlens::fit {

std::span<const Rule* const> Rules() {
  static constexpr const Rule* kInOrder[] = {
      &kAccessRule,
      &kOptionRule,
      &kArrayRule,
      // These say why even an empty cluster has no nodes for it. The last always has a reason.
      &kGpuModelRule,
      &kConstraintRule,
      &kRequiredNodeRule,
      &kGresRule,
      &kTopologyRule,
      &kHardwareRule,
      // From here on it has.
      &kReservationRequiredRule,
      &kLimitRule,
      &kPartitionStateRule,
      &kReservationNotBegunRule,
      &kLicensesRule,
      // These say why it has none now. Again the last always has a reason.
      &kQueueDepthRule,
      &kWaitingJobsRule,
      &kReservedRule,
      &kGraceTimeRule,
      &kResourcesRule,
  };
  return kInOrder;
}

Rejections Facts::NotNow(const Rule& rule, std::any details, int64_t holds_until) const {
  const ReservedNodes* reserved = submission().reservation;
  Rejections one;
  one.push_back({&rule, /*permanent=*/false, submission().charge, attempt.kind,
                 reserved != nullptr ? reserved->reservation : nullptr, std::move(details),
                 holds_until});
  return one;
}

Rejections Facts::Never(const Rule& rule, std::any details) const {
  Rejections one = NotNow(rule, std::move(details), kNoEnd);
  one[0].permanent = true;
  return one;
}

std::string_view NameOf(const Rejection& rejection) {
  const auto* broken = rejection.As<BrokenLimit>();
  return broken != nullptr ? broken->limit.rule().name : rejection.rule->name;
}

}  // namespace slurmlens::fit
