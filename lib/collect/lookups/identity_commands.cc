#include "collect/lookups/identity_commands.h"

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/commands/errors.h"

namespace slurmlens::collect {
namespace {

constexpr size_t kMaxIdBytes = 1 << 20;

absl::StatusOr<std::vector<std::string>> AskId(CommandRunner& runner, const std::string& flag,
                                               const std::string& user) {
  std::string output;
  const absl::Status status = runner.RunForText(
      {"id", {flag, "--", user}, "groups.txt"},
      [&](std::string_view text) { output += Truncate(text, kMaxIdBytes - output.size()); });
  const std::string error = MessageOf(status);
  if (slurm::Mentions(error, "no such user"))
    return absl::NotFoundError("unknown user " + Quoted(user));
  // For a group without a name `id` may print all the numbers, and then fail.
  if (!status.ok() && !slurm::Mentions(error, "cannot find name for group"))
    return absl::UnavailableError(status.message());
  if (!output.ends_with('\n')) return Unavailable("the output of id is empty or cut off");
  return SplitCopy(output, " \n");
}

}  // namespace

absl::StatusOr<std::vector<std::string>> AskGroupsOfUser(CommandRunner& runner,
                                                         const std::string& user) {
  return AskId(runner, "-G", user);
}

absl::StatusOr<std::vector<std::string>> AskNameOfUid(CommandRunner& runner,
                                                      const std::string& uid) {
  // With the plus, `id` takes it for a number whatever names exist.
  return AskId(runner, "-un", "+" + uid);
}

absl::StatusOr<std::vector<std::string>> AskUidOfName(CommandRunner& runner,
                                                      const std::string& user) {
  // Where no user has a name of digits, `id` takes it for a uid.
  if (std::ranges::all_of(user, IsDigit)) {
    ASSIGN_OR_RETURN(const std::vector<std::string> name, AskId(runner, "-un", user));
    if (name != std::vector{user}) return absl::NotFoundError("unknown user " + Quoted(user));
  }
  return AskId(runner, "-u", user);
}

absl::StatusOr<std::vector<std::string>> AskGids(CommandRunner& runner,
                                                 const std::vector<std::string>& groups) {
  // The exit code is 2 if some of the groups do not exist.
  Command command{.program = "getent",
                  .arguments = {"--", "group"},
                  .recording = "getent-group.txt",
                  .other_good_exit_code = 2};
  command.arguments.insert(command.arguments.end(), groups.begin(), groups.end());
  const absl::StatusOr<std::string> output = runner.Capture(command);
  if (!output.ok()) return absl::UnavailableError(output.status().message());
  std::vector<std::string> gids(groups.size());
  for (const std::string_view line : Split(*output, "\r\n")) {
    const auto [name, rest] = Cut(line, ':');  // "domain users:*:6100:ana,ben"
    const std::string_view gid = Cut(Cut(rest, ':').second, ':').first;
    // A directory may answer in another case than it was asked in.
    for (size_t i = 0; i < groups.size(); ++i) {
      if (name == groups[i] || (gids[i].empty() && EqualsIgnoringCase(name, groups[i])))
        gids[i] = gid;
    }
  }
  return gids;
}

}  // namespace slurmlens::collect
