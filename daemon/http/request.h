#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "wire/query.h"

namespace slurmlens::http {

inline constexpr size_t kMaxPathBytes = 2048;
inline constexpr size_t kMaxLineBytes = 20480;  // Room for a query with 1,000 job ids.
inline constexpr size_t kMaxHeaderBytes = 8192;
inline constexpr size_t kMaxHeadBytes = kMaxLineBytes + kMaxHeaderBytes;

// What the daemon keeps of a request. All other headers, Range among them, are dropped.
struct Request {
  int refusal = 0;  // The HTTP status of a request that cannot be served, with the reason below.
  std::string_view reason;
  bool head_only = false;
  bool keep_alive = false;
  bool accepts_gzip = false;
  std::string path;  // Decoded, as the parameters are.
  wire::Parameters parameters;
  std::string if_none_match;
  std::string authorization;
  std::string host;
  std::string last_event_id;
  std::string forwarded_user;  // Several are joined by commas.
};

// Takes the first request off `input`. Nothing if its head has not all arrived, and may yet.
// After a refusal the rest of `input` means nothing.
std::optional<Request> TakeRequest(std::string& input);

}  // namespace slurmlens::http
