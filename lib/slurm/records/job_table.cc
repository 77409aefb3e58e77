#include "slurm/records/job_table.h"

#include "base/hostlist.h"
#include "base/text.h"
#include "model/jobs/job_id.h"
#include "slurm/records/job_state.h"
#include "slurm/values/log_paths.h"

namespace slurmlens::slurm {
namespace {

// Over all distinct host lists of a table: 128 MB.
constexpr size_t kMaxHostsInTable = 8 << 20;

// The scheduler and accounting print a year for a job that has no time limit.
constexpr uint32_t kUnlimitedStandIn = 365 * 24 * 3600;

// About 1 MB, which is large enough for malloc to give it back as soon as it is freed.
constexpr size_t kJobsPerChunk = 8192;

// A running job is left out: its time would differ in each reading.
bool HasBeenSuspended(const Job& job, std::optional<uint32_t> run_seconds) {
  return job.phase == Phase::kSuspended ||
         (IsFinal(job.phase) && run_seconds && job.start_time && !job.nodes.empty() &&
          job.end_time > uint64_t{*job.start_time} + *run_seconds);
}

uint8_t AskedByOf(const JobFields& fields, std::string_view gpu_gres) {
  const ResourceFields& asked = fields.resources;
  int bits = (fields.cpus_per_gres.empty() ? 0 : kByCpusPerGpu) |
             (fields.exclusive || fields.exclusivity == "NODE" ? kByWholeNodes : 0);
  for (const auto& [text, bit] : {std::pair<std::string_view, int>(asked.per_node, 0),
                                  {asked.per_job, kByTotalGpus},
                                  {asked.per_task, kByGpusPerTask},
                                  {asked.per_socket, kByGpusPerTask}}) {
    const size_t at = gpu_gres.empty() ? text.npos : text.find(gpu_gres);
    if (at == text.npos) continue;
    // "gpu:a100:4" or "gpu:a100", but not "gpu:4".
    const std::string_view rest = Cut(Cut(text.substr(at), ',').first, ':').second;
    bits |= bit | (rest.empty() || ParseNumber<uint32_t>(rest) ? 0 : kByGpuType);
  }
  return bits;
}

}  // namespace

// Reads "research,misc", and the names in a constraint such as "[a100*2&ib]|v100".
CompactNames JobTableBuilder::InternWords(std::string_view text) {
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

absl::StatusOr<CompactNames> JobTableBuilder::InternHosts(std::string_view hostlist) {
  if (hostlist.empty()) return CompactNames();
  if (const auto known = host_lists_.find(hostlist); known != host_lists_.end())
    return known->second;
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
                     .licenses = Intern(ValueOrEmpty(fields.licenses)),
                     .exclusive = fields.exclusive || fields.exclusivity == "NODE",
                     .oversubscribes = fields.oversubscribes};
  if (job.phase == Phase::kPending) {
    // A list that cannot be read must not cost the job.
    const auto hosts = [&](std::string_view list) {
      return InternHosts(ValueOrEmpty(list)).value_or(CompactNames());
    };
    options.constraint = Intern(ValueOrEmpty(fields.constraint));
    options.required_nodes = hosts(fields.required_nodes);
    options.excluded_nodes = hosts(fields.excluded_nodes);
    options.tasks = fields.resources.tasks;
    options.cpus_per_task = fields.cpus_per_task;
    options.min_cpus = fields.min_cpus;
    options.tmp_mebibytes = std::min<uint64_t>(fields.tmp_bytes / kMiB, UINT32_MAX);
    options.threads_per_core = fields.threads_per_core;
    options.has_cpus_per_gpu = !fields.cpus_per_gres.empty();
    options.contiguous = fields.contiguous;
    options.gpus_are_per_node =
        ValueOrEmpty(fields.resources.per_job).find(gpu_gres) == gpu_gres.npos &&
        ValueOrEmpty(fields.resources.per_task).find(gpu_gres) == gpu_gres.npos;
    options.has_several_gres = Contains(fields.resources.per_node, ',');
  }
  const auto [shared, is_new] = options_.try_emplace(
      {{options.constraint.data(), options.gpu_gres.data(), options.required_nodes.data(),
        options.excluded_nodes.data(), options.licenses.data()},
       {options.tasks, options.cpus_per_task, options.min_cpus, options.tmp_mebibytes,
        options.threads_per_core, options.has_cpus_per_gpu, options.contiguous,
        options.gpus_are_per_node, options.exclusive, options.oversubscribes,
        options.has_several_gres}});
  if (is_new) shared->second = table_.arena.CopyValue(options);
  job.options = shared->second;
}

absl::Status JobTableBuilder::SetResources(Job& job, const JobFields& fields) {
  ASSIGN_OR_RETURN(const ResourceCache::Entry* entry, resources_.Parse(fields.resources));
  const Resources& parsed = entry->resources;
  JobResources resources = fields.job_resources;
  if (parsed.cpus) resources.cpus = parsed.cpus;
  if (!resources.node_count) resources.node_count = parsed.nodes;
  resources.memory_bytes = parsed.memory_bytes;
  resources.tasks = fields.resources.tasks;
  resources.asked_by = AskedByOf(fields, parsed.gpu_gres);
  resources.shards = parsed.shards;
  resources.billing = parsed.billing;
  resources.gpu_types = entry->gpu_types;
  resources.features = InternWords(ValueOrEmpty(fields.constraint));
  resources.constraint = Intern(ValueOrEmpty(fields.constraint));
  resources.gres_per_node = Intern(ValueOrEmpty(fields.resources.per_node));
  if (resources.node_count > 1U && entry->gpus_per_node &&
      uint64_t{*entry->gpus_per_node} * *resources.node_count == parsed.gpus) {
    resources.gpus_per_node = entry->gpus_per_node;
  }
  job.gpus = parsed.gpus;
  job.resources = interner_.InternValue(resources);
  SetOptions(job, fields, parsed.gpu_gres);
  return absl::OkStatus();
}

void JobTableBuilder::SetScript(Job& job, const JobFields& fields) {
  job.has_script = HasScript(fields);
  const LogPaths paths = TrueLogPaths(job, fields);
  JobScript script = fields.script;
  script.stdout_path = Intern(paths.out);
  script.stderr_path = Intern(paths.error);
  if (Contains(paths.out, 'S') || Contains(paths.error, 'S')) script.sluid = Intern(fields.sluid);
  // Unless Slurm says otherwise, the script runs on the first node.
  const auto batch_node = std::ranges::find(job.nodes, fields.batch_host);
  if (batch_node != job.nodes.end()) script.batch_node = batch_node - job.nodes.begin();
  job.script = interner_.InternValue(script);
}

absl::Status JobTableBuilder::Complete(Job& job, const JobFields& fields) {
  job.state = Intern(StateWord(fields.state));
  if (job.state.empty()) return Invalid("it has no state");
  job.phase = fields.is_one_run && job.state == "REQUEUED" ? Phase::kCancelled : PhaseOf(job.state);
  job.owns_nodes = fields.owns_nodes || EqualsIgnoringCase(fields.exclusivity, "user");
  job.reason = Intern(ValueOrEmpty(fields.reason));
  if (job.time_limit_seconds == kUnlimitedStandIn) job.time_limit_seconds.reset();
  if (const std::string user = NameOrUid(job.user, job.uid); job.user != user)
    job.user = Intern(user);
  job.partitions = InternWords(fields.partitions == "(null)" ? "" : fields.partitions);
  ASSIGN_OR_RETURN(job.nodes, InternHosts(ValueOrEmpty(fields.nodes)));
  JobExtras extras = fields.extras;
  ASSIGN_OR_RETURN(extras.scheduled_nodes, InternHosts(ValueOrEmpty(fields.scheduled_nodes)));
  RETURN_IF_ERROR(SetResources(job, fields));
  if (!fields.task_list.empty()) {
    ASSIGN_OR_RETURN(const TaskList list, ParseTaskList(fields.task_list));
    job.task_list = Intern(fields.task_list);
    extras.task_limit = list.limit;
    extras.task_ranges = table_.arena.Copy(list.ranges);
    job.tasks = list.count;
    job.task_list_cut = list.cut;
  }
  if (HasBeenSuspended(job, fields.run_seconds)) extras.run_seconds = fields.run_seconds;
  if (std::string_view uid = fields.state; ConsumePrefix(uid, "CANCELLED by "))
    extras.cancelled_by = ParseNumber<uint32_t>(uid);
  if (job.state != "NODE_FAIL") extras.failed_node = {};  // It may be an earlier run's.
  job.extras = interner_.InternValue(extras);
  SetScript(job, fields);
  SetReasonClass(job, table_.arena);
  SetOutcome(job, fields.exit_status);
  return absl::OkStatus();
}

absl::Status JobTableBuilder::Add(Job job, const JobFields& fields) {
  if (const absl::Status status = Complete(job, fields); !status.ok())
    return Annotate("job " + ToString(job.id), status);
  if (chunks_.empty() || chunks_.back().size() == kJobsPerChunk) {
    // The first grows as it fills, as most tables hold one job that was looked up.
    const size_t capacity = chunks_.empty() ? 0 : kJobsPerChunk;
    chunks_.emplace_back().reserve(capacity);
  }
  chunks_.back().push_back(job);
  return absl::OkStatus();
}

// The table's pages take memory only as they are written, and each chunk is freed in step.
void JobTableBuilder::JoinChunks() {
  size_t count = 0;
  for (const std::vector<Job>& chunk : chunks_) count += chunk.size();
  table_.jobs.reserve(count);
  for (std::vector<Job>& chunk : chunks_) {
    table_.jobs.insert(table_.jobs.end(), chunk.begin(), chunk.end());
    chunk = std::vector<Job>();
  }
}

JobTable JobTableBuilder::Build(Skipped skipped) && {
  interner_.Clear();
  JoinChunks();
  if (!std::ranges::is_sorted(table_.jobs, {}, KeyOf)) std::ranges::sort(table_.jobs, {}, KeyOf);
  HoldComponentsTogether(table_.jobs, table_.arena);
  table_.skipped = std::move(skipped);
  return std::move(table_);
}

}  // namespace slurmlens::slurm
