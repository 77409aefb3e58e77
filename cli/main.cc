#include <malloc.h>
#include <unistd.h>

#include <csignal>

#include "commands/commands.h"
#include "terminal/terminal.h"

int main(int argc, char** argv) {
  namespace cli = slurmlens::cli;
  mallopt(M_MXFAST, 0);  // Merging those small blocks later takes a fifth of a long list's time.
  std::signal(SIGPIPE, SIG_IGN);
  const auto line = cli::ReadCommandLine({argv + std::min(argc, 1), argv + argc});
  if (!line.ok()) return cli::Fail(line.status());
  if (line->command == nullptr) {
    cli::Print(line->text_to_print);
    return cli::kSuccess;
  }
  absl::StatusOr<cli::Client> client = cli::Client::For(line->connection);
  if (!client.ok()) return cli::Fail(client.status());
  // All output has been flushed, and shutting gRPC down would take longer than the call did.
  _exit(line->command->Run(*client));
}
