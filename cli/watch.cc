#include "watch.h"

#include <unistd.h>

#include <thread>

#include "full_screen.h"
#include "terminal.h"
#include "words.h"

namespace slurmlens::cli {
namespace {

FullScreen::Frame FrameOf(const absl::StatusOr<Screen>& screen,
                          const std::vector<std::string>& notices, const Arguments& arguments,
                          const Style& style) {
  google::protobuf::Timestamp now;
  now.set_seconds(std::time(nullptr));
  Lines lines = {{fmt::format("slurmlens {}, every {:g}s, {}; q quits", arguments.command,
                              Seconds(*arguments.watch), LocalTime(now)),
                  Color::kDim}};
  for (const std::string& notice : notices)
    std::ranges::copy(Wrap({"warning: ", Color::kYellow}, notice, 2, style),
                      std::back_inserter(lines));
  if (!screen.ok())
    return {lines, Wrap({"error: ", Color::kRed}, MessageOf(screen.status()), 2, style)};
  const auto body = screen->lines.begin() + static_cast<ptrdiff_t>(screen->header_lines);
  lines.insert(lines.end(), screen->lines.begin(), body);
  return {lines, {body, screen->lines.end()}};
}

}  // namespace

ExitCode Watch(View view, Client& client, const Arguments& arguments) {
  std::optional<FullScreen> full;
  std::vector<std::string> told;
  for (bool first = true;; first = false) {
    const Style style = CurrentStyle();
    const absl::StatusOr<Screen> screen = view(client, arguments, style);
    if ((!screen.ok() && !IsTransient(screen.status())) ||
        (first && IsUnreachable(screen.status()))) {
      full.reset();
      Complain(MessageOf(screen.status()));
      return ExitCodeOf(screen.status());
    }
    std::vector<std::string> notices = client.TakeNotices();
    const bool redraws = style.width != SIZE_MAX && !arguments.json;
    const FullScreen::Frame frame =
        redraws ? FrameOf(screen, notices, arguments, style) : FullScreen::Frame();
    if (!screen.ok()) notices.push_back(MessageOf(screen.status()));
    if (notices != told && !(redraws && isatty(STDERR_FILENO))) Warn(told = notices);
    if (redraws) {
      if (!full) full.emplace();
      if (!full->Show(frame, *arguments.watch, style)) return kSuccess;
      continue;
    }
    if (screen.ok() &&
        !Print(arguments.json ? screen->json + "\n" : Render(screen->lines, style) + "\n"))
      return kSuccess;
    std::this_thread::sleep_for(*arguments.watch);
  }
}

}  // namespace slurmlens::cli
