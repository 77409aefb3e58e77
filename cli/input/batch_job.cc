#include "input/batch_job.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "base/shell.h"
#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"
#include "sbatch/script.h"

namespace slurmlens::cli {
namespace {

constexpr size_t kMaxScriptBytes = 4 * kMiB;  // Slurm's own default.
constexpr size_t kMaxHeadBytes = 48 << 10;    // The daemon takes requests of 64 KiB.
constexpr int kNoSuchCommand = 127;

absl::StatusOr<std::string> ReadScriptsHead(const std::string& path) {
  std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
  std::string bytes(kMaxScriptBytes + 1, '\0');
  if (file)
    bytes.resize(file.read(bytes.data(), static_cast<std::streamsize>(bytes.size())).gcount());
  if (!file.is_open() || file.bad())
    return Invalid("cannot read {}: {}", Printable(path), std::strerror(errno));
  if (bytes.size() > kMaxScriptBytes) return Invalid("{} is larger than 4 MiB", Printable(path));
  ASSIGN_OR_RETURN(std::string head, sbatch::HeadOf(Printable(path), bytes));
  if (head.size() > kMaxHeadBytes)
    return Invalid("the #SBATCH lines of {} span over 48 KiB", Printable(path));
  return head;
}

}  // namespace

absl::Status AddScriptAndVariables(const std::string& path, v1::FindCapacityRequest& request) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name = Cut(*entry, '=').first;
    const sbatch::Option* option = name.starts_with('S') ? sbatch::OptionOfVariable(name) : nullptr;
    // The value of an unknown or harmless one may be a secret.
    if (option == nullptr && name.starts_with("SBATCH_"))
      *request.mutable_variables() += ToText(name) + "=\n";
    if (option != nullptr && !option->is_harmless())
      *request.mutable_variables() += ToText(Cut(*entry, '\n').first) + "\n";
  }
  if (path.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(*request.mutable_script(), ReadScriptsHead(path));
  request.set_script_name(ToText(path));
  return absl::OkStatus();
}

// The words are quoted here, as nothing that the daemon sends is trusted to a shell.
absl::StatusOr<std::optional<std::string>> AskSbatch(std::vector<std::string> words,
                                                     const std::string& path) {
  if (!std::ranges::all_of(
          words, [](const std::string& word) { return word.starts_with("--") && word.size() > 2; }))
    return absl::InternalError("the daemon has offered a flag that is none");
  words.insert(words.begin(), {"sbatch", "--test-only"});
  if (!path.empty()) {
    words.push_back((path.starts_with('-') ? "./" : "") + path);
  } else if (std::ranges::none_of(
                 words, [](const std::string& word) { return word.starts_with("--wrap="); })) {
    words.emplace_back("--wrap=true");
  }
  FILE* pipe = popen((ShellLine(words) + " 2>&1 </dev/null").c_str(), "r");
  if (pipe == nullptr) return absl::InternalError("cannot run sbatch");
  std::string output(4096, '\0');
  output.resize(std::fread(output.data(), 1, output.size(), pipe));
  const int status = pclose(pipe);
  if (status == 0) return std::nullopt;
  if (WIFEXITED(status) && WEXITSTATUS(status) == kNoSuchCommand)
    return Invalid("--confirm needs sbatch on PATH");
  return Join(Split(ToText(output), "\n"), "; ");
}

}  // namespace slurmlens::cli
