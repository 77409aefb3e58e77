#include "sbatch/commands.h"

#include "base/shell.h"
#include "base/text.h"

namespace slurmlens::sbatch {

std::vector<std::string> Respelled(const AskedJob& job, std::span<const std::string> flags) {
  const auto stands = [&](std::string_view name) {
    return FindGiven(job.standing, name) != nullptr;
  };
  std::vector<std::string> words;
  for (const std::string& flag : flags) {
    std::string_view rest = flag;
    if (stands("gpus-per-node") && ConsumePrefix(rest, "--gres=gpu:")) {
      // Slurm would add --gres to it, where the same option replaces it.
      const auto [gpus, others] = Cut(rest, ',');
      words.push_back(fmt::format("--gpus-per-node={}", gpus));
      if (!others.empty()) words.push_back(fmt::format("--gres={}", others));
    } else {
      words.push_back(flag);
    }
  }
  return words;
}

void SetCommands(const AskedJob& job, std::span<const std::string> flags, v1::PartitionFit& fit) {
  std::vector<std::string> words = Respelled(job, flags);
  // The nearest fit may be in the default account or QOS, or in no reservation.
  const std::pair<std::string_view, std::string_view> places[] = {
      {"account", fit.account()}, {"qos", fit.qos()}, {"reservation", fit.reservation()}};
  for (const auto& [name, value] : places) {
    const std::string start = fmt::format("--{}=", name);
    if (FindGiven(job.standing, name) != nullptr &&
        std::ranges::none_of(words, [&](const auto& word) { return word.starts_with(start); }))
      words.push_back(start + std::string(value));
  }
  fit.mutable_sbatch_flags()->Assign(words.begin(), words.end());
  words.insert(words.end(), job.passed_on.begin(), job.passed_on.end());
  if (!job.script_path.empty()) words.push_back(job.script_path);
  fit.set_command("sbatch " + ShellLine(words));

  // `srun` reads no script, and has no arrays.
  std::vector<std::string> interactive(flags.begin(), flags.end());
  std::erase_if(interactive, [](const std::string& flag) { return flag.starts_with("--array="); });
  fit.set_srun_command("srun " + ShellLine(interactive) + " --pty bash");
}

}  // namespace slurmlens::sbatch
