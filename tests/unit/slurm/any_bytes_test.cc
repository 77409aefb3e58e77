// Whatever the bytes, a parser returns a value or an error, and all text in either is valid UTF-8.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/hostlist.h"
#include "base/utf8.h"
#include "model/jobs/job_id.h"
#include "slurm/values/gres.h"
#include "support/builders.h"

namespace slurmlens::test {
namespace {

size_t Below(size_t limit) { return *rc::gen::resize(100, rc::gen::inRange<size_t>(0, limit)); }

// Random bytes among pieces of Slurm's syntax, which random bytes alone would never reach.
std::string Noise() {
  static const std::vector<std::string_view> pieces = Split(
      "gpu gpu: gres/ shard: mps: a100 (null) IDX: mem= cpu= N/A ... 0 1 8 4294967295 99999999999 "
      "K : , = ( ) [ ] - + _ % . / \n \x1f \x1e\n \xff \xe6\x97 é",
      " ");
  std::string text;
  for (size_t count = Below(10); count > 0; --count) {
    text += Below(5) == 0 ? std::string(1, static_cast<char>(Below(256)))
                          : std::string(pieces[Below(pieces.size())]);
  }
  return text;
}

std::string Damaged(std::string_view file) {
  std::string bytes = ReadFixture(kReleases[Below(std::size(kReleases))], file);
  for (size_t edits = Below(30); edits > 0; --edits) {
    const size_t at = Below(bytes.size());
    const size_t length = Below(4);
    bytes.replace(at, length, Noise());
  }
  return Below(10) == 0 ? bytes.substr(0, Below(bytes.size())) : bytes;
}

std::string Line(std::initializer_list<std::string_view> texts) { return Join(texts, " ") + " "; }

std::string TextOf(const Node& node) {
  std::string text = Line({node.name, node.state, node.reason, Join(node.flags, " "),
                           Join(node.partitions, " "), Join(node.features, " ")});
  for (const NodeGpus& gpus : node.gpus) text += Line({gpus.type});
  return text;
}

std::string TextOf(const Job& job) {
  std::string text = Line({job.name, job.user, job.account, job.qos, job.state, job.reason,
                           job.dependency, job.task_list, job.script->command, job.work_dir,
                           job.script->stdout_path, job.script->stderr_path});
  for (const Names names :
       {job.partitions, job.resources->features, job.nodes, job.extras->scheduled_nodes}) {
    text += Line({Join(names, " ")});
  }
  for (const TypedGpus& gpus : job.resources->gpu_types) text += Line({gpus.type});
  return text;
}

std::string TextOf(const Partition& partition) { return Line({partition.name, partition.state}); }
std::string TextOf(const Reservation& one) { return Line({one.name, Join(one.nodes, " ")}); }
std::string TextOf(const NodeDetailsByName::value_type& node) {
  return Line({node.first, node.second.address, node.second.owner});
}

template <typename Records>
std::string TextOf(const Records& records, const Skipped& skipped) {
  std::string text = Line({skipped.first_error});
  for (const auto& record : records) text += TextOf(record);
  return text;
}

template <typename T>
std::string TextOf(const absl::StatusOr<slurm::Parsed<T>>& parsed) {
  return parsed.ok() ? TextOf(parsed->value, parsed->skipped) : ErrorOf(parsed);
}

std::string TextOfJobs(std::string_view bytes, size_t piece) {
  const auto table = ReadSqueue(bytes, piece);
  return table.ok() ? TextOf(table->jobs, table->skipped) : ErrorOf(table);
}

std::string TextOfAllParsers(std::string_view bytes) {
  const auto nodes = ReadSinfo(bytes);
  const std::string text = ToText(bytes);
  const auto config = slurm::ParseConfig(text);
  const auto layout = slurm::ParseNodeLayout(text, {});
  return Line({nodes.ok() ? TextOf(nodes->nodes, nodes->skipped) : ErrorOf(nodes),
               nodes.ok() ? TextOf(nodes->partitions, {}) : "",
               config.ok() ? Line({config->value.cluster_name, config->value.slurm_version})
                           : ErrorOf(config),
               TextOfJobs(bytes, 4096),
               layout.ok() ? TextOf(layout->value.details, layout->skipped) +
                                 TextOf(layout->value.in_no_partition.nodes, {})
                           : ErrorOf(layout),
               TextOf(slurm::ParsePartitions(text)), TextOf(slurm::ParseReservations(text))});
}

RC_GTEST_PROP(AnyBytes, OutputParsersGiveValidText, (const std::string& bytes)) {
  RC_ASSERT(IsValidUtf8(TextOfAllParsers(bytes)));
}

RC_GTEST_PROP(AnyBytes, DamagedRecordingsGiveValidText, ()) {
  for (const std::string_view file :
       {"sinfo.txt", "squeue.txt", "scontrol-nodes.txt", "scontrol-partitions.txt",
        "scontrol-reservations.txt", "scontrol-config.txt"}) {
    RC_ASSERT(IsValidUtf8(TextOfAllParsers(Damaged(file))));
  }
}

RC_GTEST_PROP(AnyBytes, ValueParsersGiveValidErrors, ()) {
  for (int i = 0; i < 20; ++i) {
    const std::string text = ToText(Noise());
    RC_ASSERT(IsValidUtf8(
        Line({ErrorOf(ExpandHostlist(text)), ErrorOf(slurm::ExpandIndices(text)),
              ErrorOf(ParseJobId(text)), ErrorOf(ParseStepId(text)), ErrorOf(ParseTaskList(text)),
              ErrorOf(slurm::ParseResources({.tres = text}, {})),
              ErrorOf(slurm::ParseResources({.per_node = text, .nodes = UINT32_MAX}, {}))})));
  }
}

RC_GTEST_PROP(AnyBytes, ANodeNeverHasMoreGpusInUseThanItHas, ()) {
  const std::string total = "gpu:a100:4,shard:8," + Noise();
  const std::string used = Noise() + ",gpu:a100:3,shard:5";
  const auto parsed = slurm::ParseNodeGpus(total, used, {});
  RC_PRE(parsed.ok());
  for (const NodeGpus& gpus : *parsed) {
    RC_ASSERT(gpus.shared <= gpus.allocated);
    RC_ASSERT(gpus.allocated <= gpus.total);
  }
}

RC_GTEST_PROP(AnyBytes, TheSizeOfThePiecesChangesNothing, ()) {
  const std::string bytes = Damaged("squeue.txt");
  const size_t piece = 1 + Below(300);
  RC_ASSERT(TextOfJobs(bytes, piece) == TextOfJobs(bytes, bytes.size() + 1));
}

RC_GTEST_PROP(AnyBytes, AJobsTextStaysInItsOwnRecord, (uint64_t random)) {
  const std::string text = Noise() + "\x1f\x1e\n" + Record(SqueueRow{.id = "666"}, "\x1f");
  const SqueueRow row{.id = "1", .name = text, .command = Noise(), .constraint = Noise()};
  const JobTable table =
      Must(ReadSqueue(SqueueOutput({row, {.id = "2"}}, slurm::Separator(random))));
  RC_ASSERT(table.jobs.size() == 2U);
  RC_ASSERT(std::string(table.jobs[0].name) == ToText(text));
  RC_ASSERT(table.jobs[1].raw_id == 2U);
}

}  // namespace
}  // namespace slurmlens::test
