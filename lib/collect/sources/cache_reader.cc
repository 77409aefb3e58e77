#include "collect/sources/cache_reader.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/utf8.h"
#include "collect/sources/source_commands.h"
#include "slurm/json/jobs.h"
#include "slurm/json/nodes.h"
#include "system/files.h"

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
class CacheFile {
 public:
  // The first of `paths` that exists is read.
  CacheFile(std::vector<std::string> paths, GpuGres gpu_gres, const SourceCommand& command)
      : paths_(std::move(paths)),
        gpu_gres_(std::move(gpu_gres)),
        command_(AbsentIfNotInstalled(command)) {}

  Reading operator()(CommandRunner& runner, const Snapshot& current) {
    for (const std::string& path : paths_) {
      const absl::StatusOr<Descriptor> file = OpenFile(path);
      if (absl::IsNotFound(file.status())) continue;
      const absl::Status status = file.ok() ? Update(*file, path, runner) : file.status();
      if (!status.ok()) return {.status = status};
      // A change of mode leaves the version as it is.
      Reading reading = reading_;
      reading.is_public = IsReadableByAll(path);
      // Callers may not see the text of DATA_LOSS, which can quote the file.
      if (reading.is_public && !reading.status.ok())
        reading.status = absl::UnavailableError(reading.status.message());
      return reading;
    }
    version_.reset();
    reading_ = {};
    Reading reading = command_.read(runner, current);
    reading.status = Annotate("there is no " + paths_[0], reading.status);
    return reading;
  }

 private:
  // Brings reading_ up to date. Fails only for what may pass without a change to the file.
  absl::Status Update(const Descriptor& file, const std::string& path,
                      const CommandRunner& runner) {
    ASSIGN_OR_RETURN(const FileVersion version, VersionOfFile(file, path));
    if (version == version_) return absl::OkStatus();
    Reader reader(gpu_gres_);
    TextDecoder decoder([&](std::string_view text) { reader.Feed(text); });
    std::string buffer(64 << 10, '\0');
    while (const ssize_t size = read(file.get(), buffer.data(), buffer.size())) {
      if (size < 0) return SystemError(path);
      RETURN_IF_ERROR(runner.CheckNotStopped());
      decoder.Feed({buffer.data(), static_cast<size_t>(size)});
    }
    decoder.Finish();
    ASSIGN_OR_RETURN(const FileVersion after, VersionOfFile(file, path));
    if (after != version) return Unavailable("{}: it changed while it was read", path);
    reading_ = SnapshotSlot<kTable>::ReadingOf(std::move(reader).Finish());
    if (!reading_.status.ok())
      reading_.status =
          absl::DataLossError(fmt::format("{}: {}", path, MessageOf(reading_.status)));
    reading_.dated = version.modified;
    reading_.from_cache = true;
    version_ = version;
    return absl::OkStatus();
  }

  std::vector<std::string> paths_;
  GpuGres gpu_gres_;
  SourceCommand command_;
  std::optional<FileVersion> version_;
  Reading reading_;  // Of that version, good or not.
};

}  // namespace

SourceCommand CachedNodesOr(const std::string& folder, const GpuGres& gpu_gres,
                            SourceCommand command) {
  if (folder.empty()) return command;
  command.read = CacheFile<slurm::JsonNodesReader, &Snapshot::nodes>(
      {folder + "/sinfo-N.json", folder + "/sinfo.json"}, gpu_gres, command);
  return command;
}

SourceCommand CachedJobsOr(const std::string& folder, const GpuGres& gpu_gres,
                           SourceCommand command) {
  if (folder.empty()) return command;
  command.read = CacheFile<slurm::JsonJobsReader, &Snapshot::jobs>({folder + "/squeue.json"},
                                                                   gpu_gres, command);
  return command;
}

}  // namespace slurmlens::collect
