#include <unistd.h>

#include <thread>

#include "commands/command.h"
#include "terminal/full_screen.h"
#include "terminal/terminal.h"

namespace slurmlens::cli {
namespace {

FullScreen::Frame FrameOf(const absl::StatusOr<Screen>& screen, const Words& notices,
                          const View& view, const Style& style) {
  google::protobuf::Timestamp now;
  now.set_seconds(std::time(nullptr));
  Lines lines = {{fmt::format("slurmlens {}, every {:g}s, {}; q quits", view.name,
                              Seconds(*view.output.watch), LocalTime(now)),
                  Color::kDim}};
  for (const std::string& notice : notices)
    Append(lines, Wrap({"warning: ", Color::kYellow}, notice, 2, style));
  if (!screen.ok())
    return {lines, Wrap({"error: ", Color::kRed}, MessageOf(screen.status()), 2, style)};
  const auto body = screen->lines.begin() + static_cast<ptrdiff_t>(screen->header_lines);
  lines.insert(lines.end(), screen->lines.begin(), body);
  return {lines, {body, screen->lines.end()}};
}

// Until q, a signal or a closed pipe. It goes on while the daemon is down; an error in the request
// ends it.
ExitCode Watch(const View& view, Client& client) {
  const Output& output = view.output;
  std::optional<FullScreen> full;
  std::vector<std::string> told;
  for (bool first = true;; first = false) {
    const Style style = CurrentStyle();
    const absl::StatusOr<Screen> screen = view.Draw(client, style);
    if ((!screen.ok() && !IsTransient(screen.status())) ||
        (first && IsUnreachable(screen.status()))) {
      full.reset();
      return Fail(screen.status());
    }
    std::vector<std::string> notices = client.TakeNotices();
    const bool redraws = style.width != SIZE_MAX && !output.json;
    const FullScreen::Frame frame =
        redraws ? FrameOf(screen, notices, view, style) : FullScreen::Frame();
    if (!screen.ok()) notices.push_back(MessageOf(screen.status()));
    if (notices != told && !(redraws && isatty(STDERR_FILENO))) Warn(told = notices);
    if (redraws) {
      if (!full) full.emplace();
      if (!full->Show(frame, *output.watch, style)) return kSuccess;
      continue;
    }
    if (screen.ok() &&
        !Print(output.json ? screen->json + "\n" : Render(screen->lines, style) + "\n"))
      return kSuccess;
    std::this_thread::sleep_for(*output.watch);
  }
}

}  // namespace

Screen Screen::OfTable(Lines lines, bool no_header) {
  if (no_header) lines.erase(lines.begin());
  return {.lines = std::move(lines), .header_lines = no_header ? 0U : 1U};
}

ExitCode View::Run(Client& client) const {
  if (output.watch) return Watch(*this, client);
  const Style style = CurrentStyle();
  const absl::StatusOr<Screen> screen = Draw(client, style);
  if (screen.ok())
    PrintPaged(output.json ? screen->json + "\n" : Render(screen->lines, style), style);
  Warn(client.TakeNotices());  // Warnings come last, so that a pager does not wipe them.
  return screen.ok() ? screen->exit_code : Fail(screen.status());
}

ExitCode Fail(const absl::Status& error) {
  Complain(MessageOf(error));
  return ExitCodeOf(error);
}

}  // namespace slurmlens::cli
