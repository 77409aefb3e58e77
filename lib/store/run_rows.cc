#include "store/run_rows.h"

#include <cmath>

#include <absl/strings/escaping.h>

#include "records.pb.h"
#include "store/runs.h"
#include "store/usual_values.h"

namespace slurmlens::store {
namespace {

// Stands for the usual start of a text. UTF-8 never has this byte.
constexpr char kStartMark = '\xff';
constexpr std::string_view kStartOfGres = "gres/gpu:";
constexpr float kMeanSteps = 8000;

// Bits of stored::Run::flags.
enum Flag : uint8_t {
  kEndIsTime = 1,
  kEndCounted = 2,
  kOutcomeCounted = 4,
  kNoScript = 8,
  kExitCodeUncertain = 16,
  kOwnsNodes = 32,
  kWasOpen = 64,
  kUseWasRead = 128,
};

std::string Shortened(std::string_view text, std::string_view start) {
  if (start.empty() || !text.starts_with(start)) return std::string(text);
  return kStartMark + std::string(text.substr(start.size()));
}

void Add(Names names, google::protobuf::RepeatedPtrField<std::string>& out) {
  for (const std::string_view name : names) out.Add()->assign(name);
}

void WriteResources(const JobResources& resources, stored::Run& out) {
  for (const TypedGpus& gpus : resources.gpu_types) {
    stored::Gpus& typed = *out.add_gpu_types();
    typed.mutable_type()->assign(gpus.type);
    typed.set_count(gpus.count);
  }
  if (resources.node_count) out.set_node_count(*resources.node_count);
  if (resources.cpus) out.set_cpus(*resources.cpus);
  if (resources.memory_bytes) out.set_memory(*resources.memory_bytes / kMiB);
  if (resources.min_memory_bytes) out.set_min_memory(*resources.min_memory_bytes / kMiB);
  if (resources.gpus_per_node) out.set_gpus_per_node(*resources.gpus_per_node);
  out.set_request(32 * uint64_t{std::max(resources.tasks, 1U) - 1} + resources.asked_by);
  out.set_shards(resources.shards);
  out.set_billing(resources.billing);
  Add(resources.features, *out.mutable_features());
  out.mutable_constraint()->assign(resources.constraint);
  out.set_gres_per_node(Shortened(resources.gres_per_node, kStartOfGres));
}

void WriteScript(const Job& job, stored::Run& out) {
  const JobScript& script = *job.script;
  out.mutable_work_dir()->assign(job.work_dir);
  out.set_command(Shortened(script.command, job.work_dir));
  out.set_stdout_path(Shortened(script.stdout_path, job.work_dir));
  if (script.stderr_path != script.stdout_path)
    out.set_stderr_path(Shortened(script.stderr_path, job.work_dir));
  out.mutable_sluid()->assign(script.sluid);
  out.set_batch_node(script.batch_node);
}

void WriteExtras(const JobExtras& extras, stored::Run& out) {
  out.mutable_reservation()->assign(extras.reservation);
  out.mutable_comment()->assign(extras.comment);
  out.mutable_admin_comment()->assign(extras.admin_comment);
  out.mutable_failed_node()->assign(extras.failed_node);
  if (extras.first_submit_time)
    out.set_first_submit_time(int64_t{*extras.first_submit_time} - out.submit_time());
  if (extras.run_seconds) out.set_run_seconds(*extras.run_seconds);
  out.set_released_gpu_seconds(extras.released_gpu_seconds);
  if (extras.cancelled_by) out.set_cancelled_by(*extras.cancelled_by);
}

void WriteUse(const JobRun& run, stored::Run& out) {
  if (const std::optional<GatheredUse>& use = run.gathered) {
    for (const uint64_t value :
         {use->cpu_milliseconds, use->memory_bytes >> 10, use->tasks,
          (use->memory_bytes - use->node_memory_bytes) >> 10, use->gpu_memory_bytes >> 10})
      out.add_gathered(value);
    while (out.gathered_size() > 1 && *out.gathered().rbegin() == 0)
      out.mutable_gathered()->RemoveLast();
  }
  const SampledUse& sampled = run.sampled;
  if (sampled.gpus.empty()) return;
  out.add_sampled(sampled.seconds);
  out.add_sampled(sampled.peak_memory_bytes / kMiB);
  for (const SampledUse::Gpu& gpu : sampled.gpus)
    out.add_sampled(2 * std::lround(gpu.mean * kMeanSteps) + int{gpu.was_used});
  if (!run.is_open()) return;
  out.set_sampled_until(sampled.until);
  out.set_unused_since(sampled.unused_since);
}

void ReadUse(const stored::Run& in, JobRun& run) {
  const auto gathered = [&](int i) { return i < in.gathered_size() ? in.gathered(i) : 0; };
  if (!in.gathered().empty()) {
    run.gathered = {.cpu_milliseconds = gathered(0),
                    .memory_bytes = gathered(1) << 10,
                    .node_memory_bytes = (gathered(1) - gathered(3)) << 10,
                    .gpu_memory_bytes = gathered(4) << 10,
                    .tasks = gathered(2)};
  }
  run.was_use_read = run.gathered || (in.flags() & kUseWasRead) != 0;
  if (in.sampled_size() < 2) return;
  run.sampled = {.seconds = in.sampled(0),
                 .peak_memory_bytes = in.sampled(1) * kMiB,
                 .until = in.sampled_until(),
                 .unused_since = in.unused_since()};
  for (int i = 2; i < in.sampled_size(); ++i) {
    run.sampled.gpus.push_back(
        {static_cast<float>(in.sampled(i) >> 1) / kMeanSteps, in.sampled(i) % 2 != 0});
  }
}

stored::Run& ToRecord(const JobRun& run) {
  thread_local stored::Run out;
  out.Clear();
  out.mutable_name()->assign(run.name);
  out.mutable_user()->assign(run.user);
  out.mutable_account()->assign(run.account);
  out.mutable_qos()->assign(run.qos);
  out.mutable_state()->assign(run.state);
  out.mutable_reason()->assign(run.reason);
  out.mutable_dependency()->assign(run.dependency);
  out.mutable_task_list()->assign(run.task_list);
  Add(run.partitions, *out.mutable_partitions());
  Add(run.nodes, *out.mutable_nodes());
  const int64_t submitted = run.submit_time.value_or(0);
  out.set_submit_time(submitted);
  if (run.eligible_time) out.set_eligible_time(*run.eligible_time - submitted);
  out.set_observed(run.observed - submitted);
  if (run.uid) out.set_uid(*run.uid);
  if (run.time_limit_seconds) out.set_time_limit_seconds(*run.time_limit_seconds);
  if (run.priority) out.set_priority(*run.priority);
  if (run.restart_count) out.set_restart_count(*run.restart_count);
  if (run.exit_code) out.set_exit_code(*run.exit_code);
  if (run.signal) out.set_signal(*run.signal);
  out.set_id_kind(static_cast<uint32_t>(run.id.kind));
  out.set_cause(static_cast<uint32_t>(run.cause));
  out.set_gpus(run.gpus);
  out.set_number(run.number);
  out.set_announced(run.announced);
  out.set_flags((run.end_time ? kEndIsTime : 0) | (run.is_end_counted ? kEndCounted : 0) |
                (run.is_outcome_counted ? kOutcomeCounted : 0) | (run.has_script ? 0 : kNoScript) |
                (run.exit_code_uncertain ? kExitCodeUncertain : 0) |
                (run.owns_nodes ? kOwnsNodes : 0) | (run.was_open ? kWasOpen : 0) |
                (run.was_use_read && !run.gathered ? kUseWasRead : 0));
  WriteResources(*run.resources, out);
  WriteScript(run, out);
  WriteExtras(*run.extras, out);
  WriteUse(run, out);
  return out;
}

// Turns a record's fields into the parts of a Job.
class RecordReader {
 public:
  RecordReader(const stored::Run& in, CompactArena& arena) : in_(in), arena_(arena) {}

