#include "input/job_ids.h"

#include <cstdio>
#include <cstring>

#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"

namespace slurmlens::cli {
namespace {

// One client's share of the daemon holds so many waits at once.
constexpr size_t kMaxJobIds = 50000;
constexpr size_t kMaxListBytes = 4 * kMiB;
// From here on an id has its origin in it, and means one job on all clusters of a federation.
constexpr uint32_t kFirstFederatedId = 1 << 26;

// jq prints ids in quotes, and files that were joined may have several byte order marks.
constexpr std::u32string_view kBlanks = U"\" \t\v\f\u00a0\u2009\u202f\u3000\ufeff";

absl::StatusOr<std::string> ReadStandardInput(FILE* input) {
  std::string bytes(kMaxListBytes + 1, '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), input));
  if (std::ferror(input) != 0)
    return Invalid("cannot read standard input: {}", std::strerror(errno));
  if (bytes.size() > kMaxListBytes) return Invalid("standard input is larger than 4 MiB");
  if (Contains(bytes, '\0')) return Invalid("standard input is UTF-16 or binary; save it as UTF-8");
  return ToText(bytes);
}

std::string WithPlainSpaces(std::string_view line) {
  std::string plain;
  for (std::string_view rest = line; !rest.empty(); line = rest)
    plain +=
        Contains(kBlanks, TakeCharacter(rest)) ? " " : line.substr(0, line.size() - rest.size());
  return plain;
}

void AddTasksOrId(const std::string& id, std::vector<std::string>& ids) {
  const std::optional<TaskList> tasks = TasksNamedBy(id);
  if (!tasks || !id.ends_with(']')) return ids.push_back(OneJobId(id));
  if (ids.size() + tasks->count > kMaxJobIds) return ids.resize(kMaxJobIds + 1);
  for (const uint32_t task : ExpandTasks(tasks->ranges))
    ids.push_back(fmt::format("{}_{}", Cut(id, '_').first, task));
}

}  // namespace

std::string_view WithoutStep(std::string_view id) {
  const auto [job, step] = Cut(id, '.');
  const bool is_step = ParseNumber<uint32_t>(Cut(step, '+').first) ||
                       Contains(std::array{"batch", "extern", "interactive"}, step);
  return is_step ? job : id;
}

std::optional<TaskList> TasksNamedBy(std::string_view id) {
  if (const auto task = ParseNumber<uint32_t>(Cut(id, '_').second))
    return TaskList{{{*task, *task}}, 1};
  const absl::StatusOr<TaskList> list = ParseTaskList(CutTaskList(id).second.value_or(""));
  return list.ok() && !list->cut ? std::optional(*list) : std::nullopt;
}

std::string OneJobId(std::string_view id) {
  const auto [array, tasks] = CutTaskList(id);
  const absl::StatusOr<TaskList> list = ParseTaskList(tasks.value_or(""));
  if (!list.ok()) return std::string(WithoutStep(id));
  return list->count == 1 && !list->cut ? fmt::format("{}_{}", array, list->ranges[0].first)
                                        : std::string(array);
}

std::vector<std::string> JobIdsIn(std::string_view text) {
  std::vector<std::string> ids;
  for (std::string_view line : Split(text, "\r\n")) {
    // Without --parsable, sbatch prints this, and after the id perhaps " on cluster NAME".
    if (ConsumePrefix(line, "Submitted batch job ")) {
      const auto [id, rest] = Cut(line, ' ');
      line = rest;
      const bool has_cluster = ConsumePrefix(line, "on cluster ");
      ids.push_back(has_cluster ? fmt::format("{};{}", id, Trim(line)) : std::string(id));
      if (has_cluster) continue;
    }
    const std::string words = WithPlainSpaces(line);
    for (const std::string_view word : Split(words, " ")) {
      for (const std::string_view id : SplitTopLevel(word)) ids.emplace_back(id);
    }
  }
  return ids;
}

absl::StatusOr<std::vector<std::string>> ReadJobIds(const std::vector<std::string>& words,
                                                    FILE* input) {
  std::vector<std::string> ids;
  for (const std::string& word : words) {
    if (word == "-") {
      ASSIGN_OR_RETURN(const std::string text, ReadStandardInput(input));
      for (const std::string& id : JobIdsIn(text)) AddTasksOrId(id, ids);
    } else {
      const std::vector<std::string_view> parts = SplitTopLevel(word);
      if (parts.empty()) ids.push_back(word);
      for (const std::string_view id : parts) AddTasksOrId(ToText(id), ids);
    }
  }
  // A submission has probably failed, so this must not count as every job's success.
  if (ids.empty()) return Invalid("standard input has no job ids");
  if (ids.size() > kMaxJobIds) return Invalid("wait takes at most 50,000 jobs");
  return ids;
}

absl::StatusOr<std::string> WithoutCluster(std::string_view id, std::string_view cluster) {
  const auto [job, named] = Cut(id, ';');
  if (named.empty() || EqualsIgnoringCase(named, cluster)) return std::string(job);
  if (Contains(named, ';') || named.find_first_not_of("0123456789_+") == named.npos)
    return Invalid("separate ids with commas or spaces, not semicolons");
  if (cluster.empty() || ParseNumber<uint32_t>(job) >= kFirstFederatedId) return std::string(job);
  return Invalid("it is on the cluster {}, and this daemon reads {}; use --server", Quoted(named),
                 Quoted(cluster));
}

}  // namespace slurmlens::cli
