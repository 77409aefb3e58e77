#include "usage/output_path.h"

#include <fmt/core.h>

#include "base/text.h"

namespace slurmlens::usage {
namespace {

// What Slurm puts for %a outside an array.
constexpr uint32_t kNoTask = UINT32_MAX - 1;

std::optional<std::string> PatternValue(char letter, size_t width, const Job& job, bool is_array) {
  const auto padded = [&](uint32_t number) {
    return fmt::format("{:0{}}", number, std::clamp<size_t>(width, 1, 10));
  };
  // Each task gets its raw id when it is split off from its array.
  const bool is_one = !is_array || job.id.kind == JobId::Kind::kArrayTask;
  const bool has_raw_id =
      is_one && (!is_array || !job.nodes.empty() || job.raw_id != job.id.number);
  const uint32_t task = is_array ? job.id.index : kNoTask;
  switch (letter) {
    case '%':
      return "%";
    case 'A':
      return padded(is_array ? job.id.number : job.raw_id);
    case 'a':
      return is_one ? std::optional(padded(task)) : std::nullopt;
    case 'b':
      return is_one ? std::optional(padded(task % 10)) : std::nullopt;
    case 'J':
    case 'j':
      return has_raw_id ? std::optional(padded(job.raw_id)) : std::nullopt;
    case 'N':
      return is_one && job.nodes.size() == 1
                 ? std::optional(std::string(Cut(job.nodes[0], '.').first))
                 : std::nullopt;
    case 'n':
    case 't':
      return padded(0);
    case 's':
      return "batch";
    case 'u':
      return std::string(job.user);
    case 'x':
      return std::string(job.name);
    default:
      return std::nullopt;
  }
}

}  // namespace

std::string OutputPath(std::string_view pattern, const Job& job, bool is_array) {
  std::string path;
  if (!pattern.starts_with('/') && !job.work_dir.empty()) path.append(job.work_dir).append("/");
  // One backslash anywhere turns all patterns off.
  const bool literal = Contains(pattern, '\\');
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '\\' && ++i == pattern.size()) break;
    const size_t letter = pattern[i] == '%' && !literal
                              ? pattern.find_first_not_of("0123456789", i + 1)
                              : pattern.npos;
    std::optional<std::string> value;
    if (letter != pattern.npos && path.size() < 4096) {
      value = PatternValue(pattern[letter],
                           ParseNumber<size_t>(pattern.substr(i + 1, letter - i - 1)).value_or(0),
                           job, is_array);
    }
    if (value) {
      path += *value;
      i = letter;
    } else {
      path += pattern[i];
    }
  }
  return path;
}

}  // namespace slurmlens::usage
