#pragma once

// The cluster as one user finds it at one time, and what the caller may be told of it.

#include <functional>
#include <vector>

#include "fit/state/plan.h"
#include "usage/access/submit_ways.h"

namespace slurmlens::fit {

// The default tells nothing.
struct Disclosure {
  static Disclosure OfEverything(const Inventory& inventory);

  bool own_limits = false;  // Those of the user's associations. A QOS's are never private.
  bool account_limits = false;
  bool own_use = false;
  bool group_use = false;
  bool own_past_use = false;
  bool group_past_use = false;
  bool estimates = false;  // Times that follow from other users' jobs.
  std::function<bool(const Job&)> job = [](const Job&) { return false; };
  std::vector<bool> reservations;  // By position in the inventory.

  bool ShowsLimit(const AppliedLimit& limit) const;
  bool ShowsUse(const AppliedLimit& limit) const;
  // Takes out what may not be told.
  void Apply(BrokenLimit& broken) const;
};

struct FitContext {
  // Makes what it needs of `data`, which must have a cluster and must outlive it.
  FitContext(usage::DataView data, int64_t now, bool has_all_jobs, usage::Submitter submitter,
             Disclosure disclosure);

  // Whether the caller may see it. False for null.
  bool Shows(const ReservedNodes* reserved) const {
    return reserved != nullptr && disclosure.reservations[reserved - inventory.reservations.data()];
  }

  const usage::DataView data;
  const int64_t now;
  const Inventory& inventory;
  const Policy& policy;
  const std::shared_ptr<const Plan> plan;
  const Waiting* waiting;  // Null unless all jobs are known.
  // Null also where the user's use may not be told, or there is no user.
  const std::shared_ptr<const LimitUse> use;
  const usage::Submitter submitter;  // Without a user, someone who has no job.
  const Disclosure disclosure;
  const Job* job = nullptr;  // The waiting job that is asked about, if any.
  // Whether the caller has gone. From then on results are worthless, and take no time.
  std::function<bool()> is_abandoned = [] { return false; };
};

// One partition, account, QOS and reservation that a job may be sent with.
struct Submission {
  Charge charge;
  usage::SubmitOptions options;
  const ReservedNodes* reservation = nullptr;
  Rank rank;

  const PartitionPolicy& partition() const { return *charge.partition; }
};

// `reservation` may be null.
Submission SubmissionOf(const FitContext& context, const PartitionPolicy& partition,
                        usage::SubmitOptions options, const ReservedNodes* reservation);

}  // namespace slurmlens::fit
