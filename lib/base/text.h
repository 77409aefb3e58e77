#pragma once

// String helpers on std::string_view, which Debian's Abseil does not accept.

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace slurmlens {

inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }

std::string_view Trim(std::string_view text);

// Splits at any of `separators`, and drops empty pieces.
std::vector<std::string_view> Split(std::string_view text, std::string_view separators);
std::vector<std::string> SplitCopy(std::string_view text, std::string_view separators);

// Splits at the commas that are outside () and [].
std::vector<std::string_view> SplitTopLevel(std::string_view text);

// What is before and after the first `separator`; without one, all of `text` and nothing.
inline std::pair<std::string_view, std::string_view> Cut(std::string_view text, char separator) {
  const size_t at = text.find(separator);
  if (at == std::string_view::npos) return {text, {}};
  return {text.substr(0, at), text.substr(at + 1)};
}

// Removes `prefix` and returns true if `text` starts with it.
bool ConsumePrefix(std::string_view& text, std::string_view prefix);

// These three know ASCII only.
std::string ToUpper(std::string_view text);
std::string ToLower(std::string_view text);
bool EqualsIgnoringCase(std::string_view a, std::string_view b);

// Orders runs of digits by value: "gpu9" before "gpu10". Only equal strings are equivalent.
bool NaturalLess(std::string_view a, std::string_view b);

// The whole of `text` as a number, or nothing if it is not one or does not fit.
template <typename Number>
std::optional<Number> ParseNumber(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

template <typename Range, typename Value>
bool Contains(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

template <typename Range>
std::string Join(const Range& pieces, std::string_view separator) {
  std::string joined;
  std::string_view before;
  for (const auto& piece : pieces) joined.append(std::exchange(before, separator)).append(piece);
  return joined;
}

// "1 GPU", "2 GPUs".
std::string Plural(uint64_t count, std::string_view noun);

}  // namespace slurmlens
