#include "serve/reply_cache.h"

namespace slurmlens::serve {
namespace {

constexpr size_t kBytesOfEntry = 512;  // About, without its request, reply and uids.
constexpr size_t kLargeReplyBytes = kMiB;

}  // namespace

Mutex& ReplyCache::MakingOf(const Key& key) {
  const MutexLock lock(mutex_);
  return making_[key];
}

bool ReplyCache::IsFirstOf(const Key& key) {
  const MutexLock lock(mutex_);
  return made_large_.insert(absl::HashOf(key.method, key.transport, key.request)).second;
}

Outcome<BodyPtr> ReplyCache::FindOrMake(const Context& context, const Key& key,
                                        ClientQuotas& quotas,
                                        const std::function<Outcome<BodyPtr>()>& make) {
  if (BodyPtr body = Find(context, key)) return body;
  // Everyone asks for the unfiltered lists just after a refresh, so one worker makes each.
  Mutex unshared;
  const MutexLock making(key.request.empty() ? MakingOf(key) : unshared);
  if (BodyPtr body = Find(context, key)) return body;
  ASSIGN_OR_RETURN(BodyPtr body, make());
  // The pages of a long list are mostly read once.
  if (!key.request.empty() && body->size() >= kLargeReplyBytes && IsFirstOf(key)) return body;
  const CallerFacts& caller = context.inputs().caller;
  Reply reply{body};
  // No caller can make more of the others, so they count against nobody's share.
  if (!key.request.empty() || caller.uid) {
    if (!quotas.HasRoom(ClientQuotas::Kind::kCachedBytes, context.client())) return body;
    reply.permit = quotas.Take(ClientQuotas::Kind::kCachedBytes, context.client(),
                               kBytesOfEntry + body->size() + key.request.size() +
                                   caller.other_uids.capacity() * sizeof(uint32_t));
  }
  replies_.Keep(context, key, std::move(reply));
  return body;
}

}  // namespace slurmlens::serve
