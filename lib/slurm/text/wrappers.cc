#include "slurm/text/wrappers.h"

#include <cctype>

#include "base/text.h"

namespace slurmlens::slurm {

bool EndsInsideWord(std::string_view output) {
  const std::string_view last_line = Trim(output.substr(output.rfind('\n') + 1));
  if (last_line.ends_with('.') && std::ranges::none_of(last_line, IsDigit))
    return false;  // "Done."
  return !last_line.empty() && std::ranges::all_of(last_line, [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) ||
           Contains(std::string_view("._-+[,%:]"), c);
  });
}

bool IsCalendarTime(std::string_view text) {
  return text.size() == 19 && IsDigit(text[0]) && text[4] == '-' && text[10] == 'T';
}

absl::Status VariableWasLost(std::string_view variable) {
  return absl::FailedPreconditionError(
      fmt::format("the command did not get {}: {}", variable, kCureForLostVariables));
}

}  // namespace slurmlens::slurm
