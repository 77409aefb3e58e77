#include "display/words.h"

#include <ctime>
#include <iomanip>
#include <sstream>

#include <fmt/core.h>

#include "base/shell.h"
#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"

namespace slurmlens::cli {

std::string FormatLocalTime(time_t seconds, const char* format) {
  tm local{};
  if (localtime_r(&seconds, &local) == nullptr) return "-";
  std::ostringstream text;
  text << std::put_time(&local, format);
  return text.str();
}

std::string LocalTime(const google::protobuf::Timestamp& time) {
  return FormatLocalTime(time.seconds(), "%F %T %Z");
}

std::string WithLocalTimes(std::string_view text, const Mentions& mentions) {
  std::string local;
  uint32_t position = 0;
  const auto take_until = [&](uint32_t end) {
    const std::string_view rest = text;
    for (; position < end && !text.empty(); ++position) TakeCharacter(text);
    return rest.substr(0, rest.size() - text.size());
  };
  for (const v1::Mention& mention : mentions) {
    if (!mention.has_time()) continue;
    local.append(take_until(mention.start())).append(LocalTime(mention.time()));
    take_until(mention.start() + mention.length());
  }
  return local.append(text);
}

std::string ExplanationOf(const v1::Job& job) {
  return WithLocalTimes(job.explanation(), job.mentions());
}

std::string Ago(const google::protobuf::Timestamp& time) {
  return FormatSeconds(std::max<int64_t>(std::time(nullptr) - time.seconds(), 0)) + " ago";
}

std::string Hostlist(const Strings& nodes) {
  return CompressHosts(std::vector<std::string_view>(nodes.begin(), nodes.end()));
}

std::string GpusOf(const v1::Job& job) {
  if (!job.has_gpus()) return "-";
  if (job.gpus() == 0 && job.shards() > 0) return Plural(job.shards(), "shard");
  return fmt::format("{}{}{}", job.gpus(), job.gpu_models().empty() ? "" : " ",
                     Join(job.gpu_models(), ","));
}

std::string IdOf(const v1::Job& job) {
  return job.has_array_task_ids() && job.members().empty()
             ? fmt::format("{}_[{}]", job.id(), job.array_task_ids())
             : job.id();
}

std::string ShortIdOf(const v1::Job& job) {
  return IdOf(job) == job.id() ? job.id()
                               : fmt::format("{}_[{}]", job.id(), ShortTasks(job.array_task_ids()));
}

std::string ShortTasks(std::string_view tasks) {
  constexpr size_t kMaxSize = 16;
  const size_t comma = tasks.find(',', 4);
  if (tasks.size() <= kMaxSize || comma == tasks.npos) return std::string(tasks);
  return fmt::format("{},...", tasks.substr(0, comma));
}

std::vector<TaskRange> TasksOf(const v1::Job& job) {
  const std::string_view tasks =
      job.has_array_task_ids() ? job.array_task_ids() : Cut(job.id(), '_').second;
  return ParseTaskList(tasks).value_or(TaskList()).ranges;
}

std::string OutcomeOf(const v1::Job& job) {
  std::string text = job.state();
  if (job.phase() == "UNKNOWN") text += ", outcome unknown";
  if (job.exit_code() != 0) text += fmt::format(", exit code {}", job.exit_code());
  if (job.signal() != 0) text += fmt::format(", signal {}", job.signal());
  return text;
}

std::string CountsByName(const google::protobuf::Map<std::string, uint32_t>& counts) {
  std::vector<std::string> parts;
  for (const auto& [name, count] : std::map(counts.begin(), counts.end()))
    parts.push_back(fmt::format("{} {}", count, ToLower(name)));
  return Join(parts, ", ");
}

std::string Percent(double ratio) {
  return ratio > 0 && ratio < 0.01 ? "<1%" : fmt::format("{:.0f}%", 100 * ratio);
}

std::string UnusedIndices(const v1::GpuUsage& usage) {
  std::vector<std::string> nodes;
  for (const v1::NodeGpuIndices& node : usage.unused_by_node()) {
    std::vector<TaskRange> indices;
    for (const uint32_t index : node.gpu_indices()) indices.push_back({index, index});
    nodes.push_back(node.node() + ":" + FormatTasks(indices));
  }
  return nodes.empty() ? "-" : Join(nodes, " ");
}

}  // namespace slurmlens::cli
