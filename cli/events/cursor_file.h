#pragma once

#include <string>

#include "base/status.h"
#include "system/files.h"

namespace slurmlens::cli {

// The file in which `events` keeps its place. It holds one cursor.
class CursorFile {
 public:
  // Makes it if there is none, and locks it, so that two readers do not each take every event.
  static absl::StatusOr<CursorFile> Open(const std::string& path);

  // Empty for a new file.
  const std::string& cursor() const { return cursor_; }
  absl::Status Save(const std::string& cursor);

 private:
  CursorFile(Descriptor file, std::string path) : file_(std::move(file)), path_(std::move(path)) {}

  Descriptor file_;
  std::string path_;
  std::string cursor_;
};

}  // namespace slurmlens::cli
