// One fuzz target for each parser. They are links to one program, and the link's name, such as
// fuzz_sacct, selects the parser.
#include <fstream>
#include <map>

#include "api/paging/paging.h"
#include "auth/authenticator.h"
#include "base/hostlist.h"
#include "base/utf8.h"
#include "capture/pseudonyms.h"
#include "checks.h"
#include "collect/lookups/identity_commands.h"
#include "exporters/reply.h"
#include "fits.h"
#include "model/jobs/job_id.h"
#include "options/keys.h"
#include "slurm/commands/job_states.h"
#include "slurm/commands/limit_columns.h"
#include "slurm/commands/node_events.h"
#include "slurm/commands/placements.h"
#include "slurm/commands/sacctmgr.h"
#include "slurm/commands/scontrol.h"
#include "slurm/commands/sinfo.h"
#include "slurm/commands/sprio.h"
#include "slurm/commands/squeue.h"
#include "slurm/commands/statistics.h"
#include "slurm/commands/steps.h"
#include "slurm/json/jobs.h"
#include "slurm/json/nodes.h"
#include "slurm/rewrite/rewrite.h"
#include "slurm/values/gres.h"

namespace slurmlens::fuzz {
namespace {

using Text = std::string_view;

GpuGres GpusAndDcus() {
  GpuGres gpu_gres;
  gpu_gres.Add("gpu");
  gpu_gres.Add("dcu");
  return gpu_gres;
}

template <typename T>
void CheckIfRead(absl::StatusOr<T> result) {
  if (!result.ok()) return Require(IsValidUtf8(MessageOf(result.status())));
  if constexpr (requires { result->value; }) {
    Check(std::move(result->value));
  } else if constexpr (requires { Check(std::move(result.value())); }) {
    Check(std::move(result.value()));
  }
}

// Where the output is split must not change what is read.
template <typename Reader>
void ReadWholeAndInPieces(Text text) {
  Reader whole(GpusAndDcus());
  Reader in_pieces(GpusAndDcus());
  whole.Feed(text);
  for (size_t at = 0; at < text.size(); at += 61) in_pieces.Feed(text.substr(at, 61));
  auto result = std::move(whole).Finish();
  Require(result.ok() == std::move(in_pieces).Finish().ok());
  CheckIfRead(std::move(result));
}

template <auto kParse>
void Parse(Text text) {
  CheckIfRead(kParse(text));
}

template <auto kParse>
void ParseWithGpus(Text text) {
  CheckIfRead(kParse(text, GpusAndDcus()));
}

void ReadAccounting(Text text) {
  CheckIfRead(slurm::ParseSacct(text, {GpusAndDcus()}));
  std::string ended;
  const auto keep = [&](std::string_view rows) { ended += rows; };
  if (slurm::SelectEndedJobs(text, {0, UINT32_MAX}, keep).ok())
    CheckIfRead(slurm::ParseSacct(ended));
}

// A node's Gres and GresUsed, on two lines.
void ReadNodeGres(Text text) {
  const auto [total, used] = Cut(text, '\n');
  slurm::NameLikeGpu(total);
  for (const NodeGpus& gpus :
       slurm::ParseNodeGpus(total, used, GpusAndDcus()).value_or(std::vector<NodeGpus>())) {
    Require(gpus.shared <= gpus.allocated && gpus.allocated <= gpus.total);
  }
}

// A job's TRES, and its requests per job, node, socket and task, each on a line.
void ReadTres(Text text) {
  std::vector<Text> lines = Split(text, "\n");
  lines.resize(5);
  const auto read = slurm::ParseResources(
      {lines[0], lines[1], lines[2], lines[3], lines[4], 7, 2, 100000}, GpusAndDcus());
  if (!read.ok()) return;
  uint64_t typed = 0;
  for (const TypedGpus& gpus : read->gpu_types) typed += gpus.count;
  Require(typed <= read->gpus);
}

void ReadHostlist(Text text) {
  if (const auto hosts = ExpandHostlist(text); hosts.ok()) Require(hosts->size() <= kMaxHosts);
  CheckIfRead(slurm::ExpandIndices(text));
}

void ReadIds(Text text) {
  if (const auto id = ParseJobId(text); id.ok()) Require(ParseJobId(ToString(*id)).value() == *id);
  CheckIfRead(ParseStepId(text));
  CheckIfRead(ParseTaskList(text));
  CheckIfRead(api::PageStart::Of('j', std::string(text), std::nullopt));
}

void ReadValues(Text text) {
  ParseScaled(text);
  ParsePeriod(text);
  ParseTimeLimit(text);
  slurm::ParseTime(text);
  slurm::ParseExitStatus(text);
  Require(!Contains(Printable(text), '\x1b') && IsValidUtf8(Quoted(text)));
}

void ReadGroups(Text text) {
  struct Printer : collect::CommandRunner {
    absl::Status Run(const collect::Command&, const collect::OutputSink& sink) override {
      sink(output);
      return absl::OkStatus();
    }
    Text output;
  } printer;
  printer.output = text;
  CheckIfRead(collect::AskGroupsOfUser(printer, "ana"));
  Require(collect::AskGids(printer, {"lab-vision", "domain users"}).value().size() == 2);
}

// Not BuildOptions, which would open the files that the keys name.
void ReadConfiguration(Text text) {
  std::ofstream("fuzzed.toml") << text;
  CheckIfRead(ReadConfigFile("fuzzed.toml"));
}

// The first line names the recording.
void RewriteForCapture(Text text) {
  capture::Pseudonyms pseudonyms;
  const auto rewrite = [text](const ReplaceText& replace) {
    return slurm::RewriteRecording(Cut(text, '\n').first, Cut(text, '\n').second, replace,
                                   JobTable(), {});
  };
  const bool is_readable = rewrite([&](TextKind kind, Text name) {
                             pseudonyms.Collect(kind, name);
                             return std::string(name);
                           }).ok();
  pseudonyms.Assign();
  const auto rewritten = rewrite(std::bind_front(&capture::Pseudonyms::Replace, &pseudonyms));
  Require(rewritten.ok() == is_readable && IsValidUtf8(rewritten.value_or("")));
}

// seeds.py has the same names.
const std::map<Text, void (*)(Text)> kParsers = {
    {"sinfo", ReadWholeAndInPieces<slurm::SinfoReader>},
    {"squeue", ReadWholeAndInPieces<slurm::SqueueReader>},
    {"sinfo_json", ReadWholeAndInPieces<slurm::JsonNodesReader>},
    {"squeue_json", ReadWholeAndInPieces<slurm::JsonJobsReader>},
    {"sacct", ReadAccounting},
    {"job_states", Parse<slurm::ParseJobStates>},
    {"steps", Parse<slurm::ParseSteps>},
    {"associations", Parse<slurm::ParseAssociations>},
    {"node_events", Parse<slurm::ParseNodeEvents>},
    {"qos", Parse<slurm::ParseQos>},
    {"assoc_mgr", Parse<slurm::ParsePastUses>},
    {"accounting_config", Parse<slurm::ParseAccountingConfig>},
    {"accounting_users", [](Text text) { CheckIfRead(slurm::ParseAccountingUsers(text, "root")); }},
    {"config", Parse<slurm::ParseConfig>},
    {"placements", ReadWholeAndInPieces<slurm::PlacementReader>},
    {"gpu_usage", Parse<exporters::ParseReply>},
    {"nodes", ParseWithGpus<slurm::ParseNodeLayout>},
    {"partitions", Parse<slurm::ParsePartitions>},
    {"reservations", Parse<slurm::ParseReservations>},
    {"licenses", Parse<slurm::ParseLicenses>},
    {"topology", Parse<slurm::ParseTopology>},
    {"sdiag", Parse<slurm::ParseSdiag>},
    {"sshare", Parse<slurm::ParseSshare>},
    {"sprio", Parse<slurm::ParseSprio>},
    {"version", Parse<slurm::ParseVersionOutput>},
    {"capture", RewriteForCapture},
    {"gres", ReadNodeGres},
    {"tres", ReadTres},
    {"hostlist", ReadHostlist},
    {"constraint", CheckConstraint},
    {"ids", ReadIds},
    {"values", ReadValues},
    {"groups", ReadGroups},
    {"tokens", Parse<serve::ParseTokens>},
    {"config_file", ReadConfiguration}};

void (*parser)(Text) = nullptr;

}  // namespace
}  // namespace slurmlens::fuzz

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** argv) {
  const std::string_view path = **argv;
  slurmlens::fuzz::parser = slurmlens::fuzz::kParsers.at(path.substr(path.rfind("fuzz_") + 5));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  slurmlens::fuzz::parser(slurmlens::ToText({reinterpret_cast<const char*>(data), size}));
  return 0;
}
