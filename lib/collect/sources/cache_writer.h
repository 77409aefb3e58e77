#pragma once

#include <memory>
#include <string>

#include "base/mutex.h"
#include "collect/sources/source.h"
#include "system/files.h"

namespace slurmlens::collect {

// Writes the files of --write-cache, one at a time. A file is replaced in one step, and only by
// output that reads as a cluster.
class CacheWriter {
 public:
  explicit CacheWriter(std::string folder) : folder_(std::move(folder)) {}

  // Saves the output of `sinfo --json` under the name of its recording.
  absl::Status Save(Command command, CommandRunner& runner);
  // Removes the file that is being written, and lets no other begin. Thread-safe.
  void Stop();

 private:
  absl::StatusOr<Descriptor> CreateDraft(const std::string& name);
  absl::Status RenameDraft(const std::string& path);
  void RemoveDraft() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::string folder_;
  bool had_nodes_ = false;  // Only for the thread that saves.
  Mutex mutex_;
  std::string draft_path_ ABSL_GUARDED_BY(mutex_);  // Empty if there is no draft.
  bool stopped_ ABSL_GUARDED_BY(mutex_) = false;
};

// The command of a source that saves `command`'s output.
SourceCommand Saved(const std::shared_ptr<CacheWriter>& writer, std::string_view name,
                    const Command& command);

}  // namespace slurmlens::collect
