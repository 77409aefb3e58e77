#pragma once

// A refresh between pages neither repeats nor skips an item that was there throughout. Where items
// keep their order, a page token holds the place of the last one sent. Where they are ranked by
// figures that change, it names the first page's order and a position in that.

#include <algorithm>
#include <functional>
#include <optional>
#include <string>

#include <absl/hash/hash.h>
#include <google/protobuf/message.h>

#include "call/context.h"

namespace slurmlens::api {

// Leaves room for the rest of a reply within a default gRPC client's 4 MiB.
inline constexpr size_t kMaxPageBytes = 3 * kMiB;
// JSON repeats each field's name.
inline constexpr size_t kMaxJsonPageBytes = 5 * kMiB;

// What an item adds to a reply over gRPC.
inline size_t SentBytes(const google::protobuf::Message& item) { return 8 + item.ByteSizeLong(); }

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
  void Count(const google::protobuf::Message& item);
  size_t bytes() const { return bytes_; }

 private:
  size_t size_;
  std::optional<Transport> transport_;
  size_t items_ = 0;
  size_t bytes_ = 0;
  size_t added_by_json_ = 0;  // To the item that was last measured.
};

absl::Status BadPageToken();

// Where the page that a request asks for begins.
struct PageStart {
  // `kind` ties a token to one kind of list. Fails with INVALID_ARGUMENT for that of another.
  static absl::StatusOr<PageStart> Of(char kind, const std::string& token,
                                      std::optional<uint32_t> skip);
  template <typename Request>
  static absl::StatusOr<PageStart> Of(char kind, const Request& request) {
    std::optional<uint32_t> skip;
    if constexpr (requires { request.skip(); }) {
      if (request.has_skip()) skip = request.skip();
    }
    return Of(kind, request.page_token(), skip);
  }

  // The token of the page whose `after` is `place`.
  std::string TokenFor(std::string_view place) const;

  char kind;
  std::optional<std::string> after;  // What the token holds.
  std::optional<uint32_t> skip;
};

// A list whose items are known by their positions.
struct PagedList {
  size_t size = 0;
  // Appends an item's message to the reply, and returns it.
  std::function<const google::protobuf::Message&(size_t)> add;
  // Only of a ranking: what tells an item from the others, whatever its figures.
  std::function<uint64_t(size_t)> key_of;
  // Only of any other list. The second gives nothing for a text that is no place.
  std::function<std::string(size_t)> place_of;
  std::function<std::optional<size_t>(std::string_view place)> first_after;
};

// Adds one page's items, and returns the next page's token. Fails with ABORTED if a ranking's order
// has been forgotten. Only for its first page need a ranking be in order.
absl::StatusOr<std::string> FillPage(const Context& context, const PageStart& start, Page page,
                                     const PagedList& list);

enum class ListOrder : uint8_t { kByName, kRanked };

// FillPage for `items` that each have a `name(item)`. `add(item)` appends the item's message to
// `response` and returns it.
template <typename Request, typename Response, typename Items, typename Name, typename Add>
absl::Status FillNamedPage(const Context& context, char kind, ListOrder order,
                           const Request& request, const Items& items, Name name, Add add,
                           Response& response) {
  ASSIGN_OR_RETURN(const PageStart start, PageStart::Of(kind, request));
  PagedList list{items.size()};
  list.add = [&](size_t i) -> const google::protobuf::Message& { return add(items[i]); };
  if (order == ListOrder::kRanked) {
    list.key_of = [&](size_t i) { return absl::HashOf(name(items[i])); };
  } else {
    list.place_of = [&](size_t i) { return std::string(name(items[i])); };
    list.first_after = [&](std::string_view place) {
      return std::ranges::upper_bound(items, place, NaturalLess, name) - items.begin();
    };
  }
  response.set_total_size(items.size());
  ASSIGN_OR_RETURN(
      *response.mutable_next_page_token(),
      FillPage(context, start, Page::OfList(request.page_size(), context.transport), list));
  return absl::OkStatus();
}

}  // namespace slurmlens::api
