#include "base/text.h"
#include "flags/flags.h"

namespace slurmlens::cli {
namespace {

using CommandNames = std::span<const std::string_view>;

// In `squeue -h -o %i` or `-ho %i`, -h leaves out the header. On its own it still asks for help.
void RespellNoHeader(Words& words, CommandNames commands) {
  const auto command = std::ranges::find_first_of(words, commands);
  if (command == words.end() || *command != "jobs") return;
  if (words.end() - command == 2 && words.back() == "-h") return;
  for (auto word = command + 1; word != words.end(); ++word) {
    if (!word->starts_with("-h")) continue;
    const std::string others = std::exchange(*word, "--noheader").erase(1, 1);
    if (others != "-") word = words.insert(word + 1, others) - 1;
  }
}

void AddPeriodOfWatch(Words& words, CommandNames commands) {
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] != "--watch" && words[i] != "-w") continue;
    const bool has_value =
        i + 1 < words.size() && !words[i + 1].starts_with('-') && !Contains(commands, words[i + 1]);
    const std::string value = has_value ? words[i + 1] : "";
    // In `fit --watch train.sh` the word is the script. After -w it may be meant as sbatch's nodes.
    const bool is_script = words[i] == "--watch" && Contains(words, "fit") && !ParsePeriod(value);
    // In `job --watch 7` the number is the job, and in `nodes --watch a1` the word is a node.
    const bool may_be_node = !value.empty() && !IsDigit(value[0]) && !ParsePeriod(value);
    const bool is_id = i > 0 && i + 2 == words.size() &&
                       (words[i - 1] == "job" || (words[i - 1] == "nodes" && may_be_node));
    words[i] = is_id || is_script || !has_value ? "--watch=2" : "--watch";
  }
}

void JoinSizesAndUnits(Words& words) {
  for (size_t i = 2; i < words.size(); ++i) {
    const bool is_size = words[i - 2].starts_with("--mem") || words[i - 1].starts_with("--mem");
    if (!is_size || words[i].empty() || IsDigit(words[i][0]) || words[i - 1].empty() ||
        !IsDigit(words[i - 1].back()) || !ParseScaled("1" + words[i]))
      continue;
    words[i - 1] += words[i];
    words.erase(words.begin() + static_cast<ptrdiff_t>(i));
  }
}

}  // namespace

Words Respell(Words words, CommandNames commands) {
  RespellNoHeader(words, commands);
  AddPeriodOfWatch(words, commands);
  JoinSizesAndUnits(words);
  const auto is_command = [&](const std::string& word) {
    return Contains(commands, word) || word == "-h" || word == "--help";
  };
  if (std::ranges::none_of(words, is_command) && (words.empty() || words[0].starts_with('-')))
    words.emplace(words.begin(), commands[0]);
  return words;
}

}  // namespace slurmlens::cli
