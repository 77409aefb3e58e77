#include "slurm/commands/scheduling.h"

#include "base/text.h"
#include "slurm/commands/limit_columns.h"
#include "slurm/text/config_lines.h"
#include "slurm/values/scalars.h"

namespace slurmlens::slurm {
namespace {

class Settings {
 public:
  explicit Settings(std::string_view output) : output_(output) {}

  bool Has(std::string_view key) const { return !ConfigValues(output_, key).empty(); }

  std::string_view Text(std::string_view key) const {
    const std::vector<std::string_view> values = ConfigValues(output_, key);
    return values.empty() ? std::string_view() : ValueOrEmpty(values[0]);
  }

  // A unit may follow it.
  uint32_t Number(std::string_view key, uint32_t otherwise = 0) const {
    return ParseNumber<uint32_t>(Cut(Text(key), ' ').first).value_or(otherwise);
  }

  // The value of "word=value" in a list, which is empty for a bare word.
  std::optional<std::string_view> Word(std::string_view key, std::string_view word) const {
    for (const std::string_view item : Split(Text(key), ",")) {
      if (EqualsIgnoringCase(Cut(item, '=').first, word)) return Cut(item, '=').second;
    }
    return std::nullopt;
  }

  // "tree" for "topology/tree". Empty for the plugins that do nothing.
  std::string Plugin(std::string_view key) const {
    std::string_view name = Text(key);
    if (!Contains(name, ',')) name.remove_prefix(name.find('/') + 1);
    return std::string(name == "none" || name == "default" || name == "flat" ? "" : name);
  }

