#include "sbatch/options.h"

#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"

namespace slurmlens::cli {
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
  return true;
}

constexpr std::string_view kCount = "a whole number above 0";
constexpr std::string_view kGpus = "like 4 or h100:4";
constexpr auto kRequired = SbatchOption::kRequired;

constexpr SbatchOption kJudged[] = {
    {"account", 'A', kRequired, ReadText<&FitRequest::mutable_account>},
    {"constraint", 'C', kRequired, ReadText<&FitRequest::mutable_constraint>},
    {"cpus-per-gpu", 0, kRequired, ReadCount<&FitRequest::set_cpus_per_gpu>, kCount},
    {"cpus-per-task", 'c', kRequired, ReadCount<&FitRequest::set_cpus_per_task>, kCount},
    {"exclude", 'x', kRequired, ReadText<&FitRequest::mutable_exclude>},
    {"exclusive", 0, SbatchOption::kOptional, ReadExclusive},
    {"gpus", 'G', kRequired, ReadGpus<&FitRequest::set_total_gpus>, kGpus},
    {"gpus-per-node", 0, kRequired, ReadGpus<&FitRequest::set_gpus>, kGpus},
    {"gpus-per-task", 0, kRequired, ReadGpus<&FitRequest::set_gpus_per_task>, kGpus},
    {"gres", 0, kRequired, ReadText<&FitRequest::mutable_gres>},
    {"mem", 0, kRequired, ReadMemory},
    {"mem-per-cpu", 0, kRequired, ReadText<&FitRequest::mutable_memory_per_cpu>},
    {"mem-per-gpu", 0, kRequired, ReadText<&FitRequest::mutable_memory_per_gpu>},
    {"mincpus", 0, kRequired, ReadCount<&FitRequest::set_cpus>, kCount},
    {"nodelist", 'w', kRequired, ReadText<&FitRequest::mutable_node_list>},
    {"nodes", 'N', kRequired, ReadNodes, "a number above 0, or a range such as 2-4"},
    {"ntasks", 'n', kRequired, ReadCount<&FitRequest::set_tasks>, kCount},
    {"ntasks-per-node", 0, kRequired, ReadCount<&FitRequest::set_tasks_per_node>, kCount},
    {"partition", 'p', kRequired, ReadText<&FitRequest::mutable_partition>},
    {"qos", 'q', kRequired, ReadText<&FitRequest::mutable_qos>},
    {"reservation", 0, kRequired, ReadText<&FitRequest::mutable_reservation>},
    {"tasks-per-node", 0, kRequired, ReadCount<&FitRequest::set_tasks_per_node>, kCount},
    {"time", 't', kRequired, ReadTime, "a time such as 90, 1-12:00:00 or 2h"}};

// Each is a name, perhaps with "/" and its letter. "=" marks a value, and "?" an optional one.
constexpr std::string_view kHarmless =
    "acctg-freq= chdir/D= comment= container= container-id= cpu-freq= error/e= export= "
    "export-file= get-user-env? gpu-bind= gpu-freq= ignore-pbs input/i= job-name/J= "
    "kill-on-invalid-dep= mail-type= mail-user= mem-bind= no-kill/k? no-requeue oom-kill-step? "
    "open-mode= output/o= parsable profile= propagate? quiet/Q requeue? signal= stepmgr "
    "tres-bind= verbose/v wait/W wait-all-nodes= wckey= wrap=";
constexpr std::string_view kNotJudged =
    "array/a= batch= bb= bbf= begin/b= cluster= cluster-constraint= clusters/M= "
    "consolidate-segments contiguous core-spec/S= cores-per-socket= deadline= delay-boot= "
    "dependency/d= distribution/m= extra= extra-node-info/B= gid= gpus-per-socket= gres-flags= "
    "hint= hold/H licenses/L= mcs-label= network= nice? nodefile/F= ntasks-per-core= "
    "ntasks-per-gpu= ntasks-per-socket= ntasks-per-tres= overcommit/O oversubscribe/s power= "
    "prefer= priority= reboot resv-ports? segment= sockets-per-node= spread-job spread-segments "
    "switches= test-only thread-spec= threads-per-core= time-min= tmp= tres-per-task= uid= "
    "use-min-nodes";

// Variables whose names are not those of their options.
constexpr std::pair<std::string_view, std::string_view> kVariables[] = {
    {"time", "SBATCH_TIMELIMIT"},
    {"mem", "SBATCH_MEM_PER_NODE"},
    {"array", "SBATCH_ARRAY_INX"},
    {"bb", "SBATCH_BURST_BUFFER"},
    {"switches", "SBATCH_REQ_SWITCH"}};
