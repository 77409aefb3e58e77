#include "doctor/socket_owner.h"

#include <netinet/in.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "base/text.h"
#include "system/files.h"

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
      likely = {uid, pid, "slurmlensd", /*is_guess=*/true};
  }
  return likely;
}

// As /proc/net/tcp prints it: words of 32 bits, in hex.
std::string HostInHex(const net::Address& address) {
  std::vector<uint32_t> words = {
      reinterpret_cast<const sockaddr_in&>(address.storage).sin_addr.s_addr};
  if (address.storage.ss_family == AF_INET6) {
    const auto& ip = reinterpret_cast<const sockaddr_in6&>(address.storage).sin6_addr.s6_addr32;
    words.assign(std::begin(ip), std::end(ip));
  }
  std::string text;
  for (const uint32_t word : words) text += fmt::format("{:08X}", word);
  return text;
}

bool IsAllZeros(std::string_view hex) { return hex.find_first_not_of('0') == hex.npos; }

std::optional<SocketOwner> FindTcpOwner(const net::Address& address) {
  constexpr std::string_view kListening = "0A";
  for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    const std::string text = ReadTextFile(table).value_or("");
    for (const std::string_view line : Split(text, "\n")) {
      // The columns are in proc(5).
      const std::vector<std::string_view> columns = Split(line, " ");
      if (columns.size() < 10 || !columns[1].ends_with(fmt::format(":{:04X}", address.port())) ||
          columns[3] != kListening)
        continue;
      const std::string_view host = Cut(columns[1], ':').first;
      if (host != HostInHex(address) && !IsAllZeros(host) && !IsAnyHost(address)) continue;
      if (const auto uid = ParseNumber<uint32_t>(columns[7])) return OwnerOfInode(*uid, columns[9]);
    }
  }
  return std::nullopt;
}

}  // namespace

bool IsAnyHost(const net::Address& address) { return IsAllZeros(HostInHex(address)); }

std::optional<SocketOwner> FindOwner(const net::Address& address) {
  return address.is_unix() ? FindUnixOwner(address) : FindTcpOwner(address);
}

}  // namespace slurmlens::doctor
