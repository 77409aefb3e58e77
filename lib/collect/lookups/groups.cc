#include "collect/lookups/groups.h"

#include "base/text.h"
#include "base/utf8.h"
#include "collect/lookups/identity_commands.h"
#include "system/exceptions.h"

namespace slurmlens::collect {
namespace {

constexpr size_t kGroupThreads = 3;
constexpr Duration kGroupsFreshFor = std::chrono::minutes(5);
constexpr Duration kGroupsRetryAfter = std::chrono::seconds(30);
// How long a good answer outlasts failures to renew it.
constexpr Duration kGroupsKeptFor = std::chrono::hours(1);

// No user's name starts with any of these.
constexpr std::string_view kUidPrefix = "+";
constexpr std::string_view kNamePrefix = "=";
constexpr std::string_view kGroupsPrefix = ",";

absl::StatusOr<std::vector<std::string>> Ask(CommandRunner& runner, const std::string& key) {
  if (key.starts_with(kUidPrefix)) return AskNameOfUid(runner, key.substr(1));
  if (key.starts_with(kNamePrefix)) return AskUidOfName(runner, key.substr(1));
  if (key.starts_with(kGroupsPrefix)) return AskGids(runner, SplitCopy(key, ","));
  return AskGroupsOfUser(runner, key);
}

}  // namespace

bool IsUserName(std::string_view name) {
  const auto allowed = [](char c) {
    return IsDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
           Contains(std::string_view("._-@$\\"), c);
  };
  return !name.empty() && name.size() <= 256 && name[0] != '-' &&
         std::ranges::all_of(name, allowed);
}

Groups::Groups(const Clock& clock, CommandRunner& runner, std::function<void()> on_found)
    : clock_(clock), runner_(runner), on_found_(std::move(on_found)) {
  while (threads_.size() < kGroupThreads) threads_.emplace_back([this] { Work(); });
}

Groups::~Groups() {
  {
    const MutexLock lock(mutex_);
    stopping_ = true;
  }
  wake_.NotifyAll();
  for (std::thread& thread : threads_) thread.join();
}

Outcome<std::vector<std::string>> Groups::Find(const std::string& user) {
  if (!IsUserName(user)) return Invalid("{} is not a user's name", Quoted(user));
  return FindKey(user);
}

Outcome<std::vector<std::string>> Groups::FindGids(const std::vector<std::string>& groups) {
  return FindKey(fmt::format("{}{}", kGroupsPrefix, Join(groups, ",")));
}

Outcome<std::vector<std::string>> Groups::FindName(uint32_t uid) {
  return FindKey(fmt::format("{}{}", kUidPrefix, uid));
}

Outcome<uint32_t> Groups::FindUid(const std::string& user) {
  if (!IsUserName(user)) return Invalid("{} is not a user's name", Quoted(user));
  ASSIGN_OR_RETURN(const std::vector<std::string> words,
                   FindKey(fmt::format("{}{}", kNamePrefix, user)));
  if (const auto uid = ParseNumber<uint32_t>(Join(words, " "))) return *uid;
  return Unavailable("the output of id is no uid");
}

Outcome<std::vector<std::string>> Groups::FindKey(const std::string& user) {
  const MutexLock lock(mutex_);
  const bool full = waiting_.size() >= kMaxWaiting;
  if (const auto known = by_user_.find(user); known != by_user_.end()) {
    entries_.splice(entries_.begin(), entries_, known->second);
  } else {
    if (full) return absl::ResourceExhaustedError("too many lookups of groups are waiting");
    if (entries_.size() >= kMaxUsers) {
      by_user_.erase(entries_.back().user);
      entries_.pop_back();
    }
    by_user_[user] = entries_.insert(entries_.begin(), Entry{.user = user});
  }
  Entry& entry = entries_.front();
  if (!full && entry.renew_at <= clock_.Now().tick) {
    entry.renew_at = Tick::max();
    waiting_.push_back(user);
    wake_.NotifyOne();
  }
  return entry.groups;
}

void Groups::Work() {
  while (true) {
    MutexLock lock(mutex_);
    while (!stopping_ && waiting_.empty()) wake_.Wait(mutex_);
    if (stopping_) return;
    const std::string user = std::move(waiting_.front());
    waiting_.pop_front();
    lock.Unlock();
    Store(user, CatchExceptions("a lookup of groups", [&] { return Ask(runner_, user); }));
    on_found_();
  }
}

void Groups::Store(const std::string& user, absl::StatusOr<std::vector<std::string>> groups) {
  const Tick now = clock_.Now().tick;
  const MutexLock lock(mutex_);
  const auto known = by_user_.find(user);
  if (known == by_user_.end()) return;
  Entry& entry = *known->second;
  entry.renew_at = now + (groups.ok() ? kGroupsFreshFor : kGroupsRetryAfter);
  const bool has_good = entry.groups.ok() && now - entry.fetched_at < kGroupsKeptFor;
  if (has_good && absl::IsUnavailable(groups.status())) return;
  entry.groups = std::move(groups);
  entry.fetched_at = now;
}

}  // namespace slurmlens::collect
