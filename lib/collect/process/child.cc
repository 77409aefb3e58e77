#include "collect/process/child.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "base/text.h"

namespace slurmlens::collect {
namespace {

// SQUEUE_*, SINFO_*, SLURM_CLUSTERS and their like change or filter the output, so only these pass.
constexpr const char* kInheritedVariables[] = {"PATH",
                                               "TZ",
                                               "LD_LIBRARY_PATH",
                                               "SLURM_CONF",
                                               "SLURM_CONF_SERVER",
                                               "SLURM_JWT",
                                               "SLURM_SACK_SOCKET"};

std::vector<std::string> EnvironmentOf(const Command& command) {
  std::vector<std::string> variables = command.environment;
  for (const char* name : kInheritedVariables) {
    const auto sets_it = [name](std::string_view own) { return Cut(own, '=').first == name; };
    if (const char* value = std::getenv(name);
        value && std::ranges::none_of(command.environment, sets_it))
      variables.push_back(fmt::format("{}={}", name, value));
  }
  if (!command.site_format) {
    variables.emplace_back("SLURM_TIME_FORMAT=%s");
    variables.emplace_back("SLURM_BITSTR_LEN=0");  // Without it, task lists are cut at 64 bytes.
  }
  return variables;
}

std::vector<char*> PointersTo(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

// Sets `ours` to a new pipe's reading end, and returns the child's end.
absl::StatusOr<Descriptor> OpenPipe(Descriptor& ours) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return SystemError("cannot open a pipe");
  ours = Descriptor(ends[0]);
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  return Descriptor(ends[1]);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Child>> Child::Start(const std::string& file,
                                                    const Command& command) {
  auto child = std::make_unique<Child>();
  ASSIGN_OR_RETURN(const Descriptor output, OpenPipe(child->output));
  ASSIGN_OR_RETURN(const Descriptor errors, OpenPipe(child->errors));
  // Room for what a command prints while its reader pauses. A refusal only makes that wait.
  fcntl(output.get(), F_SETPIPE_SZ, 1 << 20);
  std::vector<std::string> arguments = command.arguments;
  arguments.insert(arguments.begin(), file);
  std::vector<std::string> environment = EnvironmentOf(command);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.get(), STDERR_FILENO);
#if __GLIBC_PREREQ(2, 34)
  // Asio opens its own descriptors close-on-exec, but not every library does.
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
#endif
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t pid = -1;
  const int error = posix_spawn(&pid, arguments[0].c_str(), &actions, &attributes,
                                PointersTo(arguments).data(), PointersTo(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return SystemError("cannot run " + arguments[0], error);
  child->pid_ = pid;
  return child;
}

bool Child::HasExited() const {
  siginfo_t info{};
  return waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

int Child::Reap() {
  if (pid_ > 0) {
    kill(-pid_, SIGKILL);
    kill(pid_, SIGKILL);  // It may have left its group.
    // A child stuck in the kernel blocks its source here, which keeps runs from overlapping.
    while (waitpid(pid_, &status_, 0) < 0 && errno == EINTR) {
    }
    pid_ = -1;
  }
  return status_;
}

}  // namespace slurmlens::collect
