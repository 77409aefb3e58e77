#include "net/host_names.h"

#include <netdb.h>
#include <unistd.h>

#include <thread>

#include <climits>

#include "base/shared_value.h"
#include "base/text.h"

namespace slurmlens::net {
namespace {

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

}  // namespace slurmlens::net
