#include "model/site/counted_list.h"

#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"

namespace slurmlens {
namespace {

constexpr size_t kMaxCountedItems = 64;
constexpr uint64_t kMaxItemCount = uint64_t{1} << 56;

// "3090" and "1T" are counts, where "1g.10gb" and "2080ti" are types.
bool LooksLikeCount(std::string_view word) {
  const std::string_view unit =
      word.substr(std::min(word.find_first_not_of("0123456789"), word.size()));
  return unit.size() < word.size() &&
         (unit.empty() || (unit.size() <= 2 && ParseScaled("1" + std::string(unit)) &&
                           ToLower(unit).back() != 'i'));
}

}  // namespace

absl::StatusOr<std::vector<CountedItem>> ParseCountedList(std::string_view text) {
  std::vector<CountedItem> items;
  for (const std::string_view whole : Split(text, ",")) {
    std::string_view rest = Trim(whole);
    if (rest.empty()) continue;
    if (items.size() == kMaxCountedItems) return Invalid("it has over {} items", kMaxCountedItems);
    ConsumePrefix(rest, "gres/") || ConsumePrefix(rest, "gres:");
    std::vector<std::string_view> parts = Split(rest, ":=*");
    std::optional<uint64_t> count = 1;
    if (parts.size() > 1 && LooksLikeCount(parts.back())) {
      count = ParseScaled(parts.back());
      parts.pop_back();
    }
    if (!(count && *count <= kMaxItemCount) || parts.empty() || parts.size() > 2 ||
        rest.ends_with(':') || parts.back().starts_with('-'))
      return Invalid("{} is not like name:4 or name:type:4", Quoted(Trim(whole)));
    items.push_back({std::string(parts[0]), std::string(parts.size() > 1 ? parts[1] : ""), *count});
  }
  return items;
}

}  // namespace slurmlens
