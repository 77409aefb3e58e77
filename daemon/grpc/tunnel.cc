#include "grpc/tunnel.h"

#include "grpc/peers.h"

namespace slurmlens::rpc {

void Tunnel::Open(net::Loop& loop, std::unique_ptr<net::Stream> outer, OnOpen on_open) {
  if (!outer) return;
  const auto tunnel = std::make_shared<Tunnel>();
  tunnel->ends_[0] = std::move(outer);
  loop.After(std::chrono::seconds(10), [weak = std::weak_ptr(tunnel)] {
    if (const auto late = weak.lock(); late && !late->ends_[1]) late->Close();
  });
  tunnel->ends_[0]->Open([&loop, tunnel, on_open = std::move(on_open)](net::Stream::Opened opened) {
    int pair[2];
    if (!opened.ok || socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair) != 0)
      return;
    Descriptor inner(pair[1]);
    Descriptor far_end(pair[0]);
    if (Peers::NameFarEnd(far_end.get(), inner.get()))
      tunnel->ends_[1] = loop.Adopt(std::move(far_end));
    if (!tunnel->ends_[1]) return;
    on_open(std::move(inner), opened.authority);
    tunnel->buffers_[0].resize(2048);
    tunnel->buffers_[1].resize(16384);
    tunnel->Pump(0);
    tunnel->Pump(1);
  });
}

void Tunnel::Pump(size_t from) {
  ends_[from]->ReadSome(buffers_[from], [self = shared_from_this(), from](size_t size) {
    size == 0 ? self->Close() : self->Forward(from, {self->buffers_[from].data(), size});
  });
}

void Tunnel::Forward(size_t from, std::string_view bytes) {
  if (bytes.empty()) return Pump(from);
  ends_[1 - from]->WriteSome({&bytes, 1}, [self = shared_from_this(), from, bytes](size_t size) {
    size == 0 ? self->Close() : self->Forward(from, bytes.substr(size));
  });
}

void Tunnel::Close() {
  for (const auto& end : ends_) {
    if (end) end->Close();
  }
}

}  // namespace slurmlens::rpc
