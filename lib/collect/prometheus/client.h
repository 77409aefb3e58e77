#pragma once

#include <functional>
#include <map>
#include <string>

#include "base/status.h"
#include "base/units.h"

namespace slurmlens::collect {

struct PrometheusUrl {
  // "http://HOST[:PORT][/PATH]", or https. An error never quotes a password.
  static absl::StatusOr<PrometheusUrl> Parse(std::string_view text);

  bool operator==(const PrometheusUrl&) const = default;
  std::string Authority() const;  // As in a Host header.

  bool tls = false;
  std::string host;
  uint16_t port = 0;
  std::string path;  // Before /api/v1/query.
};

struct PrometheusSettings {
  bool operator==(const PrometheusSettings&) const = default;

  PrometheusUrl url;  // Without a host, there is no Prometheus.
  // The files are read for each request, so they can be replaced at any time.
  std::string ca_file;
  std::string token_file;
  std::string user;
  std::string password_file;
  std::multimap<std::string, std::string> headers;
  Duration timeout{};
  uint64_t max_bytes = 0;
};

// Takes "NAME:VALUE". An error never quotes the value.
absl::Status AddHeader(std::string_view text, PrometheusSettings& settings);

// The value of the Authorization header, or empty for none. An error never quotes a secret.
absl::StatusOr<std::string> ReadAuthorization(const PrometheusSettings& settings);

// Runs an instant query, and returns the answer as text. Blocks for the timeout at most, unless the
// resolver hangs, and ends early with the error of `check_not_stopped`. Follows no redirect.
absl::StatusOr<std::string> AskPrometheus(const PrometheusSettings& settings,
                                          const std::string& query,
                                          const std::function<absl::Status()>& check_not_stopped);

}  // namespace slurmlens::collect
