#include <map>

#include "base/text.h"
#include "base/utf8.h"
#include "views/views.h"
#include "wire/json.h"

namespace slurmlens::cli {
namespace {

Text IdleCell(uint64_t idle, uint64_t total, const std::string& figures, bool bars,
              const Style& style) {
  return (bars ? Bar(idle, total, style) + " " : Text()) +
         Text(figures, idle == 0 ? Color::kDim : Color::kPlain);
}

Text IdleGpus(const v1::Node& node, bool bars, const Style& style) {
  if (node.gpus().total() == 0) return {"-", Color::kDim};
  Text text = bars ? Bar(node.gpus().idle(), node.gpus().total(), style) : Text();
  const char* before = bars ? " " : "";
  for (const v1::ModelGpus& model : node.gpu_models()) {
    const v1::GpuCounts& gpus = model.gpus();
    text += Text(std::exchange(before, ", ")) +
            Text(fmt::format("{}/{} {}", gpus.idle(), gpus.total(), model.model()),
                 gpus.idle() == 0 ? Color::kDim : Color::kPlain);
  }
  // Free, but not idle.
  if (node.gpus().planned() > 0)
    text += Text(fmt::format(" ({} planned)", node.gpus().planned()), Color::kYellow);
  if (node.gpus().stranded() > 0)
    text += Text(fmt::format(" ({} stranded)", node.gpus().stranded()), Color::kYellow);
  return text;
}

Text WhyUnusable(const v1::Node& node, bool knows_partitions) {
  if (node.available())
    return {node.partitions().empty() && knows_partitions ? "no access" : "", Color::kYellow};
  std::vector<std::string> words(node.flags().begin(), node.flags().end());
  if (!Contains(std::array{"IDLE", "MIXED", "ALLOCATED"}, node.state()))
    words.insert(words.begin(), node.state());
  if (node.has_partition_state()) words.push_back("partition " + node.partition_state());
  return Text(ToLower(Join(words, "+")), Color::kRed) +
         (node.has_reason() ? ": " + node.reason() : "");
}

}  // namespace

absl::StatusOr<v1::ListNodesResponse> ListUsableNodes(Client& client, const Arguments& arguments) {
  v1::ListNodesRequest request;
  request.set_partition(arguments.partition);
  request.set_gpu_model(arguments.gpu_model);
  request.set_q(ToText(arguments.search));
  if (!arguments.sort.empty() && arguments.sort != "name")
    request.set_order("-idle_" + arguments.sort);
  if (!arguments.all) request.set_available(true);
  const auto list = [&](const v1::ListNodesRequest& asked) {
    return client.List<v1::ListNodesResponse>(asked);
  };
  ASSIGN_OR_RETURN(v1::ListNodesResponse open, AsUser(client, arguments, request, list));
  if (!arguments.all) {
    if (open.nodes().empty())
      client.Note("no node that matches is usable; `slurmlens nodes --all` shows why");
    return open;
  }
  ASSIGN_OR_RETURN(v1::ListNodesResponse all, list(request));
  std::map<std::string_view, const v1::Node*> by_name;
  for (const v1::Node& node : open.nodes()) by_name[node.name()] = &node;
  for (v1::Node& node : *all.mutable_nodes()) {
    const auto found = by_name.find(node.name());
    found == by_name.end() ? node.clear_partitions()
                           : node.mutable_partitions()->CopyFrom(found->second->partitions());
  }
  return all;
}

absl::StatusOr<Screen> NodesView(Client& client, const Arguments& arguments, const Style& style) {
  ASSIGN_OR_RETURN(v1::ListNodesResponse reply, ListUsableNodes(client, arguments));
  if (arguments.json) return Screen{.json = wire::ToJson(reply)};
  std::vector<Column> columns = {{"Hostname"},
                                 {"Idle CPU Cores"},
                                 {"Idle Memory"},
                                 {"Idle GPUs", Column::kElastic},
                                 {"Partitions", Column::kElastic}};
  if (arguments.all) columns.push_back({"Reason", Column::kNote});
  Table table(columns);
  const bool bars = !arguments.all || style.width >= 120;  // The reasons need the room.
  // Under PrivateData=partitions no node has any.
  const bool knows_partitions = std::ranges::any_of(
      reply.nodes(), [](const v1::Node& node) { return !node.partitions().empty(); });
  for (const v1::Node& node : reply.nodes()) {
    const v1::CpuCounts& cpus = node.cpus();
    const v1::MemoryCounts& memory = node.memory();
    std::vector<Text> row = {
        node.name(),
        IdleCell(cpus.idle(), cpus.total(), fmt::format("{}/{}", cpus.idle(), cpus.total()), bars,
                 style),
        IdleCell(memory.idle_bytes(), memory.total_bytes(),
                 FormatBytes(memory.idle_bytes()) + "/" + FormatBytes(memory.total_bytes()), bars,
                 style),
        IdleGpus(node, bars, style),
        node.partitions().empty() ? Text("-", Color::kDim)
                                  : Text(Join(node.partitions(), ","), Color::kCyan)};
    if (arguments.all) row.push_back(WhyUnusable(node, knows_partitions));
    table.Add(std::move(row));
  }
  Screen screen{.header_lines = 1};
  table.AppendTo(screen.lines, style);
  return screen;
}

}  // namespace slurmlens::cli
