#include "api/messages/disclosure.h"

namespace slurmlens::api {

fit::Disclosure LimitDisclosureFor(const Context& context, bool is_user) {
  const Visibility& visibility = context.visibility;
  const bool sees_own_jobs = IsOpen(visibility.jobs) || (is_user && context.SeesOwnJobsOnly());
  return {
      .own_limits = IsOpen(visibility.associations) ||
                    (is_user && visibility.associations == Access::kPrivate),
      .account_limits = IsOpen(visibility.associations),
      .own_use = sees_own_jobs,
      .group_use = IsOpen(visibility.jobs),
      .own_past_use = IsOpen(visibility.usage) || (is_user && visibility.usage == Access::kPrivate),
      .group_past_use = IsOpen(visibility.usage),
      .estimates = sees_own_jobs,
      .job = [&context](const Job& job) { return context.Sees(job); }};
}

fit::Disclosure DisclosureFor(const Context& context, const usage::Submitter& submitter,
                              bool is_user) {
  fit::Disclosure disclosure = LimitDisclosureFor(context, is_user);
  const Access access = context.visibility.reservations;
  for (const fit::ReservedNodes& reserved : fit::Inventory::Of(*context.data).reservations) {
    disclosure.reservations.push_back(
        IsOpen(access) ||
        (is_user && access == Access::kPrivate && usage::MayUse(submitter, *reserved.reservation)));
  }
  return disclosure;
}

}  // namespace slurmlens::api
