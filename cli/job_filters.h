#pragma once

#include "arguments.h"
#include "base/text.h"
#include "base/utf8.h"
#include "job_ids.h"
#include "job_states.h"

namespace slurmlens::cli {

// A request for the jobs that the flags select: a ListJobsRequest or a ListFinishedJobsRequest.
template <typename Request>
absl::StatusOr<Request> RequestForJobs(const Arguments& arguments) {
  const JobFilters& filters = arguments.filters;
  Request request;
  const auto add = [](const std::vector<std::string>& words, auto* list) {
    list->Add(words.begin(), words.end());
  };
  add(filters.users, request.mutable_users());
  add(filters.accounts, request.mutable_accounts());
  add(filters.partitions, request.mutable_partitions());
  add(filters.qos, request.mutable_qos());
  add(filters.names, request.mutable_names());
  // An older daemon knows only these two.
  if (request.users_size() == 1) request.set_user(request.users(0));
  if (request.partitions_size() == 1) request.set_partition(request.partitions(0));
  if (arguments.me) request.set_user(OwnName());
  if (arguments.me && request.user().empty())
    return Invalid("--me: the system has no name for your account; use -u");
  for (const std::string& id : filters.ids) request.add_ids(std::string(WithoutStep(id)));
  request.set_nodes(Join(filters.nodes, ","));
  const auto is_all = [](const std::string& word) { return EqualsIgnoringCase(word, "all"); };
  if (std::ranges::none_of(filters.states, is_all)) {
    for (const std::string& word : filters.states) request.add_state(StateOfCode(ToText(word)));
  }
  request.set_page_size(10000);
  return request;
}

}  // namespace slurmlens::cli
