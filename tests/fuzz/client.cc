// One fuzz target for each of the client's readers. They are links to one program, and the link's
// name, such as fuzz_client_script, selects the reader.
#include <map>
#include <set>

#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"
#include "cli/time_zone.h"
#include "input/job_ids.h"
#include "input/past_time.h"
#include "sbatch/asked_job.h"
#include "sbatch/script.h"
#include "squeue/format.h"
#include "terminal/table.h"

namespace slurmlens::cli {
namespace {

using sbatch::AskedJob, sbatch::BatchScript, sbatch::GivenOption, sbatch::Option;
using sbatch::HeadOf, sbatch::ParseBatchScript, sbatch::ReadAskedJob;

void Require(bool holds) {
  if (!holds) std::abort();
}

// A reader may fail only as bad usage, and with a message that is text.
bool IsRead(const absl::Status& status) {
  Require(status.ok() || (absl::IsInvalidArgument(status) && IsValidUtf8(MessageOf(status))));
  return status.ok();
}

bool IsSafeToShow(const Text& text) {
  const std::string shown = text.Render({});
  return IsValidUtf8(shown) && Printable(shown) == shown;
}

std::vector<std::string> FlagsOf(std::span<const GivenOption> options) {
  std::vector<std::string> flags;
  for (const GivenOption& given : options) flags.push_back(given.AsFlag());
  return flags;
}

// A script that has its options written out in full must give the same options.
void ReadScript(std::string_view bytes) {
  const absl::StatusOr<BatchScript> script = ParseBatchScript("s", bytes);
  if (!IsRead(script.status())) return;
  std::string in_full = "#!/bin/sh";
  for (const std::string& flag : FlagsOf(script->options)) {
    Require(IsValidUtf8(flag));
    in_full += "\n#SBATCH ";
    for (const char c : flag) in_full += (c & 0x80) == 0 ? std::string{'\\', c} : std::string{c};
  }
  const absl::StatusOr<BatchScript> again = ParseBatchScript("s", in_full);
  Require(again.ok() && FlagsOf(again->options) == FlagsOf(script->options));

  std::set<const Option*> seen;
  const std::vector<GivenOption> in_force = InForce(script->options);
  for (const GivenOption& given : in_force) Require(seen.insert(given.option).second);
  for (const GivenOption& given : script->options)
    Require(seen.contains(given.option) || given.option->name == "hint");
  // Its head must ask for the same.
  const absl::StatusOr<std::string> head = HeadOf("s", bytes);
  Require(head.ok() && IsValidUtf8(*head));
  const absl::StatusOr<BatchScript> of_head = ParseBatchScript("s", *head);
  Require(of_head.ok() && FlagsOf(of_head->options) == FlagsOf(script->options));
  v1::FindCapacityRequest request;
  request.set_script(*head);
  const absl::StatusOr<AskedJob> job = ReadAskedJob(request, {});
  // Parsing checks that each string is UTF-8.
  if (IsRead(job.status())) Require(request.ParseFromString(job->request.SerializeAsString()));
}

// The input is a format, a line break, and the job's text.
void ReadFormat(std::string_view bytes) {
  const std::string text = ToText(bytes.substr(0, 200));  // Six bytes can ask for 10,000 cells.
  const auto [format_text, name] = Cut(text, '\n');
  if (const auto order = OrderOfSqueueSort(format_text); IsRead(order.status()))
    Require(Split(*order, ",").size() == Split(format_text, ",").size());
  const absl::StatusOr<SqueueFormat> format = SqueueFormat::Parse(format_text);
  if (!IsRead(format.status())) return;
  v1::Job job;
  for (std::string* field : {job.mutable_id(), job.mutable_name(), job.mutable_state(),
                             job.mutable_comment(), job.mutable_array_task_ids(), job.add_nodes()})
    field->assign(name);
  if (Printable(format_text) == format_text)
    Require(IsSafeToShow(format->Header()) && IsSafeToShow(format->Line(job)));
  // A column with a width has just that, whatever is in it.
  const size_t width = 1 + text.size() % 20;
  Require(SqueueFormat::Parse(fmt::format("%{}j", width))->Line(job).width() == width);
}

void ReadTime(std::string_view bytes) {
  constexpr int64_t kNow = 1806314400;
  constexpr int64_t kEndOfYear9999 = 253402300799;  // The last that a request can hold.
  const std::string text(Cut(bytes, '\0').first);
  const std::optional<int64_t> time = ParsePastTime(text, kNow);
  Require(time == ParsePastTime(" " + ToUpper(text), kNow));
  if (!time) return;
  Require(*time >= 0 && *time <= kEndOfYear9999);
  // Only a date can be in the future.
  Require(*time <= kNow || std::ranges::count(text, '-') >= 2);
  Require(ParsePastTime(FormatUnixTime(*time), kNow) == time);
}

void ReadIds(std::string_view bytes) {
  const std::string text = ToText(bytes);
  const std::vector<std::string> ids = JobIdsIn(text);
  if (text.find("Submitted") == text.npos) Require(JobIdsIn(Join(ids, "\n")) == ids);
  for (const std::string& id : ids) {
    const absl::StatusOr<std::string> job = WithoutCluster(id, "lab");
    if (IsRead(job.status())) Require(id.starts_with(*job) && !Contains(*job, ';'));
    const std::optional<TaskList> tasks = TasksNamedBy(id);
    if (tasks && id.ends_with(']')) Require(Contains(OneJobId(id), '_') == (tasks->count == 1));
  }
  const auto all = ReadJobIds({text == "-" ? "" : text}, nullptr);
  if (!IsRead(all.status())) return;
  Require(!all->empty() && all->size() <= 50000);
  for (const std::string& id : *all) Require(IsValidUtf8(id));
}

// Whatever a table holds, it is no wider than the terminal and cannot steer it.
void DrawTable(std::string_view bytes) {
  const Style style{.unicode = true, .width = 1 + bytes.size() % 60};
  std::vector<Text> row;
  for (const std::string_view cell : Split(bytes.substr(0, 500), "|")) row.emplace_back(cell);
  row.resize(4);
  Table table({Fixed("ID"), Elastic("NAME"), Number("GPUS"), Note("WHY")});
  table.Add(row);
  for (const Text& line : table.Draw(style))
    Require(IsSafeToShow(line) && Text(line.Render({})).width() <= style.width);
}

const std::map<std::string_view, void (*)(std::string_view)> kReaders = {{"script", ReadScript},
                                                                         {"format", ReadFormat},
                                                                         {"time", ReadTime},
                                                                         {"ids", ReadIds},
                                                                         {"table", DrawTable}};

void (*reader)(std::string_view) = nullptr;

}  // namespace
}  // namespace slurmlens::cli

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** argv) {
  const std::string_view path = **argv;
  slurmlens::cli::reader = slurmlens::cli::kReaders.at(path.substr(path.rfind('_') + 1));
  slurmlens::test::UseCentralEuropeanTime();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  slurmlens::cli::reader({reinterpret_cast<const char*>(data), size});
  return 0;
}
