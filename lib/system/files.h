#pragma once

#include <functional>
#include <string>
#include <utility>

#include "base/status.h"

namespace slurmlens {

// Owns a file descriptor, or holds -1.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.Release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }
  int Release() { return std::exchange(fd_, -1); }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

// "`what`: " and the text of `error`. NOT_FOUND for ENOENT, else UNAVAILABLE.
absl::Status SystemError(std::string_view what, int error = errno);

// Opens a regular file. Anything else could block for ever.
absl::StatusOr<Descriptor> OpenFile(const std::string& path);

// Whether every account on this machine can read it, by its modes and POSIX ACLs and those of its
// folders.
bool IsReadableByAll(const std::string& path);
absl::Status StreamFile(const std::string& path, const std::function<void(std::string_view)>& sink);
absl::StatusOr<std::string> ReadTextFile(const std::string& path);

// False if a write fails, with the cause in errno.
bool WriteWhole(int fd, std::string_view bytes);

}  // namespace slurmlens
