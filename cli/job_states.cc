#include "job_states.h"

#include "base/text.h"

namespace slurmlens::cli {
namespace {

constexpr std::pair<std::string_view, std::string_view> kStateCodes[] = {
    {"PD", "PENDING"},         {"R", "RUNNING"},         {"S", "SUSPENDED"},
    {"CG", "COMPLETING"},      {"CD", "COMPLETED"},      {"CF", "CONFIGURING"},
    {"CA", "CANCELLED"},       {"F", "FAILED"},          {"TO", "TIMEOUT"},
    {"NF", "NODE_FAIL"},       {"PR", "PREEMPTED"},      {"BF", "BOOT_FAIL"},
    {"DL", "DEADLINE"},        {"OOM", "OUT_OF_MEMORY"}, {"RQ", "REQUEUED"},
    {"RH", "REQUEUE_HOLD"},    {"SE", "SPECIAL_EXIT"},   {"ST", "STOPPED"},
    {"RD", "RESV_DEL_HOLD"},   {"RF", "REQUEUE_FED"},    {"RS", "RESIZING"},
    {"RV", "REVOKED"},         {"SI", "SIGNALING"},      {"SO", "STAGE_OUT"},
    {"SUCCEEDED", "COMPLETED"}};

}  // namespace

std::string CodeOfState(std::string_view state) {
  for (const auto& [code, name] : kStateCodes) {
    if (name == state) return std::string(code);
  }
  return std::string(state);
}

std::string StateOfCode(std::string_view code) {
  for (const auto& [known, name] : kStateCodes) {
    if (EqualsIgnoringCase(known, code)) return std::string(name);
  }
  return std::string(code);
}

}  // namespace slurmlens::cli
