#pragma once

#include <string>
#include <string_view>

#include <absl/strings/str_replace.h>

#include "base/text.h"
#include "base/utf8.h"

namespace slurmlens::cli {

// A field that a spreadsheet keeps as text. Quotes alone do not stop it from running a formula, or
// from reading 007 or a name such as 3-4 as a number or a date, so those get an apostrophe.
inline std::string CsvText(std::string_view name) {
  std::string text = Printable(name);
  const std::string_view start = Trim(text).substr(0, 1);
  const bool is_value =
      start.find_first_of("=+-@'") == 0 || EqualsIgnoringCase(text, "true") ||
      EqualsIgnoringCase(text, "false") ||
      (!text.empty() && text.find_first_not_of("0123456789.,:/-+eE%$ ") == text.npos &&
       std::ranges::any_of(text, IsDigit));
  if (!is_value && text.find_first_of("\",;") == text.npos) return text;
  return (is_value ? "\"'" : "\"") + absl::StrReplaceAll(text, {{"\"", "\"\""}}) + '"';
}

}  // namespace slurmlens::cli
