#include "api/requests/fit_request.h"

#include <absl/container/flat_hash_set.h>

#include "api/requests/fit_sizes.h"
#include "base/utf8.h"
#include "fit/words/flags.h"

namespace slurmlens::api {
namespace {

constexpr uint64_t kMaxRequestedBytes = uint64_t{1} << 60;

// Slurm rounds memory up to MiB.
absl::StatusOr<uint64_t> ReadMemory(std::string_view field, std::string_view text) {
  if (text.empty()) return 0;
  const auto [number, unit] = Cut(Trim(text), ' ');
  const bool has_unit = !unit.empty() && std::isalpha(static_cast<unsigned char>(Trim(unit)[0]));
  const uint64_t bytes =
      ParseScaled(has_unit ? fmt::format("{}{}", number, Trim(unit)) : std::string(Trim(text)),
                  kMiB)
          .value_or(0);
  if (bytes == 0 || bytes > kMaxRequestedBytes)
    return Invalid("{}: {} is not an amount above 0, such as 200G", field, Quoted(text));
  return fit::DivideUp(bytes, kMiB);
}

std::vector<std::string> ReadList(std::string_view text) {
  std::vector<std::string> items;
  absl::flat_hash_set<std::string_view> seen;
  for (const std::string_view item : Split(text, ",")) {
    if (!Trim(item).empty() && seen.insert(Trim(item)).second) items.emplace_back(Trim(item));
  }
  return items;
}

void SetGpus(const CountedItem& gpus, const GpuGres& gpu_gres, bool is_amended,
             fit::Request& request) {
  if (gpus.count == 0) return;
  const bool keeps_models = is_amended ? !request.gpu_models.empty() : request.size.gpus > 0;
  if (request.size.gpus == 0) request.size.gpus = gpus.count;
  if (keeps_models) return;
  if (gpu_gres.names().size() > 1) {
    request.gpu_models = {
        fmt::format("{}{}{}", gpus.name, gpus.type.empty() ? "" : ":", gpus.type)};
  } else if (!gpus.type.empty()) {
    request.gpu_models = {gpus.type};
  }
}

// "gpu:a100:2,scratch:1T". Of several items that count as GPUs, only the first is judged.
absl::Status ReadGres(std::string_view text, const GpuGres& gpu_gres, bool is_amended,
                      fit::Request& request) {
  std::vector<std::string> others;
  bool has_gpus = false;
  const std::vector<std::string> words = ReadList(EqualsIgnoringCase(text, "none") ? "" : text);
  const auto items = ParseCountedList(Join(words, ","));
  if (!items.ok()) return Annotate("gres", items.status());
  for (size_t i = 0; i < words.size(); ++i) {
    const CountedItem& item = (*items)[i];
    if (gpu_gres.Has(item.name) && item.count > UINT32_MAX)
      return Invalid("gres: {} is too many", Quoted(words[i]));
    if (gpu_gres.Has(item.name) && !std::exchange(has_gpus, true)) {
      SetGpus(item, gpu_gres, is_amended, request);
      continue;
    }
    others.push_back(words[i]);
    if (gpu_gres.Has(item.name)) {
      request.unjudged.push_back(
          {"the GRES " + Printable(words[i]), terms::When::kAlways, {.holds = true}});
    } else if (item.count > 0) {
      request.other_gres.push_back(item);
    }
  }
  request.other_gres_text = Join(others, ",");
  if (request.size.has_gpus() && std::ranges::any_of(request.other_gres, &CountedItem::is_shared))
    return Invalid("gres: Slurm does not take shards or MPS beside whole GPUs");
  return absl::OkStatus();
}

absl::Status ReadArray(const std::string& text, fit::Request& request) {
  if (text.empty()) return absl::OkStatus();
  const auto tasks = ParseTaskList(text);
  if (!tasks.ok() || tasks->cut || tasks->count == 0)
    return Invalid("array: {} is not like 0-99 or 1,3,7%2", Quoted(text));
  request.array_tasks = tasks->count;
  request.array_limit = tasks->limit;
  request.last_array_index = std::ranges::max(tasks->ranges, {}, &TaskRange::last).last;
  return absl::OkStatus();
}

// Of --hint and --gres-flags.
absl::Status ReadWords(const v1::FindCapacityRequest& message, fit::Size& size) {
  for (const auto& [key, text] :
       {std::pair("hint", message.hint()), {"gres-flags", message.gres_flags()}}) {
    for (const std::string& word : SplitCopy(ToLower(text), ",")) {
      if (terms::FindWord(key, word) == nullptr)
        return Invalid("{}: sbatch does not know {}", key, Quoted(word));
      const fit::Binding binding =
          word == "enforce-binding" ? fit::Binding::kEnforced : fit::Binding::kDisabled;
      if (word.ends_with("-binding") &&
          std::exchange(size.binding, binding) != fit::Binding::kAsTheSite)
        return Invalid("{}: it has two words on binding", key);
      const bool is_hint = std::string_view(key) == "hint";
      if (is_hint && size.tasks_per_core == 0 && message.threads_per_core() == 0)
        size.threads_per_core = word == "multithread" ? 0 : 1;
    }
  }
  return absl::OkStatus();
}

// The options that no offer changes.
absl::Status ReadFixedOptions(const v1::FindCapacityRequest& message, fit::Request& request) {
  RETURN_IF_ERROR(ReadArray(message.array(), request));
  RETURN_IF_ERROR(ReadWords(message, request.size));
  const auto licenses = ParseCountedList(message.licenses());
  if (!licenses.ok()) return Annotate("licenses", licenses.status());
  request.licenses = *licenses;
  if (ParseScaled(message.tmp()) != 0U) {
    ASSIGN_OR_RETURN(request.tmp, ReadMemory("tmp", message.tmp()));
  }
  const auto count = [](uint32_t number) { return number > 0 ? std::to_string(number) : ""; };
  const std::pair<std::string_view, std::string> flags[] = {
      {"array", message.array()},
      {"licenses", message.licenses()},
      {"hint", message.hint()},
      {"tmp", request.tmp > 0 ? fit::MemoryArgument(request.tmp) : ""},
      {"gres-flags", message.gres_flags()},
      {"segment", count(message.segment())},
      {"threads-per-core", count(message.threads_per_core())},
      {"ntasks-per-core", count(message.tasks_per_core())},
      {"ntasks-per-gpu", count(message.tasks_per_gpu())},
      {"ntasks-per-socket", count(message.tasks_per_socket())}};
  for (const auto& [name, value] : flags) {
    if (!value.empty()) request.fixed_flags.push_back(fmt::format("--{}={}", name, value));
  }
  return absl::OkStatus();
}

// Slurm rounds time up to minutes.
int64_t InWholeMinutes(uint32_t seconds) {
  return seconds == UINT32_MAX ? fit::kNoEnd : (int64_t{seconds} + 59) / 60 * 60;
}

}  // namespace

absl::StatusOr<fit::Request> ReadRequest(const v1::FindCapacityRequest& message,
                                         const GpuGres& gpu_gres, bool amends_gres) {
  fit::Request request{
      .size = {.nodes = message.max_nodes() > 0 ? std::max(message.nodes(), 1U) : message.nodes(),
               .max_nodes = message.max_nodes(),
               .tasks = message.tasks(),
               .tasks_per_node = message.tasks_per_node(),
               .tasks_per_socket = message.tasks_per_socket(),
               .tasks_per_core = message.tasks_per_core(),
               .tasks_per_gpu = message.tasks_per_gpu(),
               .threads_per_core = message.threads_per_core(),
               .cpus = message.cpus(),
               .cpus_per_task = message.cpus_per_task(),
               .cpus_per_gpu = message.cpus_per_gpu(),
               .gpus = message.gpus(),
               .total_gpus = message.total_gpus(),
               .gpus_per_task = message.gpus_per_task(),
               .all_memory = message.all_memory(),
               .exclusive = message.exclusive()},
      .seconds = InWholeMinutes(message.time_limit_seconds()),
      .min_seconds = InWholeMinutes(message.min_time_seconds()),
      .gpu_models = ReadList(message.gpu_model()),
      .segment = message.segment(),
      .constraint = std::string(Trim(message.constraint())),
      .partitions = ReadList(message.partition()),
      .account = ToLower(message.account()),
      .qos = ToLower(message.qos()),
      .reservation = message.reservation(),
      .oversubscribe = message.oversubscribe()};
  if (request.seconds > 0 && request.min_seconds > request.seconds)
    return Invalid("min_time_seconds: it is above the time limit");
  if (message.oversubscribe() && message.exclusive())
    return Invalid("oversubscribe: Slurm does not take it beside exclusive");
  fit::Size& size = request.size;
  ASSIGN_OR_RETURN(size.memory, ReadMemory("memory", message.memory()));
  ASSIGN_OR_RETURN(size.memory_per_cpu, ReadMemory("memory_per_cpu", message.memory_per_cpu()));
  ASSIGN_OR_RETURN(size.memory_per_gpu, ReadMemory("memory_per_gpu", message.memory_per_gpu()));
  RETURN_IF_ERROR(ReadGres(message.gres(), gpu_gres, amends_gres, request));
  RETURN_IF_ERROR(ReadFixedOptions(message, request));
  if (!request.gpu_models.empty() && !size.has_gpus() && size.tasks_per_gpu == 0) size.gpus = 1;
  RETURN_IF_ERROR(CompleteSize(size));
  return request;
}

v1::FindCapacityRequest WithChanges(v1::FindCapacityRequest asked, const fit::Request& request) {
  const fit::Size& size = request.size;
  const auto memory = [](uint64_t mebibytes) {
    return mebibytes > 0 ? fit::MemoryArgument(mebibytes) : "";
  };
  // Clients read the number of nodes from it.
  const bool is_spread = size.tasks > 0 || size.total_gpus > 0 || !request.required_nodes.empty() ||
                         Contains(request.constraint, '*');
  asked.set_nodes(size.nodes == 0 && !is_spread ? 1 : size.nodes);
  asked.set_max_nodes(size.max_nodes);
  asked.set_tasks(size.tasks);
  asked.set_tasks_per_node(size.tasks_per_node);
  asked.set_cpus(size.cpus);
  asked.set_cpus_per_task(size.cpus_per_task);
  asked.set_cpus_per_gpu(size.cpus_per_gpu);
  asked.set_gpus(size.gpus);
  asked.set_total_gpus(size.total_gpus);
  asked.set_gpus_per_task(size.gpus_per_task);
  asked.set_memory(memory(size.memory));
  asked.set_memory_per_cpu(memory(size.memory_per_cpu));
  asked.set_memory_per_gpu(memory(size.memory_per_gpu));
  asked.set_all_memory(size.all_memory);
  asked.set_time_limit_seconds(std::min<int64_t>(request.seconds, UINT32_MAX));
  asked.set_gpu_model(Join(request.gpu_models, ","));
  asked.set_min_time_seconds(std::min<int64_t>(request.min_seconds, UINT32_MAX));
  asked.set_gres(request.other_gres_text);
  asked.set_partition(Join(request.partitions, ","));
  asked.set_account(request.account);
  asked.set_qos(request.qos);
  asked.set_reservation(request.reservation);
  return asked;
}

}  // namespace slurmlens::api
