#include "usage/descriptions/explanation.h"

#include <fmt/core.h>

#include "base/mentions.h"
#include "base/text.h"

namespace slurmlens::usage {
namespace {

using Meaning = std::pair<std::string_view, std::string_view>;

// The first row whose text starts the reason decides.
constexpr Meaning kReasonMeanings[] = {
    {"Resources", "It is waiting for the resources that it asks for to become free"},
    {"Priority", "It is waiting behind jobs with a higher priority"},
    {"DependencyNeverSatisfied", "It will never start unless its dependency is changed"},
    {"Dependency", "It is waiting on a dependency"},
    {"BeginTime", "Its begin time has not come yet"},
    {"JobHeldUser", "It is held until its owner runs scontrol release"},
    {"JobHeldAdmin", "It is held until an administrator releases it"},
    {"JobHoldMaxRequeue", "It is held because it was requeued too often"},
    {"JobArrayTaskLimit", "As many tasks of its array are running as the array's own limit allows"},
    {"JobLaunchFailure", "It could not be launched, and will be tried again"},
    {"ReqNodeNotAvail, Reserved",
     "The nodes that it needs are reserved before its time limit would end; a shorter limit may "
     "start sooner"},
    {"ReqNodeNotAvail", "Nodes that it needs are down, drained, reserved or in use"},
    {"Nodes required for job are",
     "Nodes that it needs are down, drained or kept for jobs in partitions of a higher priority"},
    {"NodeDown", "A node that it needs is down"},
    {"BadConstraints", "No nodes can meet its constraints"},
    {"Constraints", "No nodes meet its constraints now"},
    {"Licenses", "It is waiting for a licence"},
    {"ReservationDeleted", "It is held because its reservation was deleted"},
    {"Reservation", "Its reservation has not begun, or has no room"},
    {"PartitionDown", "Its partition is down"},
    {"PartitionInactive", "Its partition is inactive"},
    {"PartitionNodeLimit", "Its number of nodes is outside what its partition allows or has up"},
    {"PartitionTimeLimit",
     "Its time limit is longer than its partition allows; it will not start until that is lowered"},
    {"PartitionConfig", "It asks for more than its partition allows"},
    {"InvalidAccount", "Its account is not valid"},
    {"InvalidQOS", "Its QOS is not valid"},
    {"AccountNotAllowed", "Its partition does not allow its account"},
    {"QOSNotAllowed", "Its partition or its account does not allow its QOS"},
    {"QOSUsageThreshold", "Its account has used more of its fair share than its QOS allows"},
    {"AccountingPolicy", "An accounting limit holds it back"},
    {"MaxMemPerLimit", "It asks for more memory per CPU or node than is allowed"},
    {"MaxPoweredUpNodes", "As many nodes are powered up as the site allows"},
    {"Cleaning", "It was requeued, and its last run is still being cleaned up"},
    {"Prolog", "The site's prolog is still running"},
    {"WaitingForScheduling", "The scheduler has not looked at it yet"},
    {"SchedDefer", "The scheduler has put off looking at it"},
    {"BurstBufferResources", "It is waiting for burst buffer space"},
    {"BurstBufferStageIn", "Its data is being staged in"},
    {"BurstBufferOperation", "An operation on its burst buffer failed"},
    {"FedJobLock", "Another cluster of the federation may be starting it"},
    {"FrontEndDown", "No front-end node is up"},
    {"Power", "It is waiting for power to become available"},
    {"DeadLine", "It can no longer finish by its deadline"},
    {"SystemFailure", "Slurm, the network or a file system failed"},
};

// Limits have some 150 names, made of these parts.
constexpr Meaning kLimitedThings[] = {{"Submit", "submitted jobs"},
                                      {"RunMin", "the time left on running jobs"},
                                      {"Minutes", "total usage"},
                                      {"Mins", "total usage"},
                                      {"Wall", "run time"},
                                      {"Time", "run time"},
                                      {"GRES", "GPUs or other generic resources"},
                                      {"Cpu", "CPUs"},
                                      {"CPU", "CPUs"},
                                      {"Mem", "memory"},
                                      {"Billing", "billing units"},
                                      {"License", "licences"},
                                      {"Energy", "energy"},
                                      {"BB", "burst buffer space"},
                                      {"MaxNode", "nodes"},
                                      {"GrpNode", "nodes"},
                                      {"MinNode", "nodes"},
                                      {"Jobs", "running jobs"},
                                      {"JobLimit", "running jobs"}};
constexpr Meaning kLimitScopes[] = {{"PerUser", " per user"},
                                    {"PerAccount", " per account"},
                                    {"PerJob", " per job"},
                                    {"PerNode", " per node"},
                                    {"Grp", " for all its jobs together"}};
constexpr Meaning kDependencyKinds[] = {{"afterok", "succeed"},
                                        {"afternotok", "fail"},
                                        {"afterany", "end"},
                                        {"after", "start"},
                                        {"aftercorr", "succeed in the matching task"},
                                        {"afterburstbuffer", "end and stage out"}};

std::string_view MeaningOfPart(std::span<const Meaning> table, std::string_view reason,
                               std::string_view otherwise) {
  for (const auto& [part, meaning] : table) {
    if (reason.find(part) != reason.npos) return meaning;
  }
  return otherwise;
}

std::string ExplainLimit(const Job& job) {
  const std::string_view reason = job.reason;
  const std::string_view thing = MeaningOfPart(kLimitedThings, reason, "resources");
  if (reason.starts_with("QOSMin"))
    return fmt::format("It asks for less than its QOS's minimum of {} ({})", thing, reason);
  // A QOS limit may be its partition's QOS's, so the job's own QOS is named only as a hint.
  const bool of_account = reason.starts_with("Assoc");
  const std::string_view name = of_account ? job.account : job.qos;
  return fmt::format(
      "It would exceed {} limit on {}{} ({}{})", of_account ? "an account's" : "a QOS's", thing,
      MeaningOfPart(kLimitScopes, reason, ""), reason,
      name.empty() ? "" : fmt::format("; its {} is {}", of_account ? "account" : "QOS", name));
}

std::string ExplainReason(const Job& job) {
  if (job.has_mixed_reasons) {
    return fmt::format(
        "The array's tasks wait for different reasons, and Slurm does not say which has which "
        "({}); squeue --array lists them",
        job.reason);
  }
  if (MeansReservationWasDeleted(job.reason))
    return "It is held because its reservation was deleted";
  if (job.reason_class == ReasonClass::kHeld && ClassOfReason(job.reason) != ReasonClass::kHeld)
    return "It is held until it is released";
  if (job.reason.empty()) return "The scheduler has not looked at it yet";
  for (const auto& [prefix, meaning] : kReasonMeanings) {
    if (!job.reason.starts_with(prefix)) continue;
    std::string detail;
    if (prefix.starts_with("ReqNode")) detail = Cut(job.reason, ':').second;
    if (prefix == "JobArrayTaskLimit" && job.extras->task_limit > 0)
      detail = std::to_string(job.extras->task_limit);
    return detail.empty() ? std::string(meaning) : fmt::format("{}: {}", meaning, detail);
  }
  if (job.reason_class == ReasonClass::kLimit) return ExplainLimit(job);
  if (job.reason_class == ReasonClass::kHeld)
    return fmt::format("It is held until it is released ({})", job.reason);
  return fmt::format("Slurm gives the reason as: {}", job.reason);
}

// "5:7_*+10", where 7_* is a whole array and +10 a delay.
std::string MarkJobs(std::string_view ids) {
  std::vector<std::string> jobs;
  for (const std::string_view text : Split(ids, ":")) {
    const size_t end = std::min({text.find("_*"), text.find('+'), text.size()});
    jobs.push_back(MarkJob(text.substr(0, end)).append(text.substr(end)));
  }
  return Join(jobs, " and ");
}

// Reads "afterok:5(unfulfilled),afterany:7_*+10(failed)". With "?" any one of them will do.
std::string ExplainDependency(std::string_view dependency) {
  std::vector<std::string> parts;
  for (const std::string_view item : Split(dependency, ",?")) {
    const auto [condition, state] = Cut(item, '(');
    const auto [kind, ids] = Cut(condition, ':');
    const auto known = std::ranges::find(kDependencyKinds, kind, &Meaning::first);
    if (kind == "singleton") {
      parts.emplace_back("the user's earlier jobs of the same name must end");
    } else if (known != std::end(kDependencyKinds)) {
      parts.push_back(fmt::format("job {} {} {}", MarkJobs(ids),
                                  state.starts_with("failed") ? "did not" : "must", known->second));
    } else {
      parts.emplace_back(item);
    }
  }
  return Join(parts, Contains(dependency, '?') ? ", or " : ", and ");
}

}  // namespace

std::string_view Explain(Cause cause) {
  switch (cause) {
    case Cause::kNone:
      break;
    case Cause::kOutOfMemory:
      return "It ran out of memory.";
    case Cause::kNodeFailure:
      return "One of its nodes failed.";
    case Cause::kLogNotOpened:
      return "Slurm could not open its output or error file. Check that the folder exists and is "
             "writable on the node.";
    case Cause::kLaunchFailure:
      return "Slurm could not launch it on its node.";
    case Cause::kStartedElsewhere:
      return "It runs elsewhere: another cluster of the federation has started it, and only that "
             "one knows its outcome.";
    case Cause::kTasksUnknown:
      return "Its known tasks succeeded, but others may have left the queue unseen, and there is "
             "no "
             "accounting of them.";
    case Cause::kRunaway:
      return "Accounting has no end for it, and the controller no longer knows it. It is a runaway "
             "job, unless accounting is behind.";
  }
  return {};
}

std::string Explain(const Job& job, std::string_view turn, std::string_view numbers) {
  std::string text = ExplainReason(job);
  if (job.reason_class == ReasonClass::kDependency && !job.dependency.empty())
    text += ": " + ExplainDependency(job.dependency);
  if (!turn.empty()) text.append("; ").append(turn);
  text += '.';
  if (!numbers.empty()) text.append(" ").append(numbers);
  if (!job.start_time) return text;
  text += job.reason_class == ReasonClass::kBeginTime ? " It may start from "
                                                      : " Slurm expects it to start at ";
  text += MarkTime(*job.start_time);
  const Names named = Names(job.extras->scheduled_nodes)
                          .first(std::min<size_t>(job.extras->scheduled_nodes.size(), 4));
  for (const std::string_view& node : named)
    text += (&node == named.data() ? " on " : ", ") + MarkNode(node);
  if (const size_t more = job.extras->scheduled_nodes.size() - named.size())
    text += fmt::format(" and {} more", more);
  return text + '.';
}

}  // namespace slurmlens::usage
