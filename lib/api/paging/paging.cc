#include "api/paging/paging.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/escaping.h>

#include "wire/json.h"

namespace slurmlens::api {
namespace {

constexpr size_t kHasLeft = SIZE_MAX;

// The items from which a page is taken.
struct Rest {
  size_t ItemAt(size_t position) const { return order_id ? items[position] : position; }

  size_t next = 0;
  size_t end = 0;
  std::optional<uint64_t> order_id;
  std::vector<size_t> items;  // In that order: each one's position in the list, or kHasLeft.
};

absl::StatusOr<Rest> RestOfRanking(const Context& context, std::string_view after,
                                   const PagedList& list) {
  const auto id = ParseNumber<uint64_t>(Cut(after, '.').first);
  const auto next = ParseNumber<size_t>(Cut(after, '.').second);
  if (!id || !next) return BadPageToken();
  const auto order = context.services().orders.Recall(context.client(), *id);
  if (!order) return absl::AbortedError("page_token has expired; start again at the first page");
  absl::flat_hash_map<uint64_t, size_t> by_key(list.size);
  for (size_t i = 0; i < list.size; ++i) by_key.emplace(list.key_of(i), i);
  Rest rest{*next, order->size(), id};
  rest.items.reserve(order->size());
  for (const uint64_t key : *order) {
    const auto found = by_key.find(key);
    rest.items.push_back(found == by_key.end() ? kHasLeft : found->second);
  }
  return rest;
}

absl::StatusOr<Rest> RestOf(const Context& context, const PageStart& start, const PagedList& list) {
  if (!start.after) return Rest{start.skip.value_or(0), list.size};
  context.inputs().is_repeatable = false;  // A later page is read once, and would fill the cache.
  if (list.key_of) return RestOfRanking(context, *start.after, list);
  const std::optional<size_t> next = list.first_after(*start.after);
  if (!next) return BadPageToken();
  return Rest{*next, list.size};
}

uint64_t RememberOrder(const Context& context, const PagedList& list) {
  RememberedOrders::Order order(list.size);
  for (size_t i = 0; i < list.size; ++i) order[i] = list.key_of(i);
  return context.RememberOrder(std::move(order));
}

}  // namespace

// Measuring an item's JSON costs as much as sending it, so small items are taken to be alike.
void Page::Count(const google::protobuf::Message& item) {
  constexpr size_t kSmallItemBytes = 1024;
  constexpr size_t kItemsForEachMeasured = 16;
  const bool is_due = items_++ % kItemsForEachMeasured == 0;
  if (!transport_) return;
  const size_t bytes = SentBytes(item);
  if (transport_ == Transport::kHttp && (is_due || bytes > kSmallItemBytes)) {
    const size_t added = std::max(wire::ToJson(item).size() + 1, bytes) - bytes;
    bytes_ += bytes + added;
    if (bytes <= kSmallItemBytes) added_by_json_ = added;
  } else {
    bytes_ += bytes + added_by_json_;
  }
}

absl::Status BadPageToken() { return Invalid("page_token is not a next_page_token of this list"); }

std::string PageStart::TokenFor(std::string_view place) const {
  return absl::WebSafeBase64Escape(fmt::format("{}:{}:", kind, place));
}

absl::StatusOr<PageStart> PageStart::Of(char kind, const std::string& token,
                                        std::optional<uint32_t> skip) {
  if (token.empty()) return PageStart{kind, std::nullopt, skip};
  if (skip) return Invalid("give skip or page_token, not both");
  std::string text;
  if (!absl::WebSafeBase64Unescape(token, &text) || text.size() < 3 || text[0] != kind ||
      text[1] != ':' || text.back() != ':') {
    return BadPageToken();
  }
  return PageStart{kind, text.substr(2, text.size() - 3)};
}

absl::StatusOr<std::string> FillPage(const Context& context, const PageStart& start, Page page,
                                     const PagedList& list) {
  ASSIGN_OR_RETURN(Rest rest, RestOf(context, start, list));
  for (; rest.next < rest.end; ++rest.next) {
    if (rest.ItemAt(rest.next) == kHasLeft) continue;
    if (page.full()) break;
    page.Count(list.add(rest.ItemAt(rest.next)));
  }
  if (rest.next >= rest.end || start.skip) return "";
  const std::string after =
      list.key_of
          ? fmt::format("{}.{}", rest.order_id ? *rest.order_id : RememberOrder(context, list),
                        rest.next)
          : list.place_of(rest.next - 1);
  return start.TokenFor(after);
}

}  // namespace slurmlens::api
