#include "commands/commands.h"
#include "display/job_table.h"
#include "events/cursor_file.h"
#include "events/event_feed.h"
#include "events/user_command.h"
#include "filters/job_filters.h"
#include "input/past_time.h"
#include "terminal/terminal.h"

namespace slurmlens::cli {
namespace {

constexpr size_t kKindWidth = 18;

Color ColorOf(const v1::Event& event) {
  if (event.kind() == "job_ended") return ColorOfPhase(event.job().phase());
  if (event.kind() == "node_down" || event.kind() == "gap") return Color::kRed;
  const bool is_usual = event.kind() == "job_submitted" || event.kind() == "job_started" ||
                        event.kind() == "node_resumed";
  return is_usual ? Color::kPlain : Color::kYellow;
}

std::string LineOf(const v1::Event& event, const Style& style) {
  const Text user(event.has_job() ? event.job().user() : "-");
  const Text line = Text(FormatLocalTime(event.time().seconds(), "%FT%T  "), Color::kDim) +
                    Text(fmt::format("{:{}}", event.kind(), kKindWidth), ColorOf(event)) + user +
                    Spaces(std::max<size_t>(user.width(), 8) + 2 - user.width()) + event.message();
  return line.Render(style) + "\n";
}

class EventsCommand : public Command {
  Flags flags() override {
    const auto read_last = [this](const std::string& text) {
      return (last_ = ParseNumber<uint32_t>(text)).has_value();
    };
    Flags flags = filters_.SelectionFlags();
    flags.insert(
        flags.end(),
        {{"-k,--kinds", "LIST",
          "Only these kinds, such as job_started,job_ended; a gap always comes", &kinds_,
          FlagRules{FlagRules::kSplitAtCommas}},
         {"-S,--since", "WHEN", "Begin then: 1h, 2d, yesterday or a date", PastTimeReader(since_)},
         {"--last", "N", "Begin with the last N", FlagReader{read_last, "a whole number"}},
         {"-f,--follow", "", "Wait for new events; without --since or --last, begin now",
          &follows_},
         {"--exec", "COMMAND",
          "Run this shell command for each event, with the event as JSON on its input", &command_},
         {"--cursor-file", "FILE", "Go on from where the last run with this file stopped",
          &cursor_path_}});
    return flags;
  }

  absl::Status Check() const override {
    if (output.watch) return Invalid("events takes no --watch; use --follow");
    if (command_ && Trim(*command_).empty()) return Invalid("--exec: the command is empty");
    return filters_.CheckNoneIsEmpty();
  }

  absl::StatusOr<v1::ListEventsRequest> Request() const {
    ASSIGN_OR_RETURN(const auto jobs, filters_.ToRequest<v1::ListJobsRequest>());
    v1::ListEventsRequest request;
    if (!output.json && !command_)
      request.set_fields("cursor,time,kind,message,job.user,job.phase");
    *request.mutable_users() = jobs.users();
    if (!jobs.user().empty()) request.add_users(jobs.user());
    *request.mutable_accounts() = jobs.accounts();
    *request.mutable_partitions() = jobs.partitions();
    *request.mutable_ids() = jobs.ids();
    request.set_nodes(jobs.nodes());
    for (const std::string& kind : kinds_) request.add_kinds(ToText(kind));
    if (const auto since = ParsePastTime(since_, std::time(nullptr)))
      request.mutable_since()->set_seconds(*since);
    return request;
  }

  absl::Status Handle(const v1::Event& event, const Style& style) const {
    if (!command_) {
      return Print(output.json ? wire::ToJson(event) + "\n" : LineOf(event, style))
                 ? absl::OkStatus()
                 : absl::CancelledError();
    }
    const absl::Status ran = RunForEvent(*command_, event);
    if (ran.ok()) return absl::OkStatus();
    return absl::AbortedError(fmt::format(
        "{} for {}: {} {}", MessageOf(ran), event.kind(), event.message(),
        cursor_path_ ? "The next run with this cursor file begins with that event."
                     : "With --cursor-file, the next run would begin with that event."));
  }

  absl::Status Read(Client& client) const {
    ASSIGN_OR_RETURN(v1::ListEventsRequest request, Request());
    std::optional<CursorFile> file;
    if (cursor_path_) {
      ASSIGN_OR_RETURN(file, CursorFile::Open(*cursor_path_));
      request.set_after(file->cursor());
      // It only says where a new file begins.
      if (!request.after().empty()) request.clear_since();
    }
    const bool begins_now = follows_ && request.after().empty() && !request.has_since();
    const Style style = CurrentStyle();
    EventFeed feed(
        client, request,
        {[&](const v1::Event& event) { return Handle(event, style); },
         [&](const std::string& cursor) { return file ? file->Save(cursor) : absl::OkStatus(); }});
    absl::Status status = last_ && request.after().empty() ? feed.SkipToLast(*last_)
                          : begins_now                     ? feed.SkipToNow()
                                                           : absl::OkStatus();
    if (status.ok()) status = feed.CatchUp();
    if (status.ok() && follows_) status = feed.Follow();
    const std::string message = MessageOf(status);
    if (std::string_view cause = message; file && ConsumePrefix(cause, "after: "))
      return {status.code(), fmt::format("--cursor-file {}: {}", *cursor_path_, cause)};
    return status;
  }

  ExitCode Run(Client& client) const override {
    const absl::Status status = Read(client);
    if (status.ok() || absl::IsCancelled(status)) return kSuccess;
    if (!absl::IsAborted(status)) return Fail(status);
    Complain(MessageOf(status));
    return kNo;
  }

  JobFilters filters_;
  Words kinds_;
  std::string since_;
  std::optional<std::string> command_, cursor_path_;
  std::optional<uint32_t> last_;
  bool follows_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeEvents() { return std::make_unique<EventsCommand>(); }

}  // namespace slurmlens::cli
