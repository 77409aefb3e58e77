#pragma once

// What the plain and the TLS stream share.

#include <array>

#include <asio/generic/stream_protocol.hpp>

#include "net/stream.h"
#include "system/files.h"

namespace slurmlens::net {

using Socket = asio::generic::stream_protocol::socket;

// Takes the descriptor unless it fails.
inline bool AssignTo(Socket& socket, Descriptor& descriptor) {
  std::error_code error;
  socket.assign({AF_UNSPEC, 0}, descriptor.get(), error);
  if (!error) descriptor.Release();
  return !error;
}

inline std::array<asio::const_buffer, 8> BuffersOf(std::span<const std::string_view> pieces) {
  std::array<asio::const_buffer, 8> buffers;
  for (size_t i = 0; i < std::min(pieces.size(), buffers.size()); ++i)
    buffers[i] = asio::buffer(pieces[i]);
  return buffers;
}

struct SizeHandler {
  void operator()(std::error_code error, size_t size) const { done(error ? 0 : size); }
  Stream::Done done;
};

}  // namespace slurmlens::net
