#include "http/connection.h"

#include "net/peer.h"
#include "system/exceptions.h"

namespace slurmlens::http {
namespace {

using namespace std::chrono_literals;

constexpr Duration kHeadTime = 10s;     // For a whole head, however it trickles in.
constexpr Duration kOnlyHeadTime = 1s;  // Of a connection that is over a limit.
constexpr Duration kIdleTime = 75s;     // Between requests: longer than a scrape interval.
constexpr Duration kStallTime = 30s;    // Without the client taking a byte.
constexpr Duration kReplyTime = 5min;
// Closing with input unread would reset the connection, and the client would lose the reply.
constexpr Duration kLingerTime = 2s;
// A client that has stopped sending may be `nc`, waiting for its reply, or may have gone.
constexpr Duration kHalfClosedTime = 5s;
constexpr Duration kHeartbeatTime = 15s;  // Less than proxies let a stream be silent.
constexpr Duration kForever = 24h * 365;

}  // namespace

void Responder::Respond(Response response) const {
  OnLoop(
      [response = std::move(response)](Connection& connection) { connection.Respond(response); });
}

void Responder::Stream(std::vector<serve::Bytes> bytes, const serve::Bytes& heartbeat) const {
  OnLoop([bytes = std::move(bytes), heartbeat](Connection& connection) {
    connection.heartbeat_ = heartbeat;
    connection.request_.keep_alive = false;
    connection.Send(bytes, Connection::State::kStreaming);
  });
}

void Responder::EndStream(std::vector<serve::Bytes> bytes) const {
  OnLoop([bytes = std::move(bytes)](Connection& connection) {
    connection.Send(bytes, Connection::State::kWriting);
  });
}

void Responder::OnLoop(std::function<void(Connection&)> task) const {
  auto run = [weak = connection_, task = std::move(task)] {
    const auto connection = weak.lock();
    if (connection && connection->state_ != Connection::State::kClosed) task(*connection);
  };
  loop_.IsCurrent() ? run() : loop_.Post(std::move(run));
}

Connection::Connection(net::Loop& loop, std::unique_ptr<net::Stream> stream, int fd,
                       const serve::Credentials& credentials, Handler handler,
                       std::function<void(Connection&)> on_close)
    : loop_(loop),
      stream_(std::move(stream)),
      fd_(fd),
      credentials_(credentials),
      handler_(std::move(handler)),
      on_close_(std::move(on_close)) {
  Enter(State::kReading, kHeadTime);
}

void Connection::AllowOneRequest(std::function<Response()> refusal) {
  refusal_ = std::move(refusal);
  Enter(State::kReading, kOnlyHeadTime);
}

void Connection::Dismiss() {
  if (state_ == State::kReading && is_open_) Respond(refusal_());
  Close();
}

void Connection::Start() {
  stream_->Open([self = shared_from_this()](net::Stream::Opened opened) {
    self->credentials_.authority = opened.authority;
    self->is_open_ = opened.ok;
    opened.ok ? self->Proceed() : self->Close();
  });
}

void Connection::Enter(State state, Duration timeout) {
  state_ = state;
  deadline_ = std::chrono::steady_clock::now() + timeout;
}

void Connection::CheckDeadline(Tick now) {
  if (now < deadline_ && (state_ != State::kWriting || now < reply_deadline_)) return;
  if (state_ == State::kStreaming && output_.empty() && !input_ended_)
    return Send({heartbeat_}, state_);
  if (state_ == State::kReading && refusal_ && is_open_) return Respond(refusal_());
  if (state_ != State::kReading || input_.empty()) return Close();
  request_ = {.refusal = 408, .reason = "the request did not arrive within 10 seconds"};
  Respond(RefusalOf(request_));
}

void Connection::Close() {
  if (std::exchange(state_, State::kClosed) == State::kClosed) return;
  const auto self = shared_from_this();
  stream_->Close();
  on_close_(*this);
}

void Connection::Proceed() {
  if (state_ == State::kReading) {
    if (std::optional<Request> request = TakeRequest(input_)) {
      request_ = *std::move(request);
      if (refusal_) request_.keep_alive = false;
      Enter(State::kAnswering, input_ended_ ? kHalfClosedTime : kForever);
      Answer();
    } else if (input_ended_) {
      return Close();
    }
  }
  if (state_ == State::kLingering) {
    if (input_ended_) return Close();
    input_.clear();
  }
  Read();  // Also while answering, to notice a client that has gone.
}

void Connection::Answer() {
  if (request_.refusal != 0) return Respond(RefusalOf(request_));
  const absl::Status status = CatchExceptions("a request", [&] {
    handler_(request_, credentials_, {loop_, weak_from_this()});
  });
  if (status.ok() || state_ != State::kAnswering) return;
  request_.keep_alive = false;
  Respond(ErrorResponse(status));
}

void Connection::Read() {
  if (reading_ || input_ended_ || input_.size() > kMaxHeadBytes) return;
  reading_ = true;
  stream_->ReadSome(buffer_, [self = shared_from_this()](size_t size) { self->OnRead(size); });
}

void Connection::OnRead(size_t size) {
  reading_ = false;
  if (state_ == State::kClosed) return;
  input_ended_ = size == 0;
  if (input_ended_ && (state_ == State::kAnswering || state_ == State::kStreaming)) {
    if (net::HasPeerClosed(fd_)) return Close();
    Enter(state_, kHalfClosedTime);
  }
  if (state_ == State::kReading)
    deadline_ = std::min(deadline_, std::chrono::steady_clock::now() + kHeadTime);
  input_.append(buffer_.data(), size);
  Proceed();
}

void Connection::Respond(const Response& response) {
  Send(Serialize(response, request_), State::kWriting);
}

void Connection::Send(const std::vector<serve::Bytes>& bytes, State state) {
  const bool writing = !output_.empty();
  output_.insert(output_.end(), bytes.begin(), bytes.end());
  Enter(state, kStallTime);
  reply_deadline_ = deadline_ - kStallTime + kReplyTime;
  if (!writing && !output_.empty()) Write();
}

void Connection::Write() {
  std::array<std::string_view, 8> pieces;
  const size_t count = std::min(pieces.size(), output_.size());
  for (size_t i = 0; i < count; ++i) pieces[i] = *output_[i];
  pieces[0].remove_prefix(written_);
  stream_->WriteSome(std::span(pieces).first(count),
                     [self = shared_from_this()](size_t size) { self->OnWritten(size); });
}

void Connection::OnWritten(size_t size) {
  if (size == 0 || state_ == State::kClosed) return Close();
  for (written_ += size; !output_.empty() && written_ >= output_.front()->size();
       output_.pop_front()) {
    written_ -= output_.front()->size();
  }
  if (!output_.empty()) {
    Enter(state_, kStallTime);
    return Write();
  }
  if (state_ == State::kStreaming)
    return Enter(state_, input_ended_ ? kHalfClosedTime : kHeartbeatTime);
  if (request_.keep_alive) {
    Enter(State::kReading, input_.empty() ? kIdleTime : kHeadTime);
  } else {
    Enter(State::kLingering, kLingerTime);
    stream_->EndWriting();
  }
  Proceed();
}

}  // namespace slurmlens::http
