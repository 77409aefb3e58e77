#include "usage/analysis/data_view.h"

#include <absl/hash/hash.h>

namespace slurmlens::usage {
namespace {

std::shared_ptr<const FinishedCounts> FinishedCountsOf(const Analysis& data) {
  return data.queue && data.snapshot.history ? data.snapshot.history->counts : nullptr;
}

std::shared_ptr<const std::vector<FailingNode>> FailingNodesOf(const Analysis& data) {
  return data.snapshot.history ? data.snapshot.history->failing_nodes : nullptr;
}

std::shared_ptr<const StartHistory> StartsOf(const Analysis& data) {
  return data.snapshot.history ? data.snapshot.history->starts : nullptr;
}

std::optional<UnixTime> JobsReadAt(const Analysis& data) {
  const std::optional<Moment>& read = data.snapshot.health(SourceId::kJobs).collected;
  return read ? std::optional(ToUnixTime(read->wall)) : std::nullopt;
}

}  // namespace

const GpuUse* DataView::measured_use() const {
  Read<&Analysis::gpu_use>();
  return data_->measured_use();
}

const FinishedCounts* DataView::finished_counts() const {
  Record([](const Analysis& data) { return Version{FinishedCountsOf(data)}; });
  return FinishedCountsOf(*data_).get();
}

const std::vector<FailingNode>* DataView::failing_nodes() const {
  Record([](const Analysis& data) { return Version{FailingNodesOf(data)}; });
  return FailingNodesOf(*data_).get();
}

const StartHistory* DataView::starts() const {
  Record([](const Analysis& data) { return Version{StartsOf(data)}; });
  return StartsOf(*data_).get();
}

const GpuGres& DataView::gpu_gres() const {
  Record([](const Analysis& data) {
    return Version{.number = absl::HashOf(data.rules.gpu_gres.names())};
  });
  return data_->rules.gpu_gres;
}

uint64_t DataView::lasting_gap() const {
  Record([](const Analysis& data) { return Version{.number = data.lasting_gap()}; });
  return data_->lasting_gap();
}

std::optional<UnixTime> DataView::jobs_read_at() const {
  Record([](const Analysis& data) { return Version{.number = JobsReadAt(data).value_or(0)}; });
  return JobsReadAt(*data_);
}

const Snapshot& DataView::snapshot() const {
  Read<&Analysis::on_demand>();  // No two analyses share it.
  return data_->snapshot;
}

int64_t DataView::StepBefore(int64_t now) const {
  const int64_t step = kTableStep.count();
  const int64_t read = std::min<int64_t>(jobs_read_at().value_or(now / step * step), now);
  return read + (now - read) / step * step;
}

}  // namespace slurmlens::usage
