#include "terminal/full_screen.h"

#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <span>

#include <fmt/core.h>

#include "base/text.h"
#include "exit_code.h"
#include "terminal/terminal.h"

namespace slurmlens::cli {
namespace {

constexpr std::string_view kEnterScreen = "\x1b[?1049h\x1b[?25l";
constexpr std::string_view kLeaveScreen = "\x1b[?25h\x1b[?1049l";

struct ScrollKey {
  std::string_view keys;  // With commas between them.
  int lines = 0;
  int pages = 0;
};

constexpr int kAllPages = 1 << 24;
// As `less` has them. Terminals spell the arrows, Home and End in several ways.
constexpr ScrollKey kScrollKeys[] = {{"j,\n,\x1b[B,\x1bOB", 1},
                                     {"k,\x1b[A,\x1bOA", -1},
                                     {" ,f,\x1b[6~", 0, 1},
                                     {"b,\x1b[5~", 0, -1},
                                     {"G,\x1b[F,\x1bOF,\x1b[4~", 0, kAllPages},
                                     {"g,\x1b[H,\x1bOH,\x1b[1~", 0, -kAllPages}};

// Removes the first key of `typed`, or else one byte.
ScrollKey TakeScrollKey(std::string_view& typed) {
  for (const ScrollKey& scroll : kScrollKeys) {
    for (const std::string_view key : Split(scroll.keys, ",")) {
      if (ConsumePrefix(typed, key)) return scroll;
    }
  }
  typed.remove_prefix(1);
  return {};
}

}  // namespace

FullScreen::FullScreen() {
  has_keys_ = tcgetattr(STDIN_FILENO, &keys_) == 0;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) std::signal(signal, OnSignal);
  termios quiet = keys_;
  quiet.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
  quiet.c_cc[VSUSP] = _POSIX_VDISABLE;
  if (has_keys_) tcsetattr(STDIN_FILENO, TCSANOW, &quiet);
  Print(kEnterScreen);
}

FullScreen::~FullScreen() { Restore(); }

void FullScreen::Restore() {
  if (has_keys_) tcsetattr(STDIN_FILENO, TCSANOW, &keys_);
  [[maybe_unused]] const ssize_t written =
      write(STDOUT_FILENO, kLeaveScreen.data(), kLeaveScreen.size());
}

void FullScreen::OnSignal(int) {
  Restore();
  _exit(kSuccess);
}

// Overwrites the last frame in one write. Clearing it first would flicker.
void FullScreen::Draw(const Frame& frame, const Style& style) {
  Lines lines = frame.top;
  if (lines.size() + frame.body.size() <= style.height) {
    Append(lines, frame.body);
  } else {
    lines.resize(std::min(lines.size(), style.height / 2));
    page_lines_ = std::min(std::max<size_t>(style.height - lines.size(), 2) - 1, frame.body.size());
    first_line_ = std::min(first_line_, frame.body.size() - page_lines_);
    const auto page = std::span(frame.body).subspan(first_line_, page_lines_);
    lines.insert(lines.end(), page.begin(), page.end());
    const std::string above = first_line_ > 0 ? fmt::format("{} above, ", first_line_) : "";
    lines.emplace_back(fmt::format("({}{} more lines) arrows, space and b scroll", above,
                                   frame.body.size() - first_line_ - page_lines_),
                       Color::kDim);
  }
  std::string text = "\x1b[H";
  for (size_t i = 0; i < std::min(lines.size(), style.height); ++i) {
    const Text line = lines[i].Clipped(style.width, style);
    text.append(line.Render(style)).append(line.width() < style.width ? "\x1b[K" : "");
    if (i + 1 < style.height) text += "\r\n";
  }
  Print(lines.size() < style.height ? text + "\x1b[J" : text);
}

bool FullScreen::HandleKeys(std::string_view keys) {
  while (!keys.empty()) {
    if (keys[0] == 'q') return false;
    const ScrollKey key = TakeScrollKey(keys);
    const int64_t move = key.lines + key.pages * static_cast<int64_t>(page_lines_);
    first_line_ = std::max<int64_t>(static_cast<int64_t>(first_line_) + move, 0);
  }
  return true;
}

bool FullScreen::Show(const Frame& frame, Duration period, const Style& style) {
  Draw(frame, style);
  for (const Tick end = std::chrono::steady_clock::now() + period;
       std::chrono::steady_clock::now() < end;) {
    pollfd input{.fd = has_keys_ ? STDIN_FILENO : -1, .events = POLLIN};
    if (poll(&input, 1, 50) > 0) {
      char keys[256];
      const ssize_t size = read(STDIN_FILENO, keys, sizeof(keys));
      if (size <= 0 || !HandleKeys({keys, static_cast<size_t>(size)})) return false;
      Draw(frame, style);
    }
    const Style now = CurrentStyle();
    if (now.width != style.width || now.height != style.height) break;
  }
  return true;
}

}  // namespace slurmlens::cli
