#pragma once

#include <string>
#include <vector>

#include "call/context.h"
#include "slurmlens/v1/slurmlens.pb.h"
#include "usage/access/access.h"

namespace slurmlens::api {

// The user that a request names.
struct Asker {
  usage::Submitter submitter;
  bool is_caller = false;  // The caller is that user. It is looked up only where that matters.
};

// `named` is a name, a uid or empty. A rule that cannot be read bars nothing, and adds a warning to
// `snapshot`. Returns NotYet for a short while if the user's groups are being looked up. The
// context must have a cluster.
Outcome<Asker> AskerFor(const Context& context, const std::string& named, v1::Snapshot& snapshot);

// The partitions that `user` may submit to, in natural order. Otherwise as AskerFor.
Outcome<std::vector<const usage::PartitionUsage*>> EligiblePartitionsOf(const Context& context,
                                                                        const std::string& user,
                                                                        v1::Snapshot& snapshot);

// The nodes of the reservations that `user` may submit to now and the caller may see, each with its
// reservation's name. Otherwise as AskerFor, which gives the warnings.
using ReservedNodeNames = absl::flat_hash_map<std::string_view, std::string_view>;
Outcome<ReservedNodeNames> OwnReservedNodes(const Context& context, const std::string& user);

// A job's owner, without waiting: groups that are not known yet count as none.
usage::Submitter SubmitterAtOnce(const Context& context, const Job& job, bool is_caller);

// A number stands for a uid, as in the lists of jobs. Returns NotYet for a short while.
Outcome<std::string> NameOfUser(const Context& context, const std::string& text);

// True also if it cannot say. Returns NotYet for a short while.
Outcome<bool> SystemKnowsUser(const Context& context, const std::string& user);

// Empty if the caller is anonymous, or the system has no name for them.
Outcome<std::string> NameOfCaller(const Context& context);

}  // namespace slurmlens::api
