#include "net/loop.h"

#include <fcntl.h>

#include <list>
#include <thread>

#include <asio/generic/stream_protocol.hpp>
#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>

#include "net/asio_socket.h"
#include "system/exceptions.h"

namespace slurmlens::net {
namespace {

using namespace std::chrono_literals;

class PlainStream final : public Stream {
 public:
  explicit PlainStream(asio::io_context& context) : socket_(context) {}

  bool Assign(Descriptor& socket) { return AssignTo(socket_, socket); }

  void Open(std::function<void(Opened)> done) override { done({.ok = true}); }

  void ReadSome(std::span<char> buffer, Done done) override {
    socket_.async_read_some(asio::buffer(buffer.data(), buffer.size()),
                            SizeHandler{std::move(done)});
  }

  void WriteSome(std::span<const std::string_view> pieces, Done done) override {
    socket_.async_write_some(BuffersOf(pieces), SizeHandler{std::move(done)});
  }

  void EndWriting() override { shutdown(socket_.native_handle(), SHUT_WR); }

  void Close() override {
    std::error_code ignored;
    socket_.close(ignored);
  }

 private:
  Socket socket_;
};

class Acceptor {
 public:
  Acceptor(asio::io_context& context, std::unique_ptr<Listener> listener,
           std::function<void(Accepted)> on_accept)
      : listener_(std::move(listener)),
        on_accept_(std::move(on_accept)),
        readable_(context, fcntl(listener_->fd(), F_DUPFD_CLOEXEC, 0)),
        pause_(context) {
    ResumeAfter(0ms);
  }

 private:
  void Drain() {
    for (int i = 0; i < 4; ++i) {
      Accepted accepted = listener_->Accept();
      if (accepted.socket) {
        CatchExceptions("the accepting of a connection", [&] {
          on_accept_(std::move(accepted));
        }).IgnoreError();
      } else if (errno == EAGAIN) {
        if (std::exchange(out_of_descriptors_, false)) LogInfo("accepting again on " + name());
        readable_.async_wait(readable_.wait_read, Resume{this});
        return;
      } else if (const int error = errno; error != ECONNABORTED && error != EINTR) {
        if (!std::exchange(out_of_descriptors_, true))
          LogWarning(MessageOf(SystemError("cannot accept on " + name(), error)));
        return ResumeAfter(100ms);
      }
    }
    ResumeAfter(0ms);  // Connections that are open get their turn.
  }

  void ResumeAfter(Duration delay) {
    pause_.expires_after(delay);
    pause_.async_wait(Resume{this});
  }

  std::string name() const { return listener_->address().ToString(); }

  struct Resume {
    void operator()(std::error_code error) const {
      if (error != asio::error::operation_aborted) acceptor->Drain();
    }
    Acceptor* acceptor;
  };

  std::unique_ptr<Listener> listener_;
  std::function<void(Accepted)> on_accept_;
  asio::posix::stream_descriptor readable_;
  asio::steady_timer pause_;
  bool out_of_descriptors_ = false;
};

void Repeat(asio::steady_timer& timer, Duration period, std::function<void()> task) {
  timer.expires_after(period);
  timer.async_wait([&timer, period, task = std::move(task)](std::error_code error) {
    if (error) return;
    Repeat(timer, period, task);  // First, so that an exception does not end the series.
    task();
  });
}

}  // namespace

struct Loop::State {
  asio::io_context context{1};
  std::list<Acceptor> acceptors;
  std::list<asio::steady_timer> timers;
  std::thread thread;
};

Loop::Loop() : state_(std::make_unique<State>()) {}
Loop::~Loop() { Stop(); }

void Loop::Start() {
  state_->thread = std::thread([this] {
    const auto busy = asio::make_work_guard(context());
    // An exception loses one handler, and with it at most one connection.
    while (!CatchExceptions("a task of the network loop", [this] { context().run(); }).ok()) {
    }
  });
}

void Loop::Stop() {
  context().stop();
  if (state_->thread.joinable()) state_->thread.join();
  state_->acceptors.clear();
}

void Loop::Post(std::function<void()> task) { asio::post(context(), std::move(task)); }
bool Loop::IsCurrent() const { return state_->context.get_executor().running_in_this_thread(); }
asio::io_context& Loop::context() { return state_->context; }

void Loop::Every(Duration period, std::function<void()> task) {
  Repeat(state_->timers.emplace_back(context()), period, std::move(task));
}

void Loop::After(Duration delay, std::function<void()> task) {
  const auto timer = std::make_shared<asio::steady_timer>(context(), delay);
  timer->async_wait([timer, task = std::move(task)](std::error_code) { task(); });
}

void Loop::Accept(std::unique_ptr<Listener> listener, std::function<void(Accepted)> on_accept) {
  state_->acceptors.emplace_back(context(), std::move(listener), std::move(on_accept));
}

std::unique_ptr<Stream> Loop::Adopt(Descriptor socket) {
  auto stream = std::make_unique<PlainStream>(context());
  return stream->Assign(socket) ? std::move(stream) : nullptr;
}

}  // namespace slurmlens::net
