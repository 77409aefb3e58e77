#include "fit/limits/limit_words.h"

#include "base/mentions.h"
#include "fit/words/flags.h"

namespace slurmlens::fit {
namespace {

std::string NounOf(const Resource& resource) {
  if (resource.kind == Resource::Kind::kCpus) return "CPU";
  if (resource.kind == Resource::Kind::kNodes) return "node";
  if (resource.kind == Resource::Kind::kBilling) return "billing unit";
  if (resource.kind == Resource::Kind::kMemory) return "MiB";
  if (resource.kind != Resource::Kind::kGres) return resource.name;
  const std::string noun = resource.gres == kGpu ? "GPU" : resource.gres;
  return resource.type.empty() ? noun : resource.type + " " + noun;
}

bool IsInMinutes(const AppliedLimit& limit) {
  return limit.rule().measure == Measure::kRunMinutes ||
         limit.rule().measure == Measure::kSpentMinutes;
}

// "12", "200G" or "2d".
std::string Number(const AppliedLimit& limit, uint64_t value) {
  if (limit.resource().kind == Resource::Kind::kTime)
    return value >= kNoEnd ? "unlimited time" : FormatSeconds(value);
  return limit.resource().kind == Resource::Kind::kMemory && !IsInMinutes(limit)
             ? MemoryArgument(value)
             : std::to_string(value);
}

// "12 GPUs", "200G of memory" or "2d".
std::string Amount(const AppliedLimit& limit, uint64_t value) {
  const Resource& resource = limit.resource();
  if (IsInMinutes(limit)) return Plural(value, NounOf(resource) + "-minute");
  if (resource.kind == Resource::Kind::kTime) return Number(limit, value);
  if (resource.kind == Resource::Kind::kMemory) return Number(limit, value) + " of memory";
  if (resource.kind != Resource::Kind::kJobs) return Plural(value, NounOf(resource));
  return Plural(value,
                limit.rule().measure == Measure::kRunningJobs ? "running job" : "submitted job");
}

// Who has set it: "QOS normal".
std::string Source(const AppliedLimit& limit) {
  if (limit.association != nullptr) return "account " + limit.association->account;
  if (limit.qos == nullptr) return "partition " + MarkPartition(limit.partition->name());
  return "QOS " + limit.qos->name +
         (limit.partition != nullptr ? " of partition " + MarkPartition(limit.partition->name())
                                     : "");
}

std::string DescribeOwnSize(const BrokenLimit& broken) {
  const AppliedLimit& limit = broken.limit;
  const Measure measure = limit.rule().measure;
  if (measure == Measure::kLeastAmount) {
    return fmt::format("A job of {} must have at least {}, and this one has {}.", Source(limit),
                       Amount(limit, limit.value), Number(limit, broken.needed));
  }
  const bool of_user = limit.rule().pool == Pool::kUser ||
                       (limit.association != nullptr && !limit.association->user.empty());
  const std::string_view whom = limit.rule().pool == Pool::kJob ? "one job"
                                : of_user ? (limit.qos != nullptr ? "one user" : "this user")
                                : limit.rule().pool == Pool::kAccount ? "one account"
                                                                      : "all its jobs together";
  std::string text =
      fmt::format("{} allows {} {}{}", Source(limit), whom, Amount(limit, limit.value),
                  measure == Measure::kAmountPerNode ? " on each node" : "");
  text[0] = static_cast<char>(std::toupper(text[0]));
  if (!broken.permanent && limit.rule().pool != Pool::kJob && broken.needed <= limit.value)
    return text + ", and too little of that is left.";
  if (limit.resource().kind == Resource::Kind::kJobs && broken.needed > 1)
    return fmt::format("{}, and this array has {}.", text, Plural(broken.needed, "task"));
  if (limit.resource().kind == Resource::Kind::kJobs) return text + ".";
  return fmt::format("{}, and this job needs {}.", text, Number(limit, broken.needed));
}

}  // namespace

std::string DescribeLimit(const BrokenLimit& broken, std::string_view user, bool to_owner) {
  const AppliedLimit& limit = broken.limit;
  if (broken.is_private) {
    return fmt::format(
        "The job would exceed a limit of its account that this cluster keeps private ({}).",
        limit.rule().name);
  }
  if (!broken.used || broken.needed > limit.value) return DescribeOwnSize(broken);
  const bool own = limit.association != nullptr ? !limit.association->user.empty()
                                                : limit.rule().pool == Pool::kUser;
  const bool you = own && to_owner;
  const Measure measure = limit.rule().measure;
  const std::string_view verb =
      measure == Measure::kAmount ? (you ? "hold" : "holds")
      : measure == Measure::kSpentMinutes || measure == Measure::kSpentTime
          ? (you ? "have used" : "has used")
          : (you ? "have" : "has");
  std::string who = you ? "You" : fmt::format("User {}", MarkUser(user));
  std::string allowed = fmt::format("{} allows {}", Source(limit),
                                    limit.qos != nullptr ? "one user"
                                    : you                ? "you"
                                                         : "them");
  if (!own) {
    const bool per_account = limit.rule().pool == Pool::kAccount;
    who = per_account ? fmt::format("account {}", limit.member) : Source(limit);
    who[0] = static_cast<char>(std::toupper(who[0]));
    allowed = per_account ? Source(limit) + " allows one account" : "it may have";
  }
  std::string text = fmt::format("{} {} {} of the {} that {}", who, verb,
                                 Number(limit, *broken.used), Amount(limit, limit.value), allowed);
  if (*broken.used < limit.value) text += ", and this job needs " + Number(limit, broken.needed);
  if (broken.freeing_job == nullptr || EndOf(*broken.freeing_job) >= kNoEnd) return text + ".";
  return fmt::format("{}. Job {} ends by {}.", text, MarkJob(ToString(broken.freeing_job->id)),
                     MarkTime(EndOf(*broken.freeing_job)));
}

std::string DescribeBudget(const AppliedLimit& limit) {
  return fmt::format("the {} that {} allows", Amount(limit, limit.value), Source(limit));
}

}  // namespace slurmlens::fit
