#pragma once

#include <span>
#include <string_view>

namespace slurmlens::http {

struct EmbeddedFile {
  std::string_view name;
  std::string_view content;
};

// The page's files, and the API's schema with its comments. cmake/embed.cmake defines it.
std::span<const EmbeddedFile> EmbeddedFiles();

}  // namespace slurmlens::http
