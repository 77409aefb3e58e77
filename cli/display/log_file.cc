#include "display/log_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/utf8.h"

namespace slurmlens::cli {
namespace {

constexpr size_t kPieceBytes = 64 << 10;

// Lines and tabs stay. A progress bar redraws itself after a carriage return, which becomes a line.
std::string SpellOut(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const size_t end = std::min(bytes.find_first_of("\n\t\r"), bytes.size());
    text += Printable(bytes.substr(0, end));
    if (end < bytes.size() && !bytes.substr(end).starts_with("\r\n"))
      text += bytes[end] == '\t' ? '\t' : '\n';
    bytes.remove_prefix(std::min(end + 1, bytes.size()));
  }
  return text;
}

// Without a last character, or carriage return, that the next bytes may belong to.
std::string_view WholePart(std::string_view bytes) {
  if (bytes.ends_with('\r')) return bytes.substr(0, bytes.size() - 1);
  for (size_t size = 1; size <= std::min<size_t>(bytes.size(), 3); ++size) {
    const std::string_view last = bytes.substr(bytes.size() - size);
    if (static_cast<unsigned char>(last[0]) >= 0xc0)
      return IsValidUtf8(last) ? bytes : bytes.substr(0, bytes.size() - size);
  }
  return bytes;
}

}  // namespace

absl::StatusOr<LogFile> LogFile::Open(const v1::Job& job, const std::string& path) {
  if (!job.has_uid() || job.uid() != getuid()) {
    return absl::PermissionDeniedError(
        fmt::format("job {} is {}'s, and only its owner is shown its log", job.id(), job.user()));
  }
  ASSIGN_OR_RETURN(Descriptor file, OpenFile(path));
  return LogFile(std::move(file), path);
}

void LogFile::SeekToLast(size_t lines) {
  const off_t size = lseek(file_.get(), 0, SEEK_END);
  offset_ = std::max<off_t>(size - off_t{kPieceBytes}, 0);
  std::string bytes(kPieceBytes, '\0');
  bytes.resize(std::max<ssize_t>(pread(file_.get(), bytes.data(), bytes.size(), offset_), 0));
  size_t end = bytes.find_last_not_of("\r\n");
  for (; lines > 0 && end != std::string::npos; --lines)
    end = end == 0 ? std::string::npos : bytes.find_last_of('\n', end - 1);
  if (end != std::string::npos) offset_ += static_cast<off_t>(end) + 1;
}

absl::StatusOr<std::string> LogFile::Read(bool is_complete) {
  if (struct stat file{}; fstat(file_.get(), &file) == 0 && file.st_size < offset_) offset_ = 0;
  std::string buffer(kPieceBytes, '\0');
  const ssize_t size = pread(file_.get(), buffer.data(), buffer.size(), offset_);
  if (size < 0) return SystemError(path_);
  std::string_view bytes(buffer.data(), size);
  if (!is_complete || bytes.size() == kPieceBytes) bytes = WholePart(bytes);
  offset_ += std::ssize(bytes);
  return SpellOut(bytes);
}

}  // namespace slurmlens::cli
