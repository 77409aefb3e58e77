#include <sys/statvfs.h>
#include <unistd.h>

#include <filesystem>

#include "base/utf8.h"
#include "doctor/checks.h"
#include "doctor/socket_owner.h"
#include "store/database.h"
#include "store/folder.h"

namespace slurmlens::doctor {
namespace {

constexpr std::string_view kSubject = "state";
constexpr std::string_view kInMemory = "so the history would be kept in memory";
// The log of the database alone can take this much.
constexpr uint64_t kLittleRoom = 64 * kMiB;

bool ServesConfiguration(int pid, const Options& options) {
  return std::ranges::any_of(options.http, [&](const net::Address& address) {
    const std::optional<SocketOwner> owner = FindOwner(address);
    return owner && owner->pid == pid;
  });
}

// Each returns false after a warning.
bool CheckLock(const Options& options, const std::string& folder) {
  const std::optional<int> holder = store::FindLockHolder(folder);
  if (!holder || ServesConfiguration(*holder, options)) return true;
  ReportWarning(kSubject,
                fmt::format("another daemon (process {}) uses {}, {}", *holder, folder, kInMemory),
                "Give each daemon a state-dir of its own.");
  return false;
}

bool CheckDatabase(const std::string& path, const std::string& cluster) {
  if (access(path.c_str(), F_OK) != 0) return true;
  const absl::StatusOr<std::string> owner = store::Database::Inspect(path);
  if (absl::IsDataLoss(owner.status())) {
    ReportWarning(kSubject, fmt::format("{} is damaged ({})", path, MessageOf(owner.status())),
                  "Restore a backup, or the daemon will set it aside and begin anew.");
  } else if (!owner.ok()) {
    ReportWarning(kSubject, fmt::format("{}: {}, {}", path, MessageOf(owner.status()), kInMemory),
                  "Run the release that wrote it, or move it away.");
  } else if (!owner->empty() && !cluster.empty() && *owner != cluster) {
    ReportWarning(kSubject,
                  fmt::format("{} is of another cluster, {}, {}", path, Quoted(*owner), kInMemory),
                  "Give this daemon a state-dir of its own, or move the file away.");
  } else {
    return true;
  }
  return false;
}

bool CheckRoom(const std::string& folder) {
  struct statvfs disk {};
  if (statvfs(folder.c_str(), &disk) != 0 || disk.f_blocks == 0) return true;
  const uint64_t room = uint64_t{disk.f_bavail} * disk.f_frsize;
  if (room >= kLittleRoom) return true;
  ReportWarning(kSubject,
                fmt::format("the disk of {} is nearly full: {} is left", folder, FormatBytes(room)),
                "Make room. While it is full, the history stands still.");
  return false;
}

}  // namespace

void CheckStateFolder(const Options& options, const std::string& cluster) {
  const std::string& folder = options.sources.history.state_dir;
  if (folder.empty())
    return ReportGood(kSubject, "no state-dir: the history is in memory, and ends with the daemon");
  if (const absl::Status usable = store::CheckFolder(folder); !usable.ok()) {
    return ReportWarning(kSubject, fmt::format("{}, {}", MessageOf(usable), kInMemory),
                         "Give state-dir a local folder with room, which this account can write.");
  }
  const std::string path = store::DatabaseIn(folder);
  bool is_good = CheckLock(options, folder);
  is_good &= CheckDatabase(path, cluster);
  is_good &= CheckRoom(folder);
  if (const std::vector<std::string> aside = store::FilesSetAside(folder); !aside.empty()) {
    ReportWarning(kSubject, "a damaged database was set aside as " + Join(aside, ", "),
                  "Check the disk. Delete those files once nobody needs them.");
  }
  std::error_code error;
  const uint64_t bytes = std::filesystem::file_size(path, error);
  if (is_good)
    ReportGood(kSubject, error ? path + " will be made" : path + " has " + FormatBytes(bytes));
}

}  // namespace slurmlens::doctor
