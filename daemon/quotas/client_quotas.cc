#include "quotas/client_quotas.h"

#include "base/units.h"

namespace slurmlens::serve {
namespace {

// The kernel's buffers take such a reply, and the limit on calls bounds the rest.
constexpr size_t kSmallReplyBytes = 4 << 10;

struct QuotaRow {
  std::string_view what;
  Quota::Limits limits;
  bool is_bytes = false;
};

// By ClientQuotas::Kind.
constexpr QuotaRow kQuotaRows[] = {
    {"too many calls are open", {5120, 32768}},
    {"too many waits, watches and other calls are waiting", {4096, 24576}},
    {"too much memory is kept for waiting calls", {32 * kMiB, 128 * kMiB}, true},
    {"too many replies are waiting to be read", {24 * kMiB, 192 * kMiB}, true},
    {"too many replies are cached", {8 * kMiB, 48 * kMiB}, true}};

}  // namespace

Quota::Verdict ClientQuotas::VerdictOn(Kind kind, uint64_t client) const {
  const auto row = static_cast<size_t>(kind);
  return quotas_[row].Check(client, kQuotaRows[row].limits);
}

absl::Status ClientQuotas::Check(Kind kind, uint64_t client) const {
  const Quota::Verdict verdict = VerdictOn(kind, client);
  if (verdict == Quota::Verdict::kEnough) return absl::OkStatus();
  const QuotaRow& row = kQuotaRows[static_cast<size_t>(kind)];
  const bool is_own = verdict == Quota::Verdict::kClientIsFull;
  const size_t limit = is_own ? row.limits.per_client : row.limits.total;
  return absl::ResourceExhaustedError(fmt::format(
      "{}: the limit for {} is {}; try again", row.what, is_own ? "one client" : "all clients",
      row.is_bytes ? fmt::format("{} MiB", limit / kMiB) : std::to_string(limit)));
}

BodyPtr ClientQuotas::CountUnread(uint64_t client, BodyPtr body) {
  Quota::Permit permit = Take(Kind::kUnreadBytes, client, body->size());
  const auto counted = std::make_shared<const Counted>(Counted{std::move(body), std::move(permit)});
  return {counted, counted->body.get()};
}

absl::StatusOr<BodyPtr> ClientQuotas::AdmitReply(uint64_t client, BodyPtr body,
                                                 bool may_overshoot) {
  if (body->size() <= kSmallReplyBytes) return body;
  const MutexLock lock(mutex_);
  if (admitted_.size() >= sweep_at_) {
    std::erase_if(admitted_, [](const auto& entry) { return entry.second.expired(); });
    sweep_at_ = 2 * admitted_.size() + 64;
  }
  std::weak_ptr<const Body>& known = admitted_[{client, body.get()}];
  if (BodyPtr counted = known.lock()) return counted;
  if (!may_overshoot || !IsFull(Kind::kUnreadBytes, client))
    RETURN_IF_ERROR(Check(Kind::kUnreadBytes, client));
  BodyPtr counted = CountUnread(client, std::move(body));
  known = counted;
  return counted;
}

}  // namespace slurmlens::serve
