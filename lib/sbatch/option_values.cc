#include "sbatch/option_values.h"

#include "base/task_list.h"
#include "base/text.h"
#include "base/units.h"

namespace slurmlens::sbatch {
namespace {

using FitRequest = v1::FindCapacityRequest;
using CountSetter = void (FitRequest::*)(uint32_t);

template <CountSetter kSet>
bool ReadCount(std::string_view text, FitRequest& request) {
  const uint32_t count = ParseNumber<uint32_t>(text).value_or(0);
  (request.*kSet)(count);
  return count > 0;
}

template <std::string* (FitRequest::*kField)()>
bool ReadText(std::string_view text, FitRequest& request) {
  (request.*kField)()->assign(text);
  return true;
}

// Reads "4", "h100:4" or "h100", and the same after "gpu:".
template <CountSetter kSet>
bool ReadGpus(std::string_view text, FitRequest& request) {
  ConsumePrefix(text, "gpu:");
  const size_t colon = text.rfind(':');
  const auto count = ParseNumber<uint32_t>(text.substr(colon + 1));
  if (count != 0U && (colon != text.npos || !count))
    request.mutable_gpu_model()->assign(text.substr(0, colon));
  (request.*kSet)(count.value_or(1));
  return count || (colon == text.npos && !text.empty() && text[0] != '-');
}

bool ReadNodes(std::string_view text, FitRequest& request) {
  const auto [least, most] = Cut(text, '-');
  request.clear_max_nodes();
  return ReadCount<&FitRequest::set_nodes>(least, request) &&
         (!Contains(text, '-') || ReadCount<&FitRequest::set_max_nodes>(most, request));
}

bool ReadMemory(std::string_view text, FitRequest& request) {
  request.set_all_memory(ParseScaled(text) == 0U);
  request.mutable_memory()->assign(request.all_memory() ? "" : text);
  return true;
}

bool IsUnlimited(std::string_view time) {
  return time == "-1" || EqualsIgnoringCase(time, "unlimited") ||
         EqualsIgnoringCase(time, "infinite");
}

bool ReadTime(std::string_view text, FitRequest& request) {
  std::optional<uint64_t> seconds = ParseTimeLimit(text);
  if (const auto period = ParsePeriod(text); period && !seconds)
    seconds = std::chrono::ceil<std::chrono::seconds>(*period).count();
  request.set_time_limit_seconds(seconds == 0U || IsUnlimited(text) ? UINT32_MAX
                                                                    : seconds.value_or(0));
  return request.time_limit_seconds() > 0;
}

bool ReadExclusive(std::string_view text, FitRequest& request) {
  request.set_exclusive(text.empty() || text == "exclusive");
  return request.exclusive() ||
         Contains(std::array{"user", "mcs", "topo", "oversubscribe"}, ToLower(text));
}

bool ReadLeastTime(std::string_view text, FitRequest& request) {
  FitRequest other;
  const bool is_time = ReadTime(text, other);
  request.set_min_time_seconds(other.time_limit_seconds());
  return is_time;
}

bool ReadOversubscribe(std::string_view, FitRequest& request) {
  request.set_oversubscribe(true);
  return true;
}

bool ReadArray(std::string_view text, FitRequest& request) {
  request.mutable_array()->assign(text);
  return !text.empty();
}

// The rest set nothing, and tell only whether `sbatch` takes the value.

constexpr std::string_view kDistributions =
    "block cyclic plane arbitrary hostfile fcyclic pack nopack *";
constexpr std::string_view kYesOrNo = "yes no";
constexpr std::string_view kZeroOrOne = "0 1";

template <const std::string_view& kWords>
bool StartsWithWord(std::string_view text, FitRequest&) {
  const std::string first = ToLower(text.substr(0, text.find_first_of(":,=")));
  return !first.empty() && std::ranges::any_of(Split(kWords, " "), [&](std::string_view word) {
    return word.starts_with(first);
  });
}

bool IsOpenMode(std::string_view text, FitRequest&) {
  return !text.empty() && Contains("aAtT", text[0]);
}

bool IsNumberOrNothing(std::string_view text, FitRequest&) {
  return text.empty() || ParseNumber<int32_t>(text);
}

// It passes over a word that it does not know, if another is there.
bool HasMailType(std::string_view text, FitRequest&) {
  constexpr std::string_view kTypes[] = {
      "NONE",           "ALL",       "BEGIN",       "END",        "FAIL",          "REQUEUE",
      "INVALID_DEPEND", "STAGE_OUT", "ARRAY_TASKS", "TIME_LIMIT", "TIME_LIMIT_90", "TIME_LIMIT_80",
      "TIME_LIMIT_50"};
  return std::ranges::any_of(
      Split(text, ","), [&](std::string_view word) { return Contains(kTypes, ToUpper(word)); });
}

bool IsSignal(std::string_view text, FitRequest&) {
  const std::string whole = ToUpper(text.substr(text.find(':') + 1));
  auto [name, seconds] = Cut(whole, '@');
  ConsumePrefix(name, "SIG");
  constexpr std::string_view kSignals[] = {"HUP",  "INT",  "QUIT", "ABRT", "KILL", "ALRM",
                                           "TERM", "CHLD", "USR1", "USR2", "PIPE", "URG",
                                           "CONT", "STOP", "TSTP", "TTIN", "TTOU", "XCPU"};
  return (Contains(kSignals, name) || ParseNumber<uint16_t>(name) > 0) &&
         (seconds.empty() || ParseNumber<uint16_t>(seconds));
}

bool IsDependency(std::string_view text, FitRequest&) {
  return std::ranges::all_of(Split(text, ",?"), [](std::string_view one) {
    const auto [kind, jobs] = Cut(one, ':');
    return IsDigit(one[0]) || EqualsIgnoringCase(kind, "singleton") ||
           (!jobs.empty() && IsDigit(jobs[0]));
  });
}

struct ValueReader {
  std::string_view name;
  bool (*read)(std::string_view text, FitRequest& request);
  std::string_view expected;
};

constexpr std::string_view kCount = "a whole number above 0";
constexpr std::string_view kGpus = "like 4 or h100:4";

constexpr ValueReader kValueReaders[] = {
    {"account", ReadText<&FitRequest::mutable_account>},
    {"constraint", ReadText<&FitRequest::mutable_constraint>},
    {"cpus-per-gpu", ReadCount<&FitRequest::set_cpus_per_gpu>, kCount},
    {"cpus-per-task", ReadCount<&FitRequest::set_cpus_per_task>, kCount},
    {"exclude", ReadText<&FitRequest::mutable_exclude>},
    {"exclusive", ReadExclusive, "user, mcs or topo"},
    {"gpus", ReadGpus<&FitRequest::set_total_gpus>, kGpus},
    {"gpus-per-node", ReadGpus<&FitRequest::set_gpus>, kGpus},
    {"gpus-per-task", ReadGpus<&FitRequest::set_gpus_per_task>, kGpus},
    {"gres", ReadText<&FitRequest::mutable_gres>},
    {"mem", ReadMemory},
    {"mem-per-cpu", ReadText<&FitRequest::mutable_memory_per_cpu>},
    {"mem-per-gpu", ReadText<&FitRequest::mutable_memory_per_gpu>},
    {"mincpus", ReadCount<&FitRequest::set_cpus>, kCount},
    {"nodelist", ReadText<&FitRequest::mutable_node_list>},
    {"nodes", ReadNodes, "a number above 0, or a range such as 2-4"},
    {"ntasks", ReadCount<&FitRequest::set_tasks>, kCount},
    {"ntasks-per-node", ReadCount<&FitRequest::set_tasks_per_node>, kCount},
    {"partition", ReadText<&FitRequest::mutable_partition>},
    {"qos", ReadText<&FitRequest::mutable_qos>},
    {"reservation", ReadText<&FitRequest::mutable_reservation>},
    {"tasks-per-node", ReadCount<&FitRequest::set_tasks_per_node>, kCount},
    {"time", ReadTime, "a time such as 90, 1-12:00:00 or 2h"},
    {"array", ReadArray, "like 0-99 or 1,3,7%2"},
    {"dependency", IsDependency, "like afterok:123"},
    {"distribution", StartsWithWord<kDistributions>, "block, cyclic, plane or arbitrary"},
    {"gres-flags", ReadText<&FitRequest::mutable_gres_flags>},
    {"hint", ReadText<&FitRequest::mutable_hint>},
    {"kill-on-invalid-dep", StartsWithWord<kYesOrNo>, "yes or no"},
    {"licenses", ReadText<&FitRequest::mutable_licenses>},
    {"mail-type", HasMailType, "like BEGIN, END, FAIL or ALL"},
    {"nice", IsNumberOrNothing, "a whole number"},
    {"ntasks-per-core", ReadCount<&FitRequest::set_tasks_per_core>, kCount},
    {"ntasks-per-gpu", ReadCount<&FitRequest::set_tasks_per_gpu>, kCount},
    {"ntasks-per-socket", ReadCount<&FitRequest::set_tasks_per_socket>, kCount},
    {"ntasks-per-tres", ReadCount<&FitRequest::set_tasks_per_gpu>, kCount},
    {"open-mode", IsOpenMode, "append or truncate"},
    {"oversubscribe", ReadOversubscribe},
    {"segment", ReadCount<&FitRequest::set_segment>, kCount},
    {"signal", IsSignal, "like USR1@60 or B:TERM@300"},
    {"threads-per-core", ReadCount<&FitRequest::set_threads_per_core>, kCount},
    {"time-min", ReadLeastTime, "a time such as 90, 1-12:00:00 or 2h"},
    {"tmp", ReadText<&FitRequest::mutable_tmp>},
    {"wait-all-nodes", StartsWithWord<kZeroOrOne>, "0 or 1"}};

}  // namespace

void SetValueReader(Option& option) {
  const auto* found = std::ranges::find(kValueReaders, option.name, &ValueReader::name);
  if (found == std::end(kValueReaders)) return;
  option.read = found->read;
  option.expected = found->expected;
}

bool IsSpelledForSbatch(const GivenOption& given) {
  const std::string& value = given.value;
  if (given.option->name.starts_with("time")) return ParseTimeLimit(value) || IsUnlimited(value);
  if (!given.option->is_memory() && given.option->name != "tmp") return true;
  const size_t digits = std::min(value.find_first_not_of("0123456789"), value.size());
  return digits > 0 && Contains(std::array{"", "k", "kb", "m", "mb", "g", "gb", "t", "tb"},
                                ToLower(value.substr(digits)));
}

}  // namespace slurmlens::sbatch
