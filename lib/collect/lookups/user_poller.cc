#include "collect/lookups/user_poller.h"

#include <fmt/ranges.h>

#include "collect/refresh/collector.h"
#include "slurm/commands/squeue.h"
#include "system/exceptions.h"

namespace slurmlens::collect {

UserPoller::UserPoller(const Clock& clock, CommandRunner& runner,
                       const std::function<LookupSettings()>& settings, LookupBudget& budget)
    : clock_(clock),
      runner_(runner),
      settings_(settings),
      budget_(budget),
      thread_(&UserPoller::Work, this) {}

UserPoller::~UserPoller() {
  {
    const MutexLock lock(mutex_);
    stopping_ = true;
  }
  added_.NotifyOne();
  thread_.join();
}

std::shared_ptr<const void> UserPoller::Poll(uint32_t uid) {
  const MutexLock lock(mutex_);
  if (users_.empty()) added_.NotifyOne();
  std::shared_ptr<const void> user = users_[uid].lock();
  if (!user) users_[uid] = user = std::make_shared<uint32_t>(uid);
  return user;
}

std::vector<uint32_t> UserPoller::WaitForUsers(Tick not_before) {
  const MutexLock lock(mutex_);
  for (;;) {
    std::erase_if(users_, [](const auto& user) { return user.second.expired(); });
    if (stopping_) return {};
    if (!users_.empty() && clock_.Now().tick >= not_before) break;
    added_.Wait(mutex_, users_.empty() ? Tick::max() : not_before);
  }
  std::vector<uint32_t> uids;
  for (const auto& [uid, user] : users_) uids.push_back(uid);
  return uids;
}

bool UserPoller::Run(std::vector<uint32_t> uids, const LookupSettings& settings) {
  if (!budget_.TakeSpare(1, kPeriod)) return false;
  // For several users `squeue` fetches the whole queue, so they take turns where that costs more.
  if (settings.queue_records / kRecordsPerCommand >= uids.size()) {
    const auto next = std::ranges::upper_bound(uids, last_polled_);
    uids = {last_polled_ = next == uids.end() ? uids[0] : *next};
  }
  Command command = SqueueCommand(settings.release);
  command.arguments.push_back(fmt::format("--user={}", fmt::join(uids, ",")));
  const Moment began = clock_.Now();
  absl::StatusOr<JobTable> jobs = CatchExceptions(
      "a poll", [&] { return runner_.Read<slurm::SqueueReader>(command, settings.gpu_gres); });
  const size_t records = uids.size() > 1 ? settings.queue_records
                         : jobs.ok()     ? jobs->jobs.size()
                                         : 0;
  const size_t cost = CostOf(clock_.Now().tick - began.tick, records);
  if (jobs.ok()) {
    CatchExceptions("a poll", [&] {
      settings.on_poll_of_users(std::make_shared<const JobTable>(*std::move(jobs)), began);
    }).IgnoreError();
  }
  return budget_.TakeSpare(cost - 1);
}

void UserPoller::Work() {
  LowerThreadPriority();
  for (Tick next;;) {
    std::vector<uint32_t> uids = WaitForUsers(next);
    if (uids.empty()) return;
    next = clock_.Now().tick + kPeriod;
    const LookupSettings settings = settings_();
    if (settings.poll_below > kPeriod && !Run(std::move(uids), settings)) return;
  }
}

}  // namespace slurmlens::collect
