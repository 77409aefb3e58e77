#include "api/requests/filter_checks.h"

#include "api/messages/freshness.h"
#include "api/requests/access.h"
#include "base/utf8.h"
#include "call/history_reads.h"

namespace slurmlens::api {
namespace {

// Of each filter. It also bounds the users that the system is asked about, which costs a command.
constexpr size_t kMaxUnknownNames = 10;

// A state that no release had may come with the next, so one that the queue holds is accepted.
absl::Status CheckStates(const JobFilter& filter, const usage::Queue& queue) {
  for (const std::string& state : filter.states) {
    if (PhaseOf(state) == Phase::kUnknown && state != "REVOKED" && state != "UNKNOWN" &&
        std::ranges::count(queue.index.table().jobs, std::string_view(state), &Job::state) == 0) {
      return Invalid("state: {} is not a job state, such as PENDING or TIMEOUT", Quoted(state));
    }
  }
  return absl::OkStatus();
}

// Whether any job that the caller may see, in the queue or lately in the history, passes `test`.
// One that does has `text`.
bool AnyJob(const Context& context, const usage::Queue& queue, const std::string& text,
            const auto& test) {
  const auto in_queue = [&](const Job& job) { return test(job) && context.Sees(job); };
  return std::ranges::any_of(queue.index.table().jobs, in_queue) ||
         AnyRecentRun(context, {}, text, test);
}

// As AnyJob for one user's, by the indexes.
bool HasJobs(const Context& context, const usage::Queue& queue, const std::string& user) {
  for (const Job* job : queue.by_user[user]) {
    if (context.Sees(*job)) return true;
  }
  return AnyRecentRun(context, {{user}, {}}, "", [](const Job&) { return true; });
}

template <typename IsKnown>
Outcome<> WarnOfUnknown(std::string_view kind, const JobFilter::Words& names, IsKnown is_known,
                        v1::Snapshot& out) {
  size_t unknown = 0;
  bool pending = false;
  for (auto name = names.begin(); name != names.end() && unknown < kMaxUnknownNames; ++name) {
    const Outcome<bool> known = is_known(*name);
    if (known.ok() && *known) continue;
    ++unknown;
    pending |= known.pending();
    if (known.ok())
      AddWarning("unknown_name", fmt::format("there is no {} {}", kind, Quoted(*name)), out);
  }
  return pending ? Outcome<>(NotYet()) : absl::OkStatus();
}

Outcome<> WarnOfNames(const Context& context, const usage::Queue& queue, const JobFilter& filter,
                      v1::Snapshot& out) {
  const Visibility& visibility = context.visibility;
  const Accounting& accounting = context.snapshot().accounting;
  const bool sees_accounting = IsOpen(visibility.associations) && visibility.has_all_associations;
  const Associations* associations = sees_accounting ? accounting.associations.get() : nullptr;
  size_t asked = 0;
  const auto knows_user = [&](const std::string& user) -> Outcome<bool> {
    if (ParseNumber<uint32_t>(user) || HasJobs(context, queue, user) ||
        (associations != nullptr && associations->of_users.contains(user)))
      return true;
    if (++asked > kMaxUnknownNames) return true;
    return SystemKnowsUser(context, user);
  };
  const auto any_has = [&](CompactText Job::*member, const std::string& name) {
    // Accounting keeps these names in lower case.
    return AnyJob(context, queue, name,
                  [&](const Job& job) { return EqualsIgnoringCase(job.*member, name); });
  };
  const auto knows_account = [&](const std::string& name) -> Outcome<bool> {
    return associations == nullptr || associations->of_accounts.contains(name) ||
           any_has(&Job::account, name);
  };
  const auto knows_qos = [&](const std::string& name) -> Outcome<bool> {
    return !sees_accounting || !accounting.qos || accounting.qos->by_name.contains(name) ||
           any_has(&Job::qos, name);
  };
  const usage::Cluster* cluster = IsOpen(visibility.nodes) ? context.data->cluster.get() : nullptr;
  const auto knows_node = [&](const std::string& name) -> Outcome<bool> {
    return cluster == nullptr || cluster->FindNode(name) != nullptr || !queue.by_node[name].empty();
  };
  RETURN_IF_ERROR(WarnOfUnknown("user", filter.users, knows_user, out));
  RETURN_IF_ERROR(WarnOfUnknown("account", filter.accounts, knows_account, out));
  RETURN_IF_ERROR(WarnOfUnknown("QOS", filter.qos, knows_qos, out));
  return WarnOfUnknown("node", filter.nodes, knows_node, out);
}

}  // namespace

Outcome<> CheckFilter(const Context& context, const usage::Queue& queue, const JobFilter& filter,
                      v1::Snapshot& out) {
  for (const std::string& partition : filter.partitions) {
    // One that has been removed may still have finished jobs.
    const absl::Status known = context.CheckJobPartition(partition);
    if (!known.ok() && !AnyJob(context, queue, partition,
                               [&](const Job& job) { return Contains(job.partitions, partition); }))
      return known;
  }
  RETURN_IF_ERROR(CheckStates(filter, queue));
  return WarnOfNames(context, queue, filter, out);
}

}  // namespace slurmlens::api
