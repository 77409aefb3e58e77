#include "collect/cache_writer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "base/utf8.h"
#include "collect/files.h"
#include "slurm/json_nodes.h"

namespace slurmlens::collect {
namespace {

absl::Status WriteWhole(const Descriptor& file, std::string_view bytes, const std::string& path) {
  while (!bytes.empty()) {
    const ssize_t size = write(file.get(), bytes.data(), bytes.size());
    if (size < 0) return SystemError("cannot write " + path);
    bytes.remove_prefix(static_cast<size_t>(size));
  }
  return absl::OkStatus();
}

absl::Status FillDraft(const Descriptor& draft, CommandRunner& runner, const Command& command,
                       const std::string& path) {
  // Readers take the file's time for the data's, which is the start of the command.
  timespec times[2] = {{0, UTIME_OMIT}, {}};
  clock_gettime(CLOCK_REALTIME, &times[1]);
  slurm::JsonNodesReader reader;
  TextDecoder decoder([&](std::string_view text) { reader.Feed(text); });
  absl::Status written;
  RETURN_IF_ERROR(runner.Run(command, [&](std::string_view bytes) {
    decoder.Feed(bytes);
    if (written.ok()) written = WriteWhole(draft, bytes, path);
  }));
  RETURN_IF_ERROR(written);
  decoder.Finish();
  RETURN_IF_ERROR(Annotate("sinfo's output for " + path, std::move(reader).Finish().status()));
  if (fchmod(draft.get(), 0644) != 0 || futimens(draft.get(), times) != 0 ||
      fsync(draft.get()) != 0) {
    return SystemError("cannot write " + path);
  }
  return absl::OkStatus();
}

absl::Status SaveCacheFile(const std::string& folder, const std::string& name,
                           std::vector<std::string> arguments, CommandRunner& runner) {
  const std::string path = folder + "/" + name;
  std::string draft_path = fmt::format("{}/.{}.XXXXXX", folder, name);
  const Descriptor draft(mkostemp(draft_path.data(), O_CLOEXEC));
  if (!draft) return SystemError("cannot write " + path);
  absl::Status status = FillDraft(draft, runner,
                                  {.program = "sinfo",
                                   .arguments = std::move(arguments),
                                   .recording = name,
                                   .site_format = true},
                                  path);
  if (status.ok() && std::rename(draft_path.c_str(), path.c_str()) != 0) {
    status = SystemError("cannot replace " + path);
  }
  if (!status.ok()) unlink(draft_path.c_str());
  return status;
}

}  // namespace

Source CacheWriterSource(std::string folder, CommandRunner& runner) {
  return [folder = std::move(folder), &runner](const Snapshot&) -> Reading {
    absl::Status status = SaveCacheFile(folder, "sinfo-N.json", {"--all", "-N", "--json"}, runner);
    if (absl::IsDeadlineExceeded(status) || absl::IsCancelled(status)) return {.status = status};
    status.Update(SaveCacheFile(folder, "sinfo.json", {"--all", "--json"}, runner));
    return {.status = status};
  };
}

}  // namespace slurmlens::collect
