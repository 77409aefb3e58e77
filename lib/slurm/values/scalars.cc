#include "slurm/values/scalars.h"

#include "base/text.h"
#include "base/utf8.h"

namespace slurmlens::slurm {
namespace {

// Slurm prints its package's name and a version that starts with a year and a month. A wrapper may
// print versions of its own, and text without a newline before Slurm's. 0 rules the line out.
int RankAsVersionLine(const std::vector<std::string_view>& words) {
  const std::string_view name = words.size() > 1 ? words[words.size() - 2] : "";
  const bool is_usual_name = name.ends_with("slurm") || name.ends_with("slurm-wlm");
  const bool is_whole_line = words.size() == 2 && name.starts_with("slurm") && !name.ends_with(':');
  if (!is_usual_name && !is_whole_line && words.size() > 1) return 0;
  const std::string_view number = words.back();
  const bool is_date = number.find('.') == 2 && number.find('.', 3) == 5;
  return 1 + (is_date ? 4 : 0) + (is_usual_name ? 2 : 0) + (is_whole_line ? 1 : 0);
}

}  // namespace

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
    return ExitStatus{static_cast<uint8_t>(signal == 0 ? *status >> 8 : 0), signal,
                      signal != 0 && *status > UINT8_MAX};
  }
  const auto [code_text, signal_text] = Cut(text, ':');
  const auto code = ParseNumber<uint8_t>(code_text);
  const auto signal = ParseNumber<uint8_t>(signal_text);
  if (!code || !signal) return std::nullopt;
  return ExitStatus{*code, *signal};
}

std::string NameOrUid(std::string_view name, std::optional<uint32_t> uid) {
  constexpr uint32_t kUidsOfNobody[] = {99, 65534};
  const bool unnamed = name.empty() || (name == "nobody" && !Contains(kUidsOfNobody, uid));
  return unnamed && uid ? std::to_string(*uid) : std::string(name);
}

std::optional<SlurmVersion> ParseVersion(std::string_view text) {
  for (const std::string_view word : Split(text, " \r\n")) {
    const auto [year_text, rest] = Cut(word, '.');
    const auto year = ParseNumber<uint8_t>(year_text);
    const auto month = ParseNumber<uint8_t>(Cut(rest, '.').first);
    if (!year || !month) continue;
    const int release = *year * 100 + *month;
    return SlurmVersion{Printable(word),
                        release,
                        {.has_last_digit = release >= 2411,
                         .has_run_patterns = release >= 2511,
                         .names_node = release >= 2511,
                         .keeps_unknown_width = release >= 2511,
                         .keeps_backslash = release < 2511}};
  }
  return std::nullopt;
}

absl::StatusOr<SlurmVersion> ParseVersionOutput(std::string_view output) {
  std::optional<SlurmVersion> best;
  int best_rank = 0;
  for (const std::string_view line : Split(output, "\r\n")) {
    const std::vector<std::string_view> words = Split(line, " ");
    if (words.empty() || std::ranges::count(words.back(), '.') < 2) continue;
    std::optional<SlurmVersion> version = ParseVersion(words.back());
    if (const int rank = version ? RankAsVersionLine(words) : 0; rank > best_rank) {
      best = std::move(version);
      best_rank = rank;
    }
  }
  if (best) return *std::move(best);
  return Unavailable("there is no version in {}", Quoted(output));
}

absl::Status CheckSupported(const SlurmVersion& version) {
  if (version.release >= 2108) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("Slurm {} is too old: slurmlens needs Slurm 21.08 or later", version.text));
}

}  // namespace slurmlens::slurm
