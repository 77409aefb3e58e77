#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "terminal/styled_text.h"

namespace slurmlens::cli {

// Of standard output, as it is now.
Style CurrentStyle();

// False once standard output is closed, which is no error. Any other failure ends the program.
bool Print(std::string_view text);
// Through $PAGER if it is longer than the terminal.
void PrintPaged(const std::string& text, const Style& style);

std::string Render(const Lines& lines, const Style& style);

// Whether standard error is a terminal that this program has to itself for now.
bool CanShowStatus();
// Shows one line there, in place of the last. Any other output takes it away, as empty text does.
void ShowStatus(std::string_view text);

// To standard error.
void Complain(std::string_view message);
void Warn(const std::vector<std::string>& notices);

}  // namespace slurmlens::cli
