#include "watch.h"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "terminal.h"
#include "words.h"

namespace slurmlens::cli {
namespace {

constexpr std::string_view kEnterScreen = "\x1b[?1049h\x1b[?25l";
constexpr std::string_view kLeaveScreen = "\x1b[?25h\x1b[?1049l";

// Holds the alternate screen and the keyboard, and gives them back even on a signal.
class FullScreen {
 public:
  FullScreen() {
    has_keys_ = tcgetattr(STDIN_FILENO, &keys_) == 0;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) std::signal(signal, OnSignal);
    termios quiet = keys_;
    quiet.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    quiet.c_cc[VSUSP] = _POSIX_VDISABLE;
    if (has_keys_) tcsetattr(STDIN_FILENO, TCSANOW, &quiet);
    Print(kEnterScreen);
  }
  ~FullScreen() { Restore(); }

  // Overwrites the last frame in one write. Clearing it first would flicker.
  static void Draw(Lines lines, const Style& style) {
    if (lines.size() > style.height) {
      const size_t hidden = lines.size() - style.height + 1;
      lines.resize(style.height - 1);
      lines.emplace_back(fmt::format("({} more lines)", hidden), Color::kDim);
    }
    std::string frame = "\x1b[H";
    for (size_t i = 0; i < lines.size(); ++i) {
      const Text line = lines[i].Clipped(style.width, style);
      frame.append(line.Render(style)).append(line.width() < style.width ? "\x1b[K" : "");
      if (i + 1 < style.height) frame += "\r\n";
    }
    Print(lines.size() < style.height ? frame + "\x1b[J" : frame);
  }

  // Returns early if the terminal changes size. False if the user has pressed q.
  static bool Pause(Duration period, const Style& drawn) {
    for (const Tick end = std::chrono::steady_clock::now() + period;
         std::chrono::steady_clock::now() < end;) {
      pollfd input{.fd = has_keys_ ? STDIN_FILENO : -1, .events = POLLIN};
      char key = 0;
      if (poll(&input, 1, 50) > 0 && (read(STDIN_FILENO, &key, 1) <= 0 || key == 'q')) return false;
      const Style style = CurrentStyle();
      if (style.width != drawn.width || style.height != drawn.height) break;
    }
    return true;
  }

 private:
  static void Restore() {
    if (has_keys_) tcsetattr(STDIN_FILENO, TCSANOW, &keys_);
    [[maybe_unused]] const ssize_t written =
        write(STDOUT_FILENO, kLeaveScreen.data(), kLeaveScreen.size());
  }
  static void OnSignal(int) {
    Restore();
    _exit(kSuccess);
  }

  static inline termios keys_{};
  static inline bool has_keys_ = false;
};

Lines FrameOf(const absl::StatusOr<Screen>& screen, const std::vector<std::string>& notices,
              const Arguments& arguments, const Style& style) {
  google::protobuf::Timestamp now;
  now.set_seconds(std::time(nullptr));
  Lines lines = {{fmt::format("slurmlens {}, every {:g}s, {}; q quits", arguments.command,
                              Seconds(*arguments.watch), LocalTime(now)),
                  Color::kDim}};
  const auto append = [&](const Lines& more) {
    lines.insert(lines.end(), more.begin(), more.end());
  };
  for (const std::string& notice : notices)
    append(Wrap({"warning: ", Color::kYellow}, notice, 2, style));
  append(screen.ok() ? screen->lines
                     : Wrap({"error: ", Color::kRed}, MessageOf(screen.status()), 2, style));
  return lines;
}

bool IsTransient(const absl::Status& status) {
  return status.ok() || absl::IsUnavailable(status) || absl::IsResourceExhausted(status);
}

}  // namespace

ExitCode Watch(View view, Client& client, const Arguments& arguments) {
  std::optional<FullScreen> full;
  std::vector<std::string> told;
  for (bool first = true;; first = false) {
    const Style style = CurrentStyle();
    const absl::StatusOr<Screen> screen = view(client, arguments, style);
    if (!IsTransient(screen.status()) || (first && IsUnreachable(screen.status()))) {
      full.reset();
      Complain(MessageOf(screen.status()));
      return ExitCodeOf(screen.status());
    }
    std::vector<std::string> notices = client.TakeNotices();
    const bool redraws = style.width != SIZE_MAX && !arguments.json;
    if (redraws) {
      if (!full) full.emplace();
      FullScreen::Draw(FrameOf(screen, notices, arguments, style), style);
    }
    if (!screen.ok()) notices.push_back(MessageOf(screen.status()));
    if (notices != told && !(redraws && isatty(STDERR_FILENO))) Warn(told = notices);
    if (redraws) {
      if (!FullScreen::Pause(*arguments.watch, style)) return kSuccess;
      continue;
    }
    if (screen.ok() &&
        !Print(arguments.json ? screen->json + "\n" : Render(screen->lines, style) + "\n"))
      return kSuccess;
    std::this_thread::sleep_for(*arguments.watch);
  }
}

}  // namespace slurmlens::cli
