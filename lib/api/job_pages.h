#pragma once

#include <functional>
#include <tuple>
#include <vector>

#include "api/context.h"
#include "api/job_order.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

// The jobs that a request selects.
struct JobList {
  using Place = std::tuple<uint32_t, uint64_t, uint32_t>;

  char kind;  // Ties a page token to this list.
  std::vector<const Job*> jobs;
  Place (*place_of)(const Job&);  // `jobs` ascend by it, and a job's place does not change.
  std::function<WallTime(const Job&)> observed;
};

// Which page a request asks for.
class JobPage {
 public:
  template <typename Request>
  static absl::StatusOr<JobPage> Of(char kind, const Request& request) {
    return Of(kind, request.order(), request.page_size(), request.page_token());
  }
  // For a list that comes in an order which can change, and so has no `place_of`.
  static absl::StatusOr<JobPage> OfRanking(char kind, uint32_t size, const std::string& token) {
    return Of(kind, "", size, token, /*is_ranked=*/true);
  }

  // Adds the page's jobs, and returns the next page's token.
  absl::StatusOr<std::string> Fill(const Context& context, JobList list,
                                   google::protobuf::RepeatedPtrField<v1::Job>& out) const;

 private:
  static absl::StatusOr<JobPage> Of(char kind, std::string_view order, uint32_t size,
                                    const std::string& token, bool is_ranked = false);

  JobOrder order_;
  bool remembers_order_ = false;
  uint32_t size_ = 0;
  // The last job's place. With a remembered order: nothing, its id, and a position in it.
  std::optional<JobList::Place> after_;
};

}  // namespace slurmlens::api
