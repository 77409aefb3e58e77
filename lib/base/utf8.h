#pragma once

#include <string>
#include <string_view>

namespace slurmlens {

// The length of the well-formed character that starts `text`, or 0 if none does.
size_t Utf8Length(std::string_view text);

bool IsValidUtf8(std::string_view text);

// Replaces each byte that is not part of a well-formed character with U+FFFD.
std::string RepairUtf8(std::string_view text);

// Makes text safe for one line of a terminal or log: repairs it, and spells out control and
// direction-changing characters as \n, \x1b or \u202e.
std::string Printable(std::string_view text);

// Printable text in quotes, shortened to suit an error message.
std::string Quoted(std::string_view text);

}  // namespace slurmlens
