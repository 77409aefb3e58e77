#include "store/folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

namespace slurmlens::store {
namespace {

constexpr std::string_view kAsideName = "slurmlens.db.damaged-";
// The log goes first: beside a new file, SQLite would delete it.
constexpr std::string_view kSuffixes[] = {"-wal", "-shm", ""};
// What a new database and its log need at the least.
constexpr uint64_t kLeastFreeBytes = 256 << 10;

// SQLite's log needs memory that all users of the file share, and locks that hold. By the numbers
// of statfs(2).
constexpr std::pair<uint32_t, std::string_view> kNetworkFileSystems[] = {
    {0x6969, "NFS"},
    {0x0bd00bd0, "Lustre"},
    {0x47504653, "GPFS"},
    {0x19830326, "BeeGFS"},
    {0x00c36400, "CephFS"},
    {0xff534d42, "CIFS"},
    {0xfe534d42, "SMB"},
    {0x5346414f, "AFS"},
    {0x6b414653, "AFS"},
    {0xaad7aaea, "PanFS"},
    {0x18031977, "WekaFS"},
    {0x01161970, "GFS2"},
    {0x7461636f, "OCFS2"},
    {0x20030528, "OrangeFS"},
    {0x65735546, "FUSE, as sshfs and GlusterFS are"}};

std::string LockIn(const std::string& folder) { return folder + "/slurmlens.lock"; }

absl::StatusOr<Descriptor> OpenPrivately(const std::string& path) {
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600));
  if (!file || fchmod(file.get(), 0600) != 0) return SystemError(path);
  return file;
}

}  // namespace

std::string DatabaseIn(const std::string& folder) { return folder + "/slurmlens.db"; }

absl::Status CheckFolder(const std::string& folder) {
  struct statfs system {};
  if (statfs((folder + "/.").c_str(), &system) != 0) return SystemError(folder);
  for (const auto& [type, name] : kNetworkFileSystems) {
    if (static_cast<uint32_t>(system.f_type) == type)
      return Unavailable("{} is on a network file system ({}), where SQLite is not safe", folder,
                         name);
  }
  for (const std::string& path : {folder, DatabaseIn(folder)}) {
    if (access(path.c_str(), R_OK | W_OK) != 0 && errno != ENOENT)
      return SystemError(path + " is read-only");
  }
  // Some file systems in memory have no size.
  if (system.f_blocks > 0 && system.f_bavail * system.f_bsize < kLeastFreeBytes)
    return Unavailable("the disk of {} is full", folder);
  return absl::OkStatus();
}

std::optional<int> FindLockHolder(const std::string& folder) {
  const absl::StatusOr<Descriptor> file = OpenFile(LockIn(folder));
  struct flock lock {
    .l_type = F_WRLCK
  };
  if (!file.ok() || fcntl(file->get(), F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK)
    return std::nullopt;
  return lock.l_pid;
}

absl::StatusOr<Descriptor> TakeFolder(const std::string& folder) {
  RETURN_IF_ERROR(CheckFolder(folder));
  ASSIGN_OR_RETURN(Descriptor file, OpenPrivately(LockIn(folder)));
  struct flock lock {
    .l_type = F_WRLCK
  };
  if (fcntl(file.get(), F_SETLK, &lock) != 0) {
    if (errno != EAGAIN && errno != EACCES) return SystemError(LockIn(folder));
    return Unavailable("another daemon (process {}) uses {}", FindLockHolder(folder).value_or(0),
                       folder);
  }
  // SQLite gives its other files the same mode.
  RETURN_IF_ERROR(OpenPrivately(DatabaseIn(folder)).status());
  return file;
}

absl::StatusOr<std::string> SetAside(const std::string& folder) {
  std::string aside;
  for (int number = 1; aside.empty() || access(aside.c_str(), F_OK) == 0; ++number)
    aside = fmt::format("{}/{}{}", folder, kAsideName, number);
  for (const std::string_view suffix : kSuffixes) {
    const std::string path = DatabaseIn(folder).append(suffix);
    if (rename(path.c_str(), (aside + std::string(suffix)).c_str()) != 0 && errno != ENOENT)
      return SystemError("cannot rename " + path);
  }
  RETURN_IF_ERROR(OpenPrivately(DatabaseIn(folder)).status());
  return aside;
}

std::vector<std::string> FilesSetAside(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (entry.path().filename().string().starts_with(kAsideName)) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace slurmlens::store
