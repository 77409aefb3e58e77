#include "sbatch/asked_job.h"

#include "base/text.h"
#include "base/utf8.h"
#include "sbatch/script.h"

namespace slurmlens::sbatch {
namespace {

// The request's fields that are not named as their options are.
constexpr std::pair<std::string_view, std::string_view> kOptionsOfFields[] = {
    {"memory", "mem"},
    {"memory_per_cpu", "mem-per-cpu"},
    {"memory_per_gpu", "mem-per-gpu"},
    {"max_nodes", "nodes"},
    {"node_list", "nodelist"},
    {"total_gpus", "gpus"},
    {"tasks", "ntasks"},
    {"tasks_per_gpu", "ntasks-per-gpu"},
    {"tasks_per_core", "ntasks-per-core"},
    {"min_time_seconds", "time-min"}};

constexpr size_t kMaxVariables = 128;

absl::Status ReadScript(const v1::FindCapacityRequest& message, AskedJob& job) {
  if (message.script().empty()) return absl::OkStatus();
  const std::string& name = message.script_name();
  ASSIGN_OR_RETURN(BatchScript script,
                   ParseBatchScript(name.empty() ? "the script" : Printable(Truncate(name, 200)),
                                    message.script()));
  job.standing = std::move(script.options);
  job.unjudged = std::move(script.unjudged);
  job.notices = std::move(script.notices);
  job.refusals = std::move(script.refusals);
  if (name != "-") job.script_path = (name.starts_with('-') ? "./" : "") + name;
  return absl::OkStatus();
}

absl::Status ReadVariables(const v1::FindCapacityRequest& message, AskedJob& job) {
  std::vector<std::string_view> lines = Split(message.variables(), "\r\n");
  if (lines.size() > kMaxVariables) return Invalid("variables: there are over {}", kMaxVariables);
  // Of two for one option, `sbatch` reads SLURM_CLUSTERS last, and SLURM_HINT first.
  std::ranges::stable_sort(lines, {}, [](std::string_view line) {
    return line.starts_with("SLURM_CLUSTERS") - line.starts_with("SLURM_HINT");
  });
  for (const std::string_view line : lines) {
    const auto [name, value] = Cut(line, '=');
    const Option* option = OptionOfVariable(name);
    if (option == nullptr) {
      if (name.starts_with("SBATCH_") && terms::Find(terms::Place::kVariable, name) == nullptr)
        job.unjudged.push_back({"the unknown variable " + Quoted(name)});
      continue;
    }
    // Without a script the question is where to go, and each offer names its partition.
    if ((value.empty() && option->value == Option::kRequired) ||
        (message.script().empty() && option->name == "partition"))
      continue;
    job.standing.push_back({option, std::string(value), std::string(name), /*is_variable=*/true});
  }
  return absl::OkStatus();
}

// `sbatch` refuses a bad value even if a later one overrides it.
absl::Status CheckEach(std::span<const GivenOption> options, const Cluster& cluster) {
  v1::FindCapacityRequest unused;
  for (const GivenOption& given : options) {
    RETURN_IF_ERROR(Apply(given, unused));
    if (!given.is_variable && cluster.release > 0 && cluster.release < given.option->first_release)
      return Invalid("{}: Slurm {}.{:02} has no such option", given.WithPlace(),
                     cluster.release / 100, cluster.release % 100);
  }
  return absl::OkStatus();
}

absl::Status CheckCluster(std::span<const GivenOption> options, const Cluster& cluster,
                          AskedJob& job) {
  for (const GivenOption& given : options) {
    if (given.option->name != "clusters" && given.option->name != "cluster") continue;
    const std::vector<std::string> names = SplitCopy(ToLower(given.value), ",");
    if (!cluster.name.empty() && !Contains(names, ToLower(cluster.name)) && !Contains(names, "all"))
      return Invalid("{} is for another cluster, and this daemon serves {}", given.WithPlace(),
                     cluster.name);
    if (cluster.name.empty() || names.size() > 1 || names[0] == "all")
      job.unjudged.push_back({given.WithPlace()});
  }
  return absl::OkStatus();
}

absl::Status CheckOneWayOfMemory(std::span<const GivenOption> options) {
  const GivenOption* first = nullptr;
  for (const GivenOption& one : options) {
    if (!one.option->is_memory()) continue;
    if (first != nullptr)
      return Invalid("sbatch takes only one of {} and {}", first->WithPlace(), one.WithPlace());
    first = &one;
  }
  return absl::OkStatus();
}

// Of the parts of "gpu", "gpu:2", "gpu:a100" or "gpu:a100:2".
bool HasType(std::span<const std::string_view> parts) {
  return parts.size() > 2 || (parts.size() == 2 && !ParseNumber<uint32_t>(parts[1]));
}

// Whether it counts GPUs, and if so whether it names their type.
std::optional<bool> NamesGpuType(const GivenOption& given) {
  if (given.option->name == "gres") {
    for (const std::string_view item : Split(given.value, ",")) {
      const std::vector<std::string_view> parts = Split(item, ":");
      if (!parts.empty() && parts[0] == "gpu") return HasType(parts);
    }
  }
  if (!given.option->name.starts_with("gpus")) return std::nullopt;
  return !ParseNumber<uint32_t>(given.value) && !given.value.starts_with("gpu:");
}

absl::Status CheckGpuTypes(std::span<const GivenOption> options) {
  std::array<const GivenOption*, 2> by_typed{};
  for (const GivenOption& one : options) {
    if (const std::optional<bool> typed = NamesGpuType(one); typed && !one.where.empty())
      by_typed[*typed] = &one;
  }
  if (by_typed[0] == nullptr || by_typed[1] == nullptr) return absl::OkStatus();
  return Invalid("sbatch refuses {} beside {}: name the GPUs' type in both, or in neither",
                 by_typed[0]->WithPlace(), by_typed[1]->WithPlace());
}

// Each option counts once, and GPUs on each node replace the script's in whichever way either names
// them.
std::vector<GivenOption> Combined(const AskedJob& job, std::span<const GivenOption> command_line) {
  std::vector<GivenOption> all = job.standing;
  if (const GivenOption* gres = FindGiven(command_line, "gres");
      gres != nullptr && NamesGpuType(*gres))
    std::erase_if(all, [](const GivenOption& one) { return one.option->name == "gpus-per-node"; });
  all.insert(all.end(), command_line.begin(), command_line.end());
  return InForce(all);
}

// Puts `time_limit_seconds` in the place of `time`.
absl::Status ReadTimeField(v1::FindCapacityRequest& fields) {
  const std::string time(Trim(fields.time()));
  fields.clear_time();
  if (time.empty()) return absl::OkStatus();
  if (fields.time_limit_seconds() > 0)
    return Invalid("time: give it or time_limit_seconds, not both");
  const Option& option = *FindOption("time");
  return option.read(time, fields) ? absl::OkStatus()
                                   : Invalid("time: {} is not {}", Quoted(time), option.expected);
}

}  // namespace

absl::StatusOr<AskedJob> ReadAskedJob(const v1::FindCapacityRequest& message,
                                      const Cluster& cluster) {
  AskedJob job;
  RETURN_IF_ERROR(ReadScript(message, job));
  RETURN_IF_ERROR(ReadVariables(message, job));
  ASSIGN_OR_RETURN(const BatchScript command_line, ParseCommandLine(message.options()));
  if (!command_line.unjudged.empty())
    return Invalid("options: it has {}", Cut(command_line.unjudged[0].phrase, '(').first);
  RETURN_IF_ERROR(CheckEach(job.standing, cluster));
  RETURN_IF_ERROR(CheckEach(command_line.options, cluster));
  const std::vector<GivenOption>& all = job.in_force = Combined(job, command_line.options);
  RETURN_IF_ERROR(CheckOneWayOfMemory(all));
  RETURN_IF_ERROR(CheckGpuTypes(all));
  RETURN_IF_ERROR(CheckCluster(all, cluster, job));
  const GivenOption* total = FindGiven(all, "gpus");
  if (total != nullptr && !total->where.empty() &&
      FindGiven(command_line.options, "gpus-per-node") != nullptr)
    job.notices.push_back(fmt::format(
        "{} is the total, and still holds beside the GPUs on each node; --total-gpus overrides it",
        total->WithPlace()));

  for (const GivenOption& one : all) {
    RETURN_IF_ERROR(Apply(one, job.request));
    const std::optional<terms::Unjudged> unjudged = UnjudgedOf(one);
    if (unjudged) job.unjudged.push_back(*unjudged);
    const bool has_field = one.option->treatment->kind == terms::Treatment::kJudged &&
                           one.option->read != nullptr &&
                           (!unjudged || one.option->name == "gres-flags");
    if (one.where.empty() && !has_field) job.passed_on.push_back(one.AsFlag());
  }
  job.keeps_way_of_memory = std::ranges::any_of(job.standing, [](const GivenOption& one) {
    return !one.is_variable && one.option->name.starts_with("mem-per-");
  });
  job.has_mincpus = FindGiven(job.standing, "mincpus") != nullptr;
  v1::FindCapacityRequest fields = message;
  fields.clear_script();
  fields.clear_script_name();
  fields.clear_variables();
  fields.clear_options();
  RETURN_IF_ERROR(ReadTimeField(fields));
  if (!fields.memory().empty()) job.request.clear_all_memory();
  if (fields.nodes() > 0) job.request.clear_max_nodes();
  job.amends_gres = fields.gres().empty() && job.request.gpus() == 0 &&
                    (fields.gpus() > 0 || !fields.gpu_model().empty());
  job.request.MergeFrom(fields);
  return job;
}

absl::Status NameOption(const AskedJob& job, const absl::Status& error) {
  const std::string message = MessageOf(error);
  const auto [field, problem] = Cut(message, ':');
  std::string name(field);
  std::ranges::replace(name, '_', '-');
  for (const auto& [other, option] : kOptionsOfFields) {
    if (other == field) name = option;
  }
  const GivenOption* given = FindGiven(job.in_force, name);
  if (given == nullptr) return error;
  if (!given->where.empty())
    return {error.code(), fmt::format("{}: --{}:{}", given->where, name, problem)};
  return {error.code(), fmt::format("--{}:{}", name, problem)};
}

}  // namespace slurmlens::sbatch
