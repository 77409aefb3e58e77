#pragma once

#include "fit/rules/rule.h"

namespace slurmlens::fit {

extern const Rule kAccessRule;
extern const Rule kOptionRule;
extern const Rule kArrayRule;
extern const Rule kGpuModelRule;
extern const Rule kConstraintRule;
extern const Rule kRequiredNodeRule;
extern const Rule kGresRule;
extern const Rule kTopologyRule;
extern const Rule kHardwareRule;
extern const Rule kReservationRequiredRule;
extern const Rule kLimitRule;
extern const Rule kPartitionStateRule;
extern const Rule kReservationNotBegunRule;
extern const Rule kLicensesRule;
extern const Rule kQueueDepthRule;
extern const Rule kWaitingJobsRule;
extern const Rule kReservedRule;
extern const Rule kGraceTimeRule;
extern const Rule kResourcesRule;

// In the order in which they are asked. The first that rejects a job gives the reason.
std::span<const Rule* const> Rules();

// For the limit rule. Its `details` are the broken limit, without what may not be told.
Rejection RejectionByLimit(const Charge& charge, BrokenLimit broken, const Disclosure& disclosure);

// Slurm's word for a limit, or else the rule's name.
std::string_view NameOf(const Rejection& rejection);

}  // namespace slurmlens::fit
