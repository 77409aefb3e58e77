#include "events/cursor_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/text.h"
#include "base/utf8.h"

namespace slurmlens::cli {
namespace {

constexpr off_t kMaxBytes = 256;

}  // namespace

absl::StatusOr<CursorFile> CursorFile::Open(const std::string& path) {
  CursorFile opened(Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)), path);
  const int fd = opened.file_.get();
  if (fd < 0) return Invalid("--cursor-file: {}", MessageOf(SystemError(path)));
  // Some network file systems have no locks.
  if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return Invalid("--cursor-file: another `slurmlens events` is using {}", path);
  if (lseek(fd, 0, SEEK_END) > kMaxBytes) return Invalid("--cursor-file: {} holds no cursor", path);
  const absl::StatusOr<std::string> text = ReadTextFile(path);
  if (!text.ok()) return Invalid("--cursor-file: {}", MessageOf(text.status()));
  opened.cursor_ = Trim(*text);
  return opened;
}

// Cursors have one length, so one write replaces the last, whenever this program is killed.
absl::Status CursorFile::Save(const std::string& cursor) {
  if (cursor == cursor_) return absl::OkStatus();
  const std::string line = cursor + "\n";
  if (pwrite(file_.get(), line.data(), line.size(), 0) != std::ssize(line) ||
      ftruncate(file_.get(), std::ssize(line)) != 0)
    return absl::FailedPreconditionError(MessageOf(SystemError("cannot write " + path_)));
  cursor_ = cursor;
  return absl::OkStatus();
}

}  // namespace slurmlens::cli
