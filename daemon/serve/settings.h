#pragma once

#include <memory>

#include "auth/authenticator.h"

namespace slurmlens::net {
class TlsSettings;
}

namespace slurmlens::serve {

// What a reload can change about serving.
struct Settings {
  usage::PrivacyPolicy policy;
  Authenticator authenticator;
  std::shared_ptr<const net::TlsSettings> tls;  // Null for none.
  std::vector<std::string> allowed_hosts;
  size_t max_connections = 0;
  size_t max_connections_per_user = 0;
  bool no_node_metrics = false;
  bool legacy_metrics = false;
  bool job_metrics = false;
};

}  // namespace slurmlens::serve
