#include <map>

#include "base/text.h"
#include "base/utf8.h"
#include "facts.h"
#include "views/views.h"
#include "wire/json.h"

namespace slurmlens::cli {
namespace {

// "8 a100: 4 allocated, 4 idle"
std::string DescribeGpus(const v1::ModelGpus& model) {
  const v1::GpuCounts& gpus = model.gpus();
  std::vector<std::string> parts;
  for (const auto& [count, state] : {std::pair(gpus.allocated(), "allocated"),
                                     {gpus.idle(), "idle"},
                                     {gpus.planned(), "planned"},
                                     {gpus.stranded(), "stranded"},
                                     {gpus.reserved(), "reserved"},
                                     {gpus.powered_down(), "powered down"},
                                     {gpus.unavailable(), "unavailable"}}) {
    if (count > 0) parts.push_back(fmt::format("{} {}", count, state));
  }
  return fmt::format("{} {}: {}", gpus.total(), model.model(), Join(parts, ", "));
}

void AppendNodeFacts(const v1::Node& node, const Style& style, Lines& lines) {
  Facts facts(lines, style);
  facts.Add("Node", node.name());
  facts.Add("State", node.state() + (node.flags().empty() ? "" : "+") + Join(node.flags(), "+"),
            node.available() ? Color::kGreen : Color::kRed);
  if (node.has_partition_state()) facts.Add("Partition state", node.partition_state(), Color::kRed);
  facts.AddWrapped("Reason", node.reason());
  if (node.has_reason_time())
    facts.Add("Since",
              fmt::format("{} ({})", LocalTime(node.reason_time()), Ago(node.reason_time())));
  facts.AddWrapped("Partitions", Join(node.partitions(), ", "));
  facts.AddWrapped("Features", Join(node.features(), ", "));
  facts.Add("CPUs", fmt::format("{}: {} allocated, {} idle", node.cpus().total(),
                                node.cpus().allocated(), node.cpus().idle()));
  const v1::MemoryCounts& memory = node.memory();
  facts.Add("Memory",
            fmt::format("{}: {} allocated, {} idle", FormatBytes(memory.total_bytes()),
                        FormatBytes(memory.allocated_bytes()), FormatBytes(memory.idle_bytes())));
  for (const v1::ModelGpus& model : node.gpu_models())
    facts.AddWrapped("GPUs", DescribeGpus(model));
}

}  // namespace

absl::StatusOr<Screen> NamedNodesView(Client& client, const Arguments& arguments,
                                      const Style& style) {
  client.RequireJobFilters();
  v1::ListNodesRequest request;
  request.set_names(ToText(Join(arguments.nodes, ",")));
  if (request.names().empty()) return Invalid("a node's name is empty");
  request.set_partition(arguments.partition);
  request.set_gpu_model(arguments.gpu_model);
  ASSIGN_OR_RETURN(const auto reply, client.List<v1::ListNodesResponse>(request));
  if (arguments.json) return Screen{.json = wire::ToJson(reply)};
  if (reply.nodes().empty()) client.Note("none of those nodes passes the filters");

  v1::ListJobsRequest on_them;
  on_them.set_nodes(request.names());
  on_them.add_phase("RUNNING");
  on_them.add_phase("SUSPENDED");
  const auto jobs = client.List<v1::ListJobsResponse>(on_them);
  std::map<std::string, google::protobuf::RepeatedPtrField<v1::Job>> by_node;
  for (const v1::Node& node : reply.nodes()) by_node[node.name()];
  if (!jobs.ok()) client.Note("jobs are not shown: " + MessageOf(jobs.status()));
  for (const v1::Job& job : (jobs.ok() ? *jobs : v1::ListJobsResponse::default_instance()).jobs()) {
    for (const std::string& node : job.nodes()) {
      if (const auto named = by_node.find(node); named != by_node.end()) *named->second.Add() = job;
    }
  }
  Screen screen;
  for (const v1::Node& node : reply.nodes()) {
    if (!screen.lines.empty()) screen.lines.emplace_back();
    AppendNodeFacts(node, style, screen.lines);
    if (by_node[node.name()].empty()) continue;
    screen.lines.emplace_back();
    AppendJobs(by_node[node.name()], style, screen.lines);
  }
  return screen;
}

}  // namespace slurmlens::cli
