#include "slurm/text/config_lines.h"

#include "base/text.h"
#include "slurm/text/table.h"
#include "terms/terms.h"

namespace slurmlens::slurm {
namespace {

constexpr std::string_view kTitle = "Configuration data as of ";

bool IsWholeVersion(std::string_view value) {
  return std::ranges::count(value, '.') >= 2 && !value.ends_with('.');
}

// An editor may drop a recording's final newline. Only a value that ends one is then known to be
// whole: a version, or the second PrivateData of `sacctmgr`.
bool EndsInsideLine(std::string_view output) {
  const std::string_view last_line = output.substr(output.rfind('\n') + 1);
  const auto [name, value] = Cut(last_line, '=');
  if (Trim(name) == "PrivateData")
    return Trim(value) != "none" && ConfigValues(output, "PrivateData").size() == 1;
  if (Trim(name).ends_with("_VERSION")) return !IsWholeVersion(Trim(value));
  return Contains(last_line, '=') && name.ends_with(' ') && !Contains(Trim(name), ' ');
}

}  // namespace

absl::StatusOr<std::string_view> WholeConfig(std::string_view output,
                                             std::string_view version_key) {
  if (EndsInsideLine(output)) return CutOff(output);
  const size_t title = output.find(kTitle);
  if (title == output.npos) return output;
  if (std::ranges::none_of(ConfigValues(output.substr(title), version_key), IsWholeVersion))
    return absl::DataLossError(fmt::format("the output is cut off before {}", version_key));
  return output.substr(title);
}

std::vector<std::string_view> ConfigValues(std::string_view output, std::string_view key) {
  std::vector<std::string_view> values;
  ptrdiff_t own = 0;
  for (const std::string_view line : Split(output, "\n")) {
    const auto [name, value] = Cut(line, '=');
    // A banner without a newline stands before the first key.
    if (!Trim(name).ends_with(key)) continue;
    const bool is_own = Trim(name) == key && name.ends_with(' ');
    values.insert(is_own ? values.begin() + own++ : values.end(), Trim(value));
  }
  return values;
}

std::vector<std::pair<std::string_view, std::string_view>> ConfigPairs(std::string_view output) {
  std::vector<std::pair<std::string_view, std::string_view>> pairs;
  bool is_left_out = false;
  for (const std::string_view line : Split(output, "\r\n")) {
    const auto [name, value] = Cut(line, '=');
    if (!Contains(line, '=') && Trim(line).ends_with(':')) {
      is_left_out = terms::Find(terms::Place::kSection, Cut(Trim(line), ':').first) != nullptr;
    } else if (!is_left_out && Contains(line, '=') && name.ends_with(' ') &&
               !Contains(Trim(name), ' ')) {  // Any other line is a wrapper's.
      pairs.emplace_back(Cut(Trim(name), '[').first, Trim(value));
    }
  }
  return pairs;
}

}  // namespace slurmlens::slurm
