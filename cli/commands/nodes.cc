#include <map>

#include "commands/commands.h"
#include "display/facts.h"
#include "display/job_table.h"
#include "display/outages.h"
#include "filters/node_filters.h"
#include "input/past_time.h"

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
  AddOutages(node.outages(), facts);
}

// Three letters of a key will do.
bool ReadNodeOrder(const std::string& value, std::string& order) {
  const std::string start = value == "hostname" ? "name" : ToLower(value);
  for (const std::string key : {"name", "cpus", "memory", "gpus"}) {
    if (start.size() < 3 || !key.starts_with(start)) continue;
    order = key == "name" ? "" : "-idle_" + key;
    return true;
  }
  return false;
}

class NodesView : public View {
  Flags flags() override {
    const auto search = [this](const std::string& words) {
      search_ = ToText(words);
      return all_ = true;
    };
    const auto sort = [this](const std::string& key) { return ReadNodeOrder(key, order_); };
    return filters_.FlagsWith(
        {{"NAME", "", "Describe these nodes, such as a100-[01-03]", &names_},
         {"-a,--all", "", "Also down, drained and inaccessible nodes, with the reason", &all_},
         {"--search", "WORDS", "All nodes with this in their name, state or reason",
          FlagReader{search}, FlagRules{.excludes = "NAME"}},
         {"-s,--sort", "KEY", "By name, or the most idle cpus, memory or gpus first",
          FlagReader{sort, "name, cpus, memory or gpus"}},
         {"-R,--reasons", "", "Why nodes are down or drained, as sinfo -R lists it", &reasons_},
         {"--failing", "", "The nodes that kill jobs, with the evidence", &failing_},
         {"--since", "WHEN", "With --failing: weigh the runs since then [7d]",
          PastTimeReader(since_)}});
  }

  absl::Status Check() const override {
    if (!failing_ && !since_.empty()) return Invalid("--since needs --failing");
    const bool has_filter = !names_.empty() || all_ || !order_.empty() ||
                            !filters_.gpu_model.empty() || !filters_.user.empty();
    if (failing_ && (has_filter || reasons_ || !filters_.partition.empty()))
      return Invalid("--failing takes no filter but --since");
    return reasons_ && has_filter ? Invalid("--reasons takes no filter but --partition")
                                  : absl::OkStatus();
  }

  absl::StatusOr<Screen> DrawReasons(Client& client, const Style& style) const {
    v1::ListNodeReasonsRequest request;
    request.set_partition(filters_.partition);
    ASSIGN_OR_RETURN(const auto reply, client.Call<v1::ListNodeReasonsResponse>(request));
    return output.json ? Screen::OfJson(reply) : Screen{DescribeReasons(reply, style)};
  }

  absl::StatusOr<Screen> DrawFailing(Client& client, const Style& style) const {
    v1::ListFailingNodesRequest request;
    if (const auto since = ParsePastTime(since_, std::time(nullptr)))
      request.mutable_since()->set_seconds(*since);
    ASSIGN_OR_RETURN(const auto reply, client.Call<v1::ListFailingNodesResponse>(request));
    if (request.has_since() && request.since().seconds() < reply.covered_since().seconds())
      client.Note("the history is whole only from " + LocalTime(reply.covered_since()));
    return output.json ? Screen::OfJson(reply) : Screen{DescribeFailingNodes(reply, style)};
  }

  absl::StatusOr<Screen> Draw(Client& client, const Style& style) const override {
    if (failing_) return DrawFailing(client, style);
    if (reasons_) return DrawReasons(client, style);
    if (!names_.empty()) return DrawNamed(client, style);
    v1::ListNodesRequest request;
    request.set_q(search_);
    request.set_order(order_);
    request.set_fields(
        FieldsIfShown("name,state,flags,available,reason,reason_time,partitions,partition_state,"
                      "own_reservation,cpus,memory,gpus,gpu_models"));
    ASSIGN_OR_RETURN(const auto reply, filters_.ListUsable(client, request, all_));
    if (output.json) return Screen::OfJson(reply);
    std::vector<Column> columns = {Fixed("Hostname"), Fixed("Idle CPU Cores"), Fixed("Idle Memory"),
                                   Elastic("Idle GPUs"), Elastic("Partitions")};
    if (all_) columns.push_back(Note("Reason"));
    Table table(columns);
    const bool bars = !all_ || style.width >= 120;  // The reasons need the room.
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
      if (node.has_own_reservation())
        row.back() += Text(" --reservation=" + node.own_reservation(), Color::kYellow);
      if (all_) row.push_back(WhyUnusable(node, knows_partitions));
      table.Add(std::move(row));
    }
    return Screen::OfTable(table.Draw(style));
  }

  absl::StatusOr<Screen> DrawNamed(Client& client, const Style& style) const {
    v1::ListNodesRequest request;
    request.set_names(ToText(Join(names_, ",")));
    if (request.names().empty()) return Invalid("a node's name is empty");
    request.set_partition(filters_.partition);
    request.set_gpu_model(filters_.gpu_model);
    ASSIGN_OR_RETURN(const auto reply, client.Call<v1::ListNodesResponse>(request));
    if (output.json) return Screen::OfJson(reply);
    if (reply.nodes().empty()) client.Note("none of those nodes passes the filters");

    v1::ListJobsRequest on_them;
    on_them.set_nodes(request.names());
    on_them.set_fields(std::string(kFieldsOfJobRow));
    on_them.add_phase("RUNNING");
    on_them.add_phase("SUSPENDED");
    const auto jobs = client.Call<v1::ListJobsResponse>(on_them);
    std::map<std::string, google::protobuf::RepeatedPtrField<v1::Job>> by_node;
    for (const v1::Node& node : reply.nodes()) by_node[node.name()];
    if (!jobs.ok()) client.Note("jobs are not shown: " + MessageOf(jobs.status()));
    for (const v1::Job& job :
         (jobs.ok() ? *jobs : v1::ListJobsResponse::default_instance()).jobs()) {
      for (const std::string& node : job.nodes()) {
        if (const auto named = by_node.find(node); named != by_node.end())
          *named->second.Add() = job;
      }
    }
    Screen screen;
    for (const v1::Node& node : reply.nodes()) {
      if (!screen.lines.empty()) screen.lines.emplace_back();
      AppendNodeFacts(node, style, screen.lines);
      const auto& on_it = by_node[node.name()];
      if (!on_it.empty()) AppendParagraph(screen.lines, JobTable(on_it, style));
    }
    return screen;
  }

  NodeFilters filters_;
  Words names_;
  bool all_ = false;
  bool failing_ = false;
  bool reasons_ = false;
  std::string search_, order_, since_;
};

}  // namespace

std::unique_ptr<Command> MakeNodes() { return std::make_unique<NodesView>(); }

}  // namespace slurmlens::cli