  CompactText Text(const std::string& text) { return arena_.Copy(text); }
  CompactNames List(const google::protobuf::RepeatedPtrField<std::string>& names) {
    std::vector<std::string_view> copies;
    copies.reserve(names.size());
    for (const std::string& name : names) copies.push_back(Text(name));
    return arena_.Copy(copies);
  }
  UnixTime Time(int64_t since_submit) const { return in_.submit_time() + since_submit; }

  CompactPtr<JobResources> Resources() {
    JobResources resources{.asked_by = static_cast<uint8_t>(in_.request() % 32),
                           .tasks = static_cast<uint32_t>(in_.request() / 32 + 1),
                           .shards = in_.shards(),
                           .billing = in_.billing(),
                           .features = List(in_.features()),
                           .constraint = Text(in_.constraint()),
                           .gres_per_node = Whole(in_.gres_per_node(), kStartOfGres)};
    std::vector<TypedGpus> types;
    for (const stored::Gpus& gpus : in_.gpu_types())
      types.push_back({Text(gpus.type()), gpus.count()});
    resources.gpu_types = arena_.Copy(types);
    if (in_.has_node_count()) resources.node_count = in_.node_count();
    if (in_.has_cpus()) resources.cpus = in_.cpus();
    if (in_.has_memory()) resources.memory_bytes = in_.memory() * kMiB;
    if (in_.has_min_memory()) resources.min_memory_bytes = in_.min_memory() * kMiB;
    if (in_.has_gpus_per_node()) resources.gpus_per_node = in_.gpus_per_node();
    return arena_.CopyValue(resources);
  }

