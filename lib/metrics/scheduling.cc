#include "fit/search/idle_gpus.h"
#include "metrics/parts.h"

namespace slurmlens::metrics {

std::string RenderScheduling(usage::DataView data, const View& view) {
  const usage::Visibility& visibility = view.visibility;
  const std::optional<UnixTime> read = data.jobs_read_at();
  if (!data.cluster() || !data.queue() || !read || !visibility.shows_job_totals()) return "";
  const int64_t now = *read;
  Exposition out;
  if (IsOpen(visibility.nodes) && IsOpen(visibility.partitions)) {
    out.Start("slurmlens_partition_waiting_job_fits");
    for (const fit::IdleGpuFit& idle : fit::FitWaitingJobs(data, now))
      out.Add({idle.partition, idle.model}, idle.fits);
  }
  if (IsOpen(visibility.jobs)) AddLimitUse(data, view, now, out);
  return std::move(out).Finish();
}

}  // namespace slurmlens::metrics
