#include "collect/cache_reader.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/utf8.h"
#include "collect/files.h"
#include "slurm/json_jobs.h"
#include "slurm/json_nodes.h"

namespace slurmlens::collect {
namespace {

// What tells one version of a file from the next.
struct FileVersion {
  ino_t inode = 0;
  off_t size = 0;
  WallTime modified;

  bool operator==(const FileVersion&) const = default;
};

absl::StatusOr<FileVersion> VersionOfFile(const Descriptor& file, const std::string& path) {
  struct stat status {};
  if (fstat(file.get(), &status) != 0) return SystemError(path);
  // WallTime overflows in the year 2262.
  const std::chrono::seconds seconds(std::clamp<int64_t>(status.st_mtim.tv_sec, 0, UINT32_MAX));
  return FileVersion{status.st_ino, status.st_size,
                     WallTime(seconds + std::chrono::nanoseconds(status.st_mtim.tv_nsec))};
}

template <typename Reader, auto kTable>
class CacheFileSource {
 public:
  // The first of `paths` that exists is read.
  CacheFileSource(std::vector<std::string> paths, Source command, const std::atomic<bool>& stopping)
      : paths_(std::move(paths)),
        command_(AbsentWithoutCommand(std::move(command))),
        stopping_(stopping) {}

  Reading operator()(const Snapshot& current) {
    for (const std::string& path : paths_) {
      const absl::StatusOr<Descriptor> file = OpenFile(path);
      if (absl::IsNotFound(file.status())) continue;
      const absl::Status status = file.ok() ? Update(*file, path) : file.status();
      return status.ok() ? reading_ : Reading{.status = status};
    }
    version_.reset();
    reading_ = {};
    Reading reading = command_(current);
    reading.status = Annotate("there is no " + paths_[0], reading.status);
    return reading;
  }

 private:
  // Brings reading_ up to date. Fails only for what may pass without a change to the file.
  absl::Status Update(const Descriptor& file, const std::string& path) {
    ASSIGN_OR_RETURN(const FileVersion version, VersionOfFile(file, path));
    if (version == version_) return absl::OkStatus();
    Reader reader;
    TextDecoder decoder([&](std::string_view text) { reader.Feed(text); });
    std::string buffer(64 << 10, '\0');
    while (const ssize_t size = read(file.get(), buffer.data(), buffer.size())) {
      if (size < 0) return SystemError(path);
      if (stopping_) return absl::CancelledError("the daemon is stopping");
      decoder.Feed({buffer.data(), static_cast<size_t>(size)});
    }
    decoder.Finish();
    ASSIGN_OR_RETURN(const FileVersion after, VersionOfFile(file, path));
    if (after != version) return Unavailable("{}: it changed while it was read", path);
    reading_ = ReadingOf(std::move(reader).Finish(), kTable);
    // Not DATA_LOSS, whose text callers may not see: a cache file is public.
    if (!reading_.status.ok())
      reading_.status = Unavailable("{}: {}", path, MessageOf(reading_.status));
    reading_.file_time = version.modified;
    version_ = version;
    return absl::OkStatus();
  }

  std::vector<std::string> paths_;
  Source command_;
  const std::atomic<bool>& stopping_;
  std::optional<FileVersion> version_;
  Reading reading_;  // Of that version, good or not.
};

}  // namespace

Source CachedNodesSource(const std::string& folder, Source command,
                         const std::atomic<bool>& stopping) {
  return CacheFileSource<slurm::JsonNodesReader, &Snapshot::nodes>(
      {folder + "/sinfo-N.json", folder + "/sinfo.json"}, std::move(command), stopping);
}

Source CachedJobsSource(const std::string& folder, Source command,
                        const std::atomic<bool>& stopping) {
  return CacheFileSource<slurm::JsonJobsReader, &Snapshot::jobs>({folder + "/squeue.json"},
                                                                 std::move(command), stopping);
}

Source AbsentWithoutCommand(Source source) {
  return [source = std::move(source)](const Snapshot& current) {
    Reading reading = source(current);
    reading.absent = reading.absent || absl::IsNotFound(reading.status);
    return reading;
  };
}

}  // namespace slurmlens::collect
