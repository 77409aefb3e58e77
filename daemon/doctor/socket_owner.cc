#include "doctor/socket_owner.h"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "base/text.h"
#include "collect/files.h"

namespace slurmlens::doctor {
namespace {

// As many of a folder's entries as can be read.
std::vector<std::filesystem::path> EntriesOf(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end;
       entry.increment(error))
    entries.push_back(entry->path());
  return entries;
}

std::string ProgramOf(int pid) {
  return std::string(Trim(ReadTextFile(fmt::format("/proc/{}/comm", pid)).value_or("")));
}

std::optional<SocketOwner> FindUnixOwner(const net::Address& address) {
  const Descriptor probe(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  ucred peer{};
  socklen_t size = sizeof(peer);
  if (connect(probe.get(), address.get(), address.size) != 0 ||
      getsockopt(probe.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
    return std::nullopt;
  const std::string program = ProgramOf(peer.pid);
  return SocketOwner{peer.uid, program.empty() ? std::nullopt : std::optional(peer.pid), program};
}

SocketOwner OwnerOfInode(uint32_t uid, std::string_view inode) {
  const std::string link = fmt::format("socket:[{}]", inode);
  SocketOwner likely{uid};
  for (const std::filesystem::path& process : EntriesOf("/proc")) {
    const std::optional<int> pid = ParseNumber<int>(process.filename().native());
    struct stat status {};
    if (!pid || *pid == getpid() || stat(process.c_str(), &status) != 0) continue;
    const std::vector<std::filesystem::path> descriptors = EntriesOf(process / "fd");
    for (const std::filesystem::path& descriptor : descriptors) {
      std::error_code error;
      if (std::filesystem::read_symlink(descriptor, error) == link)
        return {uid, pid, ProgramOf(*pid)};
    }
    if (descriptors.empty() && status.st_uid == uid && ProgramOf(*pid) == "slurmlensd")
      likely = {uid, pid, "slurmlensd"};
  }
  return likely;
}

std::optional<SocketOwner> FindTcpOwner(uint16_t port) {
  constexpr std::string_view kListening = "0A";
  for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    const std::string text = ReadTextFile(table).value_or("");
    for (const std::string_view line : Split(text, "\n")) {
      // The columns are in proc(5).
      const std::vector<std::string_view> columns = Split(line, " ");
      if (columns.size() < 10 || !columns[1].ends_with(fmt::format(":{:04X}", port)) ||
          columns[3] != kListening)
        continue;
      if (const auto uid = ParseNumber<uint32_t>(columns[7])) return OwnerOfInode(*uid, columns[9]);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<SocketOwner> FindOwner(const net::Address& address) {
  return address.is_unix() ? FindUnixOwner(address) : FindTcpOwner(address.port());
}

}  // namespace slurmlens::doctor
