#pragma once

// The format of --token-file, for the daemon and the client: one token on each line, with blank
// lines and "#" comments.

#include <algorithm>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "base/text.h"

namespace slurmlens {

struct TokenLine {
  int number = 0;
  std::string_view token;  // Points into the input.

  // The error does not quote the token.
  absl::Status Check() const {
    if (std::ranges::all_of(token, [](char c) { return c > ' ' && c < 0x7f; }))
      return absl::OkStatus();
    return Invalid("line {} is not one token of printable ASCII without spaces", number);
  }
};

inline std::vector<TokenLine> TokenLines(std::string_view text) {
  const char line_end = Contains(text, '\n') ? '\n' : '\r';
  std::vector<TokenLine> lines;
  for (int number = 1; !text.empty(); ++number) {
    const auto [line, rest] = Cut(text, line_end);
    text = rest;
    const std::string_view token = Trim(line);
    if (!token.empty() && !token.starts_with('#')) lines.push_back({number, token});
  }
  return lines;
}

}  // namespace slurmlens
