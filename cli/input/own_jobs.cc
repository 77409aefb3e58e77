#include "input/own_jobs.h"

#include <thread>

#include "display/words.h"
#include "filters/job_filters.h"

namespace slurmlens::cli {

absl::StatusOr<Words> ReadOwnJobs(Client& client, Tick deadline) {
  ASSIGN_OR_RETURN(auto request, JobFilters{.me = true}.ToRequest<v1::ListJobsRequest>());
  for (const char* phase : kUnfinishedPhases) request.add_phase(phase);
  request.set_fields("id");
  request.set_max_age_seconds(0);
  const auto began =
      std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  // The daemon's clock may be behind, so a reading later than its first answer's will do too.
  for (std::optional<WallTime> first;;
       std::this_thread::sleep_for(std::chrono::milliseconds(500))) {
    ASSIGN_OR_RETURN(const auto reply, Client(client).Call<v1::ListJobsResponse>(request));
    const google::protobuf::Timestamp& time = reply.snapshot().collected_at();
    const WallTime collected(std::chrono::seconds(time.seconds()) +
                             std::chrono::nanoseconds(time.nanos()));
    if (collected >= began || (first && collected > *first)) {
      Words ids;
      for (const v1::Job& job : reply.jobs())
        ids.push_back(job.id().substr(0, job.id().find_first_of("_+")));
      return ids;
    }
    first = first.value_or(collected);
    if (std::chrono::steady_clock::now() >= deadline)
      return Unavailable("the queue was not read before the timeout");
  }
}

}  // namespace slurmlens::cli
