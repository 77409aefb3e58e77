#include "base/hostlist.h"

#include "base/text.h"
#include "base/utf8.h"

namespace slurmlens {
namespace {

// Calls visit(number, width) for each number of "08-10,12".
template <typename Visit>
absl::Status ForEachNumber(std::string_view list, size_t limit, Visit visit) {
  const std::vector<std::string_view> ranges = Split(list, ",");
  if (ranges.empty()) return Invalid("an empty range");
  for (const std::string_view range : ranges) {
    const auto [low_text, high_text] = Cut(range, '-');
    const auto low = ParseNumber<uint64_t>(low_text);
    const auto high = low_text.size() == range.size() ? low : ParseNumber<uint64_t>(high_text);
    if (!low || !high || *high < *low || low_text.size() > 20)
      return Invalid("bad range {}", Quoted(range));
    if (*high - *low >= limit) return Invalid("more than {} names", kMaxHosts);
    limit -= *high - *low + 1;
    for (uint64_t i = 0; i <= *high - *low; ++i) visit(*low + i, low_text.size());
  }
  return absl::OkStatus();
}

absl::Status ExpandItem(std::string_view item, std::vector<std::string>& hosts) {
  if (hosts.size() >= kMaxHosts) return Invalid("more than {} names", kMaxHosts);
  std::vector<std::string> names = {""};
  while (!item.empty()) {
    const size_t open = std::min(item.find_first_of("[]"), item.size());
    if (names.back().size() + open > kMaxHostLength) return Invalid("a name is too long");
    for (std::string& name : names) name += item.substr(0, open);
    if (open == item.size()) break;
    const size_t close = item.find(']', open);
    if (close == std::string_view::npos || close == open) return Invalid("unbalanced brackets");
    std::vector<std::string> numbers;
    RETURN_IF_ERROR(ForEachNumber(
        item.substr(open + 1, close - open - 1), (kMaxHosts - hosts.size()) / names.size(),
        [&](uint64_t n, size_t width) { numbers.push_back(fmt::format("{:0{}}", n, width)); }));
    std::vector<std::string> longer;
    for (const std::string& name : names) {
      for (const std::string& number : numbers) {
        if (longer.emplace_back(name + number).size() > kMaxHostLength)
          return Invalid("a name is too long");
      }
    }
    names = std::move(longer);
    item.remove_prefix(close + 1);
  }
  std::ranges::move(names, std::back_inserter(hosts));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ExpandHostlist(std::string_view hostlist) {
  std::vector<std::string> hosts;
  for (const std::string_view item : SplitTopLevel(hostlist)) {
    if (const absl::Status status = ExpandItem(item, hosts); !status.ok())
      return Annotate("host list " + Quoted(hostlist), status);
  }
  return hosts;
}

absl::StatusOr<std::vector<uint32_t>> ExpandRanges(std::string_view list) {
  std::vector<uint32_t> indices;
  if (list.empty()) return indices;
  RETURN_IF_ERROR(ForEachNumber(
      list, kMaxHosts, [&](uint64_t n, size_t) { indices.push_back(static_cast<uint32_t>(n)); }));
  return indices;
}

}  // namespace slurmlens
