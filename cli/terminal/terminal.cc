#include "terminal/terminal.h"

#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include <fmt/core.h>

#include "base/text.h"
#include "base/utf8.h"
#include "exit_code.h"

namespace slurmlens::cli {
namespace {

std::string_view Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// By name, because a locale that ssh has passed on need not be installed here.
bool SpeaksUtf8() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const std::string locale = ToLower(Variable(name));
    if (!locale.empty()) return locale.find("utf") != locale.npos;
  }
  return false;
}

bool has_status = false;

// False if the shell could not run it.
bool Page(const std::string& pager, const std::string& text) {
  FILE* pipe = popen(pager.c_str(), "w");
  if (pipe == nullptr) return false;
  // The pager has the terminal until it ends, and Ctrl-C is its own.
  const auto interrupt = std::signal(SIGINT, SIG_IGN);
  fwrite(text.data(), 1, text.size(), pipe);
  const int status = pclose(pipe);
  std::signal(SIGINT, interrupt);
  return !WIFEXITED(status) || (WEXITSTATUS(status) != 126 && WEXITSTATUS(status) != 127);
}

}  // namespace

Style CurrentStyle() {
  if (!isatty(STDOUT_FILENO)) return {};
  winsize size{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  return {.color = Variable("NO_COLOR").empty() && Variable("TERM") != "dumb",
          .unicode = SpeaksUtf8(),
          .width = size.ws_col > 0 ? size.ws_col : 80U,
          .height = size.ws_row > 0 ? size.ws_row : 24U};
}

bool CanShowStatus() { return Variable("TERM") != "dumb" && tcgetpgrp(STDERR_FILENO) == getpgrp(); }

void ShowStatus(std::string_view text) {
  if (!std::exchange(has_status, !text.empty()) && text.empty()) return;
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  // A line that wraps could not be taken away.
  const Text line = Text(text).Clipped((size.ws_col > 0 ? size.ws_col : 80) - 1, {});
  fputs(fmt::format("\r{}\x1b[K", line.Render({})).c_str(), stderr);
}

bool Print(std::string_view text) {
  ShowStatus("");
  if (fwrite(text.data(), 1, text.size(), stdout) == text.size() && fflush(stdout) == 0)
    return true;
  if (errno == EPIPE) return false;
  Complain(fmt::format("cannot write the output: {}", std::strerror(errno)));
  _exit(kRefused);
}

void PrintPaged(const std::string& text, const Style& style) {
  const std::string pager =
      std::getenv("PAGER") == nullptr ? "less -FRS" : std::string(Variable("PAGER"));
  const bool is_long = static_cast<size_t>(std::ranges::count(text, '\n')) >= style.height;
  setenv("LESS", "FRS", 0);  // So that PAGER=less shows colours too.
  if (!is_long || pager.empty() || EqualsIgnoringCase(pager, "NONE") || !Page(pager, text))
    Print(text);
}

std::string Render(const Lines& lines, const Style& style) {
  std::string text;
  for (const Text& line : lines) text.append(line.Render(style)).append("\n");
  return text;
}

void Complain(std::string_view message) {
  ShowStatus("");
  fputs(fmt::format("slurmlens: {}\n", Printable(message)).c_str(), stderr);
}

void Warn(const std::vector<std::string>& notices) {
  for (const std::string& notice : notices) Complain("warning: " + notice);
}

}  // namespace slurmlens::cli
