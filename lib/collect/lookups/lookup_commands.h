#pragma once

#include <vector>

#include "collect/lookups/lookups.h"
#include "collect/process/command.h"

namespace slurmlens::collect {

// What lookups need to know of the site.
struct LookupSettings {
  GpuGres gpu_gres;
  int release = 0;  // Of Slurm's commands, as 2605. 0 if it is not known.
  size_t queue_records = 0;
  // The time between snapshots. It is zero if nothing may be polled.
  Duration poll_below = Duration::zero();
  // Takes some users' records in the queue, and when the command began. It may block.
  std::function<void(std::shared_ptr<const JobTable>, Moment)> on_poll_of_users;
};

// Each lacks the arguments that choose jobs.
Command SacctCommand(int release);
Command StepsCommand();

// The controller sends every waiting job, whichever `sprio` is asked for.
Command PrioritiesCommand();

// Prints what a job holds on each node. With an empty id, it does so for all jobs.
Command PlacementsCommand(const std::string& id);

// Runs the one command that looks up a batch of keys of one kind. A job that Slurm does not
// know is no failure. For kAccounting, NOT_FOUND means that the site has none.
LookupResult RunLookup(CommandRunner& runner, const std::vector<LookupKey>& batch,
                       const LookupSettings& settings = {});

// Whether RunStateLookup may work: `squeue --only-job-state` is there from 23.11.5.
inline bool HasStateLookups(int release) { return release >= 2311; }

// One cheap RPC for any number of jobs. The records have nothing but ids and states, and Slurm
// gives them whatever PrivateData says. So they are a sign of change, and are never passed on.
LookupResult RunStateLookup(CommandRunner& runner, const std::vector<LookupKey>& batch);

}  // namespace slurmlens::collect
