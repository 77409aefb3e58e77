#include "usage/gpu_use/gpu_changes.h"

namespace slurmlens::usage {
namespace {

bool HasGpusOrShards(const Job& job) {
  return job.gpus > 0 || job.resources->shards > 0 || job.options->exclusive;
}

}  // namespace

GpuChanges::GpuChanges(std::shared_ptr<const JobTable> jobs, UnixTime now,
                       const GpuChanges* previous, Duration max_age)
    : jobs_(std::move(jobs)), known_since_(previous != nullptr ? previous->known_since_ : now) {
  const auto is_recent = [&](UnixTime time) { return time + Seconds(max_age) >= now; };
  if (previous != nullptr) {
    for (const auto& release : previous->releases_) {
      if (is_recent(release.second)) releases_.insert(release);
    }
    for (const auto& resume : previous->resumes_) {
      if (is_recent(resume.second)) resumes_.insert(resume);
    }
    Compare(*previous->jobs_, now);
  }
  // A short job is never seen running.
  for (const Job& job : jobs_->jobs) {
    if (job.phase == Phase::kPending || HoldsResources(job) || !HasGpusOrShards(job)) continue;
    if (const UnixTime end = job.end_time.value_or(now); is_recent(end)) AddRelease(job, end);
  }
}

// Both tables are in one order. The last task of an array changes its place only as it starts.
void GpuChanges::Compare(const JobTable& before, UnixTime now) {
  auto next = jobs_->jobs.begin();
  for (const Job& was : before.jobs) {
    if (!HoldsResources(was) || !HasGpusOrShards(was)) continue;
    while (next != jobs_->jobs.end() && KeyOf(*next) < KeyOf(was)) ++next;
    const bool holds = next != jobs_->jobs.end() && KeyOf(*next) == KeyOf(was) &&
                       HoldsResources(*next) && next->start_time == was.start_time &&
                       next->nodes.size() == was.nodes.size();
    if (!holds) AddRelease(was, now);
    if (holds && was.state != "RUNNING") resumes_[was.raw_id] = now;
  }
}

void GpuChanges::AddRelease(const Job& job, UnixTime time) {
  for (const std::string_view node : job.nodes) {
    UnixTime& last = releases_[std::string(node)];
    last = std::max(last, time);
  }
}

UnixTime GpuChanges::LastRelease(std::string_view node) const {
  const auto found = releases_.find(std::string(node));
  return found == releases_.end() ? 0 : found->second;
}

UnixTime GpuChanges::LastResume(uint32_t raw_id) const {
  const auto found = resumes_.find(raw_id);
  return found == resumes_.end() ? 0 : found->second;
}

}  // namespace slurmlens::usage
