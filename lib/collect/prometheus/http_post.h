#pragma once

#include <map>
#include <string>

#include "collect/prometheus/tcp_connection.h"

namespace slurmlens::collect {

struct HttpPost {
  std::string host;  // For the Host header, with its port.
  std::string path;
  std::string authorization;  // The header's value, or empty.
  std::multimap<std::string, std::string> form;
  uint64_t max_body_bytes = 0;  // Of the reply.
};

struct HttpReply {
  int status = 0;
  std::string body;  // As text.
};

// Sends the request and reads its reply. Follows no redirect. Fails with RESOURCE_EXHAUSTED for a
// body that is too long, with UNAVAILABLE for what is not HTTP, and with the connection's errors.
absl::StatusOr<HttpReply> Send(const HttpPost& post, TcpConnection& connection);

// The value of an Authorization header.
std::string BasicAuthorization(const std::string& user, const std::string& password);

}  // namespace slurmlens::collect
