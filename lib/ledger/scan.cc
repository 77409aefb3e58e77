#include "ledger/scan.h"

#include "store/runs.h"

namespace slurmlens::ledger {
namespace {

UnixTime StartOfChunk(UnixTime time) { return time / store::kChunkSeconds * store::kChunkSeconds; }

}  // namespace

Scan::Scan(TimeRange period, bool with_nodes)
    : period_(period), with_nodes_(with_nodes), next_(StartOfChunk(period.from)) {}

bool Scan::Step(store::Connection& connection, const usage::Analysis& data, const Visit& visit) {
  if (!is_unpacked_) {
    store::ReadLedgerNames(connection, with_nodes_, stored_);
    const store::ChunkRead read = store::ReadChunks(connection, next_, period_.to, with_nodes_,
                                                    stored_, [&](const store::LedgerChunk& chunk) {
                                                      visit({chunk, stored_, true});
                                                    });
    next_ = read.next;
    is_unpacked_ = read.is_unpacked;
    return !read.is_last;
  }
  store::LedgerChunk chunk{StartOfChunk(next_)};
  const UnixTime end = chunk.start + store::kChunkSeconds;
  const UnixTime now = data.snapshot.history ? data.snapshot.history->now : UINT32_MAX;
  next_ = store::VisitStartedRuns(connection, {next_, end}, [&](const JobRun& run) {
    packer_.Add(run, run.time, data, chunk);
    if (run.observed >= now) ended_.emplace(run.raw_id, *run.start_time);
  });
  is_unpacked_ = next_ < end;
  visit({chunk, packer_.names(), false});
  return true;
}

void Scan::VisitRunning(const History& history, const usage::Analysis& data, const Visit& visit) {
  if (!history.queue) return;
  store::LedgerChunk chunk{history.now};
  JobRun run;
  for (const Job& job : history.queue->jobs) {
    if (job.gpus == 0 || (job.phase != Phase::kRunning && job.phase != Phase::kSuspended) ||
        !job.start_time || job.start_time > period_.to || job.nodes.empty() ||
        ended_.contains({job.raw_id, *job.start_time}))
      continue;
    static_cast<Job&>(run) = job;
    run.number = job.restart_count.value_or(0);
    run.is_public = data.snapshot.health(SourceId::kJobs).is_public;
    const SampledUse* sampled = history.SamplesOf(job);
    run.sampled = sampled != nullptr ? *sampled : SampledUse();
    packer_.Add(run, history.now, data, chunk);
  }
  visit({chunk, packer_.names(), false});
}

}  // namespace slurmlens::ledger
