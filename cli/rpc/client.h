#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "base/units.h"
#include "exit_code.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace grpc {
class Channel;
class ClientContext;
class Status;
}  // namespace grpc

namespace slurmlens::cli {

// Where the daemon is, and the files that prove who calls it.
struct Connection {
  bool uses_tls() const { return tls || !tls_ca.empty() || !tls_cert.empty(); }

  std::string server, token_file, tls_ca, tls_cert, tls_key;
  bool tls = false;
};

// Calls the daemon. Copies share one connection, and each may be used by a thread of its own.
class Client {
 public:
  static constexpr Duration kDefaultTimeout = std::chrono::seconds(20);

  // Connects on first use: to --server, else the packaged socket, else the default port.
  static absl::StatusOr<Client> For(const Connection& connection);

  // The request's type names the method. A list's pages are returned as one, which keeps a
  // `next_page_token` if it stopped at `most_jobs` jobs or runs.
  template <typename Response, typename Request>
  absl::StatusOr<Response> Call(Request request, [[maybe_unused]] size_t most_jobs = SIZE_MAX) {
    Response all;
    RETURN_IF_ERROR(Invoke(request, all));
    Note(all.snapshot());
    if constexpr (requires { all.next_page_token(); }) {
      while (!all.next_page_token().empty() && JobsIn(all) < most_jobs) {
        request.set_page_token(all.next_page_token());
        Response page;
        RETURN_IF_ERROR(Invoke(request, page));
        Note(page.snapshot());
        AddPage(page, all);
      }
    }
    return all;
  }

  // Gives a list's pages to `take` as they come, until that returns false. The next is fetched
  // meanwhile.
  template <typename Response, typename Request>
  absl::Status ForEachPage(Request request, const std::function<bool(Response&)>& take) {
    // Two messages take turns, as making and freeing their items would cost more than reading them.
    Response page, next_page;
    RETURN_IF_ERROR(Invoke(request, page));
    for (;; page.Swap(&next_page)) {
      Note(page.snapshot());
      request.set_page_token(page.next_page_token());
      std::future<absl::Status> fetched;
      if (!request.page_token().empty())
        fetched = std::async(std::launch::async, [&] { return Invoke(request, next_page); });
      if (!take(page) || !fetched.valid()) return absl::OkStatus();
      RETURN_IF_ERROR(fetched.get());
    }
  }

  // Keeps something for the user to know, once.
  void Note(const std::string& notice);
  void Note(const v1::Snapshot& snapshot);
  // What was noted, with the stale data and warnings of the replies since the last time.
  std::vector<std::string> TakeNotices() { return std::exchange(notices_, {}); }
  // When the oldest data of the replies since the last time was read from Slurm.
  std::optional<int64_t> TakeDataTime() { return std::exchange(data_time_, {}); }

  const std::string& address() const { return address_; }

 private:
  friend class Streams;

  static constexpr const char* kServicePath = "/slurmlens.v1.Slurmlens/";

  static size_t JobsIn(const auto& list) {
    if constexpr (requires { list.jobs_size(); }) return list.jobs_size();
    if constexpr (requires { list.runs_size(); }) return list.runs_size();
    return 0;
  }

  template <typename Response>
  static void AddPage(Response& page, Response& all) {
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

  static std::string MethodOf(const google::protobuf::Message& request);
  void Prepare(grpc::ClientContext& context, Duration timeout) const;
  absl::Status StatusOf(const std::string& method, const grpc::ClientContext& context,
                        const grpc::Status& status) const;
  absl::Status Invoke(const google::protobuf::Message& request,
                      google::protobuf::Message& response);

  std::string address_;
  std::string searched_;
  std::string token_;
  std::shared_ptr<grpc::Channel> channel_;
  std::vector<std::string> notices_;
  std::optional<int64_t> data_time_;
};

// Whether the call failed because no daemon answered.
bool IsUnreachable(const absl::Status& status);
// Whether the same call may succeed later.
bool IsTransient(const absl::Status& error);
ExitCode ExitCodeOf(const absl::Status& error);

}  // namespace slurmlens::cli
