#pragma once

// A page token holds the key of the last item sent, so a refresh between pages neither repeats
// nor skips an item that was there throughout.

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/context.h"
#include "base/mutex.h"

namespace slurmlens::api {

// Leaves room for the rest of a reply within a default gRPC client's 4 MiB.
inline constexpr size_t kMaxPageBytes = 3 * kMiB;
// JSON repeats each field's name.
inline constexpr size_t kMaxJsonPageBytes = 5 * kMiB;

// `list` ties a token to one kind of list.
std::string EncodeToken(char list, std::string_view key);
// Nothing for an empty token. Fails with INVALID_ARGUMENT for one that was not made for `list`.
absl::StatusOr<std::optional<std::string>> DecodeToken(char list, const std::string& token);
absl::Status BadToken();

// The `skip` of a request, which excludes a page token.
template <typename Request>
absl::StatusOr<std::optional<uint32_t>> SkipOf(const Request& request) {
  if (!request.has_skip()) return std::nullopt;
  if (!request.page_token().empty()) return Invalid("give skip or page_token, not both");
  return request.skip();
}

// What an item adds to a reply.
size_t SentBytes(const google::protobuf::Message& item, Transport transport);

// Decides where a page ends.
class Page {
 public:
  // A `size` of 0 is no limit on items.
  explicit Page(size_t size) : size_(size) {}
  // Also limits the bytes, as the transport sends them.
  Page(size_t size, Transport transport) : size_(size), transport_(transport) {}

  // For the lists that are whole over HTTP unless the caller asks for pages.
  static Page OfList(size_t size, Transport transport) {
    return transport == Transport::kGrpc ? Page(size, transport) : Page(size);
  }

  bool full() const {
    return (size_ != 0 && items_ >= size_) ||
           bytes_ >= (transport_ == Transport::kHttp ? kMaxJsonPageBytes : kMaxPageBytes);
  }

  void Count(const google::protobuf::Message& item) {
    ++items_;
    if (transport_) bytes_ += SentBytes(item, *transport_);
  }

 private:
  size_t size_;
  std::optional<Transport> transport_;
  size_t items_ = 0;
  size_t bytes_ = 0;
};

// Pages `items`, which are in natural order of `name(item)`. `add(item)` appends the item's
// message to `response` and returns it.
template <typename Request, typename Response, typename Items, typename Name, typename Add>
absl::Status PageByName(const Context& context, char list, const Request& request,
                        const Items& items, Name name, Add add, Response& response) {
  ASSIGN_OR_RETURN(const std::optional<std::string> after, DecodeToken(list, request.page_token()));
  response.set_total_size(static_cast<uint32_t>(items.size()));
  auto item = after ? std::ranges::upper_bound(items, *after, NaturalLess, name) : items.begin();
  Page page = Page::OfList(request.page_size(), context.transport);
  for (; item != items.end() && !page.full(); ++item) page.Count(add(*item));
  if (item != items.end()) response.set_next_page_token(EncodeToken(list, name(*std::prev(item))));
  return absl::OkStatus();
}

// Users, accounts and sorted nodes are ranked by figures that change, so no key holds their place.
// The order that a first page saw is remembered instead, for the latest kCapacity orders.
// Thread-safe.
class Rankings {
 public:
  static constexpr size_t kCapacity = 128;
  using Order = std::vector<std::string>;

  // Returns an id that cannot be guessed.
  uint64_t Remember(Order order);
  // Null if it has been forgotten.
  std::shared_ptr<const Order> Recall(uint64_t id) const;

  struct Place {
    uint64_t id = 0;
    size_t position = 0;
    std::shared_ptr<const Order> order;
  };
  // Reads a page token's key, "ID.POSITION". Fails with ABORTED if that order has been forgotten.
  absl::StatusOr<Place> PlaceOf(std::string_view key) const;

 private:
  mutable Mutex mutex_;
  std::deque<std::pair<uint64_t, std::shared_ptr<const Order>>> orders_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace slurmlens::api
