#pragma once

#include <string>
#include <string_view>

#include "serve/body.h"

namespace slurmlens::http {

// A reply that is the same for every caller, for as long as the daemon runs.
struct Asset {
  std::string_view content_type;
  std::string headers;  // Each ends in CRLF.
  serve::BodyPtr plain;
  serve::BodyPtr gzipped;
};

// The page at "/", one of its files, or "/openapi.json". Null for any other path. Thread-safe.
const Asset* FindAsset(std::string_view path);

}  // namespace slurmlens::http