  CompactPtr<JobScript> Script() {
    if (in_.batch_node() > 0 && in_.batch_node() >= static_cast<uint32_t>(in_.nodes_size()))
      ThrowDamaged("a run lacks its batch node");
    return arena_.CopyValue(JobScript{{},
                                      Path(in_.command()),
                                      Path(in_.stdout_path()),
                                      Path(in_.stderr_path()),
                                      Text(in_.sluid()),
                                      in_.batch_node()});
  }

  CompactPtr<JobExtras> Extras(const TaskList& tasks) {
    JobExtras extras{.reservation = Text(in_.reservation()),
                     .comment = Text(in_.comment()),
                     .admin_comment = Text(in_.admin_comment()),
                     .failed_node = Text(in_.failed_node()),
                     .task_ranges = arena_.Copy(tasks.ranges)};
    if (in_.has_first_submit_time()) extras.first_submit_time = Time(in_.first_submit_time());
    if (in_.has_run_seconds()) extras.run_seconds = in_.run_seconds();
    if (in_.has_cancelled_by()) extras.cancelled_by = in_.cancelled_by();
    extras.released_gpu_seconds = in_.released_gpu_seconds();
    return arena_.CopyValue(extras);
  }

 private:
  CompactText Whole(const std::string& text, std::string_view start) {
    return text.starts_with(kStartMark) ? Text(std::string(start).append(text, 1)) : Text(text);
  }
  CompactText Path(const std::string& path) { return Whole(path, in_.work_dir()); }

