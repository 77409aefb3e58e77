#include <unistd.h>

#include "commands/commands.h"
#include "display/log_file.h"
#include "input/job_ids.h"
#include "rpc/streams.h"
#include "terminal/terminal.h"

namespace slurmlens::cli {
namespace {

constexpr Duration kLookPeriod = std::chrono::milliseconds(250);
constexpr Duration kPauseBeforeNextWatch = std::chrono::seconds(1);
constexpr Duration kWatchTime = std::chrono::hours(1);

bool IsOver(const v1::Job& job) {
  return job.phase() == "UNKNOWN" || !Contains(kUnfinishedPhases, job.phase());
}

class LogPrinter {
 public:
  LogPrinter(Client& client, v1::Job job, bool errors)
      : client_(client), job_(std::move(job)), errors_(errors) {}

  // All that there is now.
  absl::Status PrintRest() {
    if (!file_) {
      ASSIGN_OR_RETURN(file_, Open());
    }
    for (;;) {
      ASSIGN_OR_RETURN(const std::string text, file_->Read(IsOver(job_) || !follows_));
      if (text.empty()) return absl::OkStatus();
      if (!Print(text)) return absl::CancelledError();
    }
  }

  // Until the job is over. A requeue starts the file again, or adds to it.
  absl::Status Follow() {
    follows_ = true;
    Streams streams(client_);
    v1::WatchJobsRequest request;
    request.add_ids(job_.id());
    absl::Status ended;
    for (Tick ask_at;;) {
      absl::Status printed = PrintRest();
      if (IsOver(job_) || (!printed.ok() && !absl::IsNotFound(printed))) return printed;
      if (!ended.ok() && !IsTransient(ended)) return ended;
      const Tick now = std::chrono::steady_clock::now();
      if (streams.empty() && now >= ask_at) {
        ask_at = now + kPauseBeforeNextWatch;
        streams.Start<v1::WatchJobsResponse>(
            request, kWatchTime, [&](v1::WatchJobsResponse& reply) { ended = Take(reply); },
            [&](const absl::Status& status) {
              if (!absl::IsDeadlineExceeded(status)) ended.Update(status);
            });
      }
      streams.HandleNext(now + kLookPeriod);
    }
  }

 private:
  const std::string& path() const { return errors_ ? job_.stderr_path() : job_.stdout_path(); }

  absl::StatusOr<LogFile> Open() const {
    if (path().empty())
      return absl::FailedPreconditionError(fmt::format("no log of job {} is known", job_.id()));
    if (job_.has_start_time() || job_.restart_count() > 0 || job_.uid() != getuid())
      return LogFile::Open(job_, path());
    // A file with that name would be an older job's.
    return absl::NotFoundError(fmt::format("job {} has not started, so it has no log", job_.id()));
  }

  absl::Status Take(const v1::WatchJobsResponse& reply) {
    if (reply.has_error()) return absl::NotFoundError(reply.error().message());
    const std::string before = path();
    job_ = reply.job();
    if (path() != before) file_.reset();
    return absl::OkStatus();
  }

  Client& client_;
  v1::Job job_;
  const bool errors_;
  bool follows_ = false;
  std::optional<LogFile> file_;
};

class LogsCommand : public Command {
  Flags flags() override {
    return {{"ID", "TEXT", "One of your jobs, such as 7 or 14_5", &ids_,
             FlagRules{FlagRules::kExactlyOne}},
            {"-f,--follow", "", "Go on printing until the job ends", &follows_},
            {"-e,--stderr", "", "Print its file of errors, if that is another", &errors_}};
  }

  absl::Status Check() const override {
    if (output.watch) return Invalid("logs takes no --watch; use --follow");
    return output.json ? Invalid("logs takes no --json") : absl::OkStatus();
  }

  ExitCode Run(Client& client) const override {
    v1::GetJobRequest request;
    request.set_id(OneJobId(ToText(ids_.at(0))));
    auto reply = client.Call<v1::GetJobResponse>(request);
    if (reply.ok() && reply->job().phase() == "PENDING") {
      request.set_max_age_seconds(0);
      reply = client.Call<v1::GetJobResponse>(request);
    }
    if (!reply.ok()) return Fail(reply.status());
    const v1::Job& job = reply->job();
    if (!job.members().empty() && job.has_array_tasks())
      return Fail(Invalid("job {0} is an array; name one task, such as {0}_1", job.id()));
    LogPrinter printer(client, job, errors_);
    const absl::Status printed = follows_ ? printer.Follow() : printer.PrintRest();
    return printed.ok() || absl::IsCancelled(printed) ? kSuccess : Fail(printed);
  }

  Words ids_;
  bool follows_ = false;
  bool errors_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeLogs() { return std::make_unique<LogsCommand>(); }

}  // namespace slurmlens::cli
