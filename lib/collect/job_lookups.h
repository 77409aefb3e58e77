#pragma once

#include <array>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "collect/clock.h"
#include "collect/command.h"
#include "collect/rationing.h"

namespace slurmlens::collect {

// Looks jobs up for all callers within one Budget, and keeps the latest findings. The controller
// and accounting each have a thread, so one that hangs does not hold up the other.
class RationedLookups final : public JobLookups {
 public:
  static constexpr size_t kCacheBytes = 32 * kMiB;

  // `on_found` is called after each command, on the thread that ran it.
  RationedLookups(const Clock& clock, CommandRunner& runner, std::function<void()> on_found,
                  size_t cache_bytes = kCacheBytes);
  // Waits for running commands: stop the runner first.
  ~RationedLookups() override;

  std::shared_ptr<const Finding> Find(const Question& question) override;
  absl::Status Ask(uint64_t client, const Question& question) override;

 private:
  struct Kept {
    std::vector<Question> batch;
    std::weak_ptr<const Finding> finding;
    size_t bytes = 0;
  };

  void Work(QuestionQueue& queue);
  void Keep(std::vector<Question> batch, const std::shared_ptr<const Finding>& finding);

  const Clock& clock_;
  CommandRunner& runner_;
  const std::function<void()> on_found_;
  const size_t cache_bytes_;
  std::mutex mutex_;
  std::condition_variable asked_;
  Budget budget_;
  std::array<QuestionQueue, 2> queues_;
  std::map<Question, std::shared_ptr<const Finding>> findings_;
  std::deque<Kept> kept_;  // Oldest first.
  size_t kept_bytes_ = 0;
  bool stopping_ = false;
  std::array<std::thread, 2> threads_;
};

}  // namespace slurmlens::collect
