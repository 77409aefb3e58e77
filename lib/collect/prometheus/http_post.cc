// cpp-httplib's client speaks HTTP here, but does not own the socket. Its own timeouts hold for
// each read, it takes headers of any length, and a long status line overflows the stack in its
// regex.
#include "collect/prometheus/http_post.h"

#include <httplib.h>

#include "base/units.h"
#include "base/utf8.h"

namespace slurmlens::collect {
namespace {

constexpr size_t kMaxHeadBytes = size_t{64} << 10;
constexpr size_t kMaxHeaderLineBytes = size_t{16} << 10;
constexpr size_t kMaxStatusLineBytes = 512;

// NOLINTBEGIN(modernize-use-override): which of these are virtual depends on the version.
class LimitedStream final : public httplib::Stream {
 public:
  LimitedStream(TcpConnection& connection, uint64_t max_bytes)
      : connection_(connection), max_bytes_(max_bytes) {}

  ssize_t read(char* into, size_t size) {
    if (status_.ok() && unread_.empty()) status_ = Fill();
    size = unread_.copy(into, size);
    if (status_.ok() && in_head_) status_ = CheckHead(unread_.substr(0, size));
    unread_.remove_prefix(size);
    return status_.ok() ? static_cast<ssize_t>(size) : -1;
  }
  ssize_t write(const char* bytes, size_t size) {
    if (status_.ok()) status_ = connection_.Write({bytes, size});
    return status_.ok() ? static_cast<ssize_t>(size) : -1;
  }
  bool is_readable() const { return true; }
  bool is_writable() const { return true; }
  bool wait_readable() const { return true; }
  bool wait_writable() const { return true; }
  time_t duration() const { return 0; }
  void get_remote_ip_and_port(std::string&, int&) const {}
  void get_local_ip_and_port(std::string&, int&) const {}
  socket_t socket() const { return -1; }

  void EndHead() { in_head_ = false; }
  const absl::Status& status() const { return status_; }

 private:
  absl::Status Fill() {
    ASSIGN_OR_RETURN(const size_t size, connection_.Read(buffer_));
    unread_ = {buffer_.data(), size};
    return (bytes_ += size) > max_bytes_ ? absl::ResourceExhaustedError("") : absl::OkStatus();
  }

  absl::Status CheckHead(std::string_view bytes) {
    if ((head_bytes_ += bytes.size()) > kMaxHeadBytes)
      return Unavailable("its headers are too long");
    for (const char c : bytes) {
      c == '\n' ? line_.clear() : line_.push_back(c);
      if (line_.size() > kMaxStatusLineBytes && line_.starts_with("HTTP/"))
        return Unavailable("its status line is too long");
      if (line_.size() > kMaxHeaderLineBytes) return Unavailable("its headers are too long");
    }
    return absl::OkStatus();
  }

  TcpConnection& connection_;
  const uint64_t max_bytes_;
  std::vector<char> buffer_ = std::vector<char>(size_t{64} << 10);
  std::string_view unread_;
  uint64_t bytes_ = 0;
  bool in_head_ = true;
  size_t head_bytes_ = 0;
  std::string line_;
  absl::Status status_;
};
// NOLINTEND(modernize-use-override)

struct StreamClient : httplib::ClientImpl {
  using ClientImpl::ClientImpl;
  using ClientImpl::process_request;
};

// The setters differ between cpp-httplib's releases.
void LeavePathAndLimitsToCaller(auto& client) {
  if constexpr (requires { client.set_path_encode(false); }) {
    client.set_path_encode(false);
  } else {
    client.set_url_encode(false);
  }
  if constexpr (requires { client.set_payload_max_length(0); })
    client.set_payload_max_length(SIZE_MAX);
}

}  // namespace

absl::StatusOr<HttpReply> Send(const HttpPost& post, TcpConnection& connection) {
  // With room for the headers and the sizes of chunks.
  LimitedStream stream(connection, post.max_body_bytes + post.max_body_bytes / 4 + kMiB);
  httplib::Request request;
  request.method = "POST";
  request.path = post.path;
  request.body = httplib::detail::params_to_query_str({post.form.begin(), post.form.end()});
  request.set_header("Host", post.host);
  request.set_header("Content-Type", "application/x-www-form-urlencoded");
  if (!post.authorization.empty()) request.set_header("Authorization", post.authorization);
  request.response_handler = [&](const httplib::Response&) {
    stream.EndHead();
    return true;
  };
  HttpReply reply;
  reply.body.reserve(
      std::min(post.max_body_bytes, 32 * kMiB));  // Only what is filled takes memory.
  TextDecoder decoder([&](std::string_view text) { reply.body += text; });
  uint64_t body_bytes = 0;
  request.content_receiver = [&](const char* bytes, size_t size, uint64_t, uint64_t) {
    if ((body_bytes += size) > post.max_body_bytes) return false;
    decoder.Feed({bytes, size});
    return true;
  };

  StreamClient client(post.host);
  LeavePathAndLimitsToCaller(client);
  httplib::Response response;
  httplib::Error error = httplib::Error::Success;
  const bool is_whole = client.process_request(stream, request, response, true, error);
  if (body_bytes > post.max_body_bytes) return absl::ResourceExhaustedError("");
  RETURN_IF_ERROR(stream.status());
  if (!is_whole || response.status < 0) return Unavailable("its answer is cut off, or is not HTTP");
  decoder.Finish();
  reply.status = response.status;
  return reply;
}

std::string BasicAuthorization(const std::string& user, const std::string& password) {
  return httplib::make_basic_authentication_header(user, password).second;
}

}  // namespace slurmlens::collect
