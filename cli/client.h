#pragma once

#include <memory>
#include <string>
#include <vector>

#include "arguments.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace grpc {
class Channel;
class ClientContext;
class Status;
}  // namespace grpc

namespace slurmlens::cli {

// Calls the daemon. Copies share one connection, and each may be used by a thread of its own.
class Client {
 public:
  static constexpr Duration kDefaultTimeout = std::chrono::seconds(20);

  // Connects on first use: to --server, else the packaged socket, else the default port.
  static absl::StatusOr<Client> For(const Arguments& arguments);

  // The request's type names the method.
  template <typename Response>
  absl::StatusOr<Response> Call(const google::protobuf::Message& request,
                                Duration timeout = kDefaultTimeout) {
    Response response;
    RETURN_IF_ERROR(Invoke(request, timeout, response));
    Note(response.snapshot());
    return response;
  }

  // All pages of a list, as one.
  template <typename Response, typename Request>
  absl::StatusOr<Response> List(Request request) {
    ASSIGN_OR_RETURN(Response all, Call<Response>(request));
    while (!all.next_page_token().empty()) {
      request.set_page_token(all.next_page_token());
      ASSIGN_OR_RETURN(Response page, Call<Response>(request));
      page.clear_snapshot();
      all.clear_next_page_token();
      if constexpr (requires { all.covered_since(); }) {
        // The daemon may have dropped old jobs between the pages.
        if (page.covered_since().seconds() < all.covered_since().seconds())
          page.clear_covered_since();
      }
      if constexpr (requires { all.add_jobs()->raw_id(); }) {
        std::vector<v1::Job*> jobs(page.jobs_size());
        page.mutable_jobs()->ExtractSubrange(0, page.jobs_size(), jobs.data());
        for (v1::Job* job : jobs) all.mutable_jobs()->AddAllocated(job);
      }
      all.MergeFrom(page);
    }
    return all;
  }

  // Keeps something for the user to know, once.
  void Note(const std::string& notice);
  void Note(const v1::Snapshot& snapshot);
  // What was noted, with the stale data and warnings of the replies since the last time.
  std::vector<std::string> TakeNotices() { return std::exchange(notices_, {}); }

  // Makes calls fail on a daemon that lacks the lists, `order` and `names` of ListJobs and
  // ListNodes.
  void RequireJobFilters() { needs_job_filters_ = true; }

  const std::string& address() const { return address_; }

 private:
  friend class Streams;

  static constexpr const char* kServicePath = "/slurmlens.v1.Slurmlens/";

  static std::string MethodOf(const google::protobuf::Message& request);
  void Prepare(grpc::ClientContext& context, Duration timeout) const;
  absl::Status StatusOf(const std::string& method, const grpc::ClientContext& context,
                        const grpc::Status& status) const;
  absl::Status Invoke(const google::protobuf::Message& request, Duration timeout,
                      google::protobuf::Message& response);

  std::string address_;
  std::string searched_;
  std::string token_;
  bool needs_job_filters_ = false;
  std::shared_ptr<grpc::Channel> channel_;
  std::vector<std::string> notices_;
};

// Whether the call failed because no daemon answered.
bool IsUnreachable(const absl::Status& status);
// Whether the same call may succeed later.
bool IsTransient(const absl::Status& error);
ExitCode ExitCodeOf(const absl::Status& error);

}  // namespace slurmlens::cli
