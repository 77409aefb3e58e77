#include "sbatch/asked_job.h"

#include "base/shell.h"
#include "base/text.h"
#include "base/utf8.h"
#include "sbatch/script.h"

namespace slurmlens::cli {
namespace {

// The request's fields that are not named as their options are.
constexpr std::pair<std::string_view, std::string_view> kOptionsOfFields[] = {
    {"memory", "mem"},      {"memory_per_cpu", "mem-per-cpu"}, {"memory_per_gpu", "mem-per-gpu"},
    {"max_nodes", "nodes"}, {"node_list", "nodelist"},         {"total_gpus", "gpus"}};

// "--mem=200G (train.sh, line 3)"
std::string WithPlace(const GivenOption& given) {
  return given.AsFlag() + (given.where.empty() ? "" : " (" + given.where + ")");
}

const GivenOption* FindGiven(std::span<const GivenOption> options, std::string_view name) {
  const auto found =
      std::ranges::find(options, name, [](const GivenOption& one) { return one.option->name; });
  return found == options.end() ? nullptr : &*found;
}

absl::Status ReadStanding(const SbatchArguments& arguments, AskedJob& job) {
  if (!arguments.script.empty()) {
    ASSIGN_OR_RETURN(BatchScript script, ReadBatchScript(arguments.script));
    job.standing = std::move(script.options);
    job.unjudged = std::move(script.unjudged);
    job.notices = std::move(script.notices);
  }
  for (GivenOption& variable : OptionsOfEnvironment()) {
    // Without a script the question is where to go, and each offer names its partition.
    if (!arguments.script.empty() || variable.option->name != "partition")
      job.standing.push_back(std::move(variable));
  }
  // `sbatch` refuses a bad value even if a later one overrides it.
  v1::FindCapacityRequest unused;
  std::vector<GivenOption> unjudged;
  RETURN_IF_ERROR(Apply(job.standing, unused, unjudged));
  for (const GivenOption& one : job.standing) {
    if (one.IsSpelledForSbatch()) continue;
    job.notices.push_back(fmt::format("{}: sbatch will refuse {}; write it like {}", one.where,
                                      one.AsFlag(),
                                      one.option->is_memory() ? "200G or 1536G" : "2:00:00"));
  }
  return absl::OkStatus();
}

absl::Status CheckOneWayOfMemory(std::span<const GivenOption> options) {
  const GivenOption* first = nullptr;
  for (const GivenOption& one : options) {
    if (!one.option->is_memory()) continue;
    if (first != nullptr)
      return Invalid("sbatch takes only one of {} and {}", WithPlace(*first), WithPlace(one));
    first = &one;
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<AskedJob> ReadAskedJob(const SbatchArguments& arguments) {
  AskedJob job;
  RETURN_IF_ERROR(ReadStanding(arguments, job));
  std::vector<GivenOption>& all = job.in_force;
  all = job.standing;
  // GPUs on each node replace those of the script, in whichever way either names them.
  const GivenOption* gres = FindGiven(arguments.options, "gres");
  if (gres != nullptr &&
      (gres->value.starts_with("gpu") || gres->value.find(",gpu") != std::string::npos)) {
    std::erase_if(all, [](const GivenOption& one) { return one.option->name == "gpus-per-node"; });
  }
  all.insert(all.end(), arguments.options.begin(), arguments.options.end());
  all = InForce(all);
  RETURN_IF_ERROR(CheckOneWayOfMemory(all));
  const GivenOption* total = FindGiven(all, "gpus");
  if (total != nullptr && !total->where.empty() &&
      FindGiven(arguments.options, "gpus-per-node") != nullptr) {
    job.notices.push_back(fmt::format(
        "{} is the total, and still holds beside the GPUs on each node; --total-gpus overrides it",
        WithPlace(*total)));
  }

  v1::FindCapacityRequest& request = job.request;
  std::vector<GivenOption> unjudged;
  RETURN_IF_ERROR(Apply(all, request, unjudged));
  if (!arguments.partition.empty()) request.set_partition(ToText(arguments.partition));
  for (const GivenOption& one : unjudged) {
    job.unjudged.push_back(WithPlace(one));
    if (one.where.empty()) job.passed_on.push_back(one.AsFlag());
  }
  for (const GivenOption& one : all) {
    if (one.where.empty() && one.option->is_harmless) job.passed_on.push_back(one.AsFlag());
  }
  if (!arguments.script.empty() && arguments.script != "-")
    job.passed_on.push_back((arguments.script.starts_with('-') ? "./" : "") +
                            ToText(arguments.script));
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
  return {error.code(), fmt::format("--{}:{}", name == "gpus" ? "total-gpus" : name, problem)};
}

std::vector<std::string> CompleteCommand(const AskedJob& job, v1::PartitionFit& fit) {
  const auto stands = [&](std::string_view name) {
    return FindGiven(job.standing, name) != nullptr;
  };
  std::vector<std::string> words;
  for (const std::string& flag : fit.sbatch_flags()) {
    std::string_view rest = flag;
    if (stands("gpus-per-node") && ConsumePrefix(rest, "--gres=gpu:")) {
      // Slurm would add --gres to it, where the same option replaces it.
      const auto [gpus, others] = Cut(rest, ',');
      words.push_back(fmt::format("--gpus-per-node={}", gpus));
      if (!others.empty()) words.push_back(fmt::format("--gres={}", others));
    } else if (stands("mincpus") && !stands("cpus-per-task") && job.request.cpus_per_task() == 0 &&
               ConsumePrefix(rest, "--cpus-per-task=")) {
      words.push_back(fmt::format("--mincpus={}", rest));
    } else {
      words.push_back(flag);
    }
  }
  const auto offers = [&](std::string_view name) {
    const std::string start = fmt::format("--{}=", name);
    return std::ranges::any_of(words, [&](const auto& word) { return word.starts_with(start); });
  };
  // The nearest fit may be in the default account or QOS, or in no reservation.
  const std::pair<std::string_view, std::string_view> places[] = {
      {"account", fit.account()}, {"qos", fit.qos()}, {"reservation", fit.reservation()}};
  for (const auto& [name, value] : places) {
    if (stands(name) && !offers(name)) words.push_back(fmt::format("--{}={}", name, value));
  }
  std::vector<std::string> notices;
  for (const GivenOption& one : job.standing) {
    if (!one.is_variable && one.option->name.starts_with("mem-per-") && offers("mem"))
      notices.push_back(
          fmt::format("{}: remove {} before you submit with --mem, or sbatch will "
                      "refuse the two",
                      one.where, one.AsFlag()));
  }
  fit.mutable_sbatch_flags()->Assign(words.begin(), words.end());
  words.insert(words.end(), job.passed_on.begin(), job.passed_on.end());
  fit.set_command("sbatch " + ShellLine(words));
  return notices;
}

}  // namespace slurmlens::cli