  const stored::Run& in_;
  CompactArena& arena_;
};

void ReadRecord(const stored::Run& in, CompactArena& arena, JobRun& run) {
  RecordReader reader(in, arena);
  run.name = reader.Text(in.name());
  run.user = reader.Text(in.user());
  run.account = reader.Text(in.account());
  run.qos = reader.Text(in.qos());
  run.state = reader.Text(in.state());
  run.reason = reader.Text(in.reason());
  run.dependency = reader.Text(in.dependency());
  run.work_dir = reader.Text(in.work_dir());
  run.partitions = reader.List(in.partitions());
  run.nodes = reader.List(in.nodes());
  run.submit_time = in.submit_time();
  if (in.has_eligible_time()) run.eligible_time = reader.Time(in.eligible_time());
  if ((in.flags() & kEndIsTime) != 0) run.end_time = run.time;
  run.observed = reader.Time(in.observed());
  if (in.has_uid()) run.uid = in.uid();
  if (in.has_time_limit_seconds()) run.time_limit_seconds = in.time_limit_seconds();
  if (in.has_priority()) run.priority = in.priority();
  if (in.has_restart_count()) run.restart_count = in.restart_count();
  if (in.has_exit_code()) run.exit_code = in.exit_code();
  if (in.has_signal()) run.signal = in.signal();
  run.id.kind = static_cast<JobId::Kind>(in.id_kind());
  run.cause = static_cast<Cause>(in.cause());
  run.gpus = in.gpus();
  run.number = in.number();
  run.announced = in.announced();
  run.is_end_counted = (in.flags() & kEndCounted) != 0;
  run.is_outcome_counted = (in.flags() & kOutcomeCounted) != 0;
  run.has_script = (in.flags() & kNoScript) == 0;
  run.exit_code_uncertain = (in.flags() & kExitCodeUncertain) != 0;
  run.owns_nodes = (in.flags() & kOwnsNodes) != 0;
  run.was_open = (in.flags() & kWasOpen) != 0;
  TaskList tasks;
  if (!in.task_list().empty()) {
    tasks = ParseTaskList(in.task_list()).value_or(TaskList());
    run.task_list = reader.Text(in.task_list());
    run.tasks = tasks.count;
    run.task_list_cut = tasks.cut;
  }
  run.resources = reader.Resources();
  run.script = reader.Script();
  run.extras = reader.Extras(tasks);
  ReadUse(in, run);
}

}  // namespace

JobRun ReadRun(const Rows& row, CompactArena& arena, int first) {
  thread_local stored::Run record;  // It keeps the room of its texts.
  const std::string_view bytes = row.Bytes(first);
  auto number = [&row, column = first]() mutable { return row.Number(++column); };
  JobRun run;
  run.row = number();
  run.time = number();
  run.start_time = static_cast<UnixTime>(number());
  run.stage = static_cast<RunStage>(number());
  run.phase = static_cast<Phase>(number());
  const int64_t origin = number();
  run.from_accounting = (origin & kFromAccounting) != 0;
  run.is_public = (origin & kFromPublicFile) != 0;
  run.raw_id = number();
  const uint32_t leader = number();
  run.id.number = leader != 0 ? leader : run.raw_id;
  run.id.index = std::max<int64_t>(number(), 0);
  const int64_t wants = number();
  run.wants_lookup = (wants & kWantsLookup) != 0;
  run.holds_events = (wants & kHoldsEvents) != 0;
  run.wants_use = (wants & kWantsUse) != 0;
  run.last_event = number();
  const bool is_parsed = record.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
  PutBackUsualValues(record);
  if (!is_parsed || record.state().empty() || run.stage > RunStage::kEnded ||
      run.phase > Phase::kSucceeded)
    ThrowDamaged("a run cannot be read");
  ReadRecord(record, arena, run);
  return run;
}

std::string RecordOf(const JobRun& run) {
  stored::Run& record = ToRecord(run);
  LeaveOutUsualValues(record);
  return record.SerializeAsString();
}

JobRun CopyOf(const JobRun& run, CompactArena& arena) {
  JobRun copy = run;
  copy.options = {};
  ReadRecord(ToRecord(run), arena, copy);
  return copy;
}

std::string RecordMayHave(const std::set<std::string, std::less<>>& texts) {
  constexpr size_t kMaxTexts = 8;  // A record is searched once for each.
  if (texts.empty() || texts.size() > kMaxTexts || std::ranges::any_of(texts, IsUsualText))
    return "1";
  std::string condition = "(0";
  for (const std::string& text : texts)
    condition += fmt::format(" OR instr(record, x'{}')", absl::BytesToHexString(text));
  return condition + ")";
}

}  // namespace slurmlens::store
