#include "wait.h"

#include <future>

#include "base/mutex.h"
#include "base/text.h"
#include "terminal.h"
#include "wire/json.h"
#include "words.h"

namespace slurmlens::cli {
namespace {

using namespace std::chrono_literals;

// Each call is this short, so that a connection that has silently died is noticed.
constexpr Duration kLongestCall = 10min;
// Of several outcomes, the first of these is the program's.
constexpr ExitCode kPrecedence[] = {kUsage, kUnreachable, kRefused, kNo, kTimeout};

Tick Now() { return std::chrono::steady_clock::now(); }

// Keeps the threads' lines whole, and says each thing once.
class Output {
 public:
  void Say(const std::string& text) {
    const MutexLock lock(mutex_);
    Print(text);
  }
  void Warn(const std::vector<std::string>& notices) {
    const MutexLock lock(mutex_);
    for (const std::string& notice : notices) {
      if (!Contains(said_, notice)) cli::Warn({said_.emplace_back(notice)});
    }
  }

 private:
  Mutex mutex_;
  std::vector<std::string> said_ ABSL_GUARDED_BY(mutex_);
};

ExitCode Report(const v1::WaitJobResponse& reply, const Arguments& arguments, Output& output) {
  const v1::Job& job = reply.job();
  const bool has_cause = job.phase() == "FAILED" && job.has_explanation();
  const Text line =
      fmt::format("{} {}{}{}", job.id(), OutcomeOf(job), reply.reached() ? "" : " at the timeout",
                  has_cause ? ". " + job.explanation() : "");
  output.Say((arguments.json ? wire::ToJson(reply) : line.Render({})) + "\n");
  if (!reply.reached()) return kTimeout;
  return job.phase() == "FAILED" || job.phase() == "CANCELLED" ? kNo : kSuccess;
}

ExitCode WaitForOne(Client client, const std::string& id, const Arguments& arguments, Tick deadline,
                    Output& output) {
  v1::WaitJobRequest request;
  request.set_id(id);
  request.set_until(arguments.until);
  for (std::optional<Tick> away_since;;) {
    const Duration left = std::clamp<Duration>(deadline - Now(), 1ms, kLongestCall);
    request.set_timeout_seconds(Seconds(left));
    const auto reply = client.Call<v1::WaitJobResponse>(request, left + Client::kDefaultTimeout);
    output.Warn(client.TakeNotices());
    if (reply.ok() && (reply->reached() || Now() >= deadline))
      return Report(*reply, arguments, output);
    const absl::Status& error = reply.status();
    away_since = IsUnreachable(error) ? std::optional(away_since.value_or(Now())) : std::nullopt;
    if (reply.ok()) continue;
    const bool is_transient = absl::IsUnavailable(error) || absl::IsResourceExhausted(error);
    if (!is_transient || Now() >= deadline ||
        (away_since && Now() - *away_since >= arguments.reconnect)) {
      Complain(fmt::format("job {}: {}", id, MessageOf(error)));
      return is_transient && !away_since ? kTimeout : ExitCodeOf(error);
    }
    output.Warn({away_since ? "the daemon is away; waiting for it to return" : MessageOf(error)});
    std::this_thread::sleep_for(std::min<Duration>(500ms, left));
  }
}

}  // namespace

ExitCode Wait(Client& client, const Arguments& arguments) {
  const Tick deadline = arguments.timeout ? Now() + *arguments.timeout : Tick::max();
  // If no daemon answers at the start, the address is probably wrong. A restart gets two seconds.
  for (const Tick give_up = std::min(Now() + std::min<Duration>(2s, arguments.reconnect), deadline);
       ;) {
    const absl::Status status =
        Client(client).Call<v1::GetStatusResponse>(v1::GetStatusRequest()).status();
    if (!IsUnreachable(status)) break;
    if (Now() >= give_up) {
      Complain(MessageOf(status));
      return kUnreachable;
    }
    std::this_thread::sleep_for(100ms);
  }
  Output output;
  std::vector<std::future<ExitCode>> waits;
  waits.reserve(arguments.ids.size());
  for (const std::string& id : arguments.ids) {
    waits.push_back(std::async(std::launch::async, WaitForOne, client, id, std::cref(arguments),
                               deadline, std::ref(output)));
  }
  std::vector<ExitCode> codes(waits.size());
  std::ranges::transform(waits, codes.begin(), &std::future<ExitCode>::get);
  const auto* worst = std::ranges::find_first_of(kPrecedence, codes);
  return worst == std::end(kPrecedence) ? kSuccess : *worst;
}

}  // namespace slurmlens::cli
