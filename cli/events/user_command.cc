#include "events/user_command.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <map>

#include "base/text.h"
#include "base/utf8.h"
#include "display/words.h"
#include "system/files.h"
#include "wire/json.h"

namespace slurmlens::cli {
namespace {

// Linux refuses to start a program with a variable of 128 KiB.
constexpr size_t kMaxValueBytes = 32 << 10;

// Every one is set, so that none is inherited from an outer command.
std::map<std::string, std::string> VariablesOf(const v1::Event& event) {
  const v1::Job& job = event.job();
  const v1::Run& run = event.run();
  return {{"SLURMLENS_EVENT_KIND", event.kind()},
          {"SLURMLENS_EVENT_TIME", FormatUnixTime(event.time().seconds())},
          {"SLURMLENS_EVENT_MESSAGE", event.message()},
          {"SLURMLENS_EVENT_CURSOR", event.cursor()},
          {"SLURMLENS_JOB_ID", job.id()},
          {"SLURMLENS_JOB_NAME", job.name()},
          {"SLURMLENS_JOB_USER", job.user()},
          {"SLURMLENS_JOB_ACCOUNT", job.account()},
          {"SLURMLENS_JOB_PARTITION", Join(job.partitions(), ",")},
          {"SLURMLENS_JOB_STATE", job.state()},
          {"SLURMLENS_JOB_PHASE", job.phase()},
          {"SLURMLENS_JOB_EXIT_CODE", job.has_exit_code() ? std::to_string(job.exit_code()) : ""},
          {"SLURMLENS_JOB_STDOUT", job.stdout_path()},
          {"SLURMLENS_RUN_STATE", run.state()},
          {"SLURMLENS_RUN_NODES", run.nodes().empty() ? "" : Hostlist(run.nodes())},
          {"SLURMLENS_NODE", event.has_node() ? event.node().name() : run.failed_node()}};
}

std::vector<std::string> EnvironmentFor(const v1::Event& event) {
  const std::map<std::string, std::string> variables = VariablesOf(event);
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!variables.contains(std::string(Cut(*entry, '=').first))) environment.emplace_back(*entry);
  }
  for (const auto& [name, value] : variables)
    environment.push_back(fmt::format("{}={}", name, Truncate(value, kMaxValueBytes)));
  return environment;
}

absl::StatusOr<pid_t> Spawn(std::string command, std::vector<std::string> environment, int input) {
  std::string shell = "sh", flag = "-c";
  char* const arguments[] = {shell.data(), flag.data(), command.data(), nullptr};
  std::vector<char*> variables;
  variables.reserve(environment.size() + 1);
  for (std::string& entry : environment) variables.push_back(entry.data());
  variables.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t ignored_here;
  sigemptyset(&ignored_here);
  sigaddset(&ignored_here, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &ignored_here);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  pid_t child = 0;
  const int error =
      posix_spawn(&child, "/bin/sh", &actions, &attributes, arguments, variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return child;
  return absl::AbortedError(MessageOf(SystemError("cannot run /bin/sh", error)));
}

}  // namespace

absl::Status RunForEvent(const std::string& command, const v1::Event& event) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return absl::AbortedError(MessageOf(SystemError("no pipe")));
  Descriptor reading(ends[0]), writing(ends[1]);
  std::signal(SIGCHLD, SIG_DFL);  // If a parent left it ignored, the exit code would be lost.
  ASSIGN_OR_RETURN(const pid_t child, Spawn(command, EnvironmentFor(event), reading.get()));
  reading = Descriptor();
  WriteWhole(writing.get(), wire::ToJson(event) + "\n");  // The command need not read it.
  writing = Descriptor();
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return absl::AbortedError(MessageOf(SystemError("the command is lost")));
  }
  if (status == 0) return absl::OkStatus();
  return absl::AbortedError(WIFEXITED(status)
                                ? fmt::format("the command exited with {}", WEXITSTATUS(status))
                                : fmt::format("signal {} ended the command", WTERMSIG(status)));
}

}  // namespace slurmlens::cli
