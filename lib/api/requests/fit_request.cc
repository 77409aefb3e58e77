#include "api/requests/fit_request.h"

#include <absl/container/flat_hash_set.h>

#include "base/hostlist.h"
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

// "gpu:a100:2,scratch:1T". Only the first item that counts as GPUs is judged.
absl::Status ReadGres(std::string_view text, const GpuGres& gpu_gres, fit::Request& request) {
  std::vector<std::string> others;
  bool has_gpus = false;
  for (const std::string& item : ReadList(EqualsIgnoringCase(text, "none") ? "" : text)) {
    std::string_view rest = item;
    ConsumePrefix(rest, "gres/") || ConsumePrefix(rest, "gres:");
    const std::vector<std::string_view> parts = Split(rest, ":");
    if (parts.empty() || !gpu_gres.Has(parts[0]) || std::exchange(has_gpus, true)) {
      others.push_back(item);
      continue;
    }
    const std::optional<uint32_t> count =
        parts.size() > 1 ? ParseNumber<uint32_t>(parts.back()) : std::nullopt;
    const bool has_bad_count =
        parts.back().starts_with('-') || (!count && std::ranges::all_of(parts.back(), IsDigit));
    if (parts.size() > (count ? 3 : 2) || rest.ends_with(':') || has_bad_count)
      return Invalid("gres: {} is not like gpu:4 or gpu:h100:4", Quoted(item));
    if (request.size.gpus > 0 || count == 0U) continue;
    request.size.gpus = count.value_or(1);
    const std::string_view type = parts.size() == (count ? 3 : 2) ? parts[1] : "";
    if (gpu_gres.names().size() > 1) {
      request.gpu_models = {fmt::format("{}{}{}", parts[0], type.empty() ? "" : ":", type)};
    } else if (!type.empty()) {
      request.gpu_models = {std::string(type)};
    }
  }
  request.other_gres = Join(others, ",");
  return absl::OkStatus();
}

absl::Status CheckAgreement(const fit::Size& size) {
  const bool ways[] = {size.memory > 0, size.memory_per_cpu > 0, size.memory_per_gpu > 0,
                       size.all_memory};
  if (std::ranges::count(ways, true) > 1)
    return Invalid(
        "memory: give only one of memory, memory_per_cpu, memory_per_gpu and all_memory");
  if (size.memory_per_gpu > 0 && !size.has_gpus())
    return Invalid("memory_per_gpu: the job has no GPUs");
  if (size.cpus_per_gpu > 0 && !size.has_gpus())
    return Invalid("cpus_per_gpu: the job has no GPUs");
  if (size.cpus_per_gpu > 0 && size.cpus_per_task > 0)
    return Invalid("cpus_per_gpu: Slurm does not take it beside cpus_per_task");
  if (size.max_nodes > 0 && size.max_nodes < size.nodes)
    return Invalid("max_nodes: {} is below nodes", size.max_nodes);
  const uint64_t max_nodes = std::max(size.nodes, size.max_nodes);
  if (max_nodes > 0 && size.tasks_per_node > 0 && size.tasks > max_nodes * size.tasks_per_node) {
    return Invalid("tasks: {} is too many for {} with {} each", size.tasks,
                   Plural(max_nodes, "node"), size.tasks_per_node);
  }
  return absl::OkStatus();
}

