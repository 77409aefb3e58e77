#pragma once

#include "commands/command.h"

namespace slurmlens::cli {

struct CommandLine {
  std::string text_to_print;  // For --help and --version, which run no command.
  Connection connection;
  std::unique_ptr<Command> command;
};

// `words` lacks the program's name. Fails with INVALID_ARGUMENT.
absl::StatusOr<CommandLine> ReadCommandLine(Words words);

// Each has a file of its own, and a row in commands.cc.
std::unique_ptr<Command> MakeNodes();
std::unique_ptr<Command> MakeGpus();
std::unique_ptr<Command> MakeFit();
std::unique_ptr<Command> MakeLimits();
std::unique_ptr<Command> MakeFairShare();
std::unique_ptr<Command> MakeReservations();
std::unique_ptr<Command> MakeUnused();
std::unique_ptr<Command> MakePartitions();
std::unique_ptr<Command> MakeStatus();
std::unique_ptr<Command> MakeJobs();
std::unique_ptr<Command> MakeHistory();
std::unique_ptr<Command> MakeReport();
std::unique_ptr<Command> MakeJob();
std::unique_ptr<Command> MakeLogs();
std::unique_ptr<Command> MakeEvents();
std::unique_ptr<Command> MakeWait();
std::unique_ptr<Command> MakeJobStatus();

}  // namespace slurmlens::cli
