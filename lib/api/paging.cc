#include "api/paging.h"

#include <absl/hash/hash.h>
#include <absl/strings/escaping.h>
#include <google/protobuf/message.h>

#include "wire/json.h"

namespace slurmlens::api {

std::string EncodeToken(char list, std::string_view key) {
  return absl::WebSafeBase64Escape(fmt::format("{}:{}:", list, key));
}

absl::StatusOr<std::optional<std::string>> DecodeToken(char list, const std::string& token) {
  if (token.empty()) return std::nullopt;
  std::string text;
  if (!absl::WebSafeBase64Unescape(token, &text) || text.size() < 3 || text[0] != list ||
      text[1] != ':' || text.back() != ':') {
    return BadToken();
  }
  return text.substr(2, text.size() - 3);
}

size_t SentBytes(const google::protobuf::Message& item, Transport transport) {
  return 8 + (transport == Transport::kGrpc ? item.ByteSizeLong() : wire::ToJson(item).size());
}

absl::Status BadToken() { return Invalid("page_token is not a next_page_token of this list"); }

uint64_t Rankings::Remember(Order order) {
  const uint64_t id = absl::Hash<Order>()(order);  // Seeded anew in each process.
  auto shared = std::make_shared<const Order>(std::move(order));
  const MutexLock lock(mutex_);
  std::erase_if(orders_, [id](const auto& entry) { return entry.first == id; });
  if (orders_.size() == kCapacity) orders_.pop_front();
  orders_.emplace_back(id, std::move(shared));
  return id;
}

std::shared_ptr<const Rankings::Order> Rankings::Recall(uint64_t id) const {
  const MutexLock lock(mutex_);
  for (const auto& [known, order] : orders_) {
    if (known == id) return order;
  }
  return nullptr;
}

absl::StatusOr<Rankings::Place> Rankings::PlaceOf(std::string_view key) const {
  const auto id = ParseNumber<uint64_t>(Cut(key, '.').first);
  const auto position = ParseNumber<size_t>(Cut(key, '.').second);
  if (!id || !position) return BadToken();
  Place place{*id, *position, Recall(*id)};
  if (!place.order)
    return absl::AbortedError("page_token has expired; start again at the first page");
  return place;
}

}  // namespace slurmlens::api