// Slurm refuses counts of GPUs that contradict each other, or those of nodes and tasks.
absl::Status CheckGpuCounts(const fit::Size& size) {
  if (size.gpus > 0 && size.gpus_per_task > 0) {
    if (size.gpus % size.gpus_per_task != 0)
      return Invalid("gpus: {} is not a multiple of gpus_per_task", size.gpus);
    if (size.tasks_per_node > 0 && size.gpus != size.tasks_per_node * size.gpus_per_task)
      return Invalid("gpus: {} is not tasks_per_node times gpus_per_task", size.gpus);
  }
  if (size.total_gpus == 0) return absl::OkStatus();
  if (size.total_gpus < size.nodes * std::max<uint64_t>(size.gpus, 1))
    return Invalid("total_gpus: {} is too few for {}", size.total_gpus, Plural(size.nodes, "node"));
  const uint64_t max_nodes = std::max(size.nodes, size.max_nodes);
  if (max_nodes > 0 && size.gpus > 0 && size.total_gpus > max_nodes * size.gpus) {
    return Invalid("total_gpus: {} is too many for {} with {} each", size.total_gpus,
                   Plural(max_nodes, "node"), size.gpus);
  }
  for (const uint64_t each : {size.gpus, size.gpus_per_task}) {
    if (each > 0 && size.total_gpus % each != 0)
      return Invalid("total_gpus: {} is not a multiple of {}", size.total_gpus, each);
  }
  if (const uint64_t of_tasks = size.tasks * size.gpus_per_task;
      of_tasks > 0 && size.total_gpus != of_tasks)
    return Invalid("total_gpus: {} is not tasks times gpus_per_task", size.total_gpus);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<fit::NodeId>> ReadNodes(const fit::Inventory& inventory,
                                                   std::string_view field,
                                                   const std::string& hostlist) {
  const auto names = ExpandHostlist(hostlist);
  if (!names.ok()) return Annotate(field, names.status());
  std::vector<fit::NodeId> ids;
  for (const std::string& name : *names) {
    const std::optional<fit::NodeId> id = inventory.FindNode(name);
    if (!id) return absl::NotFoundError(fmt::format("{}: unknown node {}", field, Quoted(name)));
    ids.push_back(*id);
  }
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

}  // namespace

absl::StatusOr<fit::Request> ReadRequest(const v1::FindCapacityRequest& message,
                                         const GpuGres& gpu_gres) {
  fit::Request request{
      .size = {.nodes = message.max_nodes() > 0 ? std::max(message.nodes(), 1U) : message.nodes(),
               .max_nodes = message.max_nodes(),
               .tasks = message.tasks(),
               .tasks_per_node = message.tasks_per_node(),
               .cpus = message.cpus(),
               .cpus_per_task = message.cpus_per_task(),
               .cpus_per_gpu = message.cpus_per_gpu(),
               .gpus = message.gpus(),
               .total_gpus = message.total_gpus(),
               .gpus_per_task = message.gpus_per_task(),
               .all_memory = message.all_memory(),
               .exclusive = message.exclusive()},
      .gpu_models = ReadList(message.gpu_model()),
      .constraint = std::string(Trim(message.constraint())),
      .partitions = ReadList(message.partition()),
      .account = ToLower(message.account()),
      .qos = ToLower(message.qos()),
      .reservation = message.reservation()};
  // Slurm rounds time up to minutes.
  request.seconds = message.time_limit_seconds() == UINT32_MAX
                        ? fit::kNoEnd
                        : (int64_t{message.time_limit_seconds()} + 59) / 60 * 60;
  fit::Size& size = request.size;
  ASSIGN_OR_RETURN(size.memory, ReadMemory("memory", message.memory()));
  ASSIGN_OR_RETURN(size.memory_per_cpu, ReadMemory("memory_per_cpu", message.memory_per_cpu()));
  ASSIGN_OR_RETURN(size.memory_per_gpu, ReadMemory("memory_per_gpu", message.memory_per_gpu()));
  RETURN_IF_ERROR(ReadGres(message.gres(), gpu_gres, request));
  if (!request.gpu_models.empty() && !size.has_gpus()) size.gpus = 1;
  RETURN_IF_ERROR(CheckAgreement(size));
  RETURN_IF_ERROR(CheckGpuCounts(size));
  return request;
}

absl::Status ResolveNames(const Context& context, const fit::FitContext& fit_context,
                          const v1::FindCapacityRequest& message, fit::Request& request) {
  const fit::Inventory& inventory = fit_context.inventory;
  ASSIGN_OR_RETURN(request.excluded_nodes, ReadNodes(inventory, "exclude", message.exclude()));
  ASSIGN_OR_RETURN(request.required_nodes, ReadNodes(inventory, "node_list", message.node_list()));
  for (const fit::NodeId node : request.required_nodes) {
    if (std::ranges::binary_search(request.excluded_nodes, node))
      return Invalid("exclude: {} is also in node_list", Quoted(inventory.nodes[node].node->name));
  }
  const uint64_t max_nodes = std::max(request.size.nodes, request.size.max_nodes);
  if (max_nodes > 0 && request.required_nodes.size() > max_nodes)
    return Invalid("node_list: it has more than the {} asked for", Plural(max_nodes, "node"));
  const auto& table = context.snapshot().accounting.qos;
  if (!request.qos.empty() && table && table->skipped.count == 0 &&
      table->Find(request.qos) == nullptr)
    return absl::NotFoundError(fmt::format("qos: unknown QOS {}", Quoted(message.qos())));
  if (request.reservation.empty()) return absl::OkStatus();
  if (!context.snapshot().layout.reservations)
    return Unavailable("reservation: the reservations have not been read");
  // One that is private is as unknown as one that does not exist.
  const fit::ReservedNodes* reserved = inventory.FindReservation(request.reservation);
  if (reserved == nullptr || reserved->end <= fit_context.now ||
      !fit_context.disclosure.reservations[reserved - inventory.reservations.data()])
    return absl::NotFoundError(
        fmt::format("reservation: unknown reservation {}", Quoted(request.reservation)));
  return absl::OkStatus();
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
  asked.set_gres(request.other_gres);
  asked.set_partition(Join(request.partitions, ","));
  asked.set_account(request.account);
  asked.set_qos(request.qos);
  asked.set_reservation(request.reservation);
  return asked;
}

}  // namespace slurmlens::api
