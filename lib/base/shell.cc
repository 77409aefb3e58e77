#include "base/shell.h"

#include <fmt/core.h>

#include "base/text.h"

namespace slurmlens {
namespace {

std::pair<std::string_view, std::string_view> SplitNumber(std::string_view name) {
  const size_t digits = name.find_last_not_of("0123456789") + 1;
  return {name.substr(0, digits), name.substr(digits)};
}

bool Follows(std::string_view before, std::string_view number) {
  const auto value = ParseNumber<uint32_t>(before);
  return value && fmt::format("{:0{}}", uint64_t{*value} + 1, before.size()) == number;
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
    const auto number = [&](size_t i) { return SplitNumber(names[i]).second; };
    const std::string_view prefix = SplitNumber(names[first]).first;
    std::string ranges(number(first));
    for (end = first + 1; end < names.size() && !ranges.empty() && !number(end).empty() &&
                          SplitNumber(names[end]).first == prefix;
         ++end) {
      const bool follows = Follows(number(end - 1), number(end));
      const size_t mark = ranges.find_last_of(",-");
      if (follows && mark != ranges.npos && ranges[mark] == '-') ranges.resize(mark);
      ranges.append(follows ? "-" : ",").append(number(end));
    }
    groups.push_back(end == first + 1 ? std::string(names[first])
                                      : fmt::format("{}[{}]", prefix, ranges));
  }
  return Join(groups, ",");
}

}  // namespace slurmlens
