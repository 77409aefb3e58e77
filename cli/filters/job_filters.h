#pragma once

#include "base/text.h"
#include "base/utf8.h"
#include "filters/user.h"
#include "input/job_ids.h"
#include "squeue/fields.h"

namespace slurmlens::cli {

// The flags of `squeue` that `jobs` and `history` share.
struct JobFilters {
  Flags OwnerFlags();      // Those that `report` has too.
  Flags SelectionFlags();  // Those that `events` has too.
  Flags FlagsWith(const Flags& others);
  // Fails with INVALID_ARGUMENT if -u or -p was given no name.
  absl::Status CheckNoneIsEmpty() const;

  // A ListJobsRequest, or another with its filters.
  template <typename Request>
  absl::StatusOr<Request> ToRequest() const {
    Request request;
    request.mutable_users()->Add(users.begin(), users.end());
    request.mutable_accounts()->Add(accounts.begin(), accounts.end());
    request.mutable_partitions()->Add(partitions.begin(), partitions.end());
    request.mutable_qos()->Add(qos.begin(), qos.end());
    request.mutable_names()->Add(names.begin(), names.end());
    if (me) request.set_user(OwnName());
    if (me && request.user().empty())
      return Invalid("--me: the system has no name for your account; use -u");
    for (const std::string& id : ids) request.add_ids(std::string(WithoutStep(id)));
    request.set_nodes(Join(nodes, ","));
    const auto is_all = [](const std::string& word) { return EqualsIgnoringCase(word, "all"); };
    if (std::ranges::none_of(states, is_all)) {
      for (const std::string& word : states) request.add_state(StateOfCode(ToText(word)));
    }
    request.set_page_size(10000);
    return request;
  }

  Words users, ids, accounts, partitions, qos, names, nodes, states;
  bool me = false;
  bool no_header = false;
  bool has_empty = false;
};

}  // namespace slurmlens::cli
