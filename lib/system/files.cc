#include "system/files.h"

#include <endian.h>
#include <fcntl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <span>
#include <system_error>

#include "base/utf8.h"

namespace slurmlens {
namespace {

// `right` is S_IROTH or S_IXOTH. An entry for a group or a user can take away what others have.
bool GrantsToAll(const std::filesystem::path& path, mode_t right) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || (status.st_mode & status.st_mode >> 3 & right) == 0)
    return false;
  struct {
    posix_acl_xattr_header header;
    posix_acl_xattr_entry entries[256];
  } acl{};
  const ssize_t size = getxattr(path.c_str(), "system.posix_acl_access", &acl, sizeof(acl));
  if (size < 0) return errno == ENODATA || errno == ENOTSUP;
  const std::span entries(acl.entries, (size - sizeof(acl.header)) / sizeof(acl.entries[0]));
  return std::ranges::all_of(
      entries, [&](const auto& entry) { return (le16toh(entry.e_perm) & right) != 0; });
}

}  // namespace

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

bool IsReadableByAll(const std::string& path) {
  std::error_code error;
  std::filesystem::path place = std::filesystem::canonical(path, error);
  if (error || !GrantsToAll(place, S_IROTH)) return false;
  while (place.has_relative_path()) {
    place = place.parent_path();
    if (!GrantsToAll(place, S_IXOTH)) return false;
  }
  return true;
}

absl::Status StreamFile(const std::string& path,
                        const std::function<void(std::string_view)>& sink) {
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
