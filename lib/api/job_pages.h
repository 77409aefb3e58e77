#pragma once

#include <functional>
#include <tuple>
#include <vector>

#include "api/context.h"
#include "api/job_order.h"
#include "api/paging.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

// The jobs that a request selects.
struct JobList {
  using Place = std::tuple<uint32_t, uint64_t, uint32_t>;

  char kind;  // Ties a page token to this list.
  std::vector<const Job*> jobs;
  Place (*place_of)(
      const Job&);  // `jobs` ascend by it, and a job's place does not change. Null for a ranking.
  std::function<WallTime(const Job&)> observed;
};

// Which page a request asks for.
class JobPage {
 public:
  template <typename Request>
  static absl::StatusOr<JobPage> Of(char kind, const Request& request) {
    ASSIGN_OR_RETURN(const auto skip, SkipOf(request));
    // A list without `order` is a ranking: it comes in an order that can change.
    std::optional<std::string_view> order;
    if constexpr (requires { request.order(); }) order = request.order();
    ASSIGN_OR_RETURN(JobPage page, Of(kind, order, request.page_size(), request.page_token()));
    page.skip_ = skip;
    return page;
  }

  // Adds the page's jobs, and returns the next page's token.
  absl::StatusOr<std::string> Fill(const Context& context, JobList list,
                                   google::protobuf::RepeatedPtrField<v1::Job>& out) const;

 private:
  static absl::StatusOr<JobPage> Of(char kind, std::optional<std::string_view> order, uint32_t size,
                                    const std::string& token);

  JobOrder order_;
  bool remembers_order_ = false;
  uint32_t size_ = 0;
  std::optional<uint32_t> skip_;
  // The last job's place. With a remembered order: nothing, its id, and a position in it.
  std::optional<JobList::Place> after_;
};

}  // namespace slurmlens::api
