#pragma once

// A job's log, read with the rights of whoever runs this program.

#include <optional>
#include <string>

#include "base/status.h"
#include "slurmlens/v1/slurmlens.pb.h"
#include "system/files.h"

namespace slurmlens::cli {

class LogFile {
 public:
  // Fails unless the job is the caller's own, and the path is a regular file's. Otherwise anyone
  // could name, as their job's log, a file that only the caller can read.
  static absl::StatusOr<LogFile> Open(const v1::Job& job, const std::string& path);

  // Goes to the last lines, as far as they are in the last 64 KiB.
  void SeekToLast(size_t lines);

  // The next piece with its control characters spelled out, or empty at the end. It starts again if
  // the file has been cut short. A character that is not whole yet waits unless `is_complete`.
  absl::StatusOr<std::string> Read(bool is_complete);

 private:
  LogFile(Descriptor file, std::string path) : file_(std::move(file)), path_(std::move(path)) {}

  Descriptor file_;
  std::string path_;
  off_t offset_ = 0;
};

}  // namespace slurmlens::cli
