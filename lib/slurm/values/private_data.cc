#include "slurm/values/private_data.h"

#include "base/text.h"
#include "slurm/text/config_lines.h"

namespace slurmlens::slurm {

PrivateDataWords ReadPrivateDataWords(std::string_view value) {
  constexpr std::string_view kHidesNothingOfOurs[] = {"none", "cloud"};
  PrivateDataWords words;
  for (const std::string& word : SplitCopy(ToLower(value), ", ")) {
    bool known = Contains(kHidesNothingOfOurs, word);
    for (const auto& [plural, member] : kPrivateDataWords) {
      if (word != plural && word + 's' != plural && word != "all") continue;
      words.hidden.*member = true;
      known = true;
    }
    if (!known) words.unknown.push_back(word);
  }
  return words;
}

absl::StatusOr<PrivateData> ParsePrivateData(std::string_view output) {
  const std::vector<std::string_view> lines = ConfigValues(output, "PrivateData");
  if (lines.empty()) return absl::DataLossError("there is no PrivateData line");
  PrivateData hidden;
  for (const std::string_view line : lines) {
    const PrivateDataWords words = ReadPrivateDataWords(line);
    // A word that a later release adds is about data that the daemon does not serve. But where no
    // key follows, it may be half of a word, or a wrapper's.
    const bool is_last = output.find(" = ", line.data() - output.data()) == output.npos;
    if (line.empty() || (is_last && !words.unknown.empty()))
      return absl::DataLossError("the PrivateData line is cut off");
    hidden = hidden | words.hidden;
  }
  return hidden;
}

}  // namespace slurmlens::slurm
