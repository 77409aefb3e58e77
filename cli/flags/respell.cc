#include <unistd.h>

#include "base/text.h"
#include "flags/flags.h"

namespace slurmlens::cli {
namespace {

using CommandNames = std::span<const std::string_view>;

// In `squeue -h -o %i` or `-lh`, -h leaves out the header. On its own, in a terminal, it asks for
// help.
void RespellNoHeader(Words& words, Words::iterator command) {
  if (words.end() - command == 2 && words.back() == "-h" && isatty(STDOUT_FILENO)) return;
  for (auto word = command + 1; word != words.end(); ++word) {
    const size_t at = word->find_first_not_of("alr", 1);  // The flags that take no value.
    if (!word->starts_with('-') || at == word->npos || (*word)[at] != 'h') continue;
    const std::string others = std::exchange(*word, "--noheader").erase(at, 1);
    if (others != "-") word = words.insert(word + 1, others) - 1;
  }
}

// As `squeue` takes --job= or --part: any start of a name that only one of the flags has.
void CompleteLongName(std::string& word, const Flags& flags) {
  const std::string start(Cut(word, '=').first);
  if (!start.starts_with("--") || start.size() < 3) return;
  std::vector<std::string_view> matches;
  for (const Flag& flag : flags) {
    const std::vector<std::string_view> names = Split(flag.names, ",");
    if (Contains(names, start)) return;
    const auto name = std::ranges::find_if(names, [&](auto one) { return one.starts_with(start); });
    if (name != names.end()) matches.push_back(*name);
  }
  if (matches.size() == 1) word.replace(0, start.size(), matches[0]);
}

void RespellSqueueHabits(Words& words, std::span<const CommandFlags> commands, CommandNames names) {
  const auto command = std::ranges::find_first_of(words, names);
  if (command == words.end() || *command != "jobs") return;
  const Flags& flags = std::ranges::find(commands, *command, &CommandFlags::name)->flags;
  for (auto word = command + 1; word != words.end(); ++word) CompleteLongName(*word, flags);
  RespellNoHeader(words, command);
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

Words Respell(Words words, std::span<const CommandFlags> with_flags) {
  std::vector<std::string_view> commands;
  for (const CommandFlags& command : with_flags) commands.push_back(command.name);
  RespellSqueueHabits(words, with_flags, commands);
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
