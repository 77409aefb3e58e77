#include <unistd.h>

#include <thread>

#include "commands/command.h"
#include "terminal/full_screen.h"
#include "terminal/terminal.h"

namespace slurmlens::cli {
namespace {

constexpr int64_t kSecondsWorthTelling = 5;

bool IsOld(int64_t time) { return std::time(nullptr) - time >= kSecondsWorthTelling; }

// "2027-01-04T12:00:01", or "2027-01-04T12:00:01, 17s ago"
std::string DescribeDataTime(int64_t seconds) {
  google::protobuf::Timestamp time;
  time.set_seconds(seconds);
  return IsOld(seconds) ? fmt::format("{}, {}", LocalTime(time), Ago(time)) : LocalTime(time);
}

absl::StatusOr<Screen> DrawWithTime(const View& view, Client& client, const Style& style) {
  absl::StatusOr<Screen> screen = view.Draw(client, style);
  const std::optional<int64_t> of_snapshots = client.TakeDataTime();
  if (screen.ok() && !screen->data_time) screen->data_time = of_snapshots;
  return screen;
}

// In a terminal, old data is followed by its age.
std::string TextOf(const Screen& screen, const Output& output, const Style& style) {
  if (output.json) return screen.json + "\n";
  std::string text = Render(screen.lines, style);
  if (style.width != SIZE_MAX && !screen.hides_age && screen.data_time && IsOld(*screen.data_time))
    text += Render({{"As of " + DescribeDataTime(*screen.data_time), Color::kDim}}, style);
  return text;
}

FullScreen::Frame FrameOf(const absl::StatusOr<Screen>& screen, const Words& notices,
                          const View& view, const Style& style) {
  const bool has_time = screen.ok() && screen->data_time;
  Lines lines = {
      {fmt::format("slurmlens {}, every {:g}s{}; q quits", view.name, Seconds(*view.output.watch),
                   has_time ? ", as of " + DescribeDataTime(*screen->data_time) : ""),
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
ExitCode Watch(const View& view, Client& client, Duration period) {
  const Output& output = view.output;
  std::optional<FullScreen> full;
  std::vector<std::string> told;
  for (bool first = true;; first = false) {
    const Style style = CurrentStyle();
    const absl::StatusOr<Screen> screen = DrawWithTime(view, client, style);
    if ((!screen.ok() && !IsTransient(screen.status())) ||
        (first && IsUnreachable(screen.status()))) {
      full.reset();
      return Fail(screen.status());
    }
    std::vector<std::string> notices = client.TakeNotices();
    const bool redraws = output.watch && style.width != SIZE_MAX && !output.json;
    const FullScreen::Frame frame =
        redraws ? FrameOf(screen, notices, view, style) : FullScreen::Frame();
    if (!screen.ok()) notices.push_back(MessageOf(screen.status()));
    if (notices != told && !(redraws && isatty(STDERR_FILENO))) Warn(told = notices);
    if (redraws) {
      if (!full) full.emplace();
      if (!full->Show(frame, period, style)) return kSuccess;
      continue;
    }
    if (screen.ok() && !Print(TextOf(*screen, output, style) + (output.json ? "" : "\n")))
      return kSuccess;
    std::this_thread::sleep_for(period);
  }
}

}  // namespace

Screen Screen::OfTable(Lines lines, bool no_header) {
  if (no_header) lines.erase(lines.begin());
  return {.lines = std::move(lines), .header_lines = no_header ? 0U : 1U};
}

ExitCode View::Run(Client& client) const {
  if (const auto period = output.watch ? output.watch : repeat_period())
    return Watch(*this, client, *period);
  const Style style = CurrentStyle();
  const absl::StatusOr<Screen> screen = DrawWithTime(*this, client, style);
  if (screen.ok()) PrintPaged(TextOf(*screen, output, style), style);
  Warn(client.TakeNotices());  // Warnings come last, so that a pager does not wipe them.
  return screen.ok() ? screen->exit_code : Fail(screen.status());
}

ExitCode Fail(const absl::Status& error) {
  Complain(MessageOf(error));
  return ExitCodeOf(error);
}

}  // namespace slurmlens::cli
