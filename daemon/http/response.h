#pragma once

#include <string_view>

#include "http/request.h"
#include "serve/body.h"

namespace slurmlens::http {

inline constexpr std::string_view kJson = "application/json";

struct Response {
  int status = 200;
  std::string_view content_type = kJson;
  serve::BodyPtr body;
  std::string_view headers;  // More of them, each ending in CRLF.
};

// {"error":{"code","status","message"}}, with the HTTP status that matches unless one is given.
Response ErrorResponse(const absl::Status& error, int status = 0);
Response RefusalOf(const Request& request);

// The bytes to send, in order. An unchanged body becomes a 304.
std::vector<serve::Bytes> Serialize(const Response& response, const Request& request);

}  // namespace slurmlens::http
