#pragma once

#include <array>
#include <deque>
#include <functional>
#include <memory>

#include "auth/authenticator.h"
#include "http/response.h"
#include "net/loop.h"

namespace slurmlens::http {

class Connection;

// The way back to the client of one request. Thread-safe; it may outlive the connection.
class Responder {
 public:
  Responder(net::Loop& loop, std::weak_ptr<Connection> connection)
      : loop_(loop), connection_(std::move(connection)) {}

  void Respond(Response response) const;
  // Sends part of a response that lasts until the connection closes. The first part has the head.
  // `heartbeat` is sent whenever nothing else has been for a while.
  void Stream(std::vector<serve::Bytes> bytes, const serve::Bytes& heartbeat) const;
  // Ends such a response with these bytes.
  void EndStream(std::vector<serve::Bytes> bytes) const;
  bool abandoned() const { return connection_.expired(); }

 private:
  void OnLoop(std::function<void(Connection&)> task) const;

  net::Loop& loop_;
  std::weak_ptr<Connection> connection_;
};

// Must not block, and must see to one response.
using Handler = std::function<void(const Request&, serve::Credentials, Responder)>;

// One client's connection, on the loop's thread. It answers requests one at a time, and holds at
// most one head of input and one reply.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  // `fd` is the stream's.
  Connection(net::Loop& loop, std::unique_ptr<net::Stream> stream, int fd,
             const serve::Credentials& credentials, Handler handler,
             std::function<void(Connection&)> on_close);

  // For one that is over a limit, before Start. It may make one request, and soon. If it makes
  // none, `refusal` says what it gets.
  void AllowOneRequest(std::function<Response()> refusal);
  // Sends such a one its refusal if that is still due, and closes it.
  void Dismiss();

  void Start();
  // Closes it if its client has been too slow. Call it often.
  void CheckDeadline(Tick now);
  void Close();
  // Whether its client has yet to get a whole response.
  bool busy() const {
    return state_ == State::kAnswering || state_ == State::kStreaming || state_ == State::kWriting;
  }

 private:
  friend Responder;

  enum class State : uint8_t { kReading, kAnswering, kStreaming, kWriting, kLingering, kClosed };

  void Proceed();
  void Answer();
  void Read();
  void OnRead(size_t size);
  void Respond(const Response& response);
  void Send(const std::vector<serve::Bytes>& bytes, State state);
  void Write();
  void OnWritten(size_t size);
  void Enter(State state, Duration timeout);

  net::Loop& loop_;
  const std::unique_ptr<net::Stream> stream_;
  const int fd_;
  serve::Credentials credentials_;
  std::function<Response()> refusal_;
  const Handler handler_;
  const std::function<void(Connection&)> on_close_;
  State state_ = State::kReading;
  Tick deadline_;
  Tick reply_deadline_;
  bool is_open_ = false;  // Its handshake is over.
  bool reading_ = false;
  bool input_ended_ = false;
  std::array<char, 1024> buffer_{};
  std::string input_;
  Request request_;
  serve::Bytes heartbeat_;
  std::deque<serve::Bytes> output_;
  size_t written_ = 0;  // Of the first of output_.
};

}  // namespace slurmlens::http
