#include "api/messages/limit_blockers.h"

#include "api/messages/sentences.h"
#include "fit/rules/rule_list.h"

namespace slurmlens::api {
namespace {

std::string_view UnitOf(const fit::AppliedLimit& limit) {
  const Measure measure = limit.rule().measure;
  if (measure == Measure::kRunMinutes || measure == Measure::kSpentMinutes) return "minutes";
  if (limit.resource().kind == Resource::Kind::kTime) return "seconds";
  return limit.resource().kind == Resource::Kind::kMemory ? "bytes" : "count";
}

uint64_t InUnit(const fit::AppliedLimit& limit, uint64_t value) {
  return UnitOf(limit) == "bytes" ? std::min(value, UINT64_MAX / kMiB) * kMiB : value;
}

}  // namespace

void FillLimit(const fit::AppliedLimit& limit, std::optional<uint64_t> used, v1::Limit& out) {
  if (const Association* association = limit.association) {
    out.set_scope("association");
    out.set_name(association->account);
    out.set_account(association->account);
    if (!association->user.empty()) out.set_user(association->user);
    if (limit.scaled_by != nullptr) out.set_qos(limit.scaled_by->name);
    if (!association->partition.empty()) out.add_partitions(association->partition);
  } else {
    out.set_scope(limit.qos != nullptr ? "qos" : "partition");
    out.set_name(limit.qos != nullptr ? limit.qos->name : limit.partition->name());
    if (limit.partition != nullptr) out.add_partitions(limit.partition->name());
    if (!limit.member.empty())
      (limit.rule().pool == Pool::kUser ? out.mutable_user() : out.mutable_account())
          ->assign(limit.member);
  }
  out.mutable_rule()->assign(limit.rule().name);
  out.set_resource(limit.resource().name);
  out.mutable_unit()->assign(UnitOf(limit));
  out.set_limit(InUnit(limit, limit.value));
  if (used) out.set_used(InUnit(limit, *used));
}

std::string FillBlocker(const fit::Rejection& rejection, bool to_owner, const fit::Request* request,
                        v1::Blocker& out) {
  const fit::Charge& charge = rejection.charge;
  out.mutable_rule()->assign(fit::NameOf(rejection));
  if (charge.partition != nullptr) out.set_partition(charge.partition->name());
  if (charge.qos != nullptr) out.set_qos(charge.qos->name);
  if (!charge.account.empty()) out.mutable_account()->assign(charge.account);
  if (const auto* broken = rejection.As<fit::BrokenLimit>();
      broken != nullptr && !broken->is_private) {
    FillLimit(broken->limit, broken->used, *out.mutable_limit());
    if (broken->needed < fit::kNoEnd || UnitOf(broken->limit) != "seconds")
      out.set_needed(InUnit(broken->limit, broken->needed));
  }
  out.set_permanent(rejection.permanent);
  std::string marked = rejection.rule->describe(rejection, {to_owner, request});
  SetSentences(marked, *out.mutable_message(), out);
  return marked;
}

}  // namespace slurmlens::api
