#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "base/status.h"

namespace slurmlens::collect {

// A connection that this process makes, with or without TLS. Its calls block. For one thread.
class TcpConnection {
 public:
  // `check` is called often while a call waits, and its error ends that call. After an error, only
  // the destructor may be called. That waits for a resolver that hangs.
  explicit TcpConnection(std::function<absl::Status()> check);
  ~TcpConnection();

  absl::Status Connect(const std::string& host, uint16_t port);
  // Verifies the server's certificate by `ca_file`, or by the system's authorities if that is
  // empty.
  absl::Status StartTls(const std::string& host, const std::string& ca_file);

  absl::Status Write(std::string_view bytes);
  // Returns how many bytes it read, which is 0 only at the end.
  absl::StatusOr<size_t> Read(std::span<char> buffer);

 private:
  struct Parts;

  const std::unique_ptr<Parts> parts_;
};

}  // namespace slurmlens::collect
