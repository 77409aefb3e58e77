#pragma once

// Whose access to partitions, limits and reservations a request is about.

#include <pwd.h>
#include <unistd.h>

#include "flags/flags.h"
#include "rpc/client.h"

namespace slurmlens::cli {

// The name of the account that runs this program. Empty if the system has none for it.
inline std::string OwnName() {
  const passwd* entry = getpwuid(getuid());
  return entry == nullptr ? "" : entry->pw_name;
}

inline Flag UserFlag(std::string& user) {
  return {"-u,--user", "NAME", "Take this user's access, not yours", &user};
}

// Asks for `user`, or for the caller if that is empty. Where the daemon cannot tell what the caller
// may use, it asks for anyone and notes the `consequence`.
template <typename Response, typename Request>
absl::StatusOr<Response> AsUser(Client& client, const std::string& user, Request request,
                                const std::string& consequence) {
  request.set_user(user.empty() ? OwnName() : user);
  auto reply = client.Call<Response>(request);
  if (reply.ok() || !user.empty() || absl::IsUnavailable(reply.status())) return reply;
  request.clear_user();
  auto anyones = client.Call<Response>(request);
  if (anyones.ok()) client.Note(consequence + ": " + MessageOf(reply.status()));
  return anyones;
}

}  // namespace slurmlens::cli
