#include "commands/commands.h"

namespace slurmlens::cli {
namespace {

struct CommandRow {
  std::string_view name;
  std::string_view help;
  std::unique_ptr<Command> (*make)();
};

constexpr CommandRow kCommands[] = {
    {"nodes", "What is idle on each node that you can use (the default)", MakeNodes},
    {"gpus", "GPUs by model and state", MakeGpus},
    {"fit", "Where a job starts now, or when, with the sbatch flags", MakeFit},
    {"limits", "Your limits, and what is used of each", MakeLimits},
    {"fairshare", "Your shares and use, and those of your accounts", MakeFairShare},
    {"reservations", "When and where nodes are reserved, and whether for you", MakeReservations},
    {"unused", "Jobs that hold GPUs and do not use them", MakeUnused},
    {"partitions", "Totals for each partition", MakePartitions},
    {"status", "The daemon's health and the data's age", MakeStatus},
    {"jobs", "The queue, with GPUs and reasons", MakeJobs},
    {"history", "Finished jobs: outcome, cause, wait and GPU-hours", MakeHistory},
    {"report", "The GPU-hours of a period, by outcome and by use", MakeReport},
    {"job", "One job in full, with why it waits or what it used", MakeJob},
    {"logs", "The output of one of your jobs", MakeLogs},
    {"events", "What happened to jobs and nodes; follow it, or run a command for each", MakeEvents},
    {"wait", "Wait until jobs end; exit with 0 only if all succeeded", MakeWait},
    {"job-status", "success, failed or running, for snakemake --cluster-status", MakeJobStatus}};

Flags SharedFlags(Connection& connection, Output& output) {
  return {
      {"--server", "ADDR", "The daemon's gRPC address: HOST:PORT or unix:PATH", &connection.server,
       FlagRules{.variable = "SLURMLENS_SERVER"}},
      {"--token-file", "FILE", "A bearer token; SLURMLENS_TOKEN may hold one itself",
       &connection.token_file, FlagRules{.variable = "SLURMLENS_TOKEN_FILE"}},
      {"--tls", "", "Use TLS; the next three imply it", &connection.tls,
       FlagRules{.variable = "SLURMLENS_TLS"}},
      {"--tls-ca", "FILE", "Trust this authority, not the system's", &connection.tls_ca,
       FlagRules{.variable = "SLURMLENS_TLS_CA"}},
      {"--tls-cert", "FILE", "Your certificate", &connection.tls_cert,
       FlagRules{.variable = "SLURMLENS_TLS_CERT"}},
      {"--tls-key", "FILE", "Its key", &connection.tls_key,
       FlagRules{.variable = "SLURMLENS_TLS_KEY"}},
      {"--json", "", "Print the API's reply", &output.json},
      {"-w,--watch", "[SECONDS]", "Redraw this often [2]; q quits", PeriodReader(output.watch)}};
}

}  // namespace

absl::StatusOr<CommandLine> ReadCommandLine(Words words) {
  CommandLine line;
  Output output;
  std::vector<std::unique_ptr<Command>> commands;
  std::vector<CommandFlags> flags;
  for (const CommandRow& row : kCommands)
    flags.push_back({row.name, row.help, commands.emplace_back(row.make())->flags()});
  ASSIGN_OR_RETURN(const ParsedFlags parsed,
                   ParseFlags(std::move(words), SharedFlags(line.connection, output), flags));
  if (!parsed.text_to_print.empty()) return CommandLine{parsed.text_to_print};
  line.command = std::move(commands[parsed.command]);
  line.command->name = kCommands[parsed.command].name;
  line.command->output = output;
  RETURN_IF_ERROR(line.command->Check());
  return line;
}

}  // namespace slurmlens::cli
