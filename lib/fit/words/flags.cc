#include "fit/words/flags.h"

#include "base/shell.h"

namespace slurmlens::fit {

std::string MemoryArgument(uint64_t mebibytes) {
  return mebibytes % 1024 == 0 ? fmt::format("{}G", mebibytes / 1024)
                               : fmt::format("{}M", mebibytes);
}

std::string TimeArgument(int64_t seconds) {
  return seconds >= kNoEnd ? "UNLIMITED"
                           : fmt::format("{}:{:02}:00", seconds / 3600, seconds / 60 % 60);
}

std::string GresArgument(const GpuKind& kind, uint64_t count) {
  return fmt::format("{}:{}{}{}", kind.gres, kind.type, kind.type.empty() ? "" : ":", count);
}

std::string Hostlist(const Inventory& inventory, std::span<const NodeId> nodes) {
  std::vector<std::pair<uint32_t, const Node*>> sorted;
  sorted.reserve(nodes.size());
  for (const NodeId node : nodes)
    sorted.emplace_back(inventory.nodes[node].position, inventory.nodes[node].node);
  std::ranges::sort(sorted, {}, &std::pair<uint32_t, const Node*>::first);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  std::vector<std::string_view> names;
  names.reserve(sorted.size());
  for (const auto& [position, node] : sorted) names.emplace_back(node->name);
  return CompressHosts(names);
}

std::vector<std::string> SbatchFlags(const Inventory& inventory, const Request& request,
                                     const Offer& offer) {
  const Submission& submission = *offer.attempt.submission;
  const Size& size = offer.attempt.size;
  const Additions& more = offer.additions;
  static const GpuKind kNoGpus;
  const GpuKind& kind = offer.attempt.kind != nullptr ? *offer.attempt.kind : kNoGpus;
  std::vector<std::string> flags;
  const auto add = [&](bool needed, std::string_view name, const auto& value) {
    if (needed) flags.push_back(fmt::format("--{}={}", name, value));
  };
  const auto count = [&](std::string_view name, uint64_t value) { add(value > 0, name, value); };
  const auto gpus = [&](std::string_view name, uint64_t value) {
    add(value > 0, name, Cut(GresArgument(kind, value), ':').second);
  };
  const auto memory = [&](std::string_view name, uint64_t value) {
    add(value > 0, name, MemoryArgument(value));
  };

  add(true, "partition", submission.partition().name());
  add(submission.options.name_account, "account", submission.options.account);
  add(submission.options.name_qos, "qos", submission.options.qos);
  if (submission.reservation != nullptr)
    add(true, "reservation", submission.reservation->reservation->name);
  if (more.nodes == 0 && size.max_nodes > size.nodes) {
    add(true, "nodes", fmt::format("{}-{}", size.nodes, size.max_nodes));
  } else {
    count("nodes", more.nodes > 0 ? more.nodes : size.nodes);
  }
  count("ntasks", LacksTasks(size) ? offer.nodes.size() * std::max<uint64_t>(size.tasks_per_node, 1)
                                   : std::max(size.tasks, more.tasks));
  count("ntasks-per-node", size.tasks_per_node);
  const uint64_t gpus_per_node = std::max(size.gpus, more.gpus_per_node);
  std::string gres = gpus_per_node > 0 ? GresArgument(kind, gpus_per_node) : "";
  if (!request.other_gres_text.empty())
    gres.append(gres.empty() ? "" : ",").append(request.other_gres_text);
  add(!gres.empty(), "gres", gres);
  gpus("gpus", size.total_gpus);
  gpus("gpus-per-task", size.gpus_per_task);
  // A constraint is read from left to right, so what is added narrows all of it.
  std::string constraint = request.constraint;
  if (!kind.feature.empty()) constraint.append(constraint.empty() ? "" : "&").append(kind.feature);
  add(!constraint.empty(), "constraint", constraint);
  count("cpus-per-task", size.cpus_per_task);
  count(size.has_mincpus || size.has_tasks() || size.cpus_per_task > 0 || size.cpus_per_gpu > 0
            ? "mincpus"
            : "cpus-per-task",
        size.cpus);
  count("cpus-per-gpu", size.cpus_per_gpu);
  memory("mem", std::max(size.memory, more.memory));
  add(size.all_memory, "mem", 0);
  memory("mem-per-cpu", more.memory > 0 ? 0 : size.memory_per_cpu);
  memory("mem-per-gpu", more.memory > 0 ? 0 : size.memory_per_gpu);
  add(offer.attempt.seconds > 0 || more.seconds > 0, "time", TimeArgument(offer.seconds));
  if (size.exclusive) flags.emplace_back("--exclusive");
  add(request.min_seconds > 0, "time-min",
      TimeArgument(std::min(request.min_seconds, offer.seconds > 0 ? offer.seconds : kNoEnd)));
  flags.insert(flags.end(), request.fixed_flags.begin(), request.fixed_flags.end());
  if (more.oversubscribe || request.oversubscribe) flags.emplace_back("--oversubscribe");
  const std::vector<NodeId>& listed = more.node_list ? offer.nodes : request.required_nodes;
  if (!listed.empty()) add(true, "nodelist", Hostlist(inventory, listed));
  std::vector<NodeId> excluded = more.node_list ? std::vector<NodeId>() : more.excluded_nodes;
  const NodeSet& own = inventory.NodesOf(submission.partition());
  std::ranges::copy_if(request.excluded_nodes, std::back_inserter(excluded),
                       [&](NodeId node) { return own.Has(node); });
  if (!excluded.empty()) add(true, "exclude", Hostlist(inventory, excluded));
  return flags;
}

}  // namespace slurmlens::fit
