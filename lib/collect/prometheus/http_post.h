#pragma once

#include <functional>
#include <map>
#include <string>

#include "base/status.h"
#include "collect/prometheus/client.h"

namespace slurmlens::collect {

struct HttpPost {
  std::string path;
  std::string authorization;  // The header's value, or empty.
  std::multimap<std::string, std::string> form;
};

struct HttpReply {
  int status = 0;
  std::string body;  // As text.
};

// Sends the request to the settings' host, and reads its reply within their time and size. Follows
// no redirect. `check_not_stopped` is called often, and its error ends the request.
absl::StatusOr<HttpReply> Send(const PrometheusSettings& settings, const HttpPost& post,
                               const std::function<absl::Status()>& check_not_stopped);

// The value of an Authorization header.
std::string BasicAuthorization(const std::string& user, const std::string& password);

}  // namespace slurmlens::collect
