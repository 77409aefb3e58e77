#include "base/shell.h"

#include <fmt/core.h>

#include "base/text.h"

namespace slurmlens {
namespace {

std::pair<std::string_view, std::string_view> SplitNumber(std::string_view name) {
  size_t digits = name.size();
  while (digits > 0 && IsDigit(name[digits - 1])) --digits;
  return {name.substr(0, digits), name.substr(digits)};
}

// With the same padding.
bool Follows(std::string_view before, std::string_view number) {
  const auto value = ParseNumber<uint32_t>(before);
  return value && ParseNumber<uint64_t>(number) == uint64_t{*value} + 1 &&
         (number.size() == before.size() || (number.size() > before.size() && number[0] != '0'));
}

}  // namespace

std::string ShellWord(std::string_view word) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) ||
           Contains(std::string_view("-_=:,./@+"), c);
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

std::string ShellLine(std::span<const std::string> words) {
  std::vector<std::string> quoted;
  for (const std::string& word : words) quoted.push_back(ShellWord(word));
  return Join(quoted, " ");
}

std::string CompressHosts(std::span<const std::string_view> names) {
  std::vector<std::string> groups;
  for (size_t first = 0, end = 0; first < names.size(); first = end) {
    auto [prefix, last] = SplitNumber(names[first]);
    std::string ranges(last);
    size_t range_end = ranges.size();  // Of the first number of the last range.
    for (end = first + 1; end < names.size() && !last.empty(); ++end) {
      const auto [next_prefix, number] = SplitNumber(names[end]);
      if (number.empty() || next_prefix != prefix) break;
      const bool follows = Follows(std::exchange(last, number), number);
      if (follows) ranges.resize(range_end);
      ranges.append(follows ? "-" : ",").append(number);
      if (!follows) range_end = ranges.size();
    }
    groups.push_back(end == first + 1 ? std::string(names[first])
                                      : fmt::format("{}[{}]", prefix, ranges));
  }
  return Join(groups, ",");
}

}  // namespace slurmlens
