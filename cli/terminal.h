#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "styled_text.h"

namespace slurmlens::cli {

// Of standard output, as it is now.
Style CurrentStyle();

// False once standard output is closed, which is no error. Any other failure ends the program.
bool Print(std::string_view text);
// Through $PAGER if it is longer than the terminal.
void PrintPaged(const std::string& text, const Style& style);

std::string Render(const Lines& lines, const Style& style);

// To standard error.
void Complain(std::string_view message);
void Warn(const std::vector<std::string>& notices);

}  // namespace slurmlens::cli