 private:
  std::string_view output_;
};

PreemptionConfig ReadPreemption(const Settings& settings) {
  const std::string type = settings.Plugin("PreemptType");
  return {.by = type == "qos"              ? PreemptionConfig::By::kQos
                : type == "partition_prio" ? PreemptionConfig::By::kPartition
                                           : PreemptionConfig::By::kNothing,
          .mode = ParsePreemptMode(settings.Text("PreemptMode")).value_or(PreemptMode::kOff),
          .within_qos = settings.Word("PreemptMode", "within").has_value(),
          .needs_priority = settings.Word("PreemptMode", "priority").has_value(),
          .takes_turns = settings.Word("PreemptMode", "gang").has_value(),
          .exempt_priority = ParseNumber<uint32_t>(
              settings.Word("PreemptParameters", "min_exempt_priority").value_or("")),
          .exempt_seconds = ParseTimeLimit(settings.Text("PreemptExemptTime")).value_or(0)};
}

PriorityConfig ReadPriority(const Settings& settings, int release) {
  if (settings.Plugin("PriorityType") != "multifactor") return {};
  const auto weight = [&](std::string_view key, std::string_view flag) {
    const bool has_all = settings.Word("PriorityFlags", "NO_NORMAL_ALL").has_value();
    return PriorityWeight{settings.Number(key), !has_all && !settings.Word("PriorityFlags", flag),
                          has_all && release < 2605};
  };
  return {.has_factors = true,
          .fair_share_weight = settings.Number("PriorityWeightFairShare"),
          .qos = weight("PriorityWeightQOS", "NO_NORMAL_QOS"),
          .partition = weight("PriorityWeightPartition", "NO_NORMAL_PART"),
          .period_seconds = ParseTimeLimit(settings.Text("PriorityCalcPeriod")).value_or(300)};
}

uint32_t SchedulerNumber(const Settings& settings, std::string_view name, uint32_t otherwise) {
  return ParseNumber<uint32_t>(settings.Word("SchedulerParameters", name).value_or(""))
      .value_or(otherwise);
}

BackfillConfig ReadBackfill(const Settings& settings) {
  const auto word = [&](std::string_view name) {
    return settings.Word("SchedulerParameters", name);
  };
  const auto number = [&](std::string_view name, uint32_t otherwise) {
    return SchedulerNumber(settings, name, otherwise);
  };
  BackfillConfig backfill{
      .enabled = settings.Plugin("SchedulerType") != "builtin" && word("bf_interval") != "-1",
      .window_seconds = number("bf_window", 24 * 60) * 60,
      .resolution_seconds = std::max(number("bf_resolution", 60), 1U),
      .array_tasks = number("bf_max_job_array_resv", 20),
      .plans_running_jobs = word("bf_running_job_reserve").has_value(),
      .plans_jobs_at_limits = word("assoc_limit_stop").has_value(),
      .least_seconds_waited = number("bf_min_age_reserve", 0),
      .least_priority = number("bf_min_prio_reserve", 0),
      .per_user = number("bf_max_job_user", 0),
      .per_partition = number("bf_max_job_part", 0),
      .per_association = number("bf_max_job_assoc", 0),
      .per_user_in_partition = number("bf_max_job_user_part", 0)};
  if (backfill.per_association > 0) backfill.per_user = 0;  // Slurm takes only one of the two.
  if (settings.Has("SchedulerParameters")) backfill.depth = number("bf_max_job_test", 500);
  backfill.table_size = number("bf_node_space_size", backfill.depth.value_or(UINT32_MAX));
  return backfill;
}

uint32_t ReadPassSeconds(const Settings& settings) {
  return ReadBackfill(settings).enabled ? SchedulerNumber(settings, "bf_interval", 30)
                                        : SchedulerNumber(settings, "sched_interval", 60);
}

Billing ReadBilling(const Settings& settings) {
  if (settings.Word("PriorityFlags", "MAX_TRES_GRES")) return Billing::kLargestAndGres;
  return settings.Word("PriorityFlags", "MAX_TRES") ? Billing::kLargest : Billing::kSum;
}

std::vector<terms::Unjudged> UnjudgedSettings(std::string_view output) {
  std::vector<terms::Unjudged> unjudged;
  for (const auto& [key, value] : ConfigPairs(output))
    AddUnjudged(terms::Place::kSetting, key, value, "", unjudged);
  return unjudged;
}

}  // namespace

SchedulingConfig ReadSchedulingConfig(std::string_view config_output, int release) {
  const Settings settings(config_output);
  const auto selects = [&](std::string_view word) {
    return settings.Word("SelectTypeParameters", word).has_value();
  };
  const std::string select = settings.Plugin("SelectType");
  const std::string_view partition_limits = settings.Text("EnforcePartLimits");
  SchedulingConfig config{
      .release = release,
      .enforces_limits = settings.Word("AccountingStorageEnforce", "limits").has_value(),
      .safe_limits = settings.Word("AccountingStorageEnforce", "safe").has_value(),
      .allocates_sockets = selects("CR_SOCKET") || selects("CR_SOCKET_MEMORY"),
      .allocates_nodes = select == "linear",
      .one_task_per_core = selects("CR_ONE_TASK_PER_CORE"),
      .partition_depth = SchedulerNumber(settings, "partition_job_depth", 0),
      .pass_seconds = ReadPassSeconds(settings),
      .has_gpu_options = select != "linear" && select != "cons_res",
      .enforces_binding = selects("ENFORCE_BINDING_GRES"),
      .binds_tasks_to_gpus = release >= 2302,
      .spreads_shards = selects("MULTIPLE_SHARING_GRES_PJ"),
      .ignores_trees = settings.Word("TopologyParam", "TopoOptional").has_value(),
      .has_topology = !settings.Plugin("TopologyPlugin").empty() ||
                      (release >= 2505 && settings.Has("TopologyPlugin")),
      .refuses_over_partition_limits = partition_limits == "ALL" || partition_limits == "ANY",
      .needs_all_partitions = partition_limits == "ALL",
      .billing = ReadBilling(settings),
      .max_array_size = settings.Number("MaxArraySize", UINT32_MAX),
      .max_array_tasks = ParseNumber<uint32_t>(
                             settings.Word("SchedulerParameters", "max_array_tasks").value_or(""))
                             .value_or(UINT32_MAX),
      .max_job_count = settings.Number("MaxJobCount", UINT32_MAX),
      .suspend_seconds = settings.Number("SuspendTimeout"),
      .hides_cloud_nodes = release > 0 && release < 2302 &&
                           !settings.Text("ResumeProgram").empty() &&
                           !settings.Word("PrivateData", "cloud"),
      .miscounts_part_cores = release > 0 && release < 2302,
      .loses_total_of_gpus = release >= 2605,
      .implies_max_nodes = release >= 2605,
      .exempts_from_turns = release >= 2605,
      .moves_only_associated_jobs = release >= 2605,
      .priority = ReadPriority(settings, release),
      .backfill = ReadBackfill(settings),
      .has_mcs_labels = !settings.Plugin("MCSPlugin").empty(),
      .unjudged = UnjudgedSettings(config_output)};
  if (settings.Has("PreemptType")) config.preemption = ReadPreemption(settings);
  return config;
}

std::optional<PreemptMode> ParsePreemptMode(std::string_view text) {
  constexpr std::pair<std::string_view, PreemptMode> kModes[] = {
      {"off", PreemptMode::kOff},
      {"cancel", PreemptMode::kEnd},
      {"requeue", PreemptMode::kEnd},
      {"suspend", PreemptMode::kSuspend}};
  for (const std::string_view word : Split(text, ",")) {
    for (const auto& [name, mode] : kModes) {
      if (EqualsIgnoringCase(word, name)) return mode;
    }
  }
  return std::nullopt;
}

std::vector<BillingWeight> ParseBillingWeights(std::string_view text) {
  std::vector<BillingWeight> weights;
  for (const std::string_view item : Split(ValueOrEmpty(text), ",")) {
    const auto [name, value] = Cut(item, '=');
    const size_t unit_at = std::min(value.find_first_not_of("0123456789."), value.size());
    std::optional<double> weight = ParseNumber<double>(value.substr(0, unit_at));
    if (!weight) continue;
    // "Mem=0.25G" is a quarter for each GiB, and memory is counted in MiB.
    if (const auto unit = ParseScaled("1" + std::string(value.substr(unit_at))); unit > 1U)
      *weight *= (EqualsIgnoringCase(name, "mem") ? double{kMiB} : 1) / static_cast<double>(*unit);
    weights.push_back({ResourceNamed(name), *weight});
  }
  return weights;
}

}  // namespace slurmlens::slurm
