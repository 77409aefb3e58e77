#include <unistd.h>

#include <set>
#include <thread>

#include "commands/commands.h"
#include "display/failed_tasks.h"
#include "display/wait_progress.h"
#include "input/job_ids.h"
#include "input/own_jobs.h"
#include "rpc/streams.h"
#include "terminal/terminal.h"

namespace slurmlens::cli {
namespace {

using namespace std::chrono_literals;

// Each call is this short, so that a connection that has silently died is noticed.
constexpr Duration kLongestCall = 10min;
// It also lets the ids that are to be asked about again gather in few calls.
constexpr Duration kPauseBeforeAsking = 500ms;
constexpr Duration kProgressPeriod = 250ms;
// The daemon takes 1,000 ids in a request of 64 KiB.
constexpr size_t kIdsPerCall = 1000;
constexpr size_t kIdBytesPerCall = 60 << 10;
constexpr size_t kMostShownOfId = 100;
// Of several outcomes, the first of these is the program's.
constexpr ExitCode kPrecedence[] = {kUsage, kUnreachable, kRefused, kNo, kTimeout};

Tick Now() { return std::chrono::steady_clock::now(); }

absl::Status ToStatus(const v1::Error& error) {
  for (int i = 1; i <= static_cast<int>(absl::StatusCode::kUnauthenticated); ++i) {
    const auto code = static_cast<absl::StatusCode>(i);
    if (absl::StatusCodeToString(code) == error.status()) return {code, error.message()};
  }
  return absl::UnknownError(error.message());
}

struct WaitOptions {
  Words ids;
  bool me = false;
  std::optional<Duration> timeout;
  std::optional<Duration> reconnect = 5min;
  std::string until = "finished";
  bool fail_fast = false;
};

// Each id is on one open call, or waits to be asked about, or has been reported.
class Waits {
 public:
  Waits(Client& client, const WaitOptions& options, bool json, Tick deadline)
      : client_(client), options_(options), json_(json), deadline_(deadline), streams_(client) {}

  void For(const std::vector<std::string>& ids, const std::string& cluster) {
    ask_at_ = Now();
    for (const std::string& given : ids) {
      const absl::StatusOr<std::string> id = WithoutCluster(given, cluster);
      if (!id.ok()) {
        GiveUp(given, id.status(), kUsage);
        continue;
      }
      if (cluster.empty() && *id != given)
        WarnOnce("the daemon has not said which cluster it reads; the ids are taken to be its own");
      unasked_.push_back(*id);
      progress_.Update(*id, nullptr);
    }
    Tick draw_at = isatty(STDERR_FILENO) ? Now() + kProgressPeriod : Tick::max();
    while ((!unasked_.empty() || !streams_.empty()) && !HasFailedFast()) {
      if (Now() >= ask_at_) AskAll();
      if (Now() >= draw_at) {
        if (CanShowStatus()) ShowStatus(progress_.Describe(Now()));
        draw_at = Now() + kProgressPeriod;
      }
      streams_.HandleNext(std::min(ask_at_, draw_at));
    }
  }

  // A job may submit the next, so the queue is read again until it has none that is new.
  void ForOwnJobs() {
    std::set<std::string> seen;
    while (!HasFailedFast() && !codes_.contains(kTimeout)) {
      absl::StatusOr<Words> ids = ReadOwnJobs(client_, deadline_);
      if (const auto code = ids.ok() ? std::nullopt : CodeIfHopeless(ids.status())) {
        Complain(MessageOf(ids.status()));
        codes_.insert(*code);
        return;
      }
      if (!ids.ok()) {
        std::this_thread::sleep_for(kPauseBeforeAsking);
        continue;
      }
      std::erase_if(*ids, [&](const std::string& id) { return !seen.insert(id).second; });
      if (seen.empty()) Warn({"you have no jobs in the queue"});
      if (ids->empty()) return;
      For(*ids, "");
    }
  }