constexpr std::string_view kOptionsWithVariables =
    "account array bb cluster-constraint clusters constraint core-spec cpus-per-gpu "
    "distribution exclusive gpus gpus-per-node gpus-per-socket gpus-per-task gres gres-flags "
    "hint mem mem-per-cpu mem-per-gpu network overcommit partition qos reservation spread-job "
    "switches thread-spec threads-per-core time tres-per-task use-min-nodes";

std::vector<SbatchOption> AllOptions() {
  std::vector<SbatchOption> all(std::begin(kJudged), std::end(kJudged));
  for (const std::string_view list : {kHarmless, kNotJudged}) {
    for (std::string_view word : Split(list, " ")) {
      const auto value = word.ends_with('=')   ? kRequired
                         : word.ends_with('?') ? SbatchOption::kOptional
                                               : SbatchOption::kNone;
      if (value != SbatchOption::kNone) word.remove_suffix(1);
      const auto [name, letter] = Cut(word, '/');
      all.push_back(
          {name, letter.empty() ? '\0' : letter[0], value, nullptr, {}, list == kHarmless});
    }
  }
  return all;
}

// Whether its value asks for something that a request cannot hold.
bool IsBeyondRequest(const GivenOption& given) {
  const std::string_view name = given.option->name;
  if (name == "exclusive") return !given.value.empty() && given.value != "exclusive";
  if (name == "nodelist" || name == "exclude") return Contains(given.value, '/');  // A file.
  return name.starts_with("gpus") && std::ranges::count(given.value, ':') > 1 &&
         Contains(given.value, ',');
}

}  // namespace

std::string GivenOption::AsFlag() const {
  const bool is_bare =
      option->value == SbatchOption::kNone || (option->value != kRequired && value.empty());
  return is_bare ? fmt::format("--{}", option->name) : fmt::format("--{}={}", option->name, value);
}

bool GivenOption::IsSpelledForSbatch() const {
  if (option->name == "time") return ParseTimeLimit(value) || IsUnlimited(value);
  if (!option->is_memory()) return true;
  const size_t digits = std::min(value.find_first_not_of("0123456789"), value.size());
  return digits > 0 && Contains(std::array{"", "k", "kb", "m", "mb", "g", "gb", "t", "tb"},
                                ToLower(value.substr(digits)));
}

std::span<const SbatchOption> SbatchOptions() {
  static const std::vector<SbatchOption> kAll = AllOptions();
  return kAll;
}

const SbatchOption* FindSbatchOption(std::string_view name) {
  const std::span<const SbatchOption> all = SbatchOptions();
  const auto found = std::ranges::find(all, name, &SbatchOption::name);
  return found == all.end() ? nullptr : &*found;
}

std::vector<GivenOption> OptionsOfEnvironment() {
  std::vector<GivenOption> options;
  for (const std::string_view name : Split(kOptionsWithVariables, " ")) {
    std::string variable = "SBATCH_" + ToUpper(name);
    std::ranges::replace(variable, '-', '_');
    for (const auto& [option, other] : kVariables) {
      if (option == name) variable = other;
    }
    const SbatchOption* option = FindSbatchOption(name);
    const char* value = std::getenv(variable.c_str());
    if (value != nullptr && (*value != '\0' || option->value != kRequired))
      options.push_back({option, ToText(value), variable, /*is_variable=*/true});
  }
  return options;
}

std::vector<GivenOption> InForce(std::span<const GivenOption> options) {
  std::vector<GivenOption> kept;
  for (const GivenOption& given : options) {
    // A variable yields to another way of asking for memory. Any other two ways are refused.
    const auto is_other_memory = [&](const GivenOption& other) {
      return !other.is_variable && other.option->is_memory() && other.option != given.option;
    };
    if (given.is_variable && given.option->is_memory() &&
        std::ranges::any_of(options, is_other_memory))
      continue;
    std::erase_if(kept, [&](const GivenOption& other) { return other.option == given.option; });
    kept.push_back(given);
  }
  return kept;
}

absl::Status Apply(std::span<const GivenOption> options, FitRequest& request,
                   std::vector<GivenOption>& unjudged) {
  for (const GivenOption& given : options) {
    const SbatchOption& option = *given.option;
    if (option.read == nullptr || IsBeyondRequest(given)) {
      if (!option.is_harmless) unjudged.push_back(given);
    } else if (!given.where.empty() && option.is_memory() && !ParseScaled(given.value)) {
      return Invalid("{}: --{}: {} is not a size such as 200G", given.where, option.name,
                     Quoted(given.value));
    } else if (!option.read(given.value, request)) {
      return Invalid("{}{}--{}: {} is not {}", given.where, given.where.empty() ? "" : ": ",
                     option.name, Quoted(given.value), option.expected);
    }
  }
  return absl::OkStatus();
}

}  // namespace slurmlens::cli
