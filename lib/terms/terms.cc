#include "terms/terms.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include "base/text.h"
#include "base/utf8.h"

namespace slurmlens::terms {
namespace {

constexpr size_t kMaxSpelledBytes = 80;
constexpr size_t kMaxUnjudged = 64;  // Of one record.

std::string KeyOf(Place place, std::string_view key, std::string_view name) {
  return ToLower(fmt::format("{} {} {}", static_cast<int>(place), key, name));
}

const Treatment* Lookup(Place place, std::string_view key, std::string_view name) {
  static const auto kIndex = [] {
    absl::flat_hash_map<std::string, const Treatment*> index;
    for (const Row& row : Table()) {
      for (const std::string_view entry :
           Split(row.names, row.place == Place::kSection ? "," : " "))
        index[KeyOf(row.place, row.key, row.place == Place::kWord ? entry : BareName(entry))] =
            &row.treatment;
    }
    return index;
  }();
  const auto found = kIndex.find(KeyOf(place, key, name));
  return found == kIndex.end() ? nullptr : found->second;
}

bool MeansNone(std::string_view value) {
  return value.empty() || value == "(null)" || value == "N/A" ||
         EqualsIgnoringCase(value, "none") || value.ends_with("/none");
}

void Add(const Treatment* treatment, std::string_view spelled, std::string_view owner,
         std::vector<Unjudged>& unjudged) {
  if (unjudged.size() >= kMaxUnjudged) return;
  const Treatment known =
      treatment != nullptr ? *treatment : Treatment{.text = "an unknown setting"};
  Unjudged& one = unjudged.emplace_back(Unjudged{
      fmt::format("{} ({}{}{})", known.text, Printable(Truncate(spelled, kMaxSpelledBytes)),
                  owner.empty() ? "" : " of ", owner),
      known.when});
  if (treatment != nullptr) one.effects = known.effects;
}

}  // namespace

std::string_view BareName(std::string_view entry) {
  return entry.substr(0, entry.find_first_of("/=?@"));
}

const Treatment* Find(Place place, std::string_view name) { return Lookup(place, "", name); }

const Treatment* FindWord(std::string_view key, std::string_view word) {
  return Lookup(Place::kWord, key, word);
}

void AddUnjudged(Place place, std::string_view key, std::string_view value, std::string_view owner,
                 std::vector<Unjudged>& unjudged) {
  if (MeansNone(value)) return;
  const Treatment* treatment = Find(place, key);
  if (treatment == nullptr) return Add(nullptr, key, owner, unjudged);
  if (treatment->kind == Treatment::kUnchecked && !EqualsIgnoringCase(value, treatment->usual))
    Add(treatment, fmt::format("{}={}", key, value), owner, unjudged);
  if (treatment->kind != Treatment::kByWord) return;
  for (const std::string_view item : Split(value, ",")) {
    const auto [word, amount] = Cut(Trim(item), '=');
    const Treatment* of_word = FindWord(key, word);
    const bool is_unchecked = of_word != nullptr && of_word->kind == Treatment::kUnchecked &&
                              (amount.empty() || amount != of_word->usual);
    if (is_unchecked || (of_word == nullptr && !MeansNone(word)))
      Add(of_word, fmt::format("{}={}", key, is_unchecked ? Trim(item) : word), owner, unjudged);
  }
}

}  // namespace slurmlens::terms
