#include "slurm/values.h"

#include "base/text.h"
#include "base/utf8.h"

namespace slurmlens::slurm {

std::string_view ValueOrEmpty(std::string_view text) {
  constexpr std::string_view kAbsent[] = {"(null)", "N/A", "None",    "none",         "NONE",
                                          "*",      "n/a", "Unknown", "None assigned"};
  return Contains(kAbsent, text) ? std::string_view() : text;
}

std::optional<UnixTime> ParseTime(std::string_view text) {
  const auto time = ParseNumber<UnixTime>(text);
  // The two largest values are Slurm's NO_VAL and INFINITE.
  return time && *time != 0 && *time < UINT32_MAX - 1 ? time : std::nullopt;
}

std::string_view StateWord(std::string_view text) { return Cut(Cut(text, ' ').first, '+').first; }

std::optional<ExitStatus> ParseExitStatus(std::string_view text) {
  if (const auto status = ParseNumber<uint32_t>(text)) {
    if (*status >= UINT32_MAX - 1) return std::nullopt;
    const auto signal = static_cast<uint8_t>(*status & 0x7f);
    return ExitStatus{static_cast<uint8_t>(signal == 0 ? *status >> 8 : 0), signal};
  }
  const auto [code_text, signal_text] = Cut(text, ':');
  const auto code = ParseNumber<uint8_t>(code_text);
  const auto signal = ParseNumber<uint8_t>(signal_text);
  if (!code || !signal) return std::nullopt;
  return ExitStatus{*code, *signal};
}

std::vector<std::string_view> SplitTopLevel(std::string_view text) {
  std::vector<std::string_view> items;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i <= text.size(); ++i) {
    if (i == text.size() || (text[i] == ',' && depth == 0)) {
      if (i > start) items.push_back(text.substr(start, i - start));
      start = i + 1;
    } else if (text[i] == '(' || text[i] == '[') {
      ++depth;
    } else if ((text[i] == ')' || text[i] == ']') && depth > 0) {
      --depth;
    }
  }
  return items;
}

std::optional<SlurmVersion> ParseVersion(std::string_view text) {
  for (const std::string_view word : Split(text, " \r\n")) {
    const auto [year_text, rest] = Cut(word, '.');
    const auto year = ParseNumber<uint8_t>(year_text);
    const auto month = ParseNumber<uint8_t>(Cut(rest, '.').first);
    if (year && month) return SlurmVersion{Printable(word), *year * 100 + *month};
  }
  return std::nullopt;
}

absl::StatusOr<SlurmVersion> ParseVersionOutput(std::string_view output) {
  if (std::optional<SlurmVersion> version = ParseVersion(output)) return *std::move(version);
  return Unavailable("there is no version in {}", Quoted(output));
}

absl::Status CheckSupported(const SlurmVersion& version) {
  if (version.release >= 2108) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("Slurm {} is too old: slurmlens needs Slurm 21.08 or later", version.text));
}

}  // namespace slurmlens::slurm
