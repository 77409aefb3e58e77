#pragma once

#include "jobs/lookup_requests.h"

namespace slurmlens::jobs {

// A reading of the queue that has all the jobs of `user`, a name or a uid, and was at most
// `max_age` old when the call began. Null if the snapshot will do, if there is no such user, or if
// the caller would not see all of it. Fails if Slurm cannot be asked within two seconds.
Outcome<LookupResultPtr> LookUpUserQueue(const Context& context, const std::string& user,
                                         Duration max_age);

}  // namespace slurmlens::jobs
