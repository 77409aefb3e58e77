// Decodes any bytes and feeds them to a parser, and what it makes of them to the code that comes
// next. An input's first line names the parser.
#include <map>

#include "api/paging.h"
#include "base/utf8.h"
#include "metrics/render.h"
#include "serve/authenticator.h"
#include "slurm/gres.h"
#include "slurm/hostlist.h"
#include "slurm/job_id.h"
#include "slurm/json_jobs.h"
#include "slurm/json_nodes.h"
#include "slurm/placements.h"
#include "slurm/sacct.h"
#include "slurm/sacctmgr.h"
#include "slurm/scontrol.h"
#include "slurm/sinfo.h"
#include "slurm/squeue.h"
#include "slurm/statistics.h"
#include "slurm/steps.h"
#include "usage/explanation.h"
#include "usage/output_path.h"
#include "usage/roles.h"

namespace slurmlens {
namespace {

void Require(bool holds) {
  if (!holds) std::abort();
}

usage::Analysis Rendered(Snapshot snapshot) {
  const metrics::View view{usage::VisibilityOf(snapshot, {.open = true}, /*admin=*/false)};
  usage::Analysis data = usage::Analyze(std::move(snapshot), {});
  Require(IsValidUtf8(metrics::RenderCluster(data, view) + metrics::RenderQueue(data, view)));
  return data;
}

void Use(NodeTable table) {
  const usage::Analysis data =
      Rendered({.nodes = std::make_shared<const NodeTable>(std::move(table))});
  uint64_t gpus = 0;
  for (const Node& node : data.snapshot.nodes->nodes) {
    for (const NodeGpus& model : node.gpus) gpus += model.total;
  }
  Require(data.cluster->total().gpus.total() == gpus);
}

void Use(JobTable table) {
  const usage::Analysis data =
      Rendered({.jobs = std::make_shared<const JobTable>(std::move(table))});
  for (const Job& job : data.snapshot.jobs->jobs) {
    const std::span<const Job> records = data.queue->index.Find(job.id);
    Require(!records.empty());
    usage::RolesOf(usage::Describe(job.id, records));
    Require(IsValidUtf8(usage::Explain(job, &data.queue->totals) +
                        usage::OutputPath(job.stdout_path, job, IsInArray(job))));
  }
}

template <typename Reader>
void ReadInTwoPieces(std::string_view text) {
  Reader reader;
  reader.Feed(text.substr(0, text.size() / 2));
  reader.Feed(text.substr(text.size() / 2));
  if (auto table = std::move(reader).Finish(); table.ok()) Use(std::move(table.value()));
}

template <auto kParse>
void Parse(std::string_view text) {
  kParse(text).IgnoreError();
}

void ReadAccounting(std::string_view text) {
  if (auto read = slurm::ParseSacct(text); read.ok()) Use(std::move(read->jobs));
}

void ReadUsers(std::string_view text) { slurm::ParseAccountingUsers(text, "root").IgnoreError(); }

void ReadValues(std::string_view text) {
  for (const std::string_view line : Split(text, "\n")) {
    const auto [first, second] = Cut(line, ' ');
    slurm::ParseNodeGpus(first, second).IgnoreError();
    slurm::ParseResources({.tres = first, .per_node = second, .nodes = 7}).IgnoreError();
    for (const auto parse :
         {Parse<slurm::ExpandHostlist>, Parse<slurm::ExpandIndices>, Parse<slurm::ParseStepId>,
          Parse<slurm::ParseJobId>, Parse<slurm::ParseTaskList>, Parse<serve::ParseTokens>}) {
      parse(line);
    }
    api::DecodeToken('j', std::string(line)).IgnoreError();
    ParseScaled(line);
    ParsePeriod(line);
    ParseTimeLimit(line);
    slurm::ParseExitStatus(line);
    slurm::ParseVersion(line);
    Require(Printable(line).find('\x1b') == std::string::npos && IsValidUtf8(Quoted(line)));
  }
}

// Named as the fixtures that seed them are.
const std::map<std::string_view, void (*)(std::string_view)> kParsers = {
    {"sinfo.txt", ReadInTwoPieces<slurm::SinfoReader>},
    {"squeue.txt", ReadInTwoPieces<slurm::SqueueReader>},
    {"sinfo-N.json", ReadInTwoPieces<slurm::JsonNodesReader>},
    {"sinfo.json", ReadInTwoPieces<slurm::JsonNodesReader>},
    {"squeue.json", ReadInTwoPieces<slurm::JsonJobsReader>},
    {"sacct.txt", ReadAccounting},
    {"squeue-steps.txt", Parse<slurm::ParseSteps>},
    {"sacctmgr.txt", Parse<slurm::ParseAssociations>},
    {"sacctmgr-config.txt", Parse<slurm::ParseAccountingConfig>},
    {"sacctmgr-users.txt", ReadUsers},
    {"scontrol-config.txt", Parse<slurm::ParseConfig>},
    {"scontrol-jobs.txt", Parse<slurm::ParsePlacements>},
    {"scontrol-nodes.txt", Parse<slurm::ParseNodeDetails>},
    {"scontrol-partitions.txt", Parse<slurm::ParsePartitions>},
    {"scontrol-reservations.txt", Parse<slurm::ParseReservations>},
    {"scontrol-licenses.txt", Parse<slurm::ParseLicenses>},
    {"sdiag.txt", Parse<slurm::ParseSdiag>},
    {"sshare.txt", Parse<slurm::ParseSshare>},
    {"values", ReadValues}};

}  // namespace
}  // namespace slurmlens

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto [name, bytes] = slurmlens::Cut({reinterpret_cast<const char*>(data), size}, '\n');
  if (const auto parser = slurmlens::kParsers.find(name); parser != slurmlens::kParsers.end())
    parser->second(slurmlens::ToText(bytes));
  return 0;
}
