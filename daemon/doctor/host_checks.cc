// This machine: the account, addresses and files.

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "doctor/checks.h"
#include "doctor/socket_owner.h"
#include "net/listener.h"
#include "options/secrets.h"

namespace slurmlens::doctor {
namespace {

constexpr const char* kServiceAccount = "slurmlens";
constexpr std::string_view kRuntimeFolder = "/run/slurmlens";
constexpr auto kExpiryNotice = std::chrono::days(14);

// Binding would leave a lock file that the daemon's own account might not be able to open.
absl::Status CheckSocketPath(const std::filesystem::path& path) {
  const std::filesystem::path folder = path.has_parent_path() ? path.parent_path() : ".";
  if (access(folder.c_str(), W_OK | X_OK) != 0) return SystemError(folder.native());
  struct stat file {};
  if (lstat(path.c_str(), &file) == 0 && !S_ISSOCK(file.st_mode))
    return Unavailable("it exists and is not a socket");
  return absl::OkStatus();
}

bool ReportOwner(std::string_view key, const std::string& address, const SocketOwner& owner) {
  const std::string who = fmt::format(
      "{}of {}",
      owner.pid ? fmt::format("{}, process {} ", owner.program, *owner.pid) : "a process ",
      DescribeAccount(owner.uid));
  if (owner.program != "slurmlensd") {
    ReportFailure(key, fmt::format("{} is in use by {}", address, who),
                  fmt::format("Stop that, or give {} another address.", key));
    return false;
  }
  if (owner.is_guess) {
    ReportUnknown(
        key,
        fmt::format("{} is in use, perhaps by the running {}; only that account and root can tell",
                    address, who));
  } else if (owner.uid == geteuid()) {
    ReportGood(key, fmt::format("{} is served by the running {}", address, who));
  } else {
    ReportWarning(
        key, fmt::format("{} is served by the running {}", address, who),
        fmt::format(
            "Nothing, unless you mean to start a second daemon: then give {} another address.",
            key));
  }
  return true;
}

// Whether the daemon could not listen on both.
bool Collide(const net::Address& one, const net::Address& other) {
  if (one.is_unix() || other.is_unix()) return one.ToString() == other.ToString();
  return one.port() != 0 && one.port() == other.port() &&
         (one.ToString() == other.ToString() || IsAnyHost(one) || IsAnyHost(other));
}

bool CheckAddress(std::string_view key, const net::Address& address) {
  const std::string text = address.ToString();
  absl::Status status;
  if (address.is_unix()) {
    if (const auto owner = FindOwner(address)) return ReportOwner(key, text, *owner);
    const std::filesystem::path path = address.path();
    status = Annotate("cannot listen on " + text, CheckSocketPath(path));
    if (absl::IsNotFound(status) && path.parent_path() == kRuntimeFolder) {
      ReportWarning(key,
                    fmt::format("{} needs {}, which exists only while the service runs", text,
                                kRuntimeFolder),
                    "systemctl start slurmlensd");
      return true;
    }
  } else {
    status = net::Listener::Open(address).status();
    const bool is_in_use = MessageOf(status).ends_with(std::generic_category().message(EADDRINUSE));
    if (const auto owner = is_in_use ? FindOwner(address) : std::nullopt)
      return ReportOwner(key, text, *owner);
  }
  status.ok() ? ReportGood(key, text + " is free")
              : ReportFailure(key, MessageOf(status), fmt::format("Give {} another address.", key));
  return status.ok();
}

}  // namespace

std::string DescribeAccount(uint32_t uid) {
  passwd entry{};
  passwd* found = nullptr;
  std::string buffer(16 << 10, '\0');
  getpwuid_r(uid, &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? fmt::format("{} (uid {})", found->pw_name, uid)
                          : fmt::format("{0} (uid {0}, which has no name)", uid);
}

void CheckAccount() {
  const std::string tested = "tested as " + DescribeAccount(geteuid());
  const absl::StatusOr<uint32_t> service = UidOf(kServiceAccount);
  if (!service.ok() || *service == geteuid()) return ReportGood("account", tested);
  ReportWarning(
      "account", fmt::format("{}, but the service runs as {}", tested, kServiceAccount),
      fmt::format("To test the service: sudo -u {} slurmlensd --doctor", kServiceAccount));
}

bool CheckAddresses(const Options& options) {
  std::vector<net::Address> earlier;
  bool can_listen = true;
  for (const auto& [key, addresses] :
       {std::pair{"http", &options.http}, {"grpc", &options.grpc}, {"metrics", &options.metrics}}) {
    for (const net::Address& address : *addresses) {
      const bool is_repeated = std::ranges::any_of(earlier, std::bind_front(Collide, address));
      if (is_repeated)
        ReportFailure(key,
                      address.ToString() + " is in use by an earlier address of this configuration",
                      fmt::format("Give {} another address.", key));
      can_listen &= !is_repeated && CheckAddress(key, address);
      earlier.push_back(address);
    }
  }
  return can_listen;
}

void CheckCertificates(const Options& options) {
  if (!options.serving.tls) return ReportGood("certificates", "TLS is off");
  const WallTime now = std::chrono::system_clock::now();
  for (const net::TlsSettings::Validity& one : options.serving.tls->validities()) {
    const std::string name =
        fmt::format("{} in {}", one.subject,
                    one.is_authority ? options.tls.client_ca : options.tls.certificate);
    const std::string until = FormatUnixTime(one.until);
    constexpr std::string_view kCure = "Replace the file, and reload the daemon.";
    if (ToUnixTime(now) > one.until) {
      ReportFailure("certificates", fmt::format("{} expired at {}", name, until), kCure);
    } else if (ToUnixTime(now) < one.from) {
      ReportFailure("certificates",
                    fmt::format("{} is not valid before {}", name, FormatUnixTime(one.from)),
                    "Check this host's clock.");
    } else if (ToUnixTime(now + kExpiryNotice) > one.until) {
      ReportWarning("certificates", fmt::format("{} expires at {}", name, until), kCure);
    } else {
      ReportGood("certificates", fmt::format("{} is valid until {}", name, until));
    }
  }
}

void CheckCacheFolder(const Options& options) {
  const std::string& folder = options.sources.write_cache;
  if (folder.empty()) return;
  if (access(folder.c_str(), W_OK | X_OK) == 0)
    return ReportGood("cache", folder + " can be written; the doctor writes nothing");
  ReportFailure("cache", MessageOf(SystemError(folder)), "Let the daemon's account write there.");
}

}  // namespace slurmlens::doctor