  ExitCode Finish() {
    ShowStatus("");
    for (const std::string& line : failed_tasks_.Describe(client_)) Complain(line);
    const auto* worst = std::ranges::find_first_of(kPrecedence, codes_);
    return worst == std::end(kPrecedence) ? kSuccess : *worst;
  }

 private:
  bool HasFailedFast() const { return options_.fail_fast && codes_.contains(kNo); }

  void AskAll() {
    ask_at_ = Tick::max();
    Words batch;
    size_t bytes = 0;
    for (std::string& id : std::exchange(unasked_, {})) {
      const size_t size = id.size() + 4;  // With its tag and length.
      const bool is_full = batch.size() == kIdsPerCall || bytes + size > kIdBytesPerCall;
      if (is_full && !batch.empty()) {
        Ask(std::exchange(batch, {}));
        bytes = 0;
      }
      bytes += size;
      batch.push_back(std::move(id));
    }
    Ask(std::move(batch));
  }

  void Ask(Words ids) {
    const Duration left = std::clamp<Duration>(deadline_ - Now(), 1ms, kLongestCall);
    v1::WaitJobsRequest request;
    request.mutable_ids()->Add(ids.begin(), ids.end());
    request.set_progress(true);
    request.set_until(options_.until);
    request.set_timeout_seconds(Seconds(left));
    const auto open = std::make_shared<Words>(std::move(ids));
    const auto on_message = [this, open](v1::WaitJobsResponse& message) {
      if (message.is_progress()) return NoteProgress(message);
      const auto id = std::ranges::find(*open, message.id());
      if (id == open->end()) return;
      open->erase(id);
      if (message.has_error()) return HandleError(message.id(), ToStatus(message.error()));
      v1::WaitJobResponse reply;  // As --json prints it.
      reply.mutable_snapshot()->Swap(message.mutable_snapshot());
      reply.mutable_job()->Swap(message.mutable_job());
      reply.set_reached(message.reached());
      Report(message.id(), reply);
    };
    const auto on_end = [this, open](const absl::Status& status) {
      for (const std::string& id : *open)
        HandleError(id, status.ok() ? Unavailable("the call ended without an answer") : status);
    };
    streams_.Start<v1::WaitJobsResponse>(request, left + Client::kDefaultTimeout, on_message,
                                         on_end);
  }

  void AskAgain(const std::string& id) {
    unasked_.push_back(id);
    ask_at_ = std::min({ask_at_, Now() + kPauseBeforeAsking, deadline_});
  }

  void NoteProgress(const v1::WaitJobsResponse& message) {
    away_since_.reset();
    const v1::Job& job = message.job();
    progress_.Update(message.id(), &job);
    if (message.has_never_starts()) {
      const v1::Job& blocked = message.never_starts();
      // Its explanation may have numbers that change.
      if (never_starting_.insert(blocked.id()).second) {
        Complain(fmt::format("job {} will never start ({}): {}", IdOf(blocked), blocked.reason(),
                             ExplanationOf(blocked)));
      }
      if (options_.fail_fast) codes_.insert(kNo);
    }
    if (options_.fail_fast && job.has_failed_task_ids()) {
      failed_tasks_.Add(job);
      codes_.insert(kNo);
    }
  }

  void Report(const std::string& id, const v1::WaitJobResponse& reply) {
    away_since_.reset();
    client_.Note(reply.snapshot());
    for (const std::string& notice : client_.TakeNotices()) WarnOnce(notice);
    if (!reply.reached() && Now() < deadline_) return AskAgain(id);
    const v1::Job& job = reply.job();
    const bool has_cause = job.phase() == "FAILED" && job.has_explanation();
    const Text line =
        fmt::format("{} {}{}{}", job.id(), OutcomeOf(job), reply.reached() ? "" : " at the timeout",
                    has_cause ? ". " + job.explanation() : "");
    Print((json_ ? wire::ToJson(reply) : line.Render({})) + "\n");
    if (job.exit_code_uncertain())
      Warn({fmt::format("job {} had {}: this release of sacct takes 128 off", job.id(),
                        job.exit_text())});
    progress_.Update(id, &job);
    failed_tasks_.Add(job);
    if (!reply.reached()) {
      codes_.insert(kTimeout);
    } else if (IsFailure(job.phase())) {
      codes_.insert(kNo);
    }
  }

