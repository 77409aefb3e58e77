#include "slurm/job_table.h"

#include "base/text.h"
#include "slurm/hostlist.h"
#include "slurm/job_id.h"
#include "slurm/job_state.h"
#include "slurm/log_paths.h"

namespace slurmlens::slurm {
namespace {

// Over all distinct host lists of a table: 128 MB.
constexpr size_t kMaxHostsInTable = 8 << 20;

// The scheduler and accounting print a year for a job that has no time limit.
constexpr uint32_t kUnlimitedStandIn = 365 * 24 * 3600;

}  // namespace

std::string_view JobTableBuilder::Intern(std::string_view text) {
  if (text.empty()) return {};
  if (const auto known = texts_.find(text); known != texts_.end()) return *known;
  return *texts_.insert(table_.arena.Copy(text)).first;
}

// Reads "research,misc", and the names in a constraint such as "[a100*2&ib]|v100".
Names JobTableBuilder::InternWords(std::string_view text) {
  if (text.empty()) return {};
  text = Intern(text);
  const auto [list, is_new] = word_lists_.try_emplace(text);
  if (is_new) {
    std::vector<std::string_view> words;
    for (const std::string_view word : Split(text, ",&|[]()")) {
      const std::string_view name = Cut(word, '*').first;
      if (!name.empty() && !Contains(words, name)) words.push_back(name);
    }
    list->second = table_.arena.Copy(words);
  }
  return list->second;
}

absl::StatusOr<Names> JobTableBuilder::InternHosts(std::string_view hostlist) {
  if (hostlist.empty()) return Names();
  if (const auto known = host_lists_.find(hostlist); known != host_lists_.end()) {
    return known->second;
  }
  if (host_count_ > kMaxHostsInTable) return Invalid("the queue names too many nodes");
  ASSIGN_OR_RETURN(const std::vector<std::string> hosts, ExpandHostlist(hostlist));
  host_count_ += hosts.size();
  std::vector<std::string_view> names;
  names.reserve(hosts.size());
  for (const std::string& host : hosts) names.push_back(Intern(host));
  return host_lists_[Intern(hostlist)] = table_.arena.Copy(names);
}

void JobTableBuilder::SetOptions(Job& job, const JobFields& fields, std::string_view gpu_gres) {
  if (IsFinal(job.phase)) return;
  JobOptions options{.gpu_gres = Intern(gpu_gres),
                     .exclusive = fields.exclusive || fields.exclusivity == "NODE",
                     .oversubscribes = fields.oversubscribes};
  if (job.phase == Phase::kPending) {
    // A list that cannot be read must not cost the job.
    const auto hosts = [&](std::string_view list) {
      return InternHosts(ValueOrEmpty(list)).value_or(Names());
    };
    options.constraint = Intern(ValueOrEmpty(fields.constraint));
    options.required_nodes = hosts(fields.required_nodes);
    options.excluded_nodes = hosts(fields.excluded_nodes);
    options.tasks = fields.resources.tasks;
    options.cpus_per_task = fields.cpus_per_task;
    options.gpus_are_per_node =
        ValueOrEmpty(fields.resources.per_job).find(gpu_gres) == gpu_gres.npos &&
        ValueOrEmpty(fields.resources.per_task).find(gpu_gres) == gpu_gres.npos;
    options.has_licenses = !ValueOrEmpty(fields.licenses).empty();
    options.has_several_gres = Contains(fields.resources.per_node, ',');
  }
  const JobOptions*& shared =
      options_[{{options.constraint.data(), options.gpu_gres.data(), options.required_nodes.data(),
                 options.excluded_nodes.data()},
                {options.tasks, options.cpus_per_task, options.gpus_are_per_node, options.exclusive,
                 options.oversubscribes, options.has_licenses, options.has_several_gres}}];
  if (shared == nullptr) shared = table_.arena.Copy(std::vector{options}).data();
  job.options = shared;
}

absl::Status JobTableBuilder::SetResources(Job& job, const JobFields& job_fields) {
  const ResourceFields& fields = job_fields.resources;
  ASSIGN_OR_RETURN(Resources resources, ParseResources(fields, gpu_gres_));
  if (resources.cpus) job.cpus = resources.cpus;
  if (!job.node_count) job.node_count = resources.nodes;
  job.memory_bytes = resources.memory_bytes;
  job.gpus = resources.gpus;
  job.shards = resources.shards;
  job.billing = resources.billing;
  SetOptions(job, job_fields, resources.gpu_gres);
  if (job.node_count > 1U && !fields.per_node.empty()) {
    const uint32_t each =
        ParseResources({.per_node = fields.per_node}, gpu_gres_).value_or(Resources{}).gpus;
    if (uint64_t{each} * *job.node_count == job.gpus) job.gpus_per_node = each;
  }
  for (TypedGpus& typed : resources.gpu_types) typed.type = Intern(typed.type);
  job.gpu_types = table_.arena.Copy(resources.gpu_types);
  return absl::OkStatus();
}

void JobTableBuilder::SetLogPaths(Job& job, const JobFields& fields) {
  job.has_script = HasScript(fields);
  const LogPaths paths = TrueLogPaths(job, fields);
  job.stdout_path = Intern(paths.out);
  job.stderr_path = Intern(paths.error);
  if (Contains(paths.out, 'S') || Contains(paths.error, 'S')) job.sluid = Intern(fields.sluid);
  // Unless Slurm says otherwise, the script runs on the first node.
  const auto batch_node = std::ranges::find(job.nodes, fields.batch_host);
  if (batch_node != job.nodes.end()) job.batch_node = batch_node - job.nodes.begin();
}

absl::Status JobTableBuilder::Complete(Job& job, const JobFields& fields) {
  job.state = Intern(StateWord(fields.state));
  if (job.state.empty()) return Invalid("it has no state");
  job.phase = PhaseOf(job.state);
  job.owns_nodes = job.owns_nodes || EqualsIgnoringCase(fields.exclusivity, "user");
  job.reason = Intern(ValueOrEmpty(fields.reason));
  if (job.time_limit_seconds == kUnlimitedStandIn) job.time_limit_seconds.reset();
  job.user = Intern(NameOrUid(job.user, job.uid));
  job.partitions = InternWords(fields.partitions == "(null)" ? "" : fields.partitions);
  job.features = InternWords(ValueOrEmpty(fields.constraint));
  ASSIGN_OR_RETURN(job.nodes, InternHosts(ValueOrEmpty(fields.nodes)));
  ASSIGN_OR_RETURN(job.scheduled_nodes, InternHosts(ValueOrEmpty(fields.scheduled_nodes)));
  RETURN_IF_ERROR(SetResources(job, fields));
  if (!fields.task_list.empty()) {
    ASSIGN_OR_RETURN(const TaskList list, ParseTaskList(fields.task_list));
    job.task_list = Intern(fields.task_list);
    job.task_limit = ParseNumber<uint32_t>(Cut(job.task_list, '%').second).value_or(0);
    job.task_ranges = table_.arena.Copy(list.ranges);
    job.tasks = list.count;
    job.task_list_cut = list.cut;
  }
  SetLogPaths(job, fields);
  SetReasonClass(job);
  SetOutcome(job, fields.exit_status);
  return absl::OkStatus();
}

absl::Status JobTableBuilder::Add(Job job, const JobFields& fields) {
  if (const absl::Status status = Complete(job, fields); !status.ok()) {
    return Annotate("job " + ToString(job.id), status);
  }
  table_.jobs.push_back(job);
  return absl::OkStatus();
}

JobTable JobTableBuilder::Build(Skipped skipped) && {
  if (!std::ranges::is_sorted(table_.jobs, {}, OrderOf)) {
    std::ranges::sort(table_.jobs, {},
                      [](const Job& job) { return std::pair(OrderOf(job), job.raw_id); });
  }
  HoldComponentsTogether(table_.jobs);
  table_.skipped = std::move(skipped);
  return std::move(table_);
}

}  // namespace slurmlens::slurm
