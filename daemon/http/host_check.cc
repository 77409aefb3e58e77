#include "http/host_check.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <unistd.h>

#include <thread>

#include <climits>

#include "base/shared_value.h"
#include "base/text.h"
#include "base/utf8.h"

namespace slurmlens::http {
namespace {

bool IsIpAddress(std::string_view name) {
  const bool bracketed = name.starts_with('[') && name.ends_with(']');
  const std::string address(bracketed ? Cut(name.substr(1, name.size() - 2), '%').first : name);
  in6_addr bytes{};
  return inet_pton(bracketed ? AF_INET6 : AF_INET, address.c_str(), &bytes) == 1;
}

std::string_view WithoutFinalDot(std::string_view name) {
  return name.substr(0, name.size() - (name.ends_with('.') ? 1 : 0));
}

using HostNames = SharedValue<std::vector<std::string>>;

void AddFullName(HostNames& known) {
  std::vector<std::string> names = *known.Get();
  const addrinfo hints{.ai_flags = AI_CANONNAME, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(names[0].c_str(), nullptr, &hints, &found) != 0) return;
  if (found->ai_canonname != nullptr) names.emplace_back(found->ai_canonname);
  freeaddrinfo(found);
  known.Set(std::move(names));
}

}  // namespace

absl::Status CheckHost(std::string_view host, uint16_t port, std::span<const std::string> names) {
  const size_t colon = host.rfind(':');
  const bool has_port = colon != host.npos && !host.ends_with(']');
  // A page reaches the daemon only by its port. Host has none, 80 or 443 behind a proxy.
  if (!has_port) return absl::OkStatus();
  const uint16_t named = ParseNumber<uint16_t>(host.substr(colon + 1)).value_or(0);
  if (named != port && (named == 80 || named == 443)) return absl::OkStatus();
  const std::string_view name = host.substr(0, colon);
  const auto matches = [&](std::string_view known) {
    return EqualsIgnoringCase(WithoutFinalDot(name), WithoutFinalDot(known));
  };
  if (IsIpAddress(name) || matches("localhost") || std::ranges::any_of(names, matches) ||
      std::ranges::any_of(*OwnHostNames(), matches)) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError(
      fmt::format("the Host header names {}, which is not this machine; if that name is yours, add "
                  "it to the daemon's --allowed-hosts",
                  Quoted(name)));
}

std::shared_ptr<const std::vector<std::string>> OwnHostNames() {
  // Never destroyed: a resolver that hangs may outlast main.
  static HostNames* const known = [] {
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, HOST_NAME_MAX);
    auto* names = new HostNames({name, std::string(Cut(name, '.').first)});
    std::thread(AddFullName, std::ref(*names)).detach();
    return names;
  }();
  return known->Get();
}

}  // namespace slurmlens::http
