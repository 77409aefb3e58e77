#include "collect/sources/cache_writer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "base/utf8.h"
#include "slurm/json/nodes.h"
#include "system/exceptions.h"

namespace slurmlens::collect {
namespace {

// Sets `had_nodes` once the output has listed some.
absl::Status FillDraft(const Descriptor& draft, CommandRunner& runner, const Command& command,
                       const std::string& path, bool& had_nodes) {
  // Readers take the file's time for the data's, which is the start of the command.
  timespec times[2] = {{0, UTIME_OMIT}, {}};
  clock_gettime(CLOCK_REALTIME, &times[1]);
  slurm::JsonNodesReader reader;
  TextDecoder decoder([&](std::string_view text) { reader.Feed(text); });
  absl::Status written;
  bool past_document = false;
  RETURN_IF_ERROR(runner.Run(command, [&](std::string_view bytes) {
    // The file's other readers expect JSON alone, so a wrapper's lines are left out.
    std::string document;
    while (!bytes.empty()) {
      const std::string_view line =
          bytes.substr(0, std::min(bytes.find('\n'), bytes.size() - 1) + 1);
      bytes.remove_prefix(line.size());
      decoder.Feed(line);
      if (reader.stream().has_begun() && !past_document) document += line;
      past_document = past_document || (reader.stream().has_ended() && line.ends_with('\n'));
    }
    if (written.ok() && !WriteWhole(draft.get(), document))
      written = SystemError("cannot write " + path);
  }));
  RETURN_IF_ERROR(written);
  decoder.Finish();
  const absl::StatusOr<NodeTable> table = std::move(reader).Finish();
  RETURN_IF_ERROR(Annotate("sinfo's output for " + path, table.status()));
  // A cluster may have no nodes yet. To lose them all is likelier a fault, which the file's other
  // readers could not tell.
  if (had_nodes && table->nodes.empty())
    return Unavailable("sinfo lists no nodes any more, so {} is kept", path);
  had_nodes = !table->nodes.empty();
  if (fchmod(draft.get(), 0644) != 0 || futimens(draft.get(), times) != 0 ||
      fsync(draft.get()) != 0) {
    return SystemError("cannot write " + path);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CacheWriter::Save(Command command, CommandRunner& runner) {
  command.site_format = true;
  const std::string path = folder_ + "/" + command.recording;
  ASSIGN_OR_RETURN(const Descriptor draft, CreateDraft(command.recording));
  absl::Status status = CatchExceptions("the writing of " + path, [&] {
    return FillDraft(draft, runner, command, path, had_nodes_);
  });
  if (status.ok()) status = RenameDraft(path);
  const MutexLock lock(mutex_);
  RemoveDraft();
  return status;
}

void CacheWriter::Stop() {
  const MutexLock lock(mutex_);
  stopped_ = true;
  RemoveDraft();
}

absl::StatusOr<Descriptor> CacheWriter::CreateDraft(const std::string& name) {
  const MutexLock lock(mutex_);
  if (stopped_) return absl::CancelledError("the daemon is stopping");
  std::string path = fmt::format("{}/.{}.XXXXXX", folder_, name);
  Descriptor draft(mkostemp(path.data(), O_CLOEXEC));
  if (const int error = errno; !draft)
    return SystemError(fmt::format("cannot write {}/{}", folder_, name), error);
  draft_path_ = path;
  return draft;
}

absl::Status CacheWriter::RenameDraft(const std::string& path) {
  const MutexLock lock(mutex_);
  if (std::rename(draft_path_.c_str(), path.c_str()) != 0)
    return SystemError("cannot replace " + path);
  draft_path_.clear();
  return absl::OkStatus();
}

void CacheWriter::RemoveDraft() {
  if (!draft_path_.empty()) unlink(draft_path_.c_str());
  draft_path_.clear();
}

SourceCommand Saved(const std::shared_ptr<CacheWriter>& writer, std::string_view name,
                    const Command& command) {
  return {name, [writer, command](CommandRunner& runner, const Snapshot&) {
            return Reading{.status = writer->Save(command, runner)};
          }};
}

}  // namespace slurmlens::collect
