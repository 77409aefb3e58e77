#include "collect/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>

#include "base/utf8.h"

namespace slurmlens {

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

absl::Status SystemError(std::string_view what, int error) {
  return {error == ENOENT ? absl::StatusCode::kNotFound : absl::StatusCode::kUnavailable,
          fmt::format("{}: {}", what, std::generic_category().message(error))};
}

absl::StatusOr<Descriptor> OpenFile(const std::string& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) return SystemError(path);
  if (!S_ISREG(status.st_mode)) return Unavailable("{}: not a regular file", path);
  return file;
}

absl::Status StreamFile(const std::string& path, const collect::OutputSink& sink) {
  ASSIGN_OR_RETURN(const Descriptor file, OpenFile(path));
  std::string buffer(64 << 10, '\0');
  while (const ssize_t size = read(file.get(), buffer.data(), buffer.size())) {
    if (size < 0) return SystemError(path);
    sink({buffer.data(), static_cast<size_t>(size)});
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadTextFile(const std::string& path) {
  std::string content;
  RETURN_IF_ERROR(StreamFile(path, [&](std::string_view bytes) { content += bytes; }));
  return ToText(content);
}

bool WriteWhole(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t size = write(fd, bytes.data(), bytes.size());
    if (size <= 0) return false;
    bytes.remove_prefix(static_cast<size_t>(size));
  }
  return true;
}

}  // namespace slurmlens
