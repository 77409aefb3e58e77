#pragma once

#include <functional>
#include <tuple>
#include <vector>

#include "api/messages/job_fields.h"
#include "api/paging/job_order.h"
#include "api/paging/paging.h"
#include "call/context.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

// For a request's `page_size`, in a list of jobs, runs or events.
uint32_t SizeOfJobPage(uint32_t asked);

// The jobs that a request selects.
struct JobList {
  using Place = std::tuple<uint32_t, uint64_t, uint32_t>;

  std::vector<const Job*> jobs;
  // `jobs` ascend by it, and a job's place does not change. Null for a ranking.
  Place (*place_of)(const Job&) = nullptr;
  std::function<WallTime(const Job&)> observed;
};

// Which page a request asks for.
class JobPage {
 public:
  // `kind` ties a page token to one list.
  template <typename Request>
  static absl::StatusOr<JobPage> Of(char kind, const Request& request) {
    JobOrder order;
    if constexpr (requires { request.order(); }) {
      ASSIGN_OR_RETURN(order, JobOrder::Parse(request.order()));
    }
    // A sorted list has tokens of its own kind.
    ASSIGN_OR_RETURN(PageStart start,
                     PageStart::Of(order.empty() ? kind : ToUpper({&kind, 1})[0], request));
    ASSIGN_OR_RETURN(JobFields fields, JobFields::Parse(request.fields()));
    return JobPage(std::move(order), std::move(start), request.page_size(), std::move(fields));
  }

  // Adds the page's jobs, and returns the next page's token.
  absl::StatusOr<std::string> Fill(const Context& context, JobList list,
                                   google::protobuf::RepeatedPtrField<v1::Job>& out) const;

 private:
  JobPage(JobOrder order, PageStart start, uint32_t size, JobFields fields);

  JobOrder order_;
  PageStart start_;
  uint32_t size_;
  JobFields fields_;
};

}  // namespace slurmlens::api
