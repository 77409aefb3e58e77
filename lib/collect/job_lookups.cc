#include "collect/job_lookups.h"

#include "collect/collector.h"
#include "collect/lookup_commands.h"

namespace slurmlens::collect {
namespace {

constexpr Duration kKeptFor = std::chrono::minutes(2);

size_t BytesOf(const Finding& finding, size_t questions) {
  size_t bytes = 1024 + questions * 96;
  for (const Job& job :
       finding.jobs ? std::span(finding.jobs->table().jobs) : std::span<const Job>()) {
    bytes += sizeof(Job) + job.name.size() + job.command.size() + job.work_dir.size() +
             job.stdout_path.size() + job.stderr_path.size() + job.dependency.size() +
             job.task_list.size() + job.nodes.size() * 32;
  }
  for (const Step& step : finding.steps)
    bytes += sizeof(Step) + step.name.size() + step.nodes.size() * 32;
  for (const auto& job : finding.placements.jobs)
    bytes += 64 + job.second.size() * 2 * sizeof(Placement);
  return bytes;
}

}  // namespace

RationedLookups::RationedLookups(const Clock& clock, CommandRunner& runner,
                                 std::function<void()> on_found, size_t cache_bytes)
    : clock_(clock), runner_(runner), on_found_(std::move(on_found)), cache_bytes_(cache_bytes) {
  for (size_t i = 0; i < threads_.size(); ++i)
    threads_[i] = std::thread([this, i] { Work(queues_[i]); });
}

RationedLookups::~RationedLookups() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  asked_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

std::shared_ptr<const Finding> RationedLookups::Find(const Question& question) {
  const std::lock_guard lock(mutex_);
  const auto found = findings_.find(question);
  return found == findings_.end() ? nullptr : found->second;
}

absl::Status RationedLookups::Ask(uint64_t client, const Question& question) {
  const std::lock_guard lock(mutex_);
  asked_.notify_all();
  return queues_[question.kind == Question::Kind::kAccounting ? 1 : 0].Ask(client, question,
                                                                           clock_.Now().tick);
}

void RationedLookups::Work(QuestionQueue& queue) {
  LowerThreadPriority();
  std::unique_lock lock(mutex_);
  for (;;) {
    asked_.wait(lock, [&] { return stopping_ || queue.HasOpen(clock_.Now().tick); });
    const Tick now = clock_.Now().tick;
    if (asked_.wait_for(lock, budget_.Book(now) - now, [&] { return stopping_; })) return;
    const Moment started = clock_.Now();
    std::vector<Question> batch = queue.NextBatch(started.tick);
    if (batch.empty()) continue;
    lock.unlock();
    auto finding = std::make_shared<Finding>(RunLookup(runner_, batch));
    finding->observed = started;
    lock.lock();
    budget_.Charge(clock_.Now().tick - started.tick);
    // A caller who asked while the command ran, and needs a later one, asks again.
    queue.Close(batch);
    Keep(std::move(batch), finding);
    lock.unlock();
    on_found_();
    lock.lock();
  }
}

void RationedLookups::Keep(std::vector<Question> batch,
                           const std::shared_ptr<const Finding>& finding) {
  for (const Question& question : batch) findings_[question] = finding;
  const size_t bytes = BytesOf(*finding, batch.size());
  kept_.push_back({std::move(batch), finding, bytes});
  // One answer can need a finding of each kind, however large they are.
  for (kept_bytes_ += bytes; kept_.size() > 4; kept_.pop_front()) {
    const std::shared_ptr<const Finding> oldest = kept_.front().finding.lock();
    if (oldest && kept_bytes_ <= cache_bytes_ &&
        finding->observed.tick - oldest->observed.tick < kKeptFor)
      break;
    for (const Question& question : kept_.front().batch) {
      const auto found = findings_.find(question);
      if (found != findings_.end() && found->second == oldest) findings_.erase(found);
    }
    kept_bytes_ -= kept_.front().bytes;
  }
}

}  // namespace slurmlens::collect