  // Nothing if it is worth asking again.
  std::optional<ExitCode> CodeIfHopeless(const absl::Status& error) {
    away_since_ = IsUnreachable(error) ? std::optional(away_since_.value_or(Now())) : std::nullopt;
    const bool is_transient = IsTransient(error);
    if (!is_transient || Now() >= deadline_ ||
        (away_since_ && Now() - *away_since_ >= *options_.reconnect)) {
      return is_transient && !away_since_ ? kTimeout : ExitCodeOf(error);
    }
    WarnOnce(away_since_ ? "the daemon is away; waiting for it to return" : MessageOf(error));
    return std::nullopt;
  }

  void HandleError(const std::string& id, const absl::Status& error) {
    const std::optional<ExitCode> code = CodeIfHopeless(error);
    code ? GiveUp(id, error, *code) : AskAgain(id);
  }

  void GiveUp(const std::string& id, const absl::Status& error, ExitCode code) {
    Complain(fmt::format("job {}: {}", Truncate(id, kMostShownOfId), MessageOf(error)));
    codes_.insert(code);
  }

  void WarnOnce(const std::string& notice) {
    if (said_.insert(notice).second) Warn({notice});
  }

  Client& client_;
  const WaitOptions& options_;
  const bool json_;
  const Tick deadline_;
  Words unasked_;
  Tick ask_at_ = Tick::max();  // While there is nothing to ask.
  std::optional<Tick> away_since_;
  std::set<std::string> said_;
  std::set<std::string> never_starting_;
  std::set<ExitCode> codes_;
  WaitProgress progress_{Now()};
  FailedTasks failed_tasks_;
  Streams streams_;
};

// Waits for all the jobs at once, and prints each as it ends.
class WaitCommand : public Command {
  Flags flags() override {
    return {{"ID", "TEXT", "Up to 50,000 jobs; - reads them from standard input", &options_.ids},
            {"--me", "", "All your jobs, also those submitted meanwhile", &options_.me},
            {"--timeout", "TIME", "Give up after this long, with exit code 3",
             PeriodReader(options_.timeout)},
            {"--reconnect", "TIME", "How long the daemon may be away before exit code 4 [5m]",
             PeriodReader(options_.reconnect)},
            {"--until", "TEXT", "What to wait for [finished]", &options_.until,
             FlagRules{.choices = {"started", "finished"}}},
            {"--fail-fast", "", "Exit with 1 once a job or task fails, or can never start",
             &options_.fail_fast}};
  }

  absl::Status Check() const override {
    if (options_.me != options_.ids.empty()) return Invalid("wait takes either ids or --me");
    return output.watch ? Invalid("wait takes no --watch") : absl::OkStatus();
  }

  ExitCode Run(Client& client) const override {
    const absl::StatusOr<Words> ids = options_.me ? Words() : ReadJobIds(options_.ids, stdin);
    if (!ids.ok()) return Fail(ids.status());
    const Tick deadline = options_.timeout ? Now() + *options_.timeout : Tick::max();
    // If no daemon answers at the start, the address is probably wrong. A restart gets two seconds.
    const Tick give_up = std::min(Now() + std::min<Duration>(2s, *options_.reconnect), deadline);
    for (;; std::this_thread::sleep_for(100ms)) {
      const auto reply = Client(client).Call<v1::GetStatusResponse>(v1::GetStatusRequest());
      if (!IsUnreachable(reply.status())) {
        Waits waits(client, options_, output.json, deadline);
        options_.me ? waits.ForOwnJobs() : waits.For(*ids, reply.ok() ? reply->cluster_name() : "");
        return waits.Finish();
      }
      if (Now() >= give_up) return Fail(reply.status());
    }
  }

  WaitOptions options_;
};

}  // namespace

std::unique_ptr<Command> MakeWait() { return std::make_unique<WaitCommand>(); }

}  // namespace slurmlens::cli
